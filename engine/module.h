/* Opens the modules that need CUDA, so that nothing else does. */
#pragma once

#include <glib.h>

/* The address of `symbol` in libNAME.so, which is found as any library is, or else only in the
 * folder that REGRADE_MODULE_PATH names. Modules stay open. */
void *rg_module_symbol(const char *name, const char *symbol, GError **error);
