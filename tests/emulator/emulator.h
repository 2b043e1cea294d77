/* An emulated GPU, which stands in for libcuda.so.1: what tests can set and ask. docs/emulator.md
 * says what it checks.
 *
 * A call that the driver would refuse returns the driver's error. A fault that the driver would let
 * pass, such as a race, ends the process with a message. */
#pragma once

enum { EMULATOR_MOST_DEVICES = 2 };

typedef struct {
    int capability[EMULATOR_MOST_DEVICES]; /* times ten; 0 where there is no device */
    bool integrated;                       /* a Jetson board */
    int multiprocessors;
    int driver_version; /* as cuDriverGetVersion() gives it */

    /* These act as if a line had been removed from the code under test. */
    const char *kernel_without_barrier; /* the threads of this kernel run past ... */
    int skipped_barrier;                /* ... their barrier of this number, from 0 */
    bool ignores_stream_waits, ignores_graph_edges;
} EmulatorSetup;

/* Since the process began. */
typedef struct {
    int launches; /* calls that launch a kernel or a graph */
    int kernels;  /* what those come to */
    int copies, pageable_copies;
    int waits;       /* by the host */
    int allocations; /* of memory, streams, events, graphs, modules, contexts and cuDNN's objects */
    int live;        /* those not freed yet */
    int captures;
} EmulatorCounts;

/* Use these only while no other thread is calling the driver. */
extern EmulatorSetup emulator_setup;
extern EmulatorCounts emulator_counts;

typedef enum {
    EMULATOR_NO_FAULT,
    EMULATOR_OUT_OF_MEMORY, /* one call fails */
    EMULATOR_DEVICE_LOST,   /* half of the queued work is done, and every present context is dead */
} EmulatorFault;

/* Makes a call fail once `after` others have gone through, counting only those of this name unless
 * it is NULL. Calls that free something or switch contexts never fail, and are not counted. */
void emulator_inject(EmulatorFault fault, const char *name, int after);

/* The name of the call at which the last injected fault struck, or NULL. */
const char *emulator_injected_at(void);
