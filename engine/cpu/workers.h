/* Shares numbered tasks among a few threads, which sleep in between. */
#pragma once

#include <glib.h>

typedef struct RgWorkers RgWorkers;
typedef void (*RgTask)(void *data, int index);

/* `threads` counts the caller, which works too. */
RgWorkers *rg_workers_new(int threads);
void rg_workers_free(RgWorkers *workers);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RgWorkers, rg_workers_free)

int rg_workers_threads(const RgWorkers *workers);

/* Returns when the task has run for every index below `count`. */
void rg_workers_run(RgWorkers *workers, int count, RgTask task, void *data);
