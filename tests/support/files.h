/* Files that tests make for themselves. They vanish when the program ends. */
#pragma once

#include "engine/model/model.h"

char *temporary_path(const char *name);

/* Returns the path. A `size` of -1 means that the contents are text. */
char *temporary_file(const char *name, const void *contents, gssize size);

/* A model with weights of zero. A cair-video model knows the looks "Warm" and "Cold". */
RegradeModel *blank_model(const char *architecture);
char *model_file(const char *name, const RegradeModel *model);
