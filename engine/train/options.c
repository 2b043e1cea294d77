#include "options.h"

enum { UNSET = G_MININT, MAX_BATCH = 4096, MAX_CROP = 2048 };

static Options given = {.design = {UNSET, UNSET, UNSET, UNSET},
                        .schedule = {UNSET, UNSET, UNSET},
                        .batch = UNSET,
                        .crop = UNSET,
                        .seed = 1,
                        .reports = 10};

static const GOptionEntry entries[] = {
    {"photos", 'p', 0, G_OPTION_ARG_FILENAME, &given.photos,
     "Good JPEG and PNG photos, in and below this folder", "FOLDER"},
    {"pairs", 0, 0, G_OPTION_ARG_FILENAME, &given.pairs,
     "Or pairs: photos of the same stem in FOLDER/input and FOLDER/target", "FOLDER"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
     "The model to write; FILE.checkpoint resumes a broken run", "FILE"},
    {"looks", 'l', 0, G_OPTION_ARG_FILENAME, &given.looks,
     "The looks to undo: a .cube file, a Hald image or a folder of them", "PATH"},
    {"as-is", 0, 0, G_OPTION_ARG_FILENAME, &given.as_is,
     "lpf-video: those of the photos that need no polish, such as portraits", "FOLDER"},
    {"masks", 0, 0, G_OPTION_ARG_FILENAME, &given.masks,
     "lpf-video: PNG masks under the photos' paths, grey on a person and white on a face",
     "FOLDER"},
    {"from", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.from,
     "Start from this model's weights, or from those of \"built-in\"; if repeated, from their mean",
     "FILE"},
    {"cair-s", 0, 0, G_OPTION_ARG_FILENAME, &given.members[0], "cair-ensemble: its trained CAIR-S",
     "FILE"},
    {"cair-m", 0, 0, G_OPTION_ARG_FILENAME, &given.members[1], "cair-ensemble: its trained CAIR-M",
     "FILE"},
    {"steps", 0, 0, G_OPTION_ARG_INT, &given.schedule.steps, "Steps in all", "N"},
    {"batch", 0, 0, G_OPTION_ARG_INT, &given.batch, "Samples per step", "N"},
    {"rate", 0, 0, G_OPTION_ARG_DOUBLE, &given.schedule.peak_rate, "Peak learning rate", "X"},
    {"decay", 0, 0, G_OPTION_ARG_DOUBLE, &given.schedule.decay, "Weight decay", "X"},
    {"crop", 0, 0, G_OPTION_ARG_INT, &given.crop, "The side of an image-to-image network's samples",
     "N"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &given.seed, "Seed of all that is random (1)", "N"},
    {"global-only", 0, 0, G_OPTION_ARG_NONE, &given.global_only,
     "lpf-video, lpf-unet: leave out the local filters", NULL},
    {"cubic", 0, 0, G_OPTION_ARG_INT, &given.design.cubic_terms,
     "lpf-video, lpf-unet: the cubic filter's terms: 0, 10 or 20 (20)", "N"},
    {"graduated", 0, 0, G_OPTION_ARG_INT, &given.design.graduated,
     "lpf-video, lpf-unet: graduated filters, up to 5 (3)", "N"},
    {"elliptical", 0, 0, G_OPTION_ARG_INT, &given.design.elliptical,
     "lpf-video, lpf-unet: elliptical filters, likewise (3)", "N"},
    {"width", 0, 0, G_OPTION_ARG_INT, &given.design.width,
     "lpf-video, lpf-unet: channels of the backbone's first level (16)", "N"},
    {"raw", 0, 0, G_OPTION_ARG_NONE, &given.design.raw,
     "lpf-unet: take Bayer planes, simulated as if in low light", NULL},
    {"without", 0, 0, G_OPTION_ARG_STRING_ARRAY, &given.without,
     "Hold this layer's weights at zero, for an ablation; may be repeated", "LAYER"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &given.threads, "Threads (one per core)", "N"},
    {"cuda", 0, 0, G_OPTION_ARG_NONE, &given.cuda, "Run the network on the GPU", NULL},
    {"reports", 0, 0, G_OPTION_ARG_INT, &given.reports,
     "Validations, each written to FILE.csv and shown in FILE.png (10)", "N"},
    {"stop-after", 0, 0, G_OPTION_ARG_INT, &given.stop_after,
     "Write a checkpoint after this step, and stop", "N"},
    {"force", 'f', 0, G_OPTION_ARG_NONE, &given.force, "Overwrite the output", NULL},
    G_OPTION_ENTRY_NULL,
};

typedef struct {
    Schedule schedule;
    int batch, crop;
} Recipe;

static Recipe recipe_for(const Options *options)
{
    const RgArchitecture *architecture = options->architecture;

    if (!architecture->image_to_image &&
        options->pairs) /* there are few, and they are soon learned */
        return (Recipe){
            {options->from ? 500 : 1000, options->from ? 1e-4 : 1e-3, 0.05, 0.03f, 0, 0.99f, 2},
            64};
    if (!architecture->image_to_image)
        return (Recipe){{4000, 4e-3, 0.05, 0.03f, 0, 0.99f, 2, 0.4f}, 128};
    /* The rest are the authors'. */
    if (architecture->task == REGRADE_TASK_ENHANCE)
        return (Recipe){{1000000, 1e-4, 0, 0, 1, 0.999f, G_MAXFLOAT}, 1, 384};
    const double decay = architecture->network == rg_cair_ensemble ? 1e-3 : 0;
    return (Recipe){{200000, 1e-3, decay, 0, 1e-4f, 0.9f, 0.01f}, 16, 256};
}

