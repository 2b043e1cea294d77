/* Lays a graph's tensors out in one block of memory. */
#include "engine/regrade.h"
#include "graph.h"

#define MOST_VALUES G_GINT64_CONSTANT(2000000000) /* 8 GB of floats; offsets stay within an int */

enum { ALIGNMENT = 64 /* values: 128 bytes of fp16, for cuDNN */ };

/* A tensor's place in memory, and its lifetime. */
typedef struct {
    gint64 start, size;
    guint first, last; /* the operations that write it and that last read it, counted from 1 */
} Block;

static Block block_of(const RgTensor *tensor)
{
    const gint64 values = (gint64)rg_pixels(tensor) * tensor->channels;
    const guint id = (guint)tensor->id;

    return (Block){0, (values + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT, id, id};
}

static int compare_sizes(const void *first, const void *second)
{
    const Block *a = *(Block *const *)first, *b = *(Block *const *)second;
    return (a->size < b->size) - (a->size > b->size);
}

static int compare_starts(const void *first, const void *second)
{
    const Block *a = *(Block *const *)first, *b = *(Block *const *)second;
    return (a->start > b->start) - (a->start < b->start);
}

/* The lowest place that is clear of the neighbours. */
static gint64 first_gap(GPtrArray *neighbours, gint64 size)
{
    gint64 start = 0;

    g_ptr_array_sort(neighbours, compare_starts);
    for (guint i = 0; i < neighbours->len; i++) {
        const Block *other = neighbours->pdata[i];
        if (other->start >= start + size)
            break;
        start = MAX(start, other->start + other->size);
    }
    return start;
}

/* The largest go first, and the small ones fill the gaps. */
static void pack_blocks(Block *blocks, guint count)
{
    g_autoptr(GPtrArray) order = g_ptr_array_sized_new(count), neighbours = g_ptr_array_new();

    for (guint i = 0; i < count; i++)
        g_ptr_array_add(order, &blocks[i]);
    g_ptr_array_sort(order, compare_sizes);
    for (guint i = 0; i < count; i++) {
        Block *block = order->pdata[i];

        g_ptr_array_set_size(neighbours, 0);
        for (guint j = 0; j < i; j++) {
            Block *other = order->pdata[j];
            if (other->first <= block->last && block->first <= other->last)
                g_ptr_array_add(neighbours, other);
        }
        block->start = first_gap(neighbours, block->size);
    }
}

static void place(RgTensor *tensor, const Block *blocks)
{
    tensor->offset = (int)blocks[tensor->id].start;
}

gboolean rg_graph_plan(RgGraph *graph, bool keep_tensors, GError **error)
{
    const guint count = graph->ops->len + 1;
    RgOp *ops = &g_array_index(graph->ops, RgOp, 0);
    g_autofree Block *blocks = g_new(Block, count);
    gint64 values = 0;

    blocks[0] = block_of(&graph->input);
    for (guint i = 1; i < count; i++) {
        blocks[i] = block_of(&ops[i - 1].out);
        blocks[i].start = blocks[i - 1].start + blocks[i - 1].size;
        for (int input = 0; input < 3; input++)
            if (ops[i - 1].in[input].channels)
                blocks[ops[i - 1].in[input].id].last = i;
    }
    if (!keep_tensors)
        pack_blocks(blocks, count);
    for (guint i = 0; i < count; i++)
        values = MAX(values, blocks[i].start + blocks[i].size);
    if (values > MOST_VALUES) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "At %dx%d the network needs %.1f GB of floats, and the limit is 8 GB",
                    graph->input.width, graph->input.height, (double)values * 4e-9);
        return FALSE;
    }

    for (RgOp *op = ops; op < ops + graph->ops->len; op++) {
        for (int input = 0; input < 3; input++)
            place(&op->in[input], blocks);
        place(&op->out, blocks);
    }
    place(&graph->input, blocks);
    place(&graph->output, blocks);
    graph->values = (int)values;
    return TRUE;
}
