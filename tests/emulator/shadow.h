/* Device memory, and a record of who last read and wrote each word of it and of shared memory.
 * Every access by a kernel, a copy or cuDNN is checked against that record. */
#pragma once

#include "module.h"

/* Returns NULL if there is no room. */
void *shadow_allocate(size_t size);
void shadow_free(void *memory, size_t size);
bool shadow_is_device_memory(const void *address);

/* While it is closed, any access to it crashes. */
void shadow_open_device_memory(bool open);

/* Tasks are numbered in the order in which they were queued. */
void shadow_begin_task(const char *name, unsigned serial);
void shadow_begin_block(const EmulatedModule *module);
/* The stretch of a block from one barrier to the next. */
void shadow_begin_phase(int threads);
void shadow_begin_thread(int thread, const void *stack, size_t stack_size);

typedef enum {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_COPY, /* a read that may include padding which nothing has written */
} Access;

void shadow_access(const void *address, size_t size, Access access);
