/* CUDA graphs. */
#include "driver.h"

struct CUgraphExec_st {
    struct CUgraph_st graph;
};

static void node_clear(void *data)
{
    CUgraphNode node = data;

    g_rc_box_release(node->task);
    g_ptr_array_unref(node->after);
}

static void node_release(void *node)
{
    g_rc_box_release_full(node, node_clear);
}

static void *node_acquire(const void *node, G_GNUC_UNUSED void *unused)
{
    return g_rc_box_acquire((void *)node);
}

static CUgraphNode add_node(CUgraph graph, Task *task, const CUgraphNode *after, size_t count)
{
    CUgraphNode node = g_rc_box_new(struct CUgraphNode_st);

    *node = (struct CUgraphNode_st){task, graph->nodes->len, g_ptr_array_new()};
    for (size_t i = 0; i < count; i++)
        g_ptr_array_add(node->after, after[i]);
    g_ptr_array_add(graph->nodes, node);
    return node;
}

void emu_graph_append(CUgraph graph, Task *task)
{
    const guint count = graph->nodes->len;
    CUgraphNode last = count ? graph->nodes->pdata[count - 1] : NULL;

    add_node(graph, task, &last, last != NULL);
}

CUgraph emu_graph_new(void)
{
    CUgraph graph = emu_track(g_new(struct CUgraph_st, 1));

    graph->nodes = g_ptr_array_new_with_free_func(node_release);
    return graph;
}

CUresult cuGraphCreate(CUgraph *graph, G_GNUC_UNUSED unsigned flags)
{
    DRIVER_CALL(NEEDS_INIT);
    *graph = emu_graph_new();
    return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph)
{
    DRIVER_CALL(NEEDS_INIT | NEVER_FAULTED);
    emu_untrack(graph);
    g_ptr_array_unref(graph->nodes);
    g_free(graph);
    return CUDA_SUCCESS;
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS *launch)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    Task *task = NULL;

    emu_check_live(graph);
    for (size_t i = 0; i < count; i++)
        if (!g_ptr_array_find(graph->nodes, after[i], NULL))
            return CUDA_ERROR_INVALID_VALUE;
    const CUresult result = emu_launch_new(&task, launch);
    if (result == CUDA_SUCCESS)
        *node = add_node(graph, task, after, count);
    return result;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *launchable, CUgraph graph,
                                     G_GNUC_UNUSED unsigned long long flags)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    emu_check_live(graph);
    *launchable = emu_track(g_new(struct CUgraphExec_st, 1));
    (*launchable)->graph.nodes = g_ptr_array_copy(graph->nodes, node_acquire, NULL);
    return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec launchable)
{
    return cuGraphDestroy(&launchable->graph);
}

CUresult cuGraphLaunch(CUgraphExec launchable, CUstream stream)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    emu_check_live(launchable);
    emulator_counts.launches++;
    return emu_enqueue_graph(stream, &launchable->graph);
}
