#include "terminal.h"

#include "keys.h"

#include <glib-unix.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <termios.h>

#define ESCAPE "\033"
#define CLEAR_LINE "\r" ESCAPE "[K"
#define NO_WRAP ESCAPE "[?7l"
#define WRAP ESCAPE "[?7h"

/* A shell sends no signal when it brings a running job to the foreground. */
enum { FOREGROUND_POLL_SECONDS = 1 };

static struct {
    GObject *enhancer;
    GMainLoop *loop;
    sigset_t job_signals;
    struct termios usual;
    volatile sig_atomic_t taken; /* its modes are ours, and the status line is showing */
    guint source;                /* reads keys if so, and else waits for the foreground */
    enum { PLAIN, AFTER_ESCAPE, IN_SEQUENCE } input;
    char status[64];
} terminal;

static void draw(void)
{
    struct pollfd screen = {STDERR_FILENO, POLLOUT};

    /* A terminal that has stopped reading must not stop the video. */
    if (!terminal.taken || poll(&screen, 1, 0) <= 0)
        return;
    g_autofree char *settings = keys_describe(terminal.enhancer);
    g_printerr(CLEAR_LINE NO_WRAP "%s  %s" WRAP, terminal.status, settings);
}

void terminal_set_status(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_vsnprintf(terminal.status, sizeof terminal.status, format, arguments);
    va_end(arguments);
    draw();
}

void say(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_printerr("%s%s\n", terminal.taken ? CLEAR_LINE : "", line);
    draw();
}

/* Safe in a signal handler. */
static void restore(void)
{
    if (!terminal.taken)
        return;
    terminal.taken = FALSE;
    tcsetattr(STDIN_FILENO, TCSANOW, &terminal.usual);
    G_GNUC_UNUSED const gssize written = write(STDERR_FILENO, CLEAR_LINE, strlen(CLEAR_LINE));
}

static void release(void)
{
    g_clear_handle_id(&terminal.source, g_source_remove);
    restore();
}

/* An arrow is Escape, then [ or O, any parameters, and a letter from A to D. 0 within a sequence,
 * and for all other sequences. */
static int decode(guint8 byte)
{
    if (byte == *ESCAPE) {
        terminal.input = AFTER_ESCAPE;
    } else if (terminal.input == AFTER_ESCAPE && (byte == '[' || byte == 'O')) {
        terminal.input = IN_SEQUENCE;
    } else if (terminal.input != IN_SEQUENCE) {
        terminal.input = PLAIN;
        return g_ascii_tolower((char)byte);
    } else if (byte >= '@') {
        terminal.input = PLAIN;
        return byte >= 'A' && byte <= 'D' ? KEY_UP + byte - 'A' : 0;
    }
    return 0;
}

static gboolean read_key(int fd, G_GNUC_UNUSED GIOCondition condition, G_GNUC_UNUSED void *data)
{
    guint8 byte = 0;

    if (read(fd, &byte, 1) != 1) {
        release();
        return G_SOURCE_REMOVE;
    }
    const int key = decode(byte);
    if (key == 'q')
        g_main_loop_quit(terminal.loop);
    keys_press(terminal.enhancer, key);
    draw();
    return G_SOURCE_CONTINUE;
}

/* In the background, reading the terminal or setting its modes would stop the program. */
static gboolean take(G_GNUC_UNUSED void *data)
{
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);

    g_clear_handle_id(&terminal.source, g_source_remove);
    if (foreground != getpgrp()) {
        terminal.taken = FALSE;
        if (foreground >= 0)
            terminal.source = g_timeout_add_seconds(FOREGROUND_POLL_SECONDS, take, NULL);
    } else if (terminal.taken || !tcgetattr(STDIN_FILENO, &terminal.usual)) {
        struct termios modes = terminal.usual;

        modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        modes.c_iflag &= ~(tcflag_t)IXON;
        modes.c_cc[VMIN] = 1;
        terminal.taken = TRUE;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
        terminal.source = g_unix_fd_add(STDIN_FILENO, G_IO_IN | G_IO_HUP, read_key, NULL);
        draw();
    }
    return G_SOURCE_REMOVE;
}

static gboolean on_job_signal(int fd, G_GNUC_UNUSED GIOCondition condition,
                              G_GNUC_UNUSED void *data)
{
    struct signalfd_siginfo signal;

    if (read(fd, &signal, sizeof signal) > 0 && signal.ssi_signo == SIGTSTP) {
        release();
        (void)raise(SIGTSTP);
        /* The program stops here, until it is continued. */
        pthread_sigmask(SIG_UNBLOCK, &terminal.job_signals, NULL);
        pthread_sigmask(SIG_BLOCK, &terminal.job_signals, NULL);
    }
    take(NULL);
    return G_SOURCE_CONTINUE;
}

static void on_fatal_signal(int number)
{
    restore();
    (void)raise(number);
}

static gboolean is_interactive(void)
{
    return isatty(STDIN_FILENO) && isatty(STDERR_FILENO);
}

void terminal_init(void)
{
    sigemptyset(&terminal.job_signals);
    sigaddset(&terminal.job_signals, SIGTSTP);
    sigaddset(&terminal.job_signals, SIGCONT);
    if (is_interactive())
        pthread_sigmask(SIG_BLOCK, &terminal.job_signals, NULL);
}

void terminal_start(GObject *enhancer, GMainLoop *loop)
{
    static const int fatal[] = {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
    const struct sigaction action = {.sa_handler = on_fatal_signal, .sa_flags = SA_RESETHAND};

    if (!is_interactive())
        return;
    terminal.enhancer = enhancer;
    terminal.loop = loop;
    for (gsize i = 0; i < G_N_ELEMENTS(fatal); i++)
        sigaction(fatal[i], &action, NULL);
    /* Xlib calls exit() when the preview's display goes. */
    (void)atexit(restore);
    g_unix_fd_add(signalfd(-1, &terminal.job_signals, SFD_CLOEXEC | SFD_NONBLOCK), G_IO_IN,
                  on_job_signal, NULL);
    say(KEYS_HELP);
    take(NULL);
}

void terminal_stop(void)
{
    release();
}
