/* regrade-train: trains a model from a folder of good photos. */
#include "engine/module.h"
#include "progress.h"
#include "trainer.h"

#include <glib/gstdio.h>
#include <locale.h>

enum {
    REPORTS = 10,
    CHECKPOINT_SECONDS = 60,
    VALIDATION_SAMPLES = 4096,
    MAX_BATCH = 4096,
    CPU_AT_ONCE = 4, /* more would not fit the cache */
    CUDA_AT_ONCE = 64,
};

static struct {
    char *photos, *as_is, *looks, *from, *output;
    int steps, batch, seed, threads, stop_after;
    double rate, decay;
    gboolean cuda, global_only, force;
} options = {.steps = 8000, .batch = 64, .seed = 1, .rate = 2e-3, .decay = 0.05};

static const GOptionEntry entries[] = {
    {"photos", 'p', 0, G_OPTION_ARG_FILENAME, &options.photos,
     "Good JPEG and PNG photos, in and below this folder", "FOLDER"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output,
     "The model to write; FILE.checkpoint resumes a broken run", "FILE"},
    {"looks", 'l', 0, G_OPTION_ARG_FILENAME, &options.looks,
     "cair-video: a .cube file, a Hald image or a folder of looks", "PATH"},
    {"as-is", 0, 0, G_OPTION_ARG_FILENAME, &options.as_is,
     "lpf-video: those of the photos that need no polish, such as portraits", "FOLDER"},
    {"global-only", 0, 0, G_OPTION_ARG_NONE, &options.global_only,
     "lpf-video: leave out the local filters", NULL},
    {"from", 0, 0, G_OPTION_ARG_FILENAME, &options.from, "Start from this model's weights", "FILE"},
    {"steps", 0, 0, G_OPTION_ARG_INT, &options.steps, "Steps in all (8000)", "N"},
    {"batch", 0, 0, G_OPTION_ARG_INT, &options.batch, "Samples per step (64)", "N"},
    {"rate", 0, 0, G_OPTION_ARG_DOUBLE, &options.rate, "Peak learning rate (0.002)", "X"},
    {"decay", 0, 0, G_OPTION_ARG_DOUBLE, &options.decay, "Weight decay (0.05)", "X"},
    {"seed", 0, 0, G_OPTION_ARG_INT, &options.seed, "Seed of all that is random (1)", "N"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &options.threads, "Threads (one per core)", "N"},
    {"cuda", 0, 0, G_OPTION_ARG_NONE, &options.cuda, "Run the network on the GPU", NULL},
    {"stop-after", 0, 0, G_OPTION_ARG_INT, &options.stop_after,
     "Write a checkpoint after this step, and stop", "N"},
    {"force", 'f', 0, G_OPTION_ARG_NONE, &options.force, "Overwrite the output", NULL},
    G_OPTION_ENTRY_NULL,
};

static const char *option_fault(const RgArchitecture *architecture)
{
    if (!architecture)
        return "name one architecture: lpf-video or cair-video";
    if (!options.photos || !options.output)
        return "--photos and --output are needed";
    if ((architecture->heads == RG_HEADS_CAIR) != (options.looks != NULL))
        return "cair-video needs --looks, and lpf-video takes none";
    if (options.steps < 1 || options.batch < 1 || options.batch > MAX_BATCH)
        return "--steps must be 1 or more, and --batch from 1 to 4096";
    if (options.threads < 0 || options.threads > 1024)
        return "--threads must be from 1 to 1024";
    if (!(options.rate > 0 && options.rate < 1 && options.decay >= 0 && options.decay < 10))
        return "--rate must be between 0 and 1, and --decay from 0 to below 10";
    if (!options.force && g_file_test(options.output, G_FILE_TEST_EXISTS))
        return "the output exists; --force overwrites it";
    return NULL;
}

/* A look's field starts from the mask that the look is applied with. */
static void seed_masks(RegradeModel *model, const GPtrArray *looks)
{
    CairLook *inverses = (CairLook *)(model->weights + model->heads.looks);

    for (guint i = 0; i < looks->len; i++) {
        const Look *look = looks->pdata[i];
        for (int node = 0; node < RG_NODES; node++) {
            const int x = node % RG_KNOTS * (RG_THUMB - 1) / RG_SEGMENTS;
            const int y = node / RG_KNOTS * (RG_THUMB - 1) / RG_SEGMENTS;
            const float edge = look->mask[y * RG_THUMB + x];
            inverses[i].mask[0][node] = edge;
            inverses[i].mask[1][node] = 4 * edge * (1 - edge);
        }
    }
}

static RegradeModel *first_model(const RgArchitecture *architecture, const GPtrArray *looks,
                                 GError **error)
{
    const guint count = looks ? looks->len : 0;
    g_autofree const char **names = g_new0(const char *, count + 1);

    for (guint i = 0; i < count; i++)
        names[i] = ((const Look *)looks->pdata[i])->name;
    if (options.from) {
        g_autoptr(RegradeModel) model = rg_model_open(architecture->task, options.from, error);
        if (model && !g_strv_equal(regrade_model_looks(model), names)) {
            g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_MODEL, "%s knows other looks than %s",
                        options.from, options.looks);
            return NULL;
        }
        return g_steal_pointer(&model);
    }
    RegradeModel *model = rg_model_new(architecture, names, !options.global_only, error);
    if (model)
        weights_fill(model, (guint32)options.seed);
    if (model && looks)
        seed_masks(model, looks);
    return model;
}

