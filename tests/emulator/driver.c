/* Calls, devices and contexts. */
#include "driver.h"

#include <stdio.h>
#include <stdlib.h>

/* Few multiprocessors make for small blocks, which are quicker to emulate. */
EmulatorSetup emulator_setup = {{90}, .multiprocessors = 2, .driver_version = CUDA_VERSION};
EmulatorCounts emulator_counts;

static GRecMutex lock;
static bool initialised;
static GHashTable *live;
static GSList *contexts;
static _Thread_local GSList *context_stack;

static struct {
    CUcontext context;
    int users;
} primary[EMULATOR_MOST_DEVICES];

static struct {
    EmulatorFault fault;
    const char *name, *struck;
    int after;
} injection;

GRecMutexLocker *emu_lock(void)
{
    return g_rec_mutex_locker_new(&lock);
}

void emu_violation(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_printerr("Emulated GPU: %s\n", g_strdup_vprintf(format, arguments));
    va_end(arguments);
    abort();
}

void *emu_track(void *object)
{
    if (!live)
        live = g_hash_table_new(NULL, NULL);
    g_hash_table_add(live, object);
    emulator_counts.allocations++;
    emulator_counts.live++;
    return object;
}

void emu_check_live(const void *object)
{
    if (!live || !g_hash_table_contains(live, object))
        emu_violation("%p is used, but was freed or never made", object);
}

void emu_untrack(void *object)
{
    emu_check_live(object);
    g_hash_table_remove(live, object);
    emulator_counts.live--;
}

void emulator_inject(EmulatorFault fault, const char *name, int after)
{
    G_GNUC_UNUSED g_autoptr(GRecMutexLocker) locker = emu_lock();
    injection = (typeof(injection)){fault, name, NULL, after};
}

const char *emulator_injected_at(void)
{
    return injection.struck;
}

