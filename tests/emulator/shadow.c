/* Each access has a time: its task's serial number, then a count of the phases and threads within
 * that task. Two accesses to a byte race if one is a write and nothing orders them:
 *
 *   the earlier one's time is                  so it was by
 *   before the task's start                    a task that was queued earlier: ordered
 *   from there to the block's start            another block: a race
 *   from there to the phase's start            this block, before a barrier: ordered
 *   later, and not this thread's own           another thread, or a task queued later: a race */
#include "shadow.h"

#include "driver.h"

#include <sys/mman.h>

#define DEVICE_BYTES ((size_t)64 << 30) /* of addresses, which are not reused while any is live */

enum {
    WORD = 4,
    PAGE = 1 << 16,  /* a multiple of every system's */
    ALIGNMENT = 256, /* all that cuMemAlloc() promises */
    MOST_SHARED_BYTES = 48 << 10,
};

/* The masks have a bit for each byte of the word. */
typedef struct {
    uint64_t write_time : 56, write_mask : 4, initialised : 4;
    uint64_t read_time : 56, read_mask : 4, allocated : 4;
} Cell;

static char *device_memory;
static Cell *device_cells, shared_cells[MOST_SHARED_BYTES / WORD];
static size_t device_used, device_live;

static struct {
    const char *name;
    const EmulatedModule *module; /* NULL unless it is a kernel */
    uintptr_t shared, shared_size, stack, stack_size;
    uint64_t task_start, block_start, phase_start, phase_end, now;
} task;

static void *reserve(size_t size, int protection)
{
    void *memory = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (memory == MAP_FAILED)
        emu_violation("cannot reserve %zu bytes of addresses", size);
    return memory;
}

/* The pages of an allocation, which has unallocated bytes on both sides. */
static size_t span_of(size_t size)
{
    return (size + 2 * (size_t)ALIGNMENT + PAGE - 1) / PAGE * PAGE;
}

void *shadow_allocate(size_t size)
{
    if (!device_memory) {
        device_memory = reserve(DEVICE_BYTES, PROT_NONE);
        device_cells = reserve(DEVICE_BYTES / WORD * sizeof(Cell), PROT_READ | PROT_WRITE);
    }
    if (size > DEVICE_BYTES || span_of(size) > DEVICE_BYTES - device_used)
        return NULL;

    const size_t start = device_used + ALIGNMENT;
    for (size_t at = 0; at < size; at += WORD)
        device_cells[(start + at) / WORD] = (Cell){.allocated = (1U << MIN(size - at, WORD)) - 1};
    device_used += span_of(size);
    device_live++;
    return device_memory + start;
}

void shadow_free(void *memory, size_t size)
{
    const size_t start = (size_t)((char *)memory - device_memory) - ALIGNMENT;

    madvise(device_memory + start, span_of(size), MADV_DONTNEED);
    madvise(device_cells + start / WORD, span_of(size) / WORD * sizeof(Cell), MADV_DONTNEED);
    if (!--device_live)
        device_used = 0;
}

bool shadow_is_device_memory(const void *address)
{
    return device_memory && (uintptr_t)address - (uintptr_t)device_memory < DEVICE_BYTES;
}

void shadow_open_device_memory(bool open)
{
    if (device_used &&
        mprotect(device_memory, device_used, open ? PROT_READ | PROT_WRITE : PROT_NONE))
        emu_violation("cannot protect device memory");
}

void shadow_begin_task(const char *name, unsigned serial)
{
    const uint64_t start = (uint64_t)serial << 32;

    task = (typeof(task)){name, .task_start = start, start, start, start, start};
}

void shadow_begin_block(const EmulatedModule *module)
{
    task.module = module;
    task.shared = (uintptr_t)module->shared;
    task.shared_size = (uintptr_t)(module->shared_end - module->shared);
    task.block_start = task.phase_end;
    if (task.shared_size > MOST_SHARED_BYTES)
        emu_violation("the module of %s has too much shared memory", task.name);
    for (size_t i = 0; i * WORD < task.shared_size; i++)
        shared_cells[i] = (Cell){.allocated = (1U << WORD) - 1};
}

void shadow_begin_phase(int threads)
{
    task.phase_start = task.phase_end;
    task.phase_end += (unsigned)threads;
}

void shadow_begin_thread(int thread, const void *stack, size_t stack_size)
{
    task.now = task.phase_start + (unsigned)thread;
    task.stack = (uintptr_t)stack;
    task.stack_size = stack_size;
}