static gboolean run_steps(Trainer *trainer, Optimiser *optimiser, const char *recipe,
                          const char *checkpoint, GError **error)
{
    Progress progress = progress_start(optimiser->step, options.steps, options.batch);
    const int end = options.stop_after > 0 ? MIN(options.stop_after, options.steps) : options.steps;
    const int period = (options.steps + REPORTS - 1) / REPORTS;
    /* Validating should not take longer than the training in between. */
    const int validation_samples =
        (int)MIN(VALIDATION_SAMPLES, (gint64)period * options.batch / 4 + 1);
    g_autoptr(GTimer) since_saved = g_timer_new();
    Score training = {0};

    while (optimiser->step < end) {
        if (!trainer_step(trainer, &training, error))
            return FALSE;
        progress_show(&progress, optimiser->step, &training);
        if (optimiser->step % period == 0 || optimiser->step == end) {
            Score validation = {0};
            if (!trainer_validate(trainer, validation_samples, &validation, error))
                return FALSE;
            progress_report(&progress, optimiser->step, &training, &validation);
            training = (Score){0};
        } else if (g_timer_elapsed(since_saved, NULL) < CHECKPOINT_SECONDS) {
            continue;
        }
        if (!checkpoint_save(optimiser, recipe, checkpoint, error))
            return FALSE;
        g_timer_start(since_saved);
    }
    return TRUE;
}

static gboolean finish(const RegradeModel *model, const char *recipe, const char *checkpoint,
                       GError **error)
{
    g_autoptr(RgTensorWriter) writer = rg_tensor_writer_new();

    rg_model_write(model, writer);
    rg_tensor_writer_set_metadata(writer, "regrade.recipe", recipe);
    if (!rg_tensor_writer_save(writer, options.output, error))
        return FALSE;
    g_unlink(checkpoint);
    return TRUE;
}

static gboolean train(const RgArchitecture *architecture, GError **error)
{
    TrainerPlan plan = {.seed = (guint32)options.seed,
                        .batch = options.batch,
                        .learner_new = cpu_learner_new,
                        .most_at_once = CPU_AT_ONCE};
    if (options.cuda) {
        *(void **)&plan.learner_new =
            rg_module_symbol("regrade-train-cuda", "cuda_learner_new", error);
        plan.most_at_once = CUDA_AT_ONCE;
    }
    g_autoptr(GPtrArray) looks =
        plan.learner_new && options.looks ? looks_load(options.looks, error) : NULL;
    if (!plan.learner_new || (options.looks && !looks))
        return FALSE;
    g_autoptr(RegradeModel) model = first_model(architecture, looks, error);
    if (!model)
        return FALSE;
    g_autoptr(RgWorkers) workers =
        rg_workers_new(options.threads ? options.threads : (int)g_get_num_processors());
    g_autoptr(PhotoSet) photos = photo_set_load(options.photos, options.as_is, workers, error);
    if (!photos)
        return FALSE;

    g_autoptr(Optimiser) optimiser =
        optimiser_new(model, options.steps, (float)options.rate, (float)options.decay);
    g_autofree char *checkpoint = g_strconcat(options.output, ".checkpoint", NULL);
    g_autofree char *recipe = g_strdup_printf(
        "%s, %u photos, %u looks, %d steps of %d, rate %g, decay %g, seed %d%s", architecture->name,
        photos->training->len, looks ? looks->len : 0, options.steps, options.batch, options.rate,
        options.decay, options.seed, model->heads.local ? "" : ", global only");
    /* Saving at once finds out now, not after the work, whether the folder can be written. */
    if (!(g_file_test(checkpoint, G_FILE_TEST_EXISTS)
              ? checkpoint_restore(optimiser, recipe, checkpoint, error)
              : checkpoint_save(optimiser, recipe, checkpoint, error)))
        return FALSE;

    plan.photos = photos;
    plan.looks = looks;
    g_autoptr(Trainer) trainer = trainer_new(&plan, optimiser, workers, error);
    return trainer && run_steps(trainer, optimiser, recipe, checkpoint, error) &&
           (optimiser->step < options.steps || finish(model, recipe, checkpoint, error));
}

int main(int argc, char **argv)
{
    g_autoptr(GOptionContext) context = g_option_context_new("lpf-video|cair-video");
    g_autoptr(GError) error = NULL;

    (void)setlocale(LC_CTYPE, "");
    g_option_context_set_summary(context,
                                 "Trains a model for lpfenhance or cairunfilter from good photos.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (g_option_context_parse(context, &argc, &argv, &error)) {
        const RgArchitecture *architecture = argc == 2 ? rg_architecture(argv[1]) : NULL;
        const char *fault = option_fault(architecture);
        if (fault)
            g_set_error_literal(&error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, fault);
        else if (train(architecture, &error))
            return EXIT_SUCCESS;
    }
    g_printerr("regrade-train: %s\n", error->message);
    return EXIT_FAILURE;
}
