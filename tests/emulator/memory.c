/* Allocations and copies. */
#include "driver.h"
#include "shadow.h"

enum { PITCH_ALIGNMENT = 512, POISON = 0xff /* as floats, NaN */ };

typedef enum { ON_DEVICE, PINNED, REGISTERED } Place;

typedef struct {
    char *start;
    size_t size;
    Place place;
} Allocation;

static GSList *allocations;

static void remember(void *start, size_t size, Place place)
{
    Allocation *allocation = g_memdup2(&(Allocation){start, size, place}, sizeof *allocation);
    allocations = g_slist_prepend(allocations, emu_track(allocation));
}

/* The allocation that holds a whole range, or NULL. */
static Allocation *find(const void *address, size_t size)
{
    for (const GSList *link = allocations; link; link = link->next) {
        Allocation *allocation = link->data;
        const size_t offset = (uintptr_t)address - (uintptr_t)allocation->start;
        if (offset < allocation->size && size <= allocation->size - offset)
            return allocation;
    }
    return NULL;
}

bool emu_is_pinned(const void *address, size_t size)
{
    const Allocation *allocation = find(address, size);
    return allocation && allocation->place != ON_DEVICE;
}

/* Like the driver, it first waits for all work. */
static CUresult release(void *start, Place place)
{
    Allocation *allocation = find(start, 1);

    if (!allocation || allocation->start != start || allocation->place != place)
        emu_violation("%p is freed, but no such allocation starts there", start);
    emu_wait_for_context(emu_context());
    if (place == ON_DEVICE)
        shadow_free(start, allocation->size);
    else if (place == PINNED)
        g_aligned_free(start);
    allocations = g_slist_remove(allocations, allocation);
    emu_untrack(allocation);
    g_free(allocation);
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size)
{
    DRIVER_CALL(NEEDS_CONTEXT | ALLOCATES);
    if (!size)
        return CUDA_ERROR_INVALID_VALUE;
    void *memory = shadow_allocate(size);
    if (!memory)
        return CUDA_ERROR_OUT_OF_MEMORY;
    remember(memory, size, ON_DEVICE);
    *address = (CUdeviceptr)memory;
    return CUDA_SUCCESS;
}

CUresult cuMemAllocPitch(CUdeviceptr *address, size_t *pitch, size_t width, size_t height,
                         G_GNUC_UNUSED unsigned element_size)
{
    *pitch = (width + PITCH_ALIGNMENT - 1) / PITCH_ALIGNMENT * PITCH_ALIGNMENT;
    return cuMemAlloc(address, *pitch * height);
}

CUresult cuMemFree(CUdeviceptr address)
{
    if (!address)
        return CUDA_SUCCESS;
    DRIVER_CALL(FREES | WAITS);
    return release((void *)address, ON_DEVICE);
}

CUresult cuMemHostAlloc(void **memory, size_t size, G_GNUC_UNUSED unsigned flags)
{
    DRIVER_CALL(NEEDS_CONTEXT | ALLOCATES);
    *memory = memset(g_aligned_alloc(1, size, 4096), POISON, size);
    remember(*memory, size, PINNED);
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **memory, size_t size)
{
    return cuMemHostAlloc(memory, size, 0);
}

CUresult cuMemFreeHost(void *memory)
{
    DRIVER_CALL(FREES | WAITS);
    return release(memory, PINNED);
}

CUresult cuMemHostRegister(void *memory, size_t size, G_GNUC_UNUSED unsigned flags)
{
    DRIVER_CALL(NEEDS_CONTEXT | ALLOCATES);
    if (find(memory, 1) || find((char *)memory + size - 1, 1))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    remember(memory, size, REGISTERED);
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *memory)
{
    DRIVER_CALL(FREES | WAITS);
    return release(memory, REGISTERED);
}

/* Copies */

typedef struct {
    Task task;
    char *to;
    const char *from;
    size_t to_pitch, from_pitch, width, height;
    char staged[];
} Copy;

