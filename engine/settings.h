#pragma once

#include "regrade.h"

/* Whether every number and choice is within the range that its property has. */
gboolean rg_settings_check(const RegradeSettings *settings, GError **error);
