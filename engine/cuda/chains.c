#include "chains.h"

#include "kernels/launch.h"

enum {
    RESIDENT_THREADS = 1 << 17, /* about what a large GPU runs at once */
    BUSY_BLOCKS = 128,
    PART_WEIGHTS = 1 << 13, /* about what a block reads in the time that a launch takes */
    SPLIT_WEIGHTS = 3 * PART_WEIGHTS,
};

gboolean rg_branch_init(RgBranch *branch, GError **error)
{
    return CU(cuStreamCreate, &branch->stream, CU_STREAM_NON_BLOCKING) &&
           CU(cuEventCreate, &branch->forked, CU_EVENT_DISABLE_TIMING) &&
           CU(cuEventCreate, &branch->joined, CU_EVENT_DISABLE_TIMING);
}

void rg_branch_clear(RgBranch *branch)
{
    g_clear_pointer(&branch->forked, cuEventDestroy);
    g_clear_pointer(&branch->joined, cuEventDestroy);
    g_clear_pointer(&branch->stream, cuStreamDestroy);
}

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

static gboolean launch_chain(RgChain *chain, CUfunction kernel, RgMemory *memory, CUstream stream,
                             GError **error)
{
    const int blocks = rg_pixels(&chain->op[0].out) * chain->parts;
    const int threads = CLAMP(RESIDENT_THREADS / blocks / 32 * 32, 32, RG_CHAIN_THREADS);

    return RG_LAUNCH(kernel, blocks, threads, stream, chain, memory);
}

/* Returns how many chains the graph makes. */
static int cut_into_chains(const RgGraph *graph, RgChain *chains)
{
    int count = 0;

    for (guint i = 0; i < graph->ops->len; i++) {
        const RgOp *op = rg_graph_op(graph, i);
        if (!count || !chain_takes(&chains[count - 1], op))
            chains[count++].parts = parts_of(op);
        chains[count - 1].op[chains[count - 1].count++] = *op;
    }
    return count;
}

static bool needs_any(const RgChain *chain, const RgChain *earlier, int count)
{
    for (int i = 0; i < count; i++)
        if (chain_needs(chain, &earlier[i]))
            return true;
    return false;
}

gboolean rg_chains_launch(const RgGraph *graph, CUfunction kernel, RgMemory *memory,
                          const RgBranch *branch, CUstream stream, GError **error)
{
    g_autofree RgChain *chains = g_new0(RgChain, graph->ops->len);
    const int count = cut_into_chains(graph, chains);
    gboolean fine = CU(cuEventRecord, branch->forked, stream) &&
                    CU(cuStreamWaitEvent, branch->stream, branch->forked, 0);
    int next = 0;

    /* The first branch ends where a chain starts afresh from the input. */
    for (; fine && next < count && (!next || needs_any(&chains[next], chains, next)); next++)
        fine = launch_chain(&chains[next], kernel, memory, branch->stream, error);
    fine = fine && CU(cuEventRecord, branch->joined, branch->stream);

    const int branch_length = next;
    for (; fine && next < count && !needs_any(&chains[next], chains, branch_length); next++)
        fine = launch_chain(&chains[next], kernel, memory, stream, error);
    fine = fine && CU(cuStreamWaitEvent, stream, branch->joined, 0);
    for (; fine && next < count; next++)
        fine = launch_chain(&chains[next], kernel, memory, stream, error);
    return fine;
}
