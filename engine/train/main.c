/* regrade-train: trains a model from good photos, or from pairs of before and after. */
#include "engine/module.h"
#include "progress.h"
#include "sheet.h"
#include "start.h"
#include "style.h"
#include "trainer.h"

#include <glib/gstdio.h>
#include <locale.h>
#include <unistd.h>

enum {
    CHECKPOINT_SECONDS = 60,
    VALIDATION_SAMPLES = 4096,
    VALIDATION_CROPS = 16,
    SHEET_COLUMNS = 8,
    CPU_AT_ONCE = 4, /* more would not fit the cache */
    CUDA_AT_ONCE = 64,
    THUMBNAIL_PHOTO_SIDE = 256, /* the short side that photos are kept at, for a video model */
    CROPPED_PHOTO_SIDE = 512,   /* and at least, for CAIR */
};

typedef struct {
    const Options *options;
    Optimiser *optimiser;
    Trainer *trainer;
    char *recipe, *checkpoint, *log, *sheet;
    bool from_fixed_style; /* the run began as one grade for all pairs */
    double first_decibels; /* in validation */
} Run;

static void run_clear(Run *run)
{
    g_clear_pointer(&run->trainer, trainer_free);
    g_clear_pointer(&run->optimiser, optimiser_free);
    g_free(run->recipe);
    g_free(run->checkpoint);
    g_free(run->log);
    g_free(run->sheet);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

static int report_period(const Options *options)
{
    return (options->schedule.steps - 1) / options->reports + 1;
}

static gboolean validate(const Run *run, Score *score, GError **error)
{
    const Options *options = run->options;
    const gint64 between_reports = (gint64)report_period(options) * options->batch;

    /* Validating should not take longer than the training in between. */
    return trainer_validate(run->trainer,
                            options->crop ? VALIDATION_CROPS
                                          : (int)MIN(VALIDATION_SAMPLES, between_reports / 4 + 1),
                            score, error);
}

static gboolean report(const Run *run, const Progress *progress, const Score *training,
                       GError **error)
{
    const Optimiser *optimiser = run->optimiser;
    g_autoptr(GPtrArray) photos = g_ptr_array_new_with_free_func((GDestroyNotify)photo_free);
    Score validation = {0};

    if (!validate(run, &validation, error))
        return FALSE;
    progress_report(progress, optimiser->step, training, &validation);
    for (int i = 0; i < SHEET_COLUMNS; i++)
        if (!trainer_show(run->trainer, i, photos, error))
            return FALSE;
    return sheet_save(photos, run->sheet, error) &&
           log_add(run->log, optimiser->step, optimiser_rate(optimiser), training, &validation,
                   error);
}

static gboolean run_steps(const Run *run, GError **error)
{
    const Options *options = run->options;
    const Optimiser *optimiser = run->optimiser;
    const int steps = options->schedule.steps, period = report_period(options);
    const int end = options->stop_after > 0 ? MIN(options->stop_after, steps) : steps;
    Progress progress = progress_start(optimiser->step, steps, options->batch);
    g_autoptr(GTimer) since_saved = g_timer_new();
    Score training = {0};

    while (optimiser->step < end) {
        if (!trainer_step(run->trainer, &training, error))
            return FALSE;
        progress_show(&progress, optimiser->step, &training);
        if (optimiser->step % period == 0 || optimiser->step == end) {
            if (!report(run, &progress, &training, error))
                return FALSE;
            training = (Score){0};
        } else if (g_timer_elapsed(since_saved, NULL) < CHECKPOINT_SECONDS) {
            continue;
        }
        if (!checkpoint_save(optimiser, run->recipe, run->checkpoint, error))
            return FALSE;
        g_timer_start(since_saved);
    }
    return TRUE;
}

/* With nothing left to choose, the pairs that were set aside count too. */
static void fit_style_to_all(RegradeModel *model, const PhotoSet *photos)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new();

    g_ptr_array_extend(pairs, photos->training, NULL, NULL);
    g_ptr_array_extend(pairs, photos->validation, NULL, NULL);
    style_fit(model, pairs);
}

static gboolean finish(const Run *run, const PhotoSet *photos, GError **error)
{
    g_autoptr(RgTensorWriter) writer = rg_tensor_writer_new();
    Score last = {0};

    if (!validate(run, &last, error))
        return FALSE;
    if (mean_decibels(&last) <= run->first_decibels) {
        g_print("Validation did not improve: %.2f dB at the start, and %.2f dB at the end.%s\n",
                run->first_decibels, mean_decibels(&last),
                run->from_fixed_style ? " The model is the one grade alone." : "");
        if (run->from_fixed_style)
            fit_style_to_all(run->optimiser->model, photos);
    }
    rg_model_write(run->optimiser->model, writer);
    rg_tensor_writer_set_metadata(writer, "regrade.recipe", run->recipe);
    if (!rg_tensor_writer_save(writer, run->options->output, error))
        return FALSE;
    g_unlink(run->checkpoint);
    return TRUE;
}

/* Validates the model before any step. From pairs, an enhancer starts as their fixed style instead
 * if that does better. */
