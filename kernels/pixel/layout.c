#include "layout.h"

#define LAYOUT_ENTRY(name, ...) {__VA_ARGS__},
const RgLayout rg_layouts[RG_LAYOUT_COUNT] = {RG_LAYOUTS(LAYOUT_ENTRY)};
