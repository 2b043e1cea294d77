/* regrade bench: the time that each task takes per frame, with no codec around them. */
#include "commands.h"
#include "error.h"
#include "filter.h"
#include "options.h"

enum { ROUNDS = 3, RATE = 30 };

static const int sizes[][2] = {{640, 360}, {1280, 720}, {1920, 1080}, {3840, 2160}};

static char *task_name;
static int frames = RATE;
static gboolean as_json;

static const GOptionEntry entries[] = {
    {"task", 0, 0, G_OPTION_ARG_STRING, &task_name, "Time only this one", "enhance|unfilter"},
    {"frames", 0, 0, G_OPTION_ARG_INT, &frames, "Frames in each of the three rounds (30)", "N"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print a line of JSON for each row", NULL},
    G_OPTION_ENTRY_NULL,
};

/* Dim, tinted and with some detail, so that there is something to correct. */
static AVFrame *dim_picture(int width, int height)
{
    AVFrame *picture = picture_new(AV_PIX_FMT_NV12, width, height);

    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const int across = 32 * x / width, down = 32 * y / height;
            picture->data[0][y * picture->linesize[0] + x] =
                (guint8)(20 + across + (across ^ down));
            picture->data[1][y / 2 * picture->linesize[1] + x] =
                (guint8)(x % 2 ? 132 + down / 4 : 116 + across / 4);
        }
    }
    return picture;
}

/* Frames with no look pass through and would cost almost nothing, so a look is forced. */
static gboolean name_a_look(RegradeConfig *config, GError **error)
{
    g_autoptr(RegradeModel) model = regrade_model_load(config->task, config->model, error);
    const char *const *looks = model ? regrade_model_looks(model) : NULL;

    if (looks && !config->settings.look)
        config->settings.look = g_intern_string(looks[0]);
    return model != NULL;
}

/* The best of the rounds, as the first also starts the back end. */
static gboolean time_frame(Filter *filter, const AVFrame *picture, double *milliseconds,
                           GError **error)
{
    gint64 time = 0;

    *milliseconds = G_MAXDOUBLE;
    for (int round = 0; round < ROUNDS; round++) {
        const gint64 start = g_get_monotonic_time();
        for (int i = 0; i < frames; i++, time += SECOND / RATE) {
            g_autoptr(AVFrame) graded = filter_process(filter, picture, time, error);
            if (!graded)
                return FALSE;
            if (graded->data[0] == picture->data[0])
                return FAIL("With these options frames pass through, so there is nothing to time");
        }
        const double spent =
            (double)(g_get_monotonic_time() - start) / G_TIME_SPAN_MILLISECOND / frames;
        *milliseconds = MIN(*milliseconds, spent);
    }
    return TRUE;
}

static void print_row(RegradeTask task, const char *backend, const AVFrame *picture,
                      double milliseconds)
{
    g_autoptr(JsonObject) row = json_object_new();

    json_set_text(row, "task", task_names[task]);
    json_set_text(row, "backend", backend);
    json_object_set_int_member(row, "width", picture->width);
    json_object_set_int_member(row, "height", picture->height);
    json_set_number(row, "ms", milliseconds);
    if (as_json)
        json_print(row, FALSE);
    else
        printf("| %-8s | %-8s | %4dx%-4d | %8.2f | %8.0f |\n", task_names[task], backend,
               picture->width, picture->height, milliseconds, 1000 / milliseconds);
}

static gboolean time_sizes(const RegradeConfig *config, GError **error)
{
    for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(AVFrame) picture = dim_picture(sizes[i][0], sizes[i][1]);
        g_autoptr(Findings) findings = findings_new();
        g_autoptr(Filter) filter = filter_new(config, REGRADE_UPRIGHT, findings, error);
        double milliseconds = 0;
        if (!filter || !time_frame(filter, picture, &milliseconds, error))
            return FALSE;
        print_row(config->task, findings->backend, picture, milliseconds);
    }
    return TRUE;
}

gboolean command_bench(int argc, char **argv, GError **error)
{
    const Syntax syntax = {"", 0, "Times both elements on this machine, on NV12 frames in memory.",
                           entries, ALL_TASKS};
    RegradeTask only = REGRADE_TASK_ENHANCE;
    Options options;

    if (!options_parse(&options, &syntax, argc, argv, error) ||
        (task_name && !task_from_name(task_name, &only, error)))
        return FALSE;
    if (frames < 1)
        return FAIL_USAGE("--frames takes 1 or more");
    if (!task_name && options.configs[only].model)
        return FAIL_USAGE("--model needs --task");
    if (!as_json)
        printf("| Task     | Back end | Size      | ms/frame | Frames/s |\n"
               "|----------|----------|-----------|---------:|---------:|\n");
    for (RegradeTask task = 0; (int)task < TASK_COUNT; task++)
        if ((!task_name || task == only) &&
            ((task == REGRADE_TASK_UNFILTER && !name_a_look(&options.configs[task], error)) ||
             !time_sizes(&options.configs[task], error)))
            return FALSE;
    return TRUE;
}
