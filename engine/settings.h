#pragma once

#include "regrade.h"

#include <stdbool.h>

/* Whether every number and choice is within the range that its property has. */
gboolean rg_settings_check(const RegradeSettings *settings, GError **error);
