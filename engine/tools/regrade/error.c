#include "error.h"

#include <signal.h>

G_DEFINE_QUARK(regrade_command_error, command_error)

static volatile sig_atomic_t caught;

static void on_signal(int number)
{
    caught = number;
}

void catch_signals(void)
{
    const struct sigaction action = {.sa_handler = on_signal};

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGHUP, &action, NULL);
    /* A limit on file size is then an error of write(), like a full disk. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

int caught_signal(void)
{
    return caught;
}

gboolean keep_going(GError **error)
{
    return !caught || FAIL("Interrupted; nothing unfinished was kept");
}
