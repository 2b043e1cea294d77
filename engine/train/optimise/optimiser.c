#include "optimiser.h"

#include "engine/cpu/floats.h"
#include "engine/train/simulate/random.h"
#include "muon.h"

#define BETA_MEAN 0.9f
#define BETA_MUON 0.95f
#define SPARSE_PACE 8.0f /* a higher rate for tables, as few pixels reach each node */
#define EPSILON 1e-8f

Optimiser *optimiser_new(RegradeModel *model, const Schedule *schedule)
{
    Optimiser *optimiser = g_new(Optimiser, 1);
    const gsize count = (gsize)model->graph->weights;

    *optimiser = (Optimiser){
        model, *schedule, 0, rg_floats_new(count), rg_floats_new(count), rg_floats_new(count)};
    /* Only values that the file holds are trained, so the padding stays zero. */
    for (guint p = 0; p < model->graph->parameters->len; p++) {
        const RgParameter *parameter = rg_graph_parameter(model->graph, p);
        for (int i = 0, values = rg_parameter_values(parameter); i < values; i++)
            optimiser->moves[rg_parameter_place(parameter, i)] = 1;
    }
    return optimiser;
}

bool optimiser_hold(Optimiser *optimiser, const char *layer, int first, int end)
{
    const RgGraph *graph = optimiser->model->graph;
    g_autofree char *prefix = g_strconcat(layer, ".", NULL);
    bool found = false;

    for (guint p = 0; p < graph->parameters->len; p++) {
        const RgParameter *parameter = rg_graph_parameter(graph, p);
        const int row = rg_parameter_values(parameter) / parameter->shape[0];
        if (!g_str_has_prefix(parameter->name, prefix))
            continue;
        for (int i = first * row; i < MIN(end, parameter->shape[0]) * row; i++) {
            const int place = rg_parameter_place(parameter, i);
            optimiser->model->weights[place] = optimiser->moves[place] = 0;
        }
        found = true;
    }
    return found;
}

void optimiser_free(Optimiser *optimiser)
{
    g_aligned_free(optimiser->mean);
    g_aligned_free(optimiser->square);
    g_aligned_free(optimiser->moves);
    g_free(optimiser);
}

void weights_fill(RegradeModel *model, guint32 seed)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);

    for (guint i = model->graph->frozen_parameters; i < model->graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(model->graph, i);
        const float fan_in = (float)parameter->fan_in;

        for (int j = 0, count = rg_parameter_values(parameter); j < count; j++)
            model->weights[rg_parameter_place(parameter, j)] =
                parameter->fill == RG_FILL_RANDOM    ? bell(rng, sqrtf(1.5f / fan_in))
                : parameter->fill == RG_FILL_UNIFORM ? uniform(rng, -1, 1) / sqrtf(fan_in)
                                                     : (float)(parameter->fill == RG_FILL_ONES);
    }
}

float optimiser_rate(const Optimiser *optimiser)
{
    const Schedule *schedule = &optimiser->schedule;
    const float done = ((float)optimiser->step + 0.5f) / (float)schedule->steps;

    return (float)schedule->peak_rate * (done < schedule->warm_up ? done / schedule->warm_up : 1) *
           rg_lerp(schedule->last_share, 1, (1 + cosf(RG_PI * done)) / 2);
}

static float kept_by_decay(const Optimiser *optimiser, const RgParameter *parameter)
{
    return parameter->decays ? 1 - optimiser_rate(optimiser) * (float)optimiser->schedule.decay : 1;
}

static void adam_step(Optimiser *optimiser, const RgParameter *parameter, const float *grads,
                      float scale, int first, int end)
{
    const float rate = optimiser_rate(optimiser) * (parameter->sparse ? SPARSE_PACE : 1);
    const float steps = (float)optimiser->step + 1, kept = kept_by_decay(optimiser, parameter);
    const float beta_square = optimiser->schedule.beta_square, *moves = optimiser->moves;
    const float stride = rate / (1 - powf(BETA_MEAN, steps)),
                unbias = 1 / (1 - powf(beta_square, steps));
    const int stop = MIN(end, parameter->offset + parameter->count);
    float *weights = optimiser->model->weights, *mean = optimiser->mean,
          *square = optimiser->square;

    RG_INDEPENDENT
    for (int i = MAX(first, parameter->offset); i < stop; i++) {
        /* The offset keeps the moments from decaying into denormals, which are slow. */
        const float grad = moves[i] * (scale * grads[i] + 1e-15f);
        mean[i] = rg_lerp(grad, mean[i], BETA_MEAN);
        square[i] = rg_lerp(grad * grad, square[i], beta_square);
        weights[i] = kept * weights[i] - stride * mean[i] / (sqrtf(unbias * square[i]) + EPSILON);
    }
}

