/* What the parts of the emulated driver share, and the stand-in for cuDNN uses. One lock guards it
 * all, and queued work runs in whichever thread waits for it. */
#pragma once

#include "emulator.h"

#include <cuda.h>
#include <glib.h>

/* driver.c: calls, devices and contexts */

struct CUctx_st {
    CUdevice device;
    CUstream null_stream;
    GSList *streams;
    bool lost;
};

typedef enum {
    NEEDS_INIT = 1 << 0,
    NEEDS_CONTEXT = 1 << 1 | NEEDS_INIT,
    NEVER_FAULTED = 1 << 2,
    WAITS = 1 << 3,
    ALLOCATES = 1 << 4,
    FREES = NEVER_FAULTED | NEEDS_CONTEXT,
} CallKind;

GRecMutexLocker *emu_lock(void);
CUresult emu_enter(const char *name, CallKind kind);

/* Opens each function of the driver. It holds the lock until the function returns. */
#define DRIVER_CALL(kind)                                                                          \
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = emu_lock();                                  \
    const CUresult entered = emu_enter(__func__, kind);                                            \
    if (entered != CUDA_SUCCESS)                                                                   \
    return entered

CUcontext emu_context(void); /* the calling thread's, or NULL */

/* Keep track of live objects, so that a stale handle or a leak shows. */
void *emu_track(void *object);
void emu_untrack(void *object);
void emu_check_live(const void *object);

G_NORETURN void emu_violation(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* streams.c: work that is put off until something waits for it */

/* A kernel, a copy or a convolution: the start of a g_rc_box that owns no other memory. */
typedef struct Task Task;
struct Task {
    const char *name;
    void (*run)(const Task *task);
    bool is_kernel;
};

/* Takes the task. */
CUresult emu_enqueue(CUstream stream, Task *task);
CUresult emu_wait_for(CUstream stream);
void emu_wait_for_context(CUcontext context);
bool emu_is_capturing(CUstream stream);
/* Makes this thread's capture fail, if there is one. */
bool emu_break_capture(void);
void emu_lose_queued_work(void);
CUstream emu_stream_new(CUcontext context, bool blocking);
void emu_stream_free(CUstream stream);

/* graphs.c */

struct CUgraphNode_st {
    Task *task;
    guint index;
    GPtrArray *after; /* of nodes */
};

struct CUgraph_st {
    GPtrArray *nodes;
};

/* Takes the task, which follows all that the graph has. */
void emu_graph_append(CUgraph graph, Task *task);
CUgraph emu_graph_new(void);
CUresult emu_enqueue_graph(CUstream stream, CUgraph graph);

/* modules.c */

CUresult emu_launch_new(Task **task, const CUDA_KERNEL_NODE_PARAMS *launch);

/* memory.c */

bool emu_is_pinned(const void *address, size_t size);
