#include "optimiser.h"

#include "random.h"

#define BETA_MEAN 0.9f
#define BETA_SQUARE 0.99f
#define EPSILON 1e-8f
#define WARM_UP 0.03f /* of the steps */

Optimiser *optimiser_new(RegradeModel *model, int steps, float peak_rate, float decay)
{
    Optimiser *optimiser = g_new(Optimiser, 1);
    const gsize count = (gsize)model->graph->weights;

    *optimiser =
        (Optimiser){model, 0, steps, peak_rate, decay, rg_floats_new(count), rg_floats_new(count)};
    return optimiser;
}

void optimiser_free(Optimiser *optimiser)
{
    g_aligned_free(optimiser->mean);
    g_aligned_free(optimiser->square);
    g_free(optimiser);
}

void weights_fill(RegradeModel *model, guint32 seed)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(seed);

    for (guint i = 0; i < model->graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(model->graph, i);
        /* A depthwise layer's outputs are its last axis, and any other's its first. */
        const int outputs = parameter->shape[parameter->rank == 3 ? 2 : 0];
        const float deviation = sqrtf(1.5f * (float)outputs / (float)parameter->count);

        for (int j = 0; j < parameter->count; j++)
            model->weights[parameter->offset + j] = parameter->fill == RG_FILL_RANDOM
                                                        ? bell(rng, deviation)
                                                        : (float)(parameter->fill == RG_FILL_ONES);
    }
}

float optimiser_rate(const Optimiser *optimiser)
{
    const float done = ((float)optimiser->step + 0.5f) / (float)optimiser->steps;
    return optimiser->peak_rate * rg_min(done / WARM_UP, 1) * (1 + cosf(RG_PI * done)) / 2;
}

void optimiser_update(Optimiser *optimiser, const float *grads, float scale, int first, int end)
{
    const RgGraph *graph = optimiser->model->graph;
    const float rate = optimiser_rate(optimiser), steps = (float)optimiser->step + 1;
    const float stride = rate / (1 - powf(BETA_MEAN, steps)),
                unbias = 1 / (1 - powf(BETA_SQUARE, steps));
    float *weights = optimiser->model->weights, *mean = optimiser->mean,
          *square = optimiser->square;

    for (guint p = 0; p < graph->parameters->len; p++) {
        const RgParameter *parameter = rg_graph_parameter(graph, p);
        const float kept = parameter->decays ? 1 - rate * optimiser->decay : 1;
        const int stop = MIN(end, parameter->offset + parameter->count);

        RG_INDEPENDENT
        for (int i = MAX(first, parameter->offset); i < stop; i++) {
            const float grad = scale * grads[i] + 1e-15f; /* never so small that it is slow */
            mean[i] = rg_lerp(grad, mean[i], BETA_MEAN);
            square[i] = rg_lerp(grad * grad, square[i], BETA_SQUARE);
            weights[i] =
                kept * weights[i] - stride * mean[i] / (sqrtf(unbias * square[i]) + EPSILON);
        }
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
    if (!g_ascii_string_to_unsigned(its_step, 10, 0, (guint64)optimiser->steps, &step, error))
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
