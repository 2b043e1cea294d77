#include "network.h"

#include "engine/embed.h"
#include "fatbins-stamp.h"
#include "kernels/launch.h"

RG_EMBED(rg_forward_fatbin, RG_FATBINS "/forward.fatbin");

enum { RESIDENT_THREADS = 1 << 17 /* about what a large GPU runs at once */ };

gboolean rg_network_kernels_load(RgNetworkKernels *kernels, GError **error)
{
    return rg_kernel_load(&kernels->module, rg_forward_fatbin, "forward", &kernels->forward,
                          error) &&
           rg_kernel_load(&kernels->module, rg_forward_fatbin, "chain", &kernels->chain, error);
}

static bool can_chain(const RgGraph *graph)
{
    for (guint i = 0; i < graph->ops->len; i++) {
        const RgOp *op = rg_graph_op(graph, i);
        if (op->kind == RG_OP_CONV &&
            (rg_patch_size(op) > RG_CHAIN_PATCH || op->in[0].channels % 4))
            return false;
    }
    return g_strcmp0(g_getenv("REGRADE_CUDA_NETWORK"), "cudnn") != 0;
}

RgCudaNetwork *rg_cuda_network_new(const RgGraph *graph, const RgNetworkKernels *kernels,
                                   float *weights, int batch, bool training, GError **error)
{
    RgCudaNetwork *network = g_new0(RgCudaNetwork, 1);
    const gsize size = (gsize)graph->values * (gsize)batch * sizeof(float);

    *network = (RgCudaNetwork){graph, kernels, {.batch = batch}};
    network->memory.weights = weights;
    gboolean fine = rg_device_alloc(&network->memory.values, size, error);
    if (fine && (training || batch > 1 || !can_chain(graph))) {
        /* cuDNN loads its parts when it first runs, which it cannot do while being recorded. */
        network->convolutions = rg_convolutions_new(graph, batch, !training, error);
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
    cuMemFree(rg_address(network->memory.values));
    g_free(network);
}

/* Whether `op` needs nothing from the chain but what its own pixel's team has made. */
static bool chain_takes(const RgChain *chain, const RgOp *op)
{
    if (chain->count == RG_CHAIN_OPS || rg_pixels(&op->out) != rg_pixels(&chain->op[0].out))
        return false;
    for (int i = 0; i < chain->count; i++)
        if (chain->op[i].out.offset == op->in[0].offset && (op->size > 1 || op->stride > 1))
            return false;
    return true;
}

static gboolean launch_chains(RgCudaNetwork *network, CUstream stream, GError **error)
{
    const RgGraph *graph = network->graph;

    for (guint next = 0; next < graph->ops->len;) {
        RgChain chain = {0};
        do
            chain.op[chain.count++] = *rg_graph_op(graph, next++);
        while (next < graph->ops->len && chain_takes(&chain, rg_graph_op(graph, next)));

        const int pixels = rg_pixels(&chain.op[0].out);
        const int threads = CLAMP(RESIDENT_THREADS / pixels / 32 * 32, 32, RG_CHAIN_THREADS);
        if (!RG_LAUNCH(network->kernels->chain, pixels, threads, stream, &chain, &network->memory))
            return FALSE;
    }
    return TRUE;
}

gboolean rg_cuda_network_forward(RgCudaNetwork *network, CUstream stream, GError **error)
{
    const RgGraph *graph = network->graph;

    if (!network->convolutions)
        return launch_chains(network, stream, error);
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