static void run_copy(const Task *task)
{
    const Copy *copy = (const Copy *)task;

    for (size_t row = 0; row < copy->height; row++) {
        const char *from = copy->from + row * copy->from_pitch;
        char *to = copy->to + row * copy->to_pitch;
        if (shadow_is_device_memory(from))
            shadow_access(from, copy->width, ACCESS_COPY);
        if (shadow_is_device_memory(to))
            shadow_access(to, copy->width, ACCESS_WRITE);
        memcpy(to, from, copy->width);
    }
}

static bool is_pageable(const void *address, size_t pitch, const Copy *copy)
{
    return !shadow_is_device_memory(address) &&
           !emu_is_pinned(address, (copy->height - 1) * pitch + copy->width);
}

/* A pageable source is read before the call returns. All else is put off. */
static CUresult enqueue_copy(Copy given, CUstream stream)
{
    if (!given.width || !given.height)
        return CUDA_SUCCESS;
    if (given.height > 1 && MIN(given.to_pitch, given.from_pitch) < given.width)
        return CUDA_ERROR_INVALID_VALUE;
    const bool stages = is_pageable(given.from, given.from_pitch, &given);
    const bool pageable = stages || is_pageable(given.to, given.to_pitch, &given);
    if (pageable && emu_is_capturing(stream))
        emu_violation("a copy of pageable memory is captured");

    Copy *copy = g_rc_box_alloc(sizeof *copy + (stages ? given.width * given.height : 0));
    *copy = given;
    copy->task = (Task){"a copy", run_copy};
    if (stages) {
        for (size_t row = 0; row < given.height; row++)
            memcpy(copy->staged + row * given.width, given.from + row * given.from_pitch,
                   given.width);
        copy->from = copy->staged;
        copy->from_pitch = given.width;
    }
    emulator_counts.copies++;
    emulator_counts.pageable_copies += pageable;
    return emu_enqueue(stream, &copy->task);
}

static CUresult copy_bytes(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    return enqueue_copy((Copy){.to = (char *)to, (const char *)from, .width = size, 1}, stream);
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    return copy_bytes(to, from, size, stream);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t size, CUstream stream)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    return copy_bytes(to, (CUdeviceptr)from, size, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t size, CUstream stream)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    return copy_bytes((CUdeviceptr)to, from, size, stream);
}

/* From pageable memory it returns before the bytes have landed, as the driver's may. */
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size)
{
    DRIVER_CALL(NEEDS_CONTEXT | WAITS);
    const CUresult result = copy_bytes(to, (CUdeviceptr)from, size, NULL);
    return result == CUDA_SUCCESS && emu_is_pinned(from, size) ? emu_wait_for(NULL) : result;
}

static CUresult copy_rows(const CUDA_MEMCPY2D *rows, CUstream stream)
{
    char *to = rows->dstMemoryType == CU_MEMORYTYPE_HOST ? rows->dstHost : (char *)rows->dstDevice;
    const char *from =
        rows->srcMemoryType == CU_MEMORYTYPE_HOST ? rows->srcHost : (const char *)rows->srcDevice;

    return enqueue_copy((Copy){.to = to + rows->dstY * rows->dstPitch + rows->dstXInBytes,
                               from + rows->srcY * rows->srcPitch + rows->srcXInBytes,
                               rows->dstPitch,
                               rows->srcPitch,
                               rows->WidthInBytes,
                               rows->Height},
                        stream);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *rows, CUstream stream)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    return copy_rows(rows, stream);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *rows)
{
    DRIVER_CALL(NEEDS_CONTEXT | WAITS);
    const CUresult result = copy_rows(rows, NULL);
    return result == CUDA_SUCCESS ? emu_wait_for(NULL) : result;
}

typedef struct {
    Task task;
    uint32_t *words, value;
    size_t count;
} Fill;

static void run_fill(const Task *task)
{
    const Fill *fill = (const Fill *)task;

    shadow_access(fill->words, fill->count * sizeof *fill->words, ACCESS_WRITE);
    for (size_t i = 0; i < fill->count; i++)
        fill->words[i] = fill->value;
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    const Fill fill = {{"a fill", run_fill}, (uint32_t *)address, value, count};
    return emu_enqueue(stream, (Task *)g_rc_box_dup(sizeof fill, &fill));
}