static gboolean choose_start(Run *run, const PhotoSet *photos, GError **error)
{
    RegradeModel *model = run->optimiser->model;
    Score given = {0}, fixed = {0};

    if (!validate(run, &given, error))
        return FALSE;
    run->first_decibels = mean_decibels(&given);
    if (!run->options->pairs || !model->design.dense)
        return TRUE;

    const gsize bytes = (gsize)model->graph->weights * sizeof(float);
    g_autofree float *before = g_memdup2(model->weights, bytes);
    style_fit(model, photos->training);
    if (!validate(run, &fixed, error))
        return FALSE;
    run->from_fixed_style = mean_decibels(&fixed) > run->first_decibels;
    g_print("On the %u of the pairs set aside, one grade for all scores %.2f dB and the starting "
            "model %.2f dB. Going on from the %s.\n",
            photos->validation->len, mean_decibels(&fixed), run->first_decibels,
            run->from_fixed_style ? "grade" : "model");
    if (run->from_fixed_style)
        run->first_decibels = mean_decibels(&fixed);
    else
        memcpy(model->weights, before, bytes);
    return TRUE;
}

static gboolean begin(Run *run, const TrainerPlan *plan, RgWorkers *workers, GError **error)
{
    const Options *options = run->options;
    const Schedule *schedule = &options->schedule;
    g_autofree char *unusual = options_describe_unusual(options);

    run->checkpoint = g_strconcat(options->output, ".checkpoint", NULL);
    run->log = g_strconcat(options->output, ".csv", NULL);
    run->sheet = g_strconcat(options->output, ".png", NULL);
    run->recipe = g_strdup_printf(
        "%s, %u %s, %u looks, %d steps of %d, rate %g, decay %g, seed %d%s",
        options->architecture->name, plan->photos->training->len,
        options->pairs ? "pairs" : "photos", plan->looks ? plan->looks->len : 0, schedule->steps,
        options->batch, schedule->peak_rate, schedule->decay, options->seed, unusual);
    run->trainer = trainer_new(plan, run->optimiser, workers, error);
    /* Saving at once finds out now, not after the work, whether the folder can be written. */
    return run->trainer && choose_start(run, plan->photos, error) &&
           (g_file_test(run->checkpoint, G_FILE_TEST_EXISTS)
                ? checkpoint_restore(run->optimiser, run->recipe, run->checkpoint, error)
                : checkpoint_save(run->optimiser, run->recipe, run->checkpoint, error)) &&
           log_start(run->log, run->optimiser->step, error);
}

/* A learner keeps every tensor and its gradient. Together the learners take at most half of the
 * machine's memory, and a GPU has one. */
static RgGraph *plan_crops(TrainerPlan *plan, const Options *options, const RegradeModel *model,
                           GError **error)
{
    const int side = model->design.raw ? options->crop / 2 : options->crop;
    RgGraph *graph =
        rg_model_graph(model, side, side, (RgNetworkOptions){.keep_tensors = true}, error);

    if (!graph) {
        g_prefix_error(error, "--crop %d will not do. ", options->crop);
        return NULL;
    }
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double each = (2.0 * graph->values + graph->weights) * sizeof(float);
    plan->graph = graph;
    plan->crop = (CropPlan){options->crop, model->architecture->task == REGRADE_TASK_ENHANCE,
                            model->design.raw};
    plan->most_at_once = 1;
    plan->most_learners = options->cuda ? 1 : (int)MAX(installed / 2 / each, 1);
    return graph;
}

static PhotoSet *load_photos(const Options *options, const CropPlan *crop, RgWorkers *workers,
                             GError **error)
{
    const int side = !crop->side   ? THUMBNAIL_PHOTO_SIDE
                     : crop->whole ? crop->side
                                   : MAX(crop->side, CROPPED_PHOTO_SIDE);

    return options->pairs ? photo_set_load_pairs(options->pairs, side, workers, error)
                          : photo_set_load(options->photos, options->as_is, options->masks, side,
                                           workers, error);
}

static gboolean train(const Options *options, GError **error)
{
    TrainerPlan plan = {.seed = (guint32)options->seed,
                        .batch = options->batch,
                        .learner_new = cpu_learner_new,
                        .most_at_once = CPU_AT_ONCE,
                        .most_learners = G_MAXINT};
    if (options->cuda) {
        *(void **)&plan.learner_new =
            rg_module_symbol(RG_MODULE_TRAIN_CUDA, "cuda_learner_new", error);
        plan.most_at_once = CUDA_AT_ONCE;
    }
    g_autoptr(GPtrArray) looks =
        plan.learner_new && options->looks ? looks_load(options->looks, error) : NULL;
    if (!plan.learner_new || (options->looks && !looks))
        return FALSE;
    g_autoptr(RegradeModel) model = first_model(options, looks, error);
    if (!model)
        return FALSE;
    plan.graph = model->graph;
    g_autoptr(RgGraph) cropped = options->crop ? plan_crops(&plan, options, model, error) : NULL;
    if (options->crop && !cropped)
        return FALSE;
    g_autoptr(RgWorkers) workers =
        rg_workers_new(options->threads ? options->threads : (int)g_get_num_processors());
    g_autoptr(PhotoSet) photos = load_photos(options, &plan.crop, workers, error);
    if (!photos)
        return FALSE;

    plan.photos = photos;
    plan.looks = looks;
    g_auto(Run) run = {options, optimiser_new(model, &options->schedule)};
    return leave_out(run.optimiser, options, error) && begin(&run, &plan, workers, error) &&
           run_steps(&run, error) &&
           (run.optimiser->step < options->schedule.steps || finish(&run, photos, error));
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    (void)setlocale(LC_CTYPE, "");
    const Options *options = options_parse(argc, argv, &error);
    if (options && train(options, &error))
        return EXIT_SUCCESS;
    g_printerr("regrade-train: %s\n", error->message);
    return EXIT_FAILURE;
}