static CUresult strike(const char *name, CallKind kind)
{
    injection.struck = name;
    if (injection.fault == EMULATOR_OUT_OF_MEMORY) {
        /* Only the loss of the device could end a wait while work is still running. */
        if (kind & WAITS)
            emu_wait_for_context(emu_context());
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    emu_lose_queued_work();
    for (const GSList *link = contexts; link; link = link->next)
        ((CUcontext)link->data)->lost = true;
    return CUDA_ERROR_LAUNCH_FAILED;
}

CUresult emu_enter(const char *name, CallKind kind)
{
    const bool needs_context = (kind & NEEDS_CONTEXT) == NEEDS_CONTEXT;

    if (g_getenv("REGRADE_EMULATOR_TRACE"))
        g_printerr("%s\n", name);
    if (kind & NEEDS_INIT && !initialised)
        return CUDA_ERROR_NOT_INITIALIZED;
    if (needs_context && !emu_context())
        return CUDA_ERROR_INVALID_CONTEXT;
    if (kind & (WAITS | ALLOCATES) && emu_break_capture())
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    emulator_counts.waits += !!(kind & WAITS);
    if (kind & NEVER_FAULTED)
        return CUDA_SUCCESS;
    if (injection.fault && !injection.struck &&
        (!injection.name || g_str_equal(name, injection.name)) && !injection.after--)
        return strike(name, kind);
    return needs_context && emu_context()->lost ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
    static const struct {
        CUresult result;
        const char *text;
    } texts[] = {
        {CUDA_ERROR_OUT_OF_MEMORY, "out of memory"},
        {CUDA_ERROR_LAUNCH_FAILED, "unspecified launch failure"},
        {CUDA_ERROR_NO_BINARY_FOR_GPU, "no kernel image is available for execution on the device"},
    };
    char number[32];

    g_snprintf(number, sizeof number, "error %d", result);
    *text = g_intern_string(number);
    for (gsize i = 0; i < G_N_ELEMENTS(texts); i++)
        if (texts[i].result == result)
            *text = texts[i].text;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult result, const char **name)
{
    return cuGetErrorString(result, name);
}

/* Devices */

static int device_count(void)
{
    int count = 0;

    while (count < EMULATOR_MOST_DEVICES && emulator_setup.capability[count])
        count++;
    return count;
}

CUresult cuInit(G_GNUC_UNUSED unsigned flags)
{
    DRIVER_CALL(0);
    initialised |= device_count() > 0;
    return device_count() ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuDriverGetVersion(int *version)
{
    DRIVER_CALL(0);
    *version = emulator_setup.driver_version;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    DRIVER_CALL(NEEDS_INIT | NEVER_FAULTED);
    *count = device_count();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    DRIVER_CALL(NEEDS_INIT);
    *device = ordinal;
    return ordinal >= 0 && ordinal < device_count() ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device)
{
    DRIVER_CALL(NEEDS_INIT);
    g_snprintf(name, (gulong)length, "Emulated GPU %d", device);
    return CUDA_SUCCESS;
}

static int attribute_of(CUdevice device, CUdevice_attribute attribute)
{
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
        return emulator_setup.capability[device] / 10;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        return emulator_setup.capability[device] % 10;
    case CU_DEVICE_ATTRIBUTE_INTEGRATED:
        return emulator_setup.integrated;
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        return emulator_setup.multiprocessors;
    case CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT:
        return 512;
    default:
        return 0;
    }
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    DRIVER_CALL(NEEDS_INIT);
    if (device < 0 || device >= device_count())
        return CUDA_ERROR_INVALID_DEVICE;
    *value = attribute_of(device, attribute);
    return CUDA_SUCCESS;
}

/* Contexts */

CUcontext emu_context(void)
{
    if (context_stack)
        emu_check_live(context_stack->data);
    return context_stack ? context_stack->data : NULL;
}

static CUcontext context_new(CUdevice device)
{
    CUcontext context = emu_track(g_new0(struct CUctx_st, 1));

    context->device = device;
    context->null_stream = emu_stream_new(context, true);
    contexts = g_slist_prepend(contexts, context);
    return context;
}

/* The driver would free what is left in it. Here that stays live, and so counts as a leak. */
static void context_free(CUcontext context)
{
    emu_untrack(context);
    emu_wait_for_context(context);
    emu_stream_free(context->null_stream);
    context_stack = g_slist_remove(context_stack, context);
    contexts = g_slist_remove(contexts, context);
    g_free(context);
}

/* The version that GStreamer asks for, which the header of CUDA 13 does not declare. */
CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device); /* NOLINT */
CUresult cuCtxCreate_v2(CUcontext *context, G_GNUC_UNUSED unsigned flags, CUdevice device)
{
    DRIVER_CALL(NEEDS_INIT | ALLOCATES);
    *context = context_new(device);
    context_stack = g_slist_prepend(context_stack, *context);
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy(CUcontext context)
{
    DRIVER_CALL(NEEDS_INIT | NEVER_FAULTED);
    context_free(context);
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    DRIVER_CALL(NEEDS_INIT | ALLOCATES);
    if (!primary[device].users++)
        primary[device].context = context_new(device);
    *context = primary[device].context;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    DRIVER_CALL(NEEDS_INIT | NEVER_FAULTED);
    if (!primary[device].users)
        emu_violation("the primary context is released more often than it was retained");
    if (!--primary[device].users)
        context_free(primary[device].context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    DRIVER_CALL(NEEDS_INIT | NEVER_FAULTED);
    emu_check_live(context);
    context_stack = g_slist_prepend(context_stack, context);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    DRIVER_CALL(NEEDS_CONTEXT | NEVER_FAULTED);
    if (context)
        *context = context_stack->data;
    context_stack = g_slist_delete_link(context_stack, context_stack);
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context)
{
    cuCtxPopCurrent(NULL);
    return context ? cuCtxPushCurrent(context) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    DRIVER_CALL(NEEDS_INIT | NEVER_FAULTED);
    *context = emu_context();
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    *device = emu_context()->device;
    return CUDA_SUCCESS;
}
