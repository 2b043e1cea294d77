#include "network.h"

#include "kernels/layers/forward.h"

alignas(16) static const unsigned char forward_fp32_fatbin[] = {
#embed "forward-fp32.fatbin"
};
alignas(16) static const unsigned char forward_fp16_fatbin[] = {
#embed "forward-fp16.fatbin"
};

enum { BLOCK_THREADS = 128, HALF_BYTES = 2 };

gboolean rg_launch_teams(CUfunction kernel, int tasks, int threads, CUstream stream,
                         void **arguments, GError **error)
{
    unsigned team = 1;

    while ((int)team < MIN(threads, BLOCK_THREADS))
        team *= 2;
    const unsigned teams = BLOCK_THREADS / team;
    return CU(cuLaunchKernel, kernel, ((unsigned)tasks + teams - 1) / teams, 1, 1, team, teams, 1,
              0, stream, arguments, NULL);
}

#define OP_NAME(kind, forward, backward) [RG_OP_##kind] = #kind,

gboolean rg_op_kernels_load(CUmodule *module, const void *fatbin, const char *pass,
                            CUfunction kernels[RG_OP_KINDS], GError **error)
{
    static const char *const names[RG_OP_KINDS] = {RG_OPS(OP_NAME)};

    for (int kind = 0; kind < RG_OP_KINDS; kind++) {
        g_autofree char *name = g_strconcat(pass, "_", names[kind], NULL);
        if (!rg_kernel_load(module, fatbin, name, &kernels[kind], error))
            return FALSE;
    }
    return TRUE;
}

static gboolean load_kernels(RgCudaNetwork *self, const void *fatbin, GError **error)
{
    return rg_op_kernels_load(&self->module, fatbin, "forward", self->forward, error) &&
           rg_kernel_load(&self->module, fatbin, "unpack", &self->unpack, error) &&
           rg_kernel_load(&self->module, fatbin, "pack", &self->pack, error) &&
           rg_kernel_load(&self->module, fatbin, "convert", &self->convert, error);
}

static gboolean convert_weights(RgCudaNetwork *self, GError **error)
{
    int vectors = self->graph->weights / RG_VECTOR;

    return rg_device_alloc(&self->half_weights, (gsize)self->graph->weights * HALF_BYTES, error) &&
           RG_LAUNCH_TEAMS(self->convert, vectors, 1, NULL, &self->half_weights,
                           &self->memory.weights, &vectors) &&
           CU(cuStreamSynchronize, NULL);
}

static gboolean prepare(RgCudaNetwork *self, RgPrecision precision, bool training, GError **error)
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
    if (!load_kernels(self, half ? forward_fp16_fatbin : forward_fp32_fatbin, error) ||
        (half && !convert_weights(self, error)))
        return FALSE;
    self->convolutions = rg_convolutions_new(graph, self->memory.batch, precision, training, error);
    return self->convolutions != NULL;
}

RgCudaNetwork *rg_cuda_network_new(const RgGraph *graph, const float *weights, int batch,
                                   RgPrecision precision, bool training, GError **error)
{
    RgCudaNetwork *self = g_new0(RgCudaNetwork, 1);

    self->graph = graph;
    self->memory.batch = batch;
    if (!rg_device_copy_of(&self->memory.weights, weights, (gsize)graph->weights * sizeof(float),
                           error) ||
        !prepare(self, precision, training, error))
        g_clear_pointer(&self, rg_cuda_network_free);
    return self;
}

void rg_cuda_network_free(RgCudaNetwork *network)
{
    g_clear_pointer(&network->convolutions, rg_convolutions_free);
    g_clear_pointer(&network->module, cuModuleUnload);
    cuMemFree(rg_address(network->memory.values));
    cuMemFree(rg_address(network->memory.weights));
    cuMemFree(rg_address(network->half_weights));
    g_free(network);
}

gboolean rg_cuda_network_forward(RgCudaNetwork *network, CUstream stream, GError **error)
{
    RgMemory for_cudnn = network->memory;

    if (network->half_weights)
        for_cudnn.weights = network->half_weights;
    for (guint i = 0; i < network->graph->ops->len; i++) {
        RgOp op = *rg_graph_op(network->graph, i);
        int tasks = rg_op_tasks(&op, network->memory.batch);

        if (op.kind == RG_OP_CONV &&
            !network->convolutions->forward(network->convolutions, i, &for_cudnn, stream, error))
            return FALSE;
        if (!rg_is_bare_product(&op) &&
            !RG_LAUNCH_TEAMS(network->forward[op.kind], tasks, rg_vector_team(&op), stream, &op,
                             &network->memory, &tasks))
            return FALSE;
    }
    return TRUE;
}