static inline bool is_unordered(uint64_t time)
{
    return time >= task.task_start && time != task.now &&
           (time < task.block_start || time >= task.phase_start);
}

G_NORETURN static void report(const char *memory, Access access, const char *fault)
{
    emu_violation("%s %s %s memory %s", task.name, access == ACCESS_WRITE ? "writes" : "reads",
                  memory, fault);
}

G_NORETURN static void report_race(const char *memory, Access access, uint64_t other)
{
    report(memory, access,
           other < task.block_start ? "in a race with another block"
           : other < task.phase_end
               ? "in a race with another thread: a barrier is missing"
               : "in a race with work that was queued later: a wait is missing");
}

static inline G_ALWAYS_INLINE void check_word(Cell *cell, unsigned mask, Access access,
                                              const char *memory)
{
    if (mask & ~cell->allocated)
        report(memory, access, "outside any allocation");
    if (is_unordered(cell->write_time) && mask & cell->write_mask)
        report_race(memory, access, cell->write_time);

    if (access == ACCESS_WRITE) {
        if (is_unordered(cell->read_time) && mask & cell->read_mask)
            report_race(memory, access, cell->read_time);
        cell->write_mask = mask | (cell->write_time == task.now ? cell->write_mask : 0);
        cell->write_time = task.now;
        cell->initialised |= mask;
    } else if (access == ACCESS_READ && mask & ~cell->initialised) {
        report(memory, access, "that nothing has written");
    } else if (!is_unordered(cell->read_time)) {
        /* Of two unordered readers the other is kept, which a write by this one would race with. */
        cell->read_mask = mask | (cell->read_time == task.now ? cell->read_mask : 0);
        cell->read_time = task.now;
    }
}

static inline G_ALWAYS_INLINE void check_cells(Cell *cells, size_t offset, size_t size,
                                               Access access, const char *memory)
{
    if (offset % WORD == 0 && size % WORD == 0) {
        for (size_t i = 0; i < size / WORD; i++)
            check_word(&cells[offset / WORD + i], (1U << WORD) - 1, access, memory);
        return;
    }
    for (size_t at = offset, bytes; at < offset + size; at += bytes) {
        bytes = MIN(WORD - at % WORD, offset + size - at);
        check_word(&cells[at / WORD], ((1U << bytes) - 1) << at % WORD, access, memory);
    }
}

/* Kernels may also reach their own constants and pinned memory. */
static void check_host(const char *address, size_t size, Access access)
{
    const bool constant = task.module && access != ACCESS_WRITE && address >= task.module->image &&
                          address < task.module->image_end;

    if (!constant && !(task.module && emu_is_pinned(address, size)))
        report("host", access, "that the device cannot reach");
}

static inline G_ALWAYS_INLINE void check(const void *pointer, size_t size, Access access)
{
    const uintptr_t address = (uintptr_t)pointer;

    if (address - task.stack < task.stack_size)
        return;
    if (address - (uintptr_t)device_memory < device_used)
        check_cells(device_cells, address - (uintptr_t)device_memory, size, access, "device");
    else if (address - task.shared < task.shared_size)
        check_cells(shared_cells, address - task.shared, size, access, "shared");
    else if (size)
        check_host(pointer, size, access);
}

void shadow_access(const void *address, size_t size, Access access)
{
    check(address, size, access);
}

/* Kernels are compiled with -fsanitize=thread, but not linked with its library. The compiler calls
 * these before each load and store. */
#define HOOK(name, parameters, ...)                                                                \
    void __tsan_##name parameters;                                                                 \
    void __tsan_##name parameters                                                                  \
    {                                                                                              \
        __VA_ARGS__;                                                                               \
    }
#define SIZED_HOOKS(size)                                                                          \
    HOOK(read##size, (const void *address), check(address, size, ACCESS_READ))                     \
    HOOK(write##size, (const void *address), check(address, size, ACCESS_WRITE))

SIZED_HOOKS(1)
SIZED_HOOKS(2)
SIZED_HOOKS(4)
SIZED_HOOKS(8)
SIZED_HOOKS(16)
/* A whole struct may have padding. */
HOOK(read_range, (const void *address, size_t size), shadow_access(address, size, ACCESS_COPY))
HOOK(write_range, (const void *address, size_t size), shadow_access(address, size, ACCESS_WRITE))
HOOK(init, (void), )
HOOK(func_entry, (const void *caller), (void)caller)
HOOK(func_exit, (void), )
