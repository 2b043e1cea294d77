/* An RgLpfDesign in a model's metadata. */
#pragma once

#include "engine/networks/networks.h"
#include "safetensors.h"

gboolean rg_design_check(RgLpfDesign design, GError **error);

/* Only what is not as released is written. What the file leaves out stays as it is in `design`. */
void rg_design_write(RgLpfDesign design, RgTensorWriter *writer);
gboolean rg_design_read(RgLpfDesign *design, const RgTensorFile *file, GError **error);
