/* regrade inspect: the looks and cuts of a whole clip, and the grade of one picture in it. */
#include "commands.h"
#include "error.h"
#include "figure.h"
#include "filter.h"
#include "grades.h"
#include "options.h"
#include "photo/photo.h"
#include "video/reader.h"
#include "video/sample.h"

typedef enum { SAVED_PICTURE, SAVED_CUBE, SAVED_GRADE, SAVED_COUNT } Saved;

static char *task_name, *paths[SAVED_COUNT];
static double at;
static gboolean force;

static const GOptionEntry entries[] = {
    {"task", 0, 0, G_OPTION_ARG_STRING, &task_name, "Whose grade to show (enhance)",
     "enhance|unfilter"},
    {"at", 0, 0, G_OPTION_ARG_DOUBLE, &at, "Show the grade of the frame at this time (0)",
     "SECONDS"},
    {"picture", 0, 0, G_OPTION_ARG_FILENAME, &paths[SAVED_PICTURE],
     "Write before, after, curves and heat maps as a PNG", "FILE"},
    {"cube", 0, 0, G_OPTION_ARG_FILENAME, &paths[SAVED_CUBE],
     "Write the global part of the grade as a 3D LUT", "FILE"},
    {"save-grade", 0, 0, G_OPTION_ARG_FILENAME, &paths[SAVED_GRADE],
     "Write the grade as JSON, for --grade-file", "FILE"},
    {"force", 'f', 0, G_OPTION_ARG_NONE, &force, "Overwrite outputs that exist", NULL},
    G_OPTION_ENTRY_NULL,
};

typedef struct {
    RegradeConfig config; /* of the task whose grade is shown */
    RegradeConfig survey; /* finds the looks, and leaves the pixels alone */
    Output *outputs[SAVED_COUNT];

    Findings *clip, *scenes; /* the looks and the cuts of the whole input */
    Findings *still;         /* the grade of the chosen picture */
    AVFrame *before, *after;
    RegradeOrientation orientation;
    guint frames;
    double time; /* of the chosen picture */
} Inspection;

static void inspection_clear(Inspection *self)
{
    for (int i = 0; i < SAVED_COUNT; i++)
        g_clear_pointer(&self->outputs[i], output_free);
    findings_free(self->clip);
    findings_free(self->scenes);
    findings_free(self->still);
    av_frame_free(&self->before);
    av_frame_free(&self->after);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inspection, inspection_clear)

static RegradeConfig survey_config(const Options *options, RegradeTask shown)
{
    RegradeConfig config = options->configs[REGRADE_TASK_UNFILTER];

    config.settings.strength = 0;
    config.grade_file = NULL;
    if (shown != REGRADE_TASK_UNFILTER)
        config.model = NULL;
    return config;
}

static gboolean survey_photo(Inspection *self, const char *path, GError **error)
{
    g_autoptr(Photo) photo = photo_load(path, error);

    if (!photo)
        return FALSE;
    self->frames = 1;
    self->orientation = photo->orientation;
    self->before = av_frame_clone(photo->picture);
    g_autoptr(AVFrame) seen =
        filter_still(&self->survey, self->orientation, self->clip, self->before, error);
    return seen != NULL;
}

static gboolean survey_video(Inspection *self, const char *path, GError **error)
{
    g_autoptr(Reader) reader =
        sample_clip(&self->survey, path, error) ? reader_open(path, error) : NULL;
    g_autoptr(Filter) filter =
        reader ? filter_new(&self->survey, reader->orientation, self->clip, error) : NULL;
    /* With --smoothing 0 the survey reports no cuts, so they get a stream of their own. */
    g_autoptr(Filter) cut_finder =
        filter ? filter_new(NULL, reader->orientation, self->scenes, error) : NULL;
    Progress progress = progress_start(path);

    while (cut_finder) {
        g_autoptr(AVFrame) picture = NULL;
        if (!reader_next(reader, &picture, error))
            break;
        if (!picture)
            return self->before || FAIL("There is no frame at %g s; the last is at %g s", at,
                                        (double)reader->time / SECOND);

        g_autoptr(AVFrame) seen = filter_process(filter, picture, reader->time, error);
        g_autoptr(AVFrame) compared =
            seen ? filter_process(cut_finder, seen, reader->time, error) : NULL;
        if (!compared)
            break;
        if (!self->before && (double)reader->time / SECOND >= at) {
            self->before = g_steal_pointer(&picture);
            self->time = (double)reader->time / SECOND;
            self->orientation = reader->orientation;
            self->still->grade = self->clip->grade;
        }
        self->frames = reader->frames;
        progress_show(&progress, reader_share(reader), reader->frames);
    }
    return FALSE;
}

