#pragma once

#include "driver.h"

RegradePinner *rg_pinner_new(const RgContext *context);
