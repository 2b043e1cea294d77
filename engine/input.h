/* Reads users' files within limits. */
#pragma once

#include <json-glib/json-glib.h>

/* The bytes of a regular file that has at most `limit` of them. Errors do not name the file. */
GBytes *rg_file_map(const char *path, gsize limit, GError **error);

/* NULL unless the text is a JSON object that nests only a few levels deep. */
JsonObject *rg_json_parse_object(const char *text, gsize length, GError **error);

/* A member that is an object, or NULL. */
JsonObject *rg_json_object(JsonObject *parent, const char *name);
