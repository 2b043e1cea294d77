#include "chains.h"

#include "kernels/launch.h"

enum {
    RESIDENT_THREADS = 1 << 17, /* about what a large GPU runs at once */
    BUSY_BLOCKS = 128,
    PART_WEIGHTS = 1 << 13, /* about what a block reads in the time that a launch takes */
    SPLIT_WEIGHTS = 3 * PART_WEIGHTS,
};

typedef struct {
    RgChain chain;
    CUstream stream;
    CUevent done;
} Launch;

bool rg_chains_can_run(const RgGraph *graph)
{
    for (guint i = 0; i < graph->ops->len; i++) {
        const RgOp *op = rg_graph_op(graph, i);
        if (op->kind == RG_OP_CONV &&
            (rg_patch_size(op) > RG_CHAIN_PATCH || op->in[0].channels % 4))
            return false;
    }
    return true;
}

/* One block would be slow to read a large layer's weights, while other multiprocessors sat idle. */
static int parts_of(const RgOp *op)
{
    const int weights = op->kind == RG_OP_CONV ? rg_patch_size(op) * op->out.channels : 0;
    return weights < SPLIT_WEIGHTS
               ? 1
               : CLAMP(BUSY_BLOCKS / rg_pixels(&op->out), 1, weights / PART_WEIGHTS);
}

static bool chain_makes(const RgChain *chain, const RgTensor *tensor)
{
    for (int i = 0; tensor->channels && i < chain->count; i++)
        if (chain->op[i].out.offset == tensor->offset)
            return true;
    return false;
}

/* Whether `op` needs nothing from the chain but what its own pixel's team has made. */
static bool chain_takes(const RgChain *chain, const RgOp *op)
{
    return chain->count < RG_CHAIN_OPS && chain->parts == 1 && parts_of(op) == 1 &&
           rg_pixels(&op->out) == rg_pixels(&chain->op[0].out) &&
           !(chain_makes(chain, &op->in[0]) && (op->size > 1 || op->stride > 1));
}

static bool chain_needs(const RgChain *chain, const RgChain *earlier)
{
    for (int i = 0; i < chain->count * 3; i++)
        if (chain_makes(earlier, &chain->op[i / 3].in[i % 3]))
            return true;
    return false;
}

static gboolean launch_chain(Launch *launches, int index, CUevent start, CUfunction kernel,
                             RgMemory *memory, GError **error)
{
    Launch *launch = &launches[index];
    const int blocks = rg_pixels(&launch->chain.op[0].out) * launch->chain.parts;
    const int threads = CLAMP(RESIDENT_THREADS / blocks / 32 * 32, 32, RG_CHAIN_THREADS);
    bool waits = false;

    if (!CU(cuStreamCreate, &launch->stream, CU_STREAM_NON_BLOCKING) ||
        !CU(cuEventCreate, &launch->done, CU_EVENT_DISABLE_TIMING))
        return FALSE;
    for (int earlier = 0; earlier < index; earlier++) {
        if (!chain_needs(&launch->chain, &launches[earlier].chain))
            continue;
        if (!CU(cuStreamWaitEvent, launch->stream, launches[earlier].done, 0))
            return FALSE;
        waits = true;
    }
    return (waits || CU(cuStreamWaitEvent, launch->stream, start, 0)) &&
           RG_LAUNCH(kernel, blocks, threads, launch->stream, &launch->chain, memory) &&
           CU(cuEventRecord, launch->done, launch->stream);
}

gboolean rg_chains_launch(const RgGraph *graph, CUfunction kernel, RgMemory *memory,
                          CUstream stream, GError **error)
{
    g_autofree Launch *launches = g_new0(Launch, graph->ops->len);
    CUevent start = NULL;
    int count = 0;

    for (guint i = 0; i < graph->ops->len; i++) {
        const RgOp *op = rg_graph_op(graph, i);
        if (!count || !chain_takes(&launches[count - 1].chain, op))
            launches[count++].chain.parts = parts_of(op);
        RgChain *chain = &launches[count - 1].chain;
        chain->op[chain->count++] = *op;
    }

    gboolean fine =
        CU(cuEventCreate, &start, CU_EVENT_DISABLE_TIMING) && CU(cuEventRecord, start, stream);
    for (int i = 0; fine && i < count; i++)
        fine = launch_chain(launches, i, start, kernel, memory, error);
    fine = fine && CU(cuStreamWaitEvent, stream, launches[count - 1].done, 0);
    for (int i = 0; i < count; i++) {
        g_clear_pointer(&launches[i].done, cuEventDestroy);
        g_clear_pointer(&launches[i].stream, cuStreamDestroy);
    }
    g_clear_pointer(&start, cuEventDestroy);
    return fine;
}
