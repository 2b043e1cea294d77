/* The library inside an application that handles signals, or that may not generate code. */
#include "engine/regrade.h"
#include "tests/support/scene.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { SIDE = 64, FRAMES = 300, LEAST_SIGNALS = 1000, TIMER_MICROSECONDS = 100 };

static gboolean forbids_new_code;
static volatile sig_atomic_t signals;

/* Stands in for the C library's, to refuse what SELinux or systemd's MemoryDenyWriteExecute do. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): its names are reserved */
__attribute__((visibility("default"))) int mprotect(void *address, size_t size, int protection)
{
    if (!forbids_new_code || !(protection & PROT_EXEC))
        return (int)syscall(SYS_mprotect, address, size, protection);
    errno = EACCES;
    return -1;
}

/* Runs the network of a new stream on a dim picture. */
static void predict(RegradeModel *model, RegradeGrade *grade)
{
    g_autoptr(Picture) dim = scene_new(SIDE, SIDE, 1, 0.3);
    const RegradeFrame frame = {REGRADE_FORMAT_RGBA, SIDE, SIDE, {dim->rgba}, {4L * SIDE}};
    g_autoptr(RegradeStream) stream = regrade_stream_new(model, NULL, NULL);
    RegradeReport report;

    g_assert_true(regrade_stream_analyse(stream, &frame, 0, &report, NULL));
    g_assert_true(report.predicted && report.changes_frame);
    g_assert_true(regrade_stream_get_grade(stream, grade, NULL));
}

static void test_needs_no_generated_code(void)
{
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, 0);
        g_test_trap_assert_passed();
        return;
    }
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, NULL);
    RegradeGrade grade;

    forbids_new_code = TRUE;
    predict(model, &grade);
}

static void count_signal(G_GNUC_UNUSED int number)
{
    signals = signals + 1;
}

/* A handler's frame overwrites whatever a function keeps below its stack pointer. */
static void test_signals_change_nothing(void)
{
    const struct sigaction action = {.sa_handler = count_signal, .sa_flags = SA_RESTART};
    const struct itimerval often = {{0, TIMER_MICROSECONDS}, {0, TIMER_MICROSECONDS}};
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, NULL);
    RegradeGrade expected, found;

    predict(model, &expected);
    g_assert_no_errno(sigaction(SIGALRM, &action, NULL));
    g_assert_no_errno(setitimer(ITIMER_REAL, &often, NULL));
    for (int frame = 0; frame < FRAMES || signals < LEAST_SIGNALS; frame++) {
        predict(model, &found);
        g_assert_cmpmem(&found, sizeof found, &expected, sizeof expected);
    }
    g_assert_no_errno(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/host/needs-no-generated-code", test_needs_no_generated_code);
    g_test_add_func("/host/signals-change-nothing", test_signals_change_nothing);
    return g_test_run();
}
