#include "input.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <string.h>

enum { MAX_DEPTH = 8 /* json-glib recurses with no limit of its own */ };

#define FAIL(code, ...) (g_set_error(error, G_FILE_ERROR, code, __VA_ARGS__), NULL)

GBytes *rg_file_map(const char *path, gsize limit, GError **error)
{
    GStatBuf status;

    if (g_stat(path, &status)) {
        const int code = errno;
        return FAIL(g_file_error_from_errno(code), "%s", g_strerror(code));
    }
    if (!S_ISREG(status.st_mode))
        return FAIL(G_FILE_ERROR_INVAL, "it is not a regular file");
    if ((gsize)status.st_size > limit)
        return FAIL(G_FILE_ERROR_INVAL, "it is larger than the limit of %zu MiB", limit >> 20);

    g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, FALSE, error);
    return mapped ? g_mapped_file_get_bytes(mapped) : NULL;
}

/* Whether the text holds one object that nests no deeper than the limit. json-glib also takes
 * several values in a row, and quotes, comments and assignments of its own. */
static gboolean is_one_shallow_object(const char *json, gsize length)
{
    gboolean quoted = FALSE;
    int depth = 0, objects = 0;

    for (gsize i = 0; i < length; i++) {
        if (quoted) {
            quoted = json[i] != '"';
            i += json[i] == '\\';
            continue;
        }
        if (strchr("'/#=", json[i]) ||
            (!depth && !g_ascii_isspace(json[i]) && (json[i] != '{' || objects++)))
            return FALSE;
        quoted = json[i] == '"';
        depth += (json[i] == '[' || json[i] == '{') - (json[i] == ']' || json[i] == '}');
        if (depth > MAX_DEPTH)
            return FALSE;
    }
    return objects == 1;
}

JsonObject *rg_json_parse_object(const char *text, gsize length, GError **error)
{
    g_autoptr(JsonParser) parser = json_parser_new_immutable();

    if (!is_one_shallow_object(text, length))
        return FAIL(G_FILE_ERROR_INVAL,
                    "it is empty, is not one plain JSON object, or nests too deeply");
    if (!json_parser_load_from_data(parser, text, (gssize)length, error))
        return NULL;
    return json_node_dup_object(json_parser_get_root(parser));
}

JsonObject *rg_json_object(JsonObject *parent, const char *name)
{
    JsonNode *node = json_object_get_member(parent, name);
    return node && JSON_NODE_HOLDS_OBJECT(node) ? json_node_get_object(node) : NULL;
}
