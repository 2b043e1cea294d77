/* regrade: libregrade for people with a file to fix.
 *
 * FFmpeg's libraries read and write video, and libvips photos, because GStreamer's muxers and
 * encoders lose edit lists, chapters, timecode, EXIF and profiles. */
#include "commands/commands.h"
#include "error.h"
#include "report.h"

#include <libavutil/log.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>

enum { EXIT_USAGE = 2 };

static const struct {
    const char *name;
    Command *run;
} commands[] = {
    {"enhance", command_convert}, {"unfilter", command_convert}, {"inspect", command_inspect},
    {"eval", command_eval},       {"bench", command_bench},
};

static const char usage[] =
    "Usage: regrade COMMAND [OPTION...]\n"
    "\n"
    "Fixes the colour of a video, a photo or a folder of them.\n"
    "\n"
    "  enhance IN OUT       Mend exposure, colour and uneven light\n"
    "  unfilter IN OUT      Take an Instagram-style filter back off\n"
    "  inspect IN           Show the look, the cuts and the grade; export a LUT\n"
    "  eval PHOTOS TARGETS  Score pairs of photos: PSNR, SSIM, MS-SSIM, Delta E\n"
    "  bench                Time the elements on this machine\n"
    "\n"
    "regrade COMMAND --help lists a command's options, and regrade --version gives the version.";

static gboolean run(int argc, char **argv, GError **error)
{
    if (g_str_equal(argv[0], "--help") || g_str_equal(argv[0], "-h"))
        return puts(usage) >= 0;
    if (g_str_equal(argv[0], "--version"))
        return puts("regrade " VERSION) >= 0;
    for (gsize i = 0; i < G_N_ELEMENTS(commands); i++) {
        if (g_str_equal(argv[0], commands[i].name)) {
            g_autofree char *name = g_strconcat("regrade ", argv[0], NULL);
            g_set_prgname(name);
            return commands[i].run(argc, argv, error);
        }
    }
    return FAIL_USAGE("There is no command \"%s\"; regrade --help lists them", argv[0]);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    if (argc < 2) {
        say("%s", usage);
        return EXIT_USAGE;
    }
    /* Only the character set, so that numbers have a decimal point everywhere. */
    (void)setlocale(LC_CTYPE, "");
    av_log_set_level(g_getenv("REGRADE_FFMPEG_LOG") ? AV_LOG_VERBOSE : AV_LOG_QUIET);
    catch_signals();

    gboolean succeeded = run(argc - 1, argv + 1, &error);
    if (succeeded && (fflush(stdout) || ferror(stdout))) {
        say("regrade: Cannot write to standard output");
        succeeded = FALSE;
    }
    if (error)
        say("regrade: %s", error->message);
    /* A shell stops a loop at Ctrl-C only if the program is killed by the signal. */
    if (caught_signal() && signal(caught_signal(), SIG_DFL) != SIG_ERR)
        (void)raise(caught_signal());
    return succeeded                                  ? EXIT_SUCCESS
           : error && error->domain == G_OPTION_ERROR ? EXIT_USAGE
                                                      : EXIT_FAILURE;
}
