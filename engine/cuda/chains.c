#include "chains.h"

#include "kernels/launch.h"

enum {
    PART_WEIGHTS = 1 << 13, /* about what a thread block reads in the time that a launch takes */
    SPLIT_WEIGHTS = 3 * PART_WEIGHTS,
};

/* A large layer is split among thread blocks, as one would be slow to read all its weights. */
static int parts_of(const RgOp *op, int multiprocessors)
{
    const int weights = op->kind == RG_OP_CONV ? rg_patch_size(op) * op->out.channels : 0;
    return weights < SPLIT_WEIGHTS
               ? 1
               : CLAMP(multiprocessors / rg_pixels(&op->out), 1, weights / PART_WEIGHTS);
}

static bool chain_makes(const RgChain *chain, const RgTensor *tensor)
{
    for (int i = 0; tensor->channels && i < chain->count; i++)
        if (chain->op[i].out.id == tensor->id)
            return true;
    return false;
}

/* Whether `op` needs nothing from the chain but what its own pixel's team has made. */
static bool chain_takes(const RgChain *chain, const RgOp *op, int parts)
{
    return chain->count < RG_CHAIN_OPS && chain->parts == 1 && parts == 1 &&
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

/* Returns how many chains the graph makes. */
static int cut_into_chains(const RgGraph *graph, int multiprocessors, RgChain *chains)
{
    int count = 0;

    for (guint i = 0; i < graph->ops->len; i++) {
        const RgOp *op = rg_graph_op(graph, i);
        const int parts = parts_of(op, multiprocessors);
        if (!count || !chain_takes(&chains[count - 1], op, parts))
            chains[count++].parts = parts;
        chains[count - 1].op[chains[count - 1].count++] = *op;
    }
    return count;
}

gboolean rg_chains_add(const RgShared *shared, RgMemory *memory, CUgraph graph, CUgraphNode *last,
                       GError **error)
{
    const RgGraph *network = shared->model->graph;
    g_autofree RgChain *chains = g_new0(RgChain, network->ops->len);
    const int count = cut_into_chains(network, shared->multiprocessors, chains);
    g_autofree CUgraphNode *nodes = g_new(CUgraphNode, count), *needed = g_new(CUgraphNode, count);

    for (int i = 0; i < count; i++) {
        const int blocks = rg_pixels(&chains[i].op[0].out) * chains[i].parts;
        const int resident = shared->multiprocessors * RG_THREADS_PER_MULTIPROCESSOR;
        const int threads = CLAMP(resident / blocks / 32 * 32, 32, RG_CHAIN_THREADS);
        gsize needs = 0;

        for (int earlier = 0; earlier < i; earlier++)
            if (chain_needs(&chains[i], &chains[earlier]))
                needed[needs++] = nodes[earlier];
        if (!rg_add_kernel_node(&nodes[i], graph, needs ? needed : last, MAX(needs, 1),
                                shared->chain, blocks, threads, (void *[]){&chains[i], memory},
                                error))
            return FALSE;
    }
    *last = nodes[count - 1];
    return TRUE;
}
