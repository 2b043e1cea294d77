#include "picture.h"

#include "engine/embed.h"
#include "fatbins-stamp.h"
#include "kernels/picture/forward.h"

RG_EMBED(rg_picture_fp32_fatbin, RG_FATBINS "/picture-fp32.fatbin");
RG_EMBED(rg_picture_fp16_fatbin, RG_FATBINS "/picture-fp16.fatbin");

enum { BLOCK_THREADS = 128, WIDEST_TEAM = 32, HALF_BYTES = 2 };

gboolean rg_launch_teams(CUfunction kernel, int tasks, int channels, CUstream stream,
                         void **arguments, GError **error)
{
    unsigned team = 1;

    while (team < WIDEST_TEAM && (int)team * RG_RUN < channels)
        team *= 2;
    const unsigned teams = BLOCK_THREADS / team;
    return CU(cuLaunchKernel, kernel, ((unsigned)tasks + teams - 1) / teams, 1, 1, team, teams, 1,
              0, stream, arguments, NULL);
}

#define STEP_NAME(kind, step) [RG_OP_##kind] = "step_" #kind,

static gboolean load_kernels(RgCudaPicture *self, const void *fatbin, GError **error)
{
    static const char *const names[RG_OP_KINDS] = {RG_PICTURE_STEPS(STEP_NAME)};

    for (int kind = 0; kind < RG_OP_KINDS; kind++)
        if (names[kind] &&
            !rg_kernel_load(&self->module, fatbin, names[kind], &self->steps[kind], error))
            return FALSE;
    return rg_kernel_load(&self->module, fatbin, "unpack", &self->unpack, error) &&
           rg_kernel_load(&self->module, fatbin, "pack", &self->pack, error) &&
           rg_kernel_load(&self->module, fatbin, "convert", &self->convert, error);
}

static gboolean convert_weights(RgCudaPicture *self, GError **error)
{
    int runs = self->graph->weights / RG_RUN;

    return rg_device_alloc(&self->half_weights, (gsize)self->graph->weights * HALF_BYTES, error) &&
           RG_LAUNCH_TEAMS(self->convert, runs, RG_RUN, NULL, &self->half_weights,
                           &self->memory.weights, &runs) &&
           CU(cuStreamSynchronize, NULL);
}

static gboolean prepare(RgCudaPicture *self, RgPrecision precision, bool training, GError **error)
{
    const RgGraph *graph = self->graph;
    const bool half = precision == RG_FP16;
    const gsize size =
        (gsize)graph->values * (gsize)self->memory.batch * (half ? HALF_BYTES : sizeof(float));

    if (!rg_device_alloc(&self->memory.values, size, error)) {
        g_prefix_error(error, "At %dx%d the network needs %.1f GB on the GPU. ", graph->input.width,
                       graph->input.height, (double)size / 1e9);
        return FALSE;
    }
    if (!load_kernels(self, half ? rg_picture_fp16_fatbin : rg_picture_fp32_fatbin, error) ||
        (half && !convert_weights(self, error)))
        return FALSE;
    self->convolutions = rg_convolutions_new(graph, self->memory.batch, precision, training, error);
    return self->convolutions != NULL;
}

RgCudaPicture *rg_cuda_picture_new(const RgGraph *graph, float *weights, int batch,
                                   RgPrecision precision, bool training, GError **error)
{
    RgCudaPicture *self = g_new0(RgCudaPicture, 1);

    self->graph = graph;
    self->memory.weights = weights;
    self->memory.batch = batch;
    if (!prepare(self, precision, training, error))
        g_clear_pointer(&self, rg_cuda_picture_free);
    return self;
}

void rg_cuda_picture_free(RgCudaPicture *network)
{
    g_clear_pointer(&network->convolutions, rg_convolutions_free);
    g_clear_pointer(&network->module, cuModuleUnload);
    cuMemFree(rg_address(network->memory.values));
    cuMemFree(rg_address(network->half_weights));
    g_free(network);
}

gboolean rg_cuda_picture_forward(RgCudaPicture *network, CUstream stream, GError **error)
{
    RgMemory for_cudnn = network->memory;

    if (network->half_weights)
        for_cudnn.weights = network->half_weights;
    for (guint i = 0; i < network->graph->ops->len; i++) {
        RgOp op = *rg_graph_op(network->graph, i);
        int tasks = rg_picture_tasks(&op, network->memory.batch);

        if (op.kind == RG_OP_CONV &&
            !network->convolutions->forward(network->convolutions, i, &for_cudnn, stream, error))
            return FALSE;
        if (!rg_is_bare_product(&op) &&
            !RG_LAUNCH_TEAMS(network->steps[op.kind], tasks, op.out.channels, stream, &op,
                             &network->memory, &tasks))
            return FALSE;
    }
    return TRUE;
}
