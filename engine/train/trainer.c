#include "trainer.h"

#include "engine/cpu/floats.h"
#include "sheet.h"

/* The last of every four samples of a batch is a twin: the sample before it, with more clutter.
 * Learners take a video model's samples in pairs, so that the two always meet in one pass. */
enum { TWIN_EVERY = 4, PAIR = 2 };

/* One thread's part. */
typedef struct {
    Learner *learner;
    Sample *samples; /* for a video model */
    float *targets;  /* for an image-to-image network */
    GRand *rng;
    float *grads;
    double squared_length; /* of its slice of the summed gradients */
    Score score;
    GError *error;
} Shard;

struct Trainer {
    TrainerPlan plan;
    Optimiser *optimiser;
    RgWorkers *workers;
    Shard *shards;
    int shard_count;
    int share; /* samples for each shard; the last has one fewer if the batch ends in half a pair */
    guint32 round; /* the step, or the number of the validation batch */
    bool validating;
    float grad_scale;
};

static int largest_divisor(int number, int most)
{
    while (number % most)
        most--;
    return most;
}

static ptrdiff_t values_of(const RgTensor *tensor)
{
    return (ptrdiff_t)rg_pixels(tensor) * tensor->channels;
}

Trainer *trainer_new(const TrainerPlan *plan, Optimiser *optimiser, RgWorkers *workers,
                     GError **error)
{
    RegradeModel *model = optimiser->model;
    const int group = plan->crop.side ? 1 : PAIR, groups = (plan->batch + group - 1) / group;
    const int shards =
        largest_divisor(groups, MIN(rg_workers_threads(workers), plan->most_learners));
    const int at_once = group * largest_divisor(groups / shards, plan->most_at_once / group);
    g_autoptr(Trainer) trainer = g_new(Trainer, 1);

    *trainer = (Trainer){*plan, optimiser, workers, .shards = g_new0(Shard, shards),
                         .share = group * groups / shards};
    while (trainer->shard_count < shards) {
        Learner *learner = plan->learner_new(plan->graph, model->weights, at_once, error);
        if (!learner)
            return NULL;
        trainer->shards[trainer->shard_count++] = (Shard){
            learner, g_new(Sample, at_once), g_new(float, at_once *values_of(&plan->graph->output)),
            g_rand_new_with_seed(0), .grads = rg_floats_new((gsize)model->graph->weights)};
    }
    return g_steal_pointer(&trainer);
}

void trainer_free(Trainer *trainer)
{
    for (Shard *shard = trainer->shards; shard < trainer->shards + trainer->shard_count; shard++) {
        shard->learner->free(shard->learner);
        g_free(shard->samples);
        g_free(shard->targets);
        g_rand_free(shard->rng);
        g_aligned_free(shard->grads);
        g_clear_error(&shard->error);
    }
    g_free(trainer->shards);
    g_free(trainer);
}

static const GPtrArray *photos_in_use(const Trainer *trainer)
{
    const PhotoSet *set = trainer->plan.photos;
    return trainer->validating ? set->validation : set->training;
}

/* Seeds `rng` for one sample, and picks its photo. The seed depends only on the step and the index,
 * so a resumed run sees what an unbroken one does. */
static const Photo *start_sample(const Trainer *trainer, GRand *rng, int index)
{
    const TrainerPlan *plan = &trainer->plan;
    const guint32 seeds[] = {trainer->validating ? 0 : plan->seed, trainer->round, (guint32)index};

    g_rand_set_seed_array(rng, seeds, G_N_ELEMENTS(seeds));
    return any_photo(photos_in_use(trainer), rng);
}

static float *slot_of(float *values, const RgTensor *tensor, int slot)
{
    return values + slot * values_of(tensor);
}

static bool is_twin(int index)
{
    return index % TWIN_EVERY == TWIN_EVERY - 1;
}

/* From here on, `index` is a sample's place in the batch, and `slot` its place in the learner. */
static void make_thumbnail(const Trainer *trainer, Shard *shard, int index, int slot)
{
    const TrainerPlan *plan = &trainer->plan;
    const RgHeadsKind heads = trainer->optimiser->model->heads.kind;
    const bool twin = slot && is_twin(index);
    GRand *rng = shard->rng;
    const Photo *photo = start_sample(trainer, rng, index);
    Sample *sample = &shard->samples[slot];

    sample->focus_points = 0;
    sample->keeps_white = false;
    if (twin)
        *sample = sample[-1];
    else if (photo->target)
        sample_from_pair(sample, photo, heads, !trainer->validating, rng);
    else if (plan->looks)
        sample_give_look(sample, photo, plan->looks, rng);
    else
        sample_spoil(sample, photo, photos_in_use(trainer), rng);
    if (plan->looks && heads == RG_HEADS_LPF) /* to which a look is a fault like any other */
        sample->label = sample->label != CAIR_NONE;
    sample_finish(sample, slot_of(shard->learner->input, &plan->graph->input, slot), twin, rng);
}

static void take_grade_loss(const Trainer *trainer, Shard *shard, int index, int slot)
{
    const RegradeModel *model = trainer->optimiser->model;
    Loss *loss = model->heads.kind == RG_HEADS_LPF ? lpf_loss : cair_loss;
    const int outputs = model->heads.outputs;
    const float *output = slot_of(shard->learner->output, &model->graph->output, slot);
    float *grad = slot_of(shard->learner->output_grad, &model->graph->output, slot);

    loss(model, &shard->samples[slot], output, grad, shard->grads, &shard->score);
    if (is_twin(index))
        twin_loss(&model->heads, output - outputs, grad - outputs, &shard->score);
}

