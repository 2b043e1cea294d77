/* Where a stream's state lives and its work is done: the CPU, or CUDA. */
#pragma once

#include "model/model.h"

/* Where a frame's pixels are. */
typedef struct {
    bool on_device;
    void *cuda_stream;
} RgWhere;

typedef struct RgBackend RgBackend;

struct RgBackend {
    /* In host memory. For a frame in host memory, the caller fills it before each analysis. */
    RgGlance *glance;

    gboolean (*analyse)(RgBackend *self, const RgFrame *frame, RgWhere where, const RgCues *cues,
                        RgStatus *status, GError **error);
    /* Fills in the job's grade, and does the job. */
    gboolean (*render)(RgBackend *self, RgRenderJob *job, RgWhere where, int threads,
                       GError **error);
    /* Copy part of the stream's RgAnalysis out or in. */
    gboolean (*read)(RgBackend *self, size_t offset, void *to, size_t size, GError **error);
    gboolean (*write)(RgBackend *self, size_t offset, const void *from, size_t size,
                      GError **error);
    RegradePinner *(*pinner_new)(RgBackend *self); /* CUDA only */
    void (*free)(RgBackend *self);
};

struct RegradePinner {
    gboolean (*pin)(RegradePinner *self, void *pages, gsize size);
    void (*unpin)(RegradePinner *self, void *pages);
    void (*free)(RegradePinner *self);
};

/* The model is borrowed. */
typedef RgBackend *RgBackendNew(const RegradeModel *model, const RegradeOptions *options,
                                GError **error);

/* Gives a model of pictures the same face. It draws its grades through a back end that `plain`
 * makes. The settings are borrowed, and are read for each frame. */
RgBackend *rg_picture_backend_new(const RegradeModel *model, const RegradeOptions *options,
                                  const RegradeSettings *settings, RgBackendNew *plain,
                                  GError **error);

RgBackendNew rg_cpu_backend_new;
__attribute__((visibility("default"))) RgBackendNew rg_cuda_backend_new; /* in a module */

/* In the same module: the part of regrade_cuda_can_run() that asks the driver. */
typedef gboolean RgCudaCanRun(int device);
__attribute__((visibility("default"))) RgCudaCanRun rg_cuda_can_run;