#define OR_ELSE(option, usual) ((option) == UNSET ? (usual) : (option))

static void complete(Options *options)
{
    const Recipe recipe = recipe_for(options);
    const RgLpfDesign released = RG_LPF_AS_RELEASED, own = options->design;
    const int local = !options->global_only;
    Schedule schedule = recipe.schedule;

    schedule.steps = OR_ELSE(options->schedule.steps, schedule.steps);
    schedule.peak_rate = OR_ELSE(options->schedule.peak_rate, schedule.peak_rate);
    schedule.decay = OR_ELSE(options->schedule.decay, schedule.decay);
    options->schedule = schedule;
    options->batch = OR_ELSE(options->batch, recipe.batch);
    options->crop = OR_ELSE(options->crop, recipe.crop);
    options->design = (RgLpfDesign){OR_ELSE(own.cubic_terms, local * released.cubic_terms),
                                    OR_ELSE(own.graduated, local * released.graduated),
                                    OR_ELSE(own.elliptical, local * released.elliptical),
                                    OR_ELSE(own.width, released.width),
                                    own.raw,
                                    options->architecture->heads == RG_HEADS_LPF};
}

static const char *source_fault(const Options *options)
{
    const RgArchitecture *architecture = options->architecture;
    const bool ensemble = architecture->network == rg_cair_ensemble;
    const int members = !!options->members[0] + !!options->members[1];

    if (!options->photos == !options->pairs || !options->output)
        return "--output is needed, and either --photos or --pairs";
    if (options->pairs && (options->looks || options->as_is || options->masks))
        return "--looks, --as-is and --masks go with --photos, not with --pairs";
    if (options->photos && !options->looks && architecture->heads != RG_HEADS_LPF &&
        architecture->network != rg_lpf_unet)
        return "with --photos this architecture needs --looks";
    if (members != (ensemble && !options->from ? 2 : 0))
        return "a new cair-ensemble needs --cair-s and --cair-m, and nothing else takes them";
    return NULL;
}

static const char *design_fault(const Options *options)
{
    const RgArchitecture *architecture = options->architecture;
    const RgLpfDesign *design = &options->design;
    const bool unet = architecture->network == rg_lpf_unet;
    const bool filters =
        design->cubic_terms != UNSET || design->graduated != UNSET || design->elliptical != UNSET;
    const bool designed = filters || design->width != UNSET;

    if ((designed || design->raw) && options->from)
        return "--from keeps that model's filters, width and input";
    if (!unet && (designed || (options->global_only && architecture->image_to_image)) &&
        architecture->heads != RG_HEADS_LPF)
        return "only lpf-video and lpf-unet have a choice of filters and width";
    if (!unet && design->raw)
        return "only lpf-unet takes --raw";
    if (!architecture->image_to_image && options->crop != UNSET)
        return "a video model sees a thumbnail, and takes no --crop";
    return NULL;
}

static const char *number_fault(const Options *options)
{
    const Schedule *schedule = &options->schedule;

    if (schedule->steps < 1 || options->reports < 1 || options->batch < 1 ||
        options->batch > MAX_BATCH)
        return "--steps and --reports must be 1 or more, and --batch from 1 to 4096";
    if (options->threads < 0 || options->threads > 1024)
        return "--threads must be from 1 to 1024";
    if (!(schedule->peak_rate > 0 && schedule->peak_rate < 1 && schedule->decay >= 0 &&
          schedule->decay < 10))
        return "--rate must be between 0 and 1, and --decay from 0 to below 10";
    if (options->architecture->image_to_image &&
        (options->crop < 16 || options->crop > MAX_CROP || options->crop % 2))
        return "--crop must be an even number from 16 to 2048";
    if (!options->force && g_file_test(options->output, G_FILE_TEST_EXISTS))
        return "the output exists; --force overwrites it";
    return NULL;
}

static const char *check_and_complete(Options *options)
{
    if (!options->architecture)
        return "name one architecture: lpf-video, cair-video, deeplpf, lpf-unet, cair-s, cair-m or "
               "cair-ensemble";
    const char *fault = source_fault(options) ? source_fault(options) : design_fault(options);
    complete(options);
    return fault ? fault : number_fault(options);
}

const Options *options_parse(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new("ARCHITECTURE");

    g_option_context_set_summary(
        context, "Trains a model from good photos, or from pairs of before and after.\n\n"
                 "For lpfenhance:   lpf-video, deeplpf, lpf-unet\n"
                 "For cairunfilter: cair-video, cair-s, cair-m, cair-ensemble\n\n"
                 "Steps, batch, rate, decay and crop default to the architecture's own recipe.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return NULL;
    given.architecture = argc == 2 ? rg_architecture(argv[1]) : NULL;
    const char *fault = check_and_complete(&given);
    if (fault)
        g_set_error_literal(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, fault);
    return fault ? NULL : &given;
}

char *options_describe_unusual(const Options *options)
{
    const RgLpfDesign *design = &options->design;
    GString *text = g_string_new(NULL);

    if (options->crop)
        g_string_append_printf(text, ", crop %d", options->crop);
    if (memcmp(design, &RG_LPF_AS_RELEASED, offsetof(RgLpfDesign, dense)) != 0)
        g_string_append_printf(text, ", cubic %d, graduated %d, elliptical %d, width %d%s",
                               design->cubic_terms, design->graduated, design->elliptical,
                               design->width, design->raw ? ", raw" : "");
    for (char **layer = options->without; layer && *layer; layer++)
        g_string_append_printf(text, ", without %s", *layer);
    return g_string_free(text, FALSE);
}
