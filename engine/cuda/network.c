#include "network.h"

#include "engine/embed.h"
#include "fatbins-stamp.h"

RG_EMBED(rg_forward_fatbin, RG_FATBINS "/forward.fatbin");

RgCudaNetwork *rg_cuda_network_new(const RgGraph *graph, float *weights, int batch, GError **error)
{
    RgCudaNetwork *network = g_new0(RgCudaNetwork, 1);
    const gsize size = (gsize)graph->values * (gsize)batch * sizeof(float);

    network->graph = graph;
    network->memory.weights = weights;
    network->memory.batch = batch;
    if (rg_device_alloc(&network->memory.values, size, error) &&
        rg_kernel_load(&network->module, rg_forward_fatbin, "forward", &network->forward, error))
        network->convolutions =
            rg_convolutions_new(graph, batch, rg_precision(RG_TF32), true, error);
    if (!network->convolutions)
        g_clear_pointer(&network, rg_cuda_network_free);
    return network;
}

void rg_cuda_network_free(RgCudaNetwork *network)
{
    g_clear_pointer(&network->convolutions, rg_convolutions_free);
    g_clear_pointer(&network->module, cuModuleUnload);
    cuMemFree(rg_address(network->memory.values));
    g_free(network);
}

gboolean rg_cuda_network_forward(RgCudaNetwork *network, CUstream stream, GError **error)
{
    const RgGraph *graph = network->graph;

    for (guint i = 0; i < graph->ops->len; i++) {
        RgOp op = *rg_graph_op(graph, i);
        if (op.kind == RG_OP_CONV && !network->convolutions->forward(
                                         network->convolutions, i, &network->memory, stream, error))
            return FALSE;
        if (!RG_LAUNCH(network->forward, network->memory.batch * rg_pixels(&op.out),
                       rg_op_threads(&op), stream, &op, &network->memory))
            return FALSE;
    }
    return TRUE;
}
