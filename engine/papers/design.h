/* DeepLPF's options. They are part of a model, and are recorded in its metadata. */
#pragma once

#include "engine/safetensors.h"

#include <stdbool.h>

typedef struct {
    int cubic_terms;           /* 20, 10, or 0 for no cubic filter */
    int graduated, elliptical; /* instances */
    int width;                 /* channels of the backbone's first level */
    int raw; /* the input is a Bayer mosaic's four planes, at half the output's size */
} RgLpfDesign;

#define RG_LPF_AS_RELEASED ((RgLpfDesign){20, 3, 3, 16, false})
#define RG_LPF_WITHOUT_FILTERS ((RgLpfDesign){.width = RG_LPF_AS_RELEASED.width})

gboolean rg_design_check(RgLpfDesign design, GError **error);

/* Only what is not as released is written. What the file leaves out stays as it is in `design`. */
void rg_design_write(RgLpfDesign design, RgTensorWriter *writer);
gboolean rg_design_read(RgLpfDesign *design, const RgTensorFile *file, GError **error);
