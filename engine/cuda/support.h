/* Which GPUs and drivers can run this build's kernels. */
#pragma once

#include "driver.h"

/* Fails, and says what is too old, unless they can run on this device. It needs no context. */
gboolean rg_device_check(CUdevice device, GError **error);

/* Whether they can on the device of this number, or with -1 on any. Starts no GPU. */
gboolean rg_cuda_can_run(int ordinal);
