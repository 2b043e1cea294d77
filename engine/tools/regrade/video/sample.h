/* Looks ahead in a clip, so that its look is known from the first frame. */
#pragma once

#include <regrade.h>

/* If the config leaves the look to be detected, sets its hint to the look that the clip opens with.
 */
gboolean sample_clip(RegradeConfig *config, const char *path, GError **error);
