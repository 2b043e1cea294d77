/* regrade enhance and regrade unfilter: a file or a folder, and the report on each file. */
#include "commands.h"
#include "error.h"
#include "filter.h"
#include "options.h"
#include "photo/photo.h"
#include "video/video.h"

#include <errno.h>

typedef enum { DONE, SKIPPED, FAILED, OUTCOME_COUNT } Outcome;

enum { PHOTOS_AT_ONCE = 4 /* at most, as each is held whole in memory */ };

static const char *const video_extensions[] = {
    "264", "265",  "3gp", "avi", "dv",  "flv", "h264", "h265", "hevc", "m2ts", "m4v", "mkv", "mov",
    "mp4", "mpeg", "mpg", "mts", "mxf", "ogv", "ts",   "vob",  "webm", "wmv",  "y4m", NULL};

static Job common; /* what all files share */
static gboolean force, as_json;

static const GOptionEntry entries[] = {
    {"force", 'f', 0, G_OPTION_ARG_NONE, &force, "Overwrite outputs that exist", NULL},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print a line of JSON for each file", NULL},
    {"drop-tracks", 0, 0, G_OPTION_ARG_NONE, &common.drop_tracks,
     "Leave out tracks that the container cannot hold, instead of stopping", NULL},
    {"encoder", 0, 0, G_OPTION_ARG_STRING, &common.encoder.name,
     "The video encoder, by FFmpeg's name for it", "NAME"},
    {"encoder-options", 0, 0, G_OPTION_ARG_STRING, &common.encoder.options,
     "Settings for --encoder, as in crf=23:preset=fast", "LIST"},
    G_OPTION_ENTRY_NULL,
};

static gboolean convert_photo(const Job *job, GError **error)
{
    g_autoptr(Photo) photo = photo_load(job->input, error);
    g_autoptr(AVFrame) graded =
        photo ? filter_still(&job->config, photo->orientation, job->findings, photo->picture, error)
              : NULL;

    return graded && photo_save(photo, graded, job->output, error);
}

static JsonObject *result_new(const char *input, const char *output)
{
    JsonObject *result = json_object_new();

    json_set_text(result, "input", input);
    json_set_text(result, "output", output);
    return result;
}

static Outcome conclude(JsonObject *result, const char *input, Outcome outcome, const GError *cause)
{
    static const char *const names[OUTCOME_COUNT] = {"done", "skipped", "failed"};

    json_set_text(result, "status", names[outcome]);
    if (cause) {
        json_set_text(result, "error", cause->message);
        say("regrade: %s: %s", input, cause->message);
    }
    if (as_json)
        json_print(result, FALSE);
    return outcome;
}

static void say_changes(JsonObject *result, const char *change)
{
    JsonArray *tracks = json_object_has_member(result, change)
                            ? json_object_get_array_member(result, change)
                            : NULL;

    for (guint i = 0; tracks && i < json_array_get_length(tracks); i++)
        say("  %s %s", change, json_array_get_string_element(tracks, i));
}

/* Adds what was found and done to the job's result, and returns it as the end of a sentence. */
static char *note_findings(const Job *job)
{
    const RegradeSettings *settings = &job->config.settings;
    const Effect *effect = &job->findings->effect;

    if (job->config.task == REGRADE_TASK_UNFILTER) {
        g_autofree char *looks = findings_describe_looks(job->findings);
        json_object_set_array_member(job->result, "looks", json_array_ref(job->findings->looks));
        return g_strconcat(*looks ? "; look: " : "", looks, NULL);
    }
    if (settings->view != REGRADE_VIEW_OUTPUT)
        return g_strdup("");
    json_object_set_object_member(job->result, "effect", effect_to_json(effect));
    if (!effect->changed)
        return g_strdup(settings->strength > 0 && settings->sensitivity > 0 &&
                                !job->config.grade_file
                            ? "; nothing to mend"
                            : "; left unchanged");
    g_autofree char *changes = effect_describe(effect);
    return g_strconcat("; ", changes, NULL);
}

static Outcome convert_file(const char *input, const char *path)
{
    g_autoptr(JsonObject) result = result_new(input, path);
    g_autoptr(Findings) findings = findings_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(Output) output = output_new(path, input, force, &error);
    Job job = common;

    job.input = input;
    job.output = output;
    job.findings = findings;
    job.result = result;
    if (!output || !(is_photo(input) ? convert_photo : video_convert)(&job, &error) ||
        !output_commit(output, &error))
        return conclude(result, input, FAILED, error);

    g_autofree char *found = note_findings(&job);
    if (!as_json) {
        say("Wrote %s%s", path, found);
        say_changes(result, "converted");
        say_changes(result, "dropped");
    }
    return conclude(result, input, DONE, NULL);
}