/* Grades the chosen picture. For unfilter on a clip the survey's grade is kept instead, as its
 * look was detected from many frames. */
static gboolean grade_still(Inspection *self, const char *path, GError **error)
{
    const char *file = self->config.grade_file;

    if (self->config.task == REGRADE_TASK_UNFILTER && !file && !is_photo(path))
        return TRUE;
    self->after = filter_still(&self->config, self->orientation, self->still, self->before, error);
    return self->after != NULL;
}

static GBytes *draw(Inspection *self, double strength, GError **error)
{
    if (!self->after) {
        self->after =
            picture_to_rgba64(self->before, self->before->width, self->before->height, error);
        if (!self->after ||
            !libav_check(av_frame_make_writable(self->after), error, "Cannot copy the frame") ||
            !grade_apply(&self->still->grade, strength, REGRADE_VIEW_OUTPUT, self->after, error))
            return NULL;
    }
    return figure_draw(self->before, self->after, self->orientation, self->still, error);
}

static GBytes *contents(Inspection *self, Saved which, GError **error)
{
    const double strength = self->config.settings.strength;

    if (which == SAVED_PICTURE)
        return draw(self, strength, error);
    char *text = which == SAVED_CUBE ? grade_to_cube(&self->still->grade, strength, error)
                                     : grade_to_json(&self->still->grade, &self->still->filters);
    return text ? g_bytes_new_take(text, strlen(text)) : NULL;
}

static gboolean save(Inspection *self, Saved which, GError **error)
{
    g_autoptr(GBytes) bytes = contents(self, which, error);

    return bytes &&
           output_write(self->outputs[which], g_bytes_get_data(bytes, NULL),
                        g_bytes_get_size(bytes), error) &&
           output_commit(self->outputs[which], error);
}

static void print(const Inspection *self, const char *path)
{
    g_autofree char *text = regrade_grade_to_json(&self->still->grade, &self->still->filters);
    g_autoptr(JsonNode) grade = json_from_string(text, NULL);
    g_autoptr(JsonObject) report = json_object_new();

    json_set_text(report, "input", path);
    json_object_set_int_member(report, "frames", self->frames);
    json_object_set_array_member(report, "looks", json_array_ref(self->clip->looks));
    json_object_set_array_member(report, "cuts", json_array_ref(self->scenes->cuts));
    json_set_number(report, "time", self->time);
    if (self->config.task == REGRADE_TASK_ENHANCE)
        json_object_set_member(report, "filters",
                               json_object_dup_member(json_node_get_object(grade), "filters"));
    json_print(report, TRUE);
}

gboolean command_inspect(int argc, char **argv, GError **error)
{
    const Syntax syntax = {
        "IN", 1, "Prints the looks, the cuts and the filters of a video or a photo as JSON.",
        entries, ALL_TASKS};
    g_auto(Inspection)
        self = {.clip = findings_new(), .scenes = findings_new(), .still = findings_new()};
    RegradeTask task = REGRADE_TASK_ENHANCE;
    Options options;

    if (!options_parse(&options, &syntax, argc, argv, error) ||
        (task_name && !task_from_name(task_name, &task, error)))
        return FALSE;
    if (options.mode_given)
        return FAIL_USAGE("inspect shows a grade, so it takes no --mode");
    if (paths[SAVED_PICTURE] && !has_extension(paths[SAVED_PICTURE], (const char *[]){"png", NULL}))
        return FAIL_USAGE("--picture writes a PNG, so its name must end in .png");
    self.config = options.configs[task];
    self.survey = survey_config(&options, task);
    for (int i = 0; i < SAVED_COUNT; i++)
        if (paths[i] && !(self.outputs[i] = output_new(paths[i], argv[1], force, error)))
            return FALSE;
    if (!(is_photo(argv[1]) ? survey_photo : survey_video)(&self, argv[1], error) ||
        !grade_still(&self, argv[1], error)) {
        g_prefix_error(error, "%s: ", argv[1]);
        return FALSE;
    }
    for (int i = 0; i < SAVED_COUNT; i++)
        if (paths[i] && !save(&self, (Saved)i, error))
            return FALSE;
    print(&self, argv[1]);
    return TRUE;
}
