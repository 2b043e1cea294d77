#include "network.h"

#include "engine/embed.h"
#include "fatbins-stamp.h"

RG_EMBED(rg_forward_fatbin, RG_FATBINS "/forward.fatbin");

gboolean rg_network_kernels_load(RgNetworkKernels *kernels, GError **error)
{
    return rg_kernel_load(&kernels->module, rg_forward_fatbin, "forward", &kernels->forward,
                          error) &&
           rg_kernel_load(&kernels->module, rg_forward_fatbin, "chain", &kernels->chain, error);
}

RgCudaNetwork *rg_cuda_network_new(const RgGraph *graph, const RgNetworkKernels *kernels,
                                   float *weights, int batch, bool training, GError **error)
{
    RgCudaNetwork *network = g_new0(RgCudaNetwork, 1);
    const gsize size = (gsize)graph->values * (gsize)batch * sizeof(float);

    *network = (RgCudaNetwork){graph, kernels, {.batch = batch}};
    network->memory.weights = weights;
    gboolean fine = rg_device_alloc(&network->memory.values, size, error) &&
                    rg_branch_init(&network->branch, error);
    if (fine && (training || !rg_chains_can_run(graph) ||
                 !g_strcmp0(g_getenv("REGRADE_CUDA_NETWORK"), "cudnn"))) {
        /* cuDNN loads its parts when it first runs, which it cannot do while being recorded. */
        network->convolutions =
            rg_convolutions_new(graph, batch, training ? rg_precision(RG_TF32) : RG_FP32, error);
        fine = network->convolutions &&
               CU(cuMemsetD8, rg_address(network->memory.values), 0, size) &&
               rg_cuda_network_forward(network, NULL, error) && CU(cuStreamSynchronize, NULL);
    }
    if (!fine)
        g_clear_pointer(&network, rg_cuda_network_free);
    return network;
}

void rg_cuda_network_free(RgCudaNetwork *network)
{
    g_clear_pointer(&network->convolutions, rg_convolutions_free);
    rg_branch_clear(&network->branch);
    cuMemFree(rg_address(network->memory.values));
    g_free(network);
}

gboolean rg_cuda_network_forward(RgCudaNetwork *network, CUstream stream, GError **error)
{
    const RgGraph *graph = network->graph;

    if (!network->convolutions)
        return rg_chains_launch(graph, network->kernels->chain, &network->memory, &network->branch,
                                stream, error);
    for (guint i = 0; i < graph->ops->len; i++) {
        RgOp op = *rg_graph_op(graph, i);
        if (op.kind == RG_OP_CONV &&
            !rg_convolve(network->convolutions, graph, i, &network->memory, stream, error))
            return FALSE;
        if (!RG_LAUNCH(network->kernels->forward, network->memory.batch * rg_pixels(&op.out),
                       rg_op_threads(&op), stream, &op, &network->memory))
            return FALSE;
    }
    return TRUE;
}