/* With one folder inside the other, the output of one file can be the input of another. */
static gboolean prepare(const char *output, GHashTable *inputs, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(output), *real = realpath(output, NULL);

    if (real && g_hash_table_contains(inputs, real))
        return FAIL("\"%s\" is an input, which is never overwritten", output);
    return !g_mkdir_with_parents(folder, 0777) ||
           FAIL("Cannot make the folder \"%s\": %s", folder, g_strerror(errno));
}

typedef struct {
    const char *from, *to;
    GHashTable *inputs; /* their real paths */
    int counts[OUTCOME_COUNT];
} Folder;

static Outcome convert_entry(const Folder *folder, const char *name)
{
    /* The old extension stays, so that a.avi and a.mts do not both become a.mkv. */
    const gboolean writable = is_photo(name) || container_for(name, NULL);
    g_autofree char *new_name = g_strconcat(name, writable ? "" : ".mkv", NULL);
    g_autofree char *input = g_build_filename(folder->from, name, NULL);
    g_autofree char *output = g_build_filename(folder->to, new_name, NULL);
    g_autoptr(JsonObject) result = result_new(input, output);
    g_autoptr(GError) error = NULL;

    if (!prepare(output, folder->inputs, &error))
        return conclude(result, input, FAILED, error);
    if (!force && g_file_test(output, G_FILE_TEST_EXISTS))
        return conclude(result, input, SKIPPED, NULL);
    return convert_file(input, output);
}

static void count_entry(void *name, void *data)
{
    Folder *folder = data;

    if (!caught_signal())
        g_atomic_int_inc(&folder->counts[convert_entry(folder, name)]);
}

/* Photos are converted in parallel and videos one by one, as video codecs use every core already.
 * Returns how many files are of other types. */
static guint convert_entries(Folder *folder, const GPtrArray *names)
{
    GThreadPool *photos = g_thread_pool_new(
        count_entry, folder, MIN((int)g_get_num_processors() + 1, PHOTOS_AT_ONCE), FALSE, NULL);
    guint others = 0;

    for (guint i = 0; i < names->len; i++)
        if (is_photo(names->pdata[i]))
            g_thread_pool_push(photos, names->pdata[i], NULL);
    g_thread_pool_free(photos, FALSE, TRUE);
    for (guint i = 0; i < names->len; i++) {
        if (has_extension(names->pdata[i], video_extensions))
            count_entry(names->pdata[i], folder);
        else
            others += !is_photo(names->pdata[i]);
    }
    return others;
}

static gboolean convert_folder(const char *from, const char *to, GError **error)
{
    g_autoptr(GHashTable) inputs = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
    Folder folder = {from, to, inputs};
    const int *counts = folder.counts;

    if (is_same_file(from, to))
        return FAIL("\"%s\" is the input, which is never overwritten", to);
    g_autoptr(GPtrArray) names = list_files(from, to, error);
    if (!names)
        return FALSE;
    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(from, names->pdata[i], NULL);
        char *real = realpath(path, NULL);
        if (real)
            g_hash_table_add(inputs, real);
    }

    const guint others = convert_entries(&folder, names);
    if (others == names->len)
        return FAIL("There are no videos, and no JPEG, PNG, TIFF or WebP photos, in \"%s\"", from);
    if (!as_json)
        say("%d done, %d there already, %d failed, %u of other types left out", counts[DONE],
            counts[SKIPPED], counts[FAILED], others);
    return !counts[FAILED];
}

gboolean command_convert(int argc, char **argv, GError **error)
{
    static const char *const summaries[TASK_COUNT] = {
        "Mends exposure, colour and uneven light in a video, a photo or a folder of them.",
        "Takes Instagram-style filters back off a video, a photo or a folder of them.",
    };
    RegradeTask task;
    Options options;

    if (!task_from_name(argv[0], &task, error))
        return FALSE;
    const Syntax syntax = {"IN OUT", 2, summaries[task], entries, 1U << task};
    if (!options_parse(&options, &syntax, argc, argv, error))
        return FALSE;
    if (common.encoder.options && !common.encoder.name)
        return FAIL_USAGE("--encoder-options needs --encoder, as each has its own");

    /* A bad model, grade or look is reported once, and not for every file. That needs no GPU. */
    RegradeConfig on_cpu = common.config = options.configs[task];
    on_cpu.options.backend = REGRADE_BACKEND_CPU;
    g_autoptr(Filter) trial = filter_new(&on_cpu, REGRADE_UPRIGHT, NULL, error);
    return trial &&
           (g_file_test(argv[1], G_FILE_TEST_IS_DIR) ? convert_folder(argv[1], argv[2], error)
                                                     : convert_file(argv[1], argv[2]) == DONE);
}
