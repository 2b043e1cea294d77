#include "style.h"

#include "engine/grade/fit.h"
#include "simulate/canvas.h"

#define ALWAYS_NEEDED 6.0f /* the gate's logit */

static void clear_heads(RegradeModel *model)
{
    const RgGraph *graph = model->graph;

    for (guint i = 0; i + 1 < graph->parameters->len; i++) {
        const RgParameter *weight = rg_graph_parameter(graph, i),
                          *bias = rg_graph_parameter(graph, i + 1);
        if (weight->head)
            memset(model->weights + weight->offset, 0,
                   (size_t)(bias->offset + bias->count - weight->offset) * sizeof(float));
    }
    ((LpfOutput *)(model->weights + rg_graph_offset(graph, "heads.bias")))->need = ALWAYS_NEEDED;
}

/* The fit takes one thumbnail, so each of its cells comes from that place in one of the pairs. */
void style_fit(RegradeModel *model, const GPtrArray *pairs)
{
    g_autofree float *before = g_new0(float, RG_THUMB_CELLS *RG_VECTOR),
                     *after = g_new0(float, RG_THUMB_CELLS *RG_VECTOR);
    g_autoptr(RgFitter) fitter = rg_fitter_new();
    RgGrade *style = (RgGrade *)(model->weights + model->heads.style);
    g_autoptr(GRand) rng = g_rand_new_with_seed(0);

    for (int cell = 0; cell < RG_THUMB_CELLS; cell++) {
        const Photo *pair = any_photo(pairs, rng);
        const int pixel = rg_lattice(cell / RG_THUMB, RG_THUMB, pair->height) * pair->width +
                          rg_lattice(cell % RG_THUMB, RG_THUMB, pair->width);

        for (int c = 0; c < 3; c++) {
            before[cell * RG_VECTOR + c] = (float)pair->rgbx[pixel][c] / 255;
            after[cell * RG_VECTOR + c] = (float)pair->target->rgbx[pixel][c] / 255;
        }
    }
    rg_fit_grade(fitter, before, after, style);
    for (int node = 0; node < RG_NODES && !model->heads.local; node++)
        memmove(style->field[node], style->field[RG_NODES / 2], sizeof style->field[node]);
    clear_heads(model);
}