static void muon_step(Optimiser *optimiser, const RgParameter *parameter, const float *grads,
                      float scale)
{
    const int rows = parameter->shape[0], columns = parameter->count / rows;
    const float kept = kept_by_decay(optimiser, parameter);
    const float stride =
        optimiser->schedule.muon * optimiser_rate(optimiser) * sqrtf((float)MAX(rows, columns));
    const float *moves = optimiser->moves + parameter->offset;
    float *weights = optimiser->model->weights + parameter->offset;
    float *mean = optimiser->mean + parameter->offset;
    g_autofree float *step = g_new(float, parameter->count);

    for (int i = 0; i < parameter->count; i++) {
        const float grad = moves[i] * scale * grads[parameter->offset + i];
        mean[i] = rg_lerp(grad, mean[i], BETA_MUON);
        step[i] = rg_lerp(grad, mean[i], BETA_MUON);
    }
    orthogonalise(step, rows, columns);
    for (int i = 0; i < parameter->count; i++)
        weights[i] = kept * weights[i] - stride * step[i];
}

void optimiser_update(Optimiser *optimiser, const float *grads, float scale, int first, int end)
{
    const RgGraph *graph = optimiser->model->graph;

    for (guint p = graph->frozen_parameters; p < graph->parameters->len; p++) {
        const RgParameter *parameter = rg_graph_parameter(graph, p);

        if (parameter->fitted)
            continue;
        if (optimiser->schedule.muon == 0 || parameter->rank < 4 || parameter->head)
            adam_step(optimiser, parameter, grads, scale, first, end);
        else if (parameter->offset >= first && parameter->offset < end) /* a matrix moves whole */
            muon_step(optimiser, parameter, grads, scale);
    }
}

gboolean checkpoint_save(const Optimiser *optimiser, const char *recipe, const char *path,
                         GError **error)
{
    g_autoptr(RgTensorWriter) writer = rg_tensor_writer_new();
    g_autofree char *step = g_strdup_printf("%d", optimiser->step);
    const int count = optimiser->model->graph->weights;

    rg_model_write(optimiser->model, writer);
    rg_tensor_writer_set_metadata(writer, "regrade.recipe", recipe);
    rg_tensor_writer_set_metadata(writer, "regrade.step", step);
    rg_tensor_writer_add(writer, "adam.mean", &count, 1, optimiser->mean);
    rg_tensor_writer_add(writer, "adam.square", &count, 1, optimiser->square);
    return rg_tensor_writer_save(writer, path, error);
}

static gboolean restore(Optimiser *optimiser, const char *recipe, const RgTensorFile *file,
                        GError **error)
{
    const char *its_recipe = rg_tensor_file_metadata(file, "regrade.recipe");
    const char *its_step = rg_tensor_file_metadata(file, "regrade.step");
    const int count = optimiser->model->graph->weights;
    guint64 step = 0;

    if (!its_step || g_strcmp0(its_recipe, recipe)) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_MODEL,
                    "it is from another run (%s), not this one (%s); remove it to start afresh",
                    its_recipe ? its_recipe : "no recipe", recipe);
        return FALSE;
    }
    if (!g_ascii_string_to_unsigned(its_step, 10, 0, (guint64)optimiser->schedule.steps, &step,
                                    error))
        return FALSE;
    optimiser->step = (int)step;
    return rg_model_read_weights(optimiser->model, file, error) &&
           rg_tensor_file_read(file, "adam.mean", &count, 1, optimiser->mean, error) &&
           rg_tensor_file_read(file, "adam.square", &count, 1, optimiser->square, error);
}

gboolean checkpoint_restore(Optimiser *optimiser, const char *recipe, const char *path,
                            GError **error)
{
    g_autoptr(GBytes) bytes = rg_tensor_file_load(path, error);
    g_autoptr(RgTensorFile) file = bytes ? rg_tensor_file_parse(bytes, error) : NULL;

    if (file && restore(optimiser, recipe, file, error))
        return TRUE;
    g_prefix_error(error, "cannot resume from %s: ", path);
    return FALSE;
}
