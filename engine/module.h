/* Opens the modules that need CUDA, so that nothing else does. */
#pragma once

#include <glib.h>

typedef enum {
    RG_MODULE_CUDA,       /* streams; needs only the driver */
    RG_MODULE_CUDNN,      /* convolutions, for the papers' networks and for training */
    RG_MODULE_TRAIN_CUDA, /* the trainer's passes */
} RgModule;

/* The address of `symbol` in a module, which is found as any library is, or else only in the
 * folder that REGRADE_MODULE_PATH names. Modules stay open. */
void *rg_module_symbol(RgModule module, const char *symbol, GError **error);
