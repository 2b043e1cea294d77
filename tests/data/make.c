/* Writes this folder's files into the working folder. README.md says how it is built. */
#include "engine/train/optimiser.h"

#define RECIPE "lpf-video, 1 photos, 0 looks, 4 steps of 4, rate 0.004, decay 0.05, seed 1" DESIGN
#define DESIGN ", cubic 20, graduated 3, elliptical 3, width 8"

static GRand *rng;

/* One of a few values, which compress well. */
static float coarse(float size)
{
    return size * (float)g_rand_int_range(rng, 1, 3) * (g_rand_boolean(rng) ? 0.5f : -0.5f);
}

/* Sets a few values in each row, so that every output of every layer counts. */
static void sprinkle(float *values, int rows, int columns, int per_row, float size)
{
    for (int i = 0; i < rows * per_row; i++)
        values[i / per_row * columns + g_rand_int_range(rng, 0, columns)] = coarse(size);
}

static RegradeModel *sparse_model(const char *architecture, const char *const *looks)
{
    RegradeModel *model = rg_model_new_designed(rg_architecture(architecture), looks,
                                                (RgLpfDesign){20, 3, 3, 8}, NULL);

    for (guint i = 0; i < model->graph->parameters->len; i++) {
        const RgParameter *p = rg_graph_parameter(model->graph, i);
        float *values = model->weights + p->offset;

        if (p->fill == RG_FILL_ONES)
            for (int j = 0; j < p->count; j++)
                values[j] = 1 + coarse(0.25f);
        else if (p->rank == 1)
            sprinkle(values, 1, p->count, p->count / 2, 0.125f);
        else if (g_str_equal(p->name, "looks.inverse"))
            sprinkle(values, 1, p->count, p->count, 0.03125f);
        else if (p->rank == 3)
            sprinkle(values, 1, p->count, p->count / 3, 1);
        else
            sprinkle(values, p->shape[0], p->count / p->shape[0], p->sparse ? 2 : 3,
                     g_str_equal(p->name, "heads.weight") ? 0.0625f : 1);
    }
    return model;
}

static void save(const RegradeModel *model, const char *path)
{
    g_autoptr(RgTensorWriter) writer = rg_tensor_writer_new();

    rg_model_write(model, writer);
    g_assert_true(rg_tensor_writer_save(writer, path, NULL));
}

static void write_models(void)
{
    RegradeModel *lpf = sparse_model("lpf-video", (const char *const[]){NULL});
    RegradeModel *cair = sparse_model("cair-video", (const char *const[]){"Warm", NULL});
    Optimiser *optimiser = optimiser_new(lpf, &(Schedule){4});

    /* The gates are wide open, and the look that is detected is the unknown one. */
    lpf->weights[rg_graph_offset(lpf->graph, "heads.bias")] = 16;
    cair->weights[rg_graph_offset(cair->graph, "heads.bias") + CAIR_GUESS_VALUES + CAIR_UNKNOWN] =
        32;
    save(lpf, "lpf-video.safetensors");
    save(cair, "cair-video.safetensors");

    optimiser->step = 3;
    for (int i = 0; i < lpf->graph->weights; i++) {
        optimiser->mean[i] = lpf->weights[i] / 64;
        optimiser->square[i] = lpf->weights[i] != 0 ? 1.0f / 4096 : 0;
    }
    g_assert_true(checkpoint_save(optimiser, RECIPE, "lpf-video.checkpoint", NULL));
}

static void write_grades(void)
{
    static RegradeGrade grade;
    RegradeFilters filters = {.amount = 0.75f};

    sprinkle(grade.first_curve[0], 3, 17, 8, 0.0625f);
    sprinkle(grade.matrix[0], 3, 4, 4, 0.125f);
    sprinkle(grade.last_curve[0], 3, 17, 8, 0.03125f);
    sprinkle(grade.field[0][0][0], 17 * 17, 12, 2, 0.125f);
    g_assert_true(g_file_set_contents("field.json", regrade_grade_to_json(&grade, NULL), -1, NULL));

    sprinkle(filters.cubic[0], 3, 20, 10, 0.0625f);
    for (int i = 0; i < 6; i++)
        (i < 3 ? filters.graduated : filters.elliptical)[i % 3] =
            (RegradeFilter){{coarse(0.25f), coarse(0.25f), coarse(0.25f)},
                            {coarse(0.5f), coarse(0.5f)},
                            coarse(2),
                            {0.75f, 1.25f}};
    g_assert_true(
        g_file_set_contents("filters.json", regrade_grade_to_json(&grade, &filters), -1, NULL));
}

int main(void)
{
    rng = g_rand_new_with_seed(1);
    write_models();
    write_grades();
    return 0;
}
