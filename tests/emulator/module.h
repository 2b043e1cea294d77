/* Between the emulated driver, which is C, and a .cu file that is compiled for the host as C++. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <vector_types.h>

#ifdef __cplusplus
extern "C" {
#endif

constexpr int MOST_KERNEL_PARAMETERS = 8;

typedef struct {
    const char *name;
    int most_threads;
    void (*run)(void *const *arguments);
    size_t parameter_size[MOST_KERNEL_PARAMETERS]; /* 0 after the last */
} EmulatedKernel;

/* Each module exports one of these, as `emulated_module`. */
typedef struct {
    const unsigned char *fatbin, *fatbin_end; /* what nvcc made of the same source */
    const char *image, *image_end;            /* its own code and constants */
    const char *shared, *shared_end;          /* its __shared__ variables */
    const EmulatedKernel *kernels;            /* ending in one with no name */
} EmulatedModule;

/* Runs every thread of a grid. */
void emu_run_grid(const EmulatedModule *module, const EmulatedKernel *kernel, uint3 grid,
                  uint3 block, void *const *arguments);

/* For a running thread. What these return stays the same for as long as it lives. */
__attribute__((const)) uint3 emu_thread_index(void), emu_block_index(void), emu_block_size(void),
    emu_grid_size(void);

void emu_barrier(void);
uint32_t emu_shuffle_xor(unsigned members, uint32_t value, int distance);
void emu_assume(int condition, const char *text);
float emu_atomic_add(float *sum, float value);
void *emu_memcpy(void *to, const void *from, size_t size);
void *emu_memset(void *to, int byte, size_t size);

#ifdef __cplusplus
}
#endif
