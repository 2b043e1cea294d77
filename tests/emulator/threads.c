/* Runs a grid, block after block. A block's threads are fibers: each runs until it comes to a
 * shuffle, a barrier or its end, and then the next lane of its warp has a turn. */
#include "driver.h"
#include "shadow.h"

#include <ucontext.h>

enum {
    WARP = 32,
    MOST_THREADS = 1024,
    /* The odd size keeps the stacks' tops from sharing the same few cache lines. */
    STACK_BYTES = (128 << 10) + 5 * 64,
};

typedef enum { READY, AT_SHUFFLE, AT_BARRIER, EXITED, STATES } State;

typedef struct {
    void *registers[5]; /* for __builtin_setjmp(), as swapcontext() makes a system call */
    State state;
    int barriers; /* that it has come to */
    int partner;  /* in a shuffle */
    uint32_t given, taken;
    uint3 index;
} Fiber;

static Fiber fibers[MOST_THREADS], scheduler, *running;
static char stacks[MOST_THREADS][STACK_BYTES] __attribute__((aligned(64)));

static struct {
    const EmulatedKernel *kernel;
    void *const *arguments;
    uint3 grid_size, block_size, block_index;
    int skipped_barrier;
    Fiber *warp_end;
} launch;

G_NO_INLINE G_NORETURN static void jump_to(Fiber *fiber)
{
    __builtin_longjmp(fiber->registers, 1);
}

/* Suspends `from`, and resumes the warp's first ready lane from `next` on, or else the scheduler.
 */
G_NO_INLINE static void pass_on(Fiber *from, Fiber *next)
{
    while (next < launch.warp_end && next->state != READY)
        next++;
    running = next < launch.warp_end ? next : &scheduler;
    if (running != &scheduler)
        shadow_begin_thread((int)(next - fibers), stacks[next - fibers], STACK_BYTES);
    if (!__builtin_setjmp(from->registers))
        jump_to(running);
}

static void stop_at(State state)
{
    running->state = state;
    pass_on(running, running + 1);
}

static void fiber_main(void)
{
    for (;;) {
        stop_at(EXITED);
        launch.kernel->run(launch.arguments);
    }
}

/* Runs a new fiber as far as its first stop. */
G_NO_INLINE static void start_fiber(int thread)
{
    static ucontext_t context;

    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_BYTES};
    makecontext(&context, fiber_main, 0);
    running = &fibers[thread];
    launch.warp_end = running;
    if (!__builtin_setjmp(scheduler.registers))
        setcontext(&context);
}

/* Until each of its lanes is at a barrier or has exited. */
static void run_warp(Fiber *lanes, int count)
{
    launch.warp_end = lanes + count;
    for (;;) {
        int in_state[STATES] = {0};

        pass_on(&scheduler, lanes);
        for (int i = 0; i < count; i++)
            in_state[lanes[i].state]++;
        if (!in_state[AT_SHUFFLE])
            return;
        if (in_state[AT_BARRIER])
            emu_violation("%s has a shuffle that only part of a warp comes to",
                          launch.kernel->name);
        for (Fiber *lane = lanes; lane < lanes + count; lane++) {
            if (lane->state == EXITED)
                continue;
            if (lane->partner >= count || lanes[lane->partner].state == EXITED)
                emu_violation("%s shuffles with a lane that is not there", launch.kernel->name);
            lane->taken = lanes[lane->partner].given;
            lane->state = READY;
        }
    }
}

static void run_block(int threads)
{
    for (int i = 0; i < threads; i++)
        fibers[i].barriers = 0;
    for (int waiting = threads; waiting;) {
        shadow_begin_phase(threads);
        for (int i = 0; i < threads; i++)
            fibers[i].state = READY;
        for (int first = 0; first < threads; first += WARP)
            run_warp(fibers + first, MIN(threads - first, WARP));

        waiting = 0;
        for (int i = 0; i < threads; i++)
            waiting += fibers[i].state == AT_BARRIER;
        if (waiting && waiting < threads)
            emu_violation("%s has a barrier that only part of a block comes to",
                          launch.kernel->name);
    }
}

static uint3 index_in(uint3 size, unsigned number)
{
    return (uint3){number % size.x, number / size.x % size.y, number / size.x / size.y};
}

void emu_run_grid(const EmulatedModule *module, const EmulatedKernel *kernel, uint3 grid,
                  uint3 block, void *const *arguments)
{
    static int started;
    const int threads = (int)(block.x * block.y * block.z);

    for (; started < threads; started++)
        start_fiber(started);
    for (int i = 0; i < threads; i++)
        fibers[i].index = index_in(block, (unsigned)i);
    launch = (typeof(launch)){kernel, arguments, grid, block, .skipped_barrier = -1};
    if (!g_strcmp0(kernel->name, emulator_setup.kernel_without_barrier))
        launch.skipped_barrier = emulator_setup.skipped_barrier;

    for (unsigned i = 0; i < grid.x * grid.y * grid.z; i++) {
        launch.block_index = index_in(grid, i);
        shadow_begin_block(module);
        run_block(threads);
    }
}

uint3 emu_thread_index(void)
{
    return running->index;
}

uint3 emu_block_index(void)
{
    return launch.block_index;
}

uint3 emu_block_size(void)
{
    return launch.block_size;
}

uint3 emu_grid_size(void)
{
    return launch.grid_size;
}

void emu_barrier(void)
{
    if (running->barriers++ != launch.skipped_barrier)
        stop_at(AT_BARRIER);
}

uint32_t emu_shuffle_xor(unsigned members, uint32_t value, int distance)
{
    if (members != ~0U)
        emu_violation("%s shuffles within part of a warp, which is not emulated",
                      launch.kernel->name);
    running->given = value;
    running->partner = (int)(running - fibers) % WARP ^ distance;
    stop_at(AT_SHUFFLE);
    return running->taken;
}

void emu_assume(int condition, const char *text)
{
    if (!condition)
        emu_violation("%s wrongly assumes that %s", launch.kernel->name, text);
}

/* Like a read, it races with a plain write and not with another of its kind. */
float emu_atomic_add(float *sum, float value)
{
    shadow_access(sum, sizeof *sum, ACCESS_READ);
    const float before = *sum;
    *sum += value;
    return before;
}

void *emu_memcpy(void *to, const void *from, size_t size)
{
    shadow_access(from, size, ACCESS_COPY);
    shadow_access(to, size, ACCESS_WRITE);
    return memcpy(to, from, size);
}

void *emu_memset(void *to, int byte, size_t size)
{
    shadow_access(to, size, ACCESS_WRITE);
    return memset(to, byte, size);
}
