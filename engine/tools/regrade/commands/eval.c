/* regrade eval: scores the photos of one folder against those of the same name in another. */
#include "commands.h"
#include "error.h"
#include "filter.h"
#include "options.h"
#include "photo/metrics.h"
#include "photo/photo.h"

static const char *const metric_names[METRIC_COUNT] = {"psnr", "ssim", "ms-ssim", "delta-e"};

static char *task_name;
static gboolean as_json;

static const GOptionEntry entries[] = {
    {"task", 0, 0, G_OPTION_ARG_STRING, &task_name, "Correct each photo before it is scored",
     "enhance|unfilter"},
    {"json", 0, 0, G_OPTION_ARG_NONE, &as_json, "Print JSON instead of a table", NULL},
    G_OPTION_ENTRY_NULL,
};

static int compare_stems(const void *a, const void *b, G_GNUC_UNUSED void *unused)
{
    return strcmp(a, b);
}

/* The paths of a folder's photos, by their names without the extension. */
static GTree *photos_by_stem(const char *folder, GError **error)
{
    g_autoptr(GPtrArray) names = list_files(folder, NULL, error);
    g_autoptr(GTree) photos = g_tree_new_full(compare_stems, NULL, g_free, g_free);

    if (!names)
        return NULL;
    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        if (!is_photo(name))
            continue;
        g_autofree char *stem = g_strndup(name, (gsize)(strrchr(name, '.') - name));
        if (g_tree_lookup(photos, stem))
            return FAIL_NULL("\"%s\" has two photos named \"%s\"; pairs are matched by name",
                             folder, stem);
        g_tree_insert(photos, g_steal_pointer(&stem), g_build_filename(folder, name, NULL));
    }
    if (!g_tree_nnodes(photos))
        return FAIL_NULL("There are no photos in \"%s\"", folder);
    return g_steal_pointer(&photos);
}

static gboolean all_have_partners(GTree *photos, GTree *others, const char *folder, GError **error)
{
    for (GTreeNode *node = g_tree_node_first(photos); node; node = g_tree_node_next(node))
        if (!g_tree_lookup(others, g_tree_node_key(node)))
            return FAIL("%s: There is no photo of that name in \"%s\"",
                        (const char *)g_tree_node_value(node), folder);
    return TRUE;
}

static Photo *load(const char *path, GError **error)
{
    Photo *photo = photo_load(path, error);

    g_prefix_error(error, "%s: ", path);
    return photo;
}

/* `config` is NULL to score the photo as it is. */
static gboolean score(const char *path, const char *target_path, const RegradeConfig *config,
                      double scores[METRIC_COUNT], GError **error)
{
    g_autoptr(Photo) photo = load(path, error);
    g_autoptr(Photo) target = photo ? load(target_path, error) : NULL;

    if (!target || !keep_going(error))
        return FALSE;
    const AVFrame *a = photo->picture, *b = target->picture;
    if (a->width != b->width || a->height != b->height)
        return FAIL("%s is %dx%d, but %s is %dx%d", path, a->width, a->height, target_path,
                    b->width, b->height);
    if (photo->orientation != target->orientation)
        return FAIL("%s and %s have different orientations in their EXIF", path, target_path);

    g_autoptr(AVFrame) result =
        config ? filter_still(config, photo->orientation, NULL, a, error) : av_frame_clone(a);
    if (result)
        metrics_measure(result, b, scores);
    return result != NULL;
}

static void add_row(JsonObject *row, const char *name, const double scores[METRIC_COUNT])
{
    for (int i = 0; i < METRIC_COUNT; i++) {
        json_set_number(row, metric_names[i], scores[i]);
        if (!as_json)
            printf("%8.*f ", i == METRIC_SSIM || i == METRIC_MS_SSIM ? 4 : 2, scores[i]);
    }
    if (!as_json)
        printf(" %s\n", name);
}

static gboolean score_all(GTree *photos, GTree *targets, const RegradeConfig *config,
                          GError **error)
{
    g_autoptr(JsonObject) report = json_object_new();
    JsonArray *pairs = json_array_new();
    JsonObject *mean = json_object_new();
    double means[METRIC_COUNT] = {0};

    json_object_set_array_member(report, "pairs", pairs);
    json_object_set_object_member(report, "mean", mean);
    if (!as_json)
        printf("%8s %8s %8s %8s\n", "PSNR", "SSIM", "MS-SSIM", "Delta E");
    for (GTreeNode *node = g_tree_node_first(photos); node; node = g_tree_node_next(node)) {
        const char *stem = g_tree_node_key(node);
        JsonObject *pair = json_append_object(pairs);
        double scores[METRIC_COUNT];
        if (!score(g_tree_node_value(node), g_tree_lookup(targets, stem), config, scores, error))
            return FALSE;
        json_set_text(pair, "name", stem);
        add_row(pair, stem, scores);
        for (int i = 0; i < METRIC_COUNT; i++)
            means[i] += scores[i] / g_tree_nnodes(photos);
    }
    add_row(mean, "(mean)", means);
    if (as_json)
        json_print(report, TRUE);
    return TRUE;
}

gboolean command_eval(int argc, char **argv, GError **error)
{
    const Syntax syntax = {
        "PHOTOS TARGETS", 2,
        "Scores each photo in one folder against the one of that name in another.", entries,
        ALL_TASKS};
    RegradeTask task = REGRADE_TASK_ENHANCE;
    Options options;

    if (!options_parse(&options, &syntax, argc, argv, error) ||
        (task_name && !task_from_name(task_name, &task, error)))
        return FALSE;
    if (!task_name && options.first_given)
        return FAIL_USAGE("--%s needs --task", options.first_given);

    g_autoptr(GTree) photos = photos_by_stem(argv[1], error);
    g_autoptr(GTree) targets = photos ? photos_by_stem(argv[2], error) : NULL;
    return targets && all_have_partners(photos, targets, argv[2], error) &&
           all_have_partners(targets, photos, argv[1], error) &&
           score_all(photos, targets, task_name ? &options.configs[task] : NULL, error);
}