static void make_crop(const Trainer *trainer, Shard *shard, int index, int slot)
{
    const TrainerPlan *plan = &trainer->plan;

    crop_make(slot_of(shard->learner->input, &plan->graph->input, slot),
              slot_of(shard->targets, &plan->graph->output, slot), &plan->crop,
              start_sample(trainer, shard->rng, index), plan->looks, shard->rng);
}

static void take_image_loss(const Trainer *trainer, Shard *shard, G_GNUC_UNUSED int index, int slot)
{
    const RgTensor *output = &trainer->plan.graph->output;
    const RegradeTask task = trainer->optimiser->model->architecture->task;
    ImageLoss *loss = task == REGRADE_TASK_ENHANCE ? lab_loss : psnr_loss;

    loss(slot_of(shard->learner->output, output, slot), slot_of(shard->targets, output, slot),
         output->width, slot_of(shard->learner->output_grad, output, slot), &shard->score);
}

static void run_shard(void *data, int index)
{
    Trainer *trainer = data;
    const RegradeModel *model = trainer->optimiser->model;
    const int end = MIN((index + 1) * trainer->share, trainer->plan.batch);
    const RgTensor *output = &trainer->plan.graph->output;
    const bool crops = trainer->plan.crop.side;
    Shard *shard = &trainer->shards[index];
    Learner *learner = shard->learner;

    shard->score = (Score){0};
    memset(shard->grads, 0, (size_t)model->graph->weights * sizeof(float));
    for (int first = index * trainer->share; first < end; first += learner->batch) {
        const int count = MIN(learner->batch, end - first);

        for (int i = 0; i < count; i++)
            (crops ? make_crop : make_thumbnail)(trainer, shard, first + i, i);
        if (!learner->forward(learner, &shard->error))
            return;
        /* A slot that is left over must add nothing to the gradients. */
        memset(slot_of(learner->output_grad, output, count), 0,
               (gsize)(learner->batch - count) * rg_tensor_bytes(output));
        for (int i = 0; i < count; i++)
            (crops ? take_image_loss : take_grade_loss)(trainer, shard, first + i, i);
        if (!trainer->validating && !learner->backward(learner, shard->grads, &shard->error))
            return;
    }
}

static gboolean run_batch(Trainer *trainer, Score *score, GError **error)
{
    rg_workers_run(trainer->workers, trainer->shard_count, run_shard, trainer);
    for (Shard *shard = trainer->shards; shard < trainer->shards + trainer->shard_count; shard++) {
        if (shard->error) {
            g_propagate_error(error, g_steal_pointer(&shard->error));
            return FALSE;
        }
        score->samples += shard->score.samples;
        score->loss += shard->score.loss;
        score->graded += shard->score.graded;
        score->decibels += shard->score.decibels;
        score->right += shard->score.right;
    }
    return TRUE;
}

static int slice_start(const Trainer *trainer, int index)
{
    return (int)((gint64)trainer->optimiser->model->graph->weights * index / trainer->shard_count);
}

/* Adds up one slice of every shard's gradients, into the first shard's. */
static void sum_slice(void *data, int index)
{
    Trainer *trainer = data;
    const int first = slice_start(trainer, index), end = slice_start(trainer, index + 1);
    float *sum = trainer->shards[0].grads, squared_length = 0;

    for (int other = 1; other < trainer->shard_count; other++)
        for (int i = first; i < end; i++)
            sum[i] += trainer->shards[other].grads[i];
    for (int i = first; i < end; i++)
        squared_length += sum[i] * sum[i];
    trainer->shards[index].squared_length = squared_length;
}

static void update_slice(void *data, int index)
{
    Trainer *trainer = data;
    optimiser_update(trainer->optimiser, trainer->shards[0].grads, trainer->grad_scale,
                     slice_start(trainer, index), slice_start(trainer, index + 1));
}

gboolean trainer_step(Trainer *trainer, Score *score, GError **error)
{
    double squared_length = 0;

    trainer->validating = false;
    trainer->round = (guint32)trainer->optimiser->step;
    if (!run_batch(trainer, score, error))
        return FALSE;
    rg_workers_run(trainer->workers, trainer->shard_count, sum_slice, trainer);
    for (int i = 0; i < trainer->shard_count; i++)
        squared_length += trainer->shards[i].squared_length;
    if (!isfinite(squared_length)) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "training diverged at step %d; try a lower --rate", trainer->optimiser->step);
        return FALSE;
    }
    trainer->grad_scale =
        1 / rg_max((float)trainer->plan.batch,
                   (float)sqrt(squared_length) / trainer->optimiser->schedule.most_gradient);
    rg_workers_run(trainer->workers, trainer->shard_count, update_slice, trainer);
    trainer->optimiser->step++;
    return TRUE;
}

gboolean trainer_validate(Trainer *trainer, int samples, Score *score, GError **error)
{
    trainer->validating = true;
    for (trainer->round = 0; (int)trainer->round * trainer->plan.batch < samples; trainer->round++)
        if (!run_batch(trainer, score, error))
            return FALSE;
    return TRUE;
}

gboolean trainer_show(Trainer *trainer, int index, GPtrArray *photos, GError **error)
{
    const CropPlan *crop = &trainer->plan.crop;
    Shard *shard = trainer->shards;
    Learner *learner = shard->learner;

    trainer->validating = true;
    trainer->round = 0;
    if (!crop->side) {
        make_thumbnail(trainer, shard, index, 0);
        return sheet_add_sample(photos, trainer->optimiser->model, shard->samples, error);
    }
    make_crop(trainer, shard, index, 0);
    if (!learner->forward(learner, error))
        return FALSE;
    g_ptr_array_add(photos, crop_show(learner->input, crop->side, crop->raw));
    g_ptr_array_add(photos, crop_show(learner->output, crop->side, false));
    g_ptr_array_add(photos, crop_show(shard->targets, crop->side, false));
    return TRUE;
}
