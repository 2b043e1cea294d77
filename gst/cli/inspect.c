/* regrade inspect: the looks and cuts of a whole clip, and the grade of one picture in it. */
#include "commands.h"
#include "error.h"
#include "figure.h"
#include "grades.h"
#include "photo.h"
#include "reader.h"
#include "sample.h"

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
    RegradeTask task;
    GstStructure *properties;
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
    gst_clear_structure(&self->properties);
    findings_free(self->clip);
    findings_free(self->scenes);
    findings_free(self->still);
    av_frame_free(&self->before);
    av_frame_free(&self->after);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Inspection, inspection_clear)

/* The properties of the element that finds looks, and leaves the pixels alone. */
static GstStructure *survey_properties(const Inspection *self)
{
    GstStructure *properties = gst_structure_copy(self->properties);

    gst_structure_remove_field(properties, "grade-file");
    if (self->task != REGRADE_TASK_UNFILTER)
        gst_structure_remove_field(properties, "model");
    gst_structure_set(properties, "strength", G_TYPE_DOUBLE, 0.0, NULL);
    return properties;
}

static gboolean survey_photo(Inspection *self, const char *path, GError **error)
{
    g_autoptr(GstStructure) properties = survey_properties(self);
    g_autoptr(Photo) photo = photo_load(path, error);

    if (!photo)
        return FALSE;
    self->frames = 1;
    self->orientation = photo->orientation;
    self->before = av_frame_clone(photo->picture);
    g_autoptr(AVFrame) seen = filter_still(REGRADE_TASK_UNFILTER, properties, self->orientation,
                                           self->clip, self->before, error);
    return seen != NULL;
}

static gboolean survey_video(Inspection *self, const char *path, GError **error)
{
    g_autoptr(GstStructure) plain = survey_properties(self);
    g_autoptr(GstStructure) properties = sample_clip(REGRADE_TASK_UNFILTER, plain, path, error);
    g_autoptr(Reader) reader = properties ? reader_open(path, error) : NULL;
    g_autoptr(Filter) filter = reader ? filter_new(REGRADE_TASK_UNFILTER, properties,
                                                   reader->orientation, self->clip, error)
                                      : NULL;
    /* An element that holds its grade or is told the look reports no cuts, so they get their own.
     */
    g_autoptr(GstStructure) watching =
        gst_structure_new("properties", "strength", G_TYPE_DOUBLE, 0.0, NULL);
    g_autoptr(Filter) watcher = filter ? filter_new(REGRADE_TASK_ENHANCE, watching,
                                                    reader->orientation, self->scenes, error)
                                       : NULL;
    Progress progress = progress_start(path);

    while (watcher) {
        g_autoptr(AVFrame) picture = NULL;
        if (!reader_next(reader, &picture, error))
            break;
        if (!picture)
            return self->before || FAIL("There is no frame at %g s; the last is at %g s", at,
                                        (double)reader->time / GST_SECOND);

        g_autoptr(AVFrame) seen = filter_process(filter, picture, reader->time, error);
        g_autoptr(AVFrame) watched =
            seen ? filter_process(watcher, seen, reader->time, error) : NULL;
        if (!watched)
            break;
        if (!self->before && (double)reader->time / GST_SECOND >= at) {
            self->before = g_steal_pointer(&picture);
            self->time = (double)reader->time / GST_SECOND;
            self->orientation = reader->orientation;
            self->still->grade = self->clip->grade;
        }
        self->frames = reader->frames;
        progress_show(&progress, reader_share(reader), reader->frames);
    }
    return FALSE;
}

/* A clip's look is known from many frames, so its grade is the one that the survey had reached. */
static gboolean grade_still(Inspection *self, const char *path, GError **error)
{
    const char *file = gst_structure_get_string(self->properties, "grade-file");

    if (self->task == REGRADE_TASK_UNFILTER && !file && !is_photo(path))
        return TRUE;
    self->after = filter_still(self->task, self->properties, self->orientation, self->still,
                               self->before, error);
    return self->after && (!file || regrade_grade_load(&self->still->grade, file, error));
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
    double strength = 1;

    gst_structure_get_double(self->properties, "strength", &strength);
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
    if (self->task == REGRADE_TASK_ENHANCE)
        json_object_set_member(report, "filters",
                               json_object_dup_member(json_node_get_object(grade), "filters"));
    json_print(report, TRUE);
}

gboolean command_inspect(int argc, char **argv, GError **error)
{
    const Syntax syntax = {
        "IN", 1, "Prints the looks, the cuts and the filters of a video or a photo as JSON.",
        entries, ALL_TASKS};
    g_auto(Inspection) self = {.properties = options_parse(&syntax, argc, argv, error),
                               .clip = findings_new(),
                               .scenes = findings_new(),
                               .still = findings_new()};

    if (!self.properties || (task_name && !task_from_name(task_name, &self.task, error)))
        return FALSE;
    if (gst_structure_has_field(self.properties, "mode"))
        return FAIL_USAGE("inspect shows a grade, so it takes no --mode");
    if (paths[SAVED_PICTURE] && !has_extension(paths[SAVED_PICTURE], (const char *[]){"png", NULL}))
        return FAIL_USAGE("--picture writes a PNG, so its name must end in .png");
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
