/* A file is the length of its header in 8 bytes, the header in JSON, and then the tensors' data. */
#include "safetensors.h"

#include "engine/input.h"
#include "engine/regrade.h"

#include <math.h>
#include <string.h>

static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN);

enum {
    MAX_FILE_BYTES = 1 << 30,
    MAX_HEADER_BYTES = 1 << 20,
};

#define METADATA "__metadata__"

struct RgTensorFile {
    GBytes *data;
    JsonObject *header;
};

#define FAIL(...) (g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_MODEL, __VA_ARGS__), FALSE)

GBytes *rg_tensor_file_load(const char *path, GError **error)
{
    return rg_file_map(path, MAX_FILE_BYTES, error);
}

static gboolean check_metadata(JsonObject *header, GError **error)
{
    JsonObject *metadata = rg_json_object(header, METADATA);
    g_autoptr(GList) keys = metadata ? json_object_get_members(metadata) : NULL;

    for (const GList *key = keys; key; key = key->next)
        if (json_node_get_value_type(json_object_get_member(metadata, key->data)) != G_TYPE_STRING)
            return FAIL("its metadata \"%s\" is not a string", (const char *)key->data);
    return TRUE;
}

static gboolean parse_header(RgTensorFile *file, GBytes *bytes, GError **error)
{
    gsize size = 0;
    const char *start = g_bytes_get_data(bytes, &size);
    guint64 length = 0;

    if (size <= sizeof length)
        return FAIL("it is truncated: %zu bytes cannot hold a header", size);
    memcpy(&length, start, sizeof length);
    const char *json = start + sizeof length;
    if (json[0] != '{')
        return FAIL("it is not a safetensors file");
    if (length > MAX_HEADER_BYTES)
        return FAIL("its header is larger than 1 MiB, the limit for a model");
    if (length > size - sizeof length)
        return FAIL("it is truncated within its header");

    file->header = rg_json_parse_object(json, length, NULL);
    if (!file->header)
        return FAIL("its header is not the JSON of a safetensors file");
    file->data =
        g_bytes_new_from_bytes(bytes, sizeof length + length, size - sizeof length - length);
    return check_metadata(file->header, error);
}

RgTensorFile *rg_tensor_file_parse(GBytes *bytes, GError **error)
{
    g_autoptr(RgTensorFile) file = g_new0(RgTensorFile, 1);
    return parse_header(file, bytes, error) ? g_steal_pointer(&file) : NULL;
}

void rg_tensor_file_free(RgTensorFile *file)
{
    g_clear_pointer(&file->header, json_object_unref);
    g_bytes_unref(file->data);
    g_free(file);
}

static const char *text_member(JsonObject *object, const char *name)
{
    JsonNode *node = object ? json_object_get_member(object, name) : NULL;
    return node && json_node_get_value_type(node) == G_TYPE_STRING ? json_node_get_string(node)
                                                                   : NULL;
}

/* Reads an array of exactly `count` integers, none negative. */
static gboolean integers_member(JsonObject *object, const char *name, gint64 *values, int count)
{
    JsonNode *node = json_object_get_member(object, name);
    JsonArray *array = node && JSON_NODE_HOLDS_ARRAY(node) ? json_node_get_array(node) : NULL;

    if (!array || json_array_get_length(array) != (guint)count)
        return FALSE;
    for (int i = 0; i < count; i++) {
        JsonNode *element = json_array_get_element(array, (guint)i);
        if (json_node_get_value_type(element) != G_TYPE_INT64 || json_node_get_int(element) < 0)
            return FALSE;
        values[i] = json_node_get_int(element);
    }
    return TRUE;
}

const char *rg_tensor_file_metadata(const RgTensorFile *file, const char *key)
{
    return text_member(rg_json_object(file->header, METADATA), key);
}

gboolean rg_tensor_file_has(const RgTensorFile *file, const char *name)
{
    return rg_json_object(file->header, name) != NULL;
}

gboolean rg_tensor_file_read(const RgTensorFile *file, const char *name, const int *shape, int rank,
                             float *values, GError **error)
{
    JsonObject *entry = rg_json_object(file->header, name);
    gint64 found[4], span[2];
    gsize count = 1, size = 0;
    const char *data = g_bytes_get_data(file->data, &size);

    if (!entry)
        return FAIL("it has no tensor \"%s\"", name);
    if (g_strcmp0(text_member(entry, "dtype"), "F32"))
        return FAIL("tensor \"%s\" is not of type F32", name);
    gboolean fits = integers_member(entry, "shape", found, rank);
    for (int i = 0; fits && i < rank; i++) {
        fits = found[i] == shape[i];
        count *= (gsize)shape[i];
    }
    if (!fits)
        return FAIL("tensor \"%s\" has the wrong shape for this architecture", name);
    if (!integers_member(entry, "data_offsets", span, 2) ||
        span[1] - span[0] != (gint64)(count * sizeof(float)))
        return FAIL("the offsets of tensor \"%s\" do not match its shape", name);
    if ((guint64)span[1] > size)
        return FAIL("it is truncated before the end of tensor \"%s\"", name);

    memcpy(values, data + span[0], count * sizeof(float));
    for (gsize i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return FAIL("tensor \"%s\" holds a value that is not finite", name);
    return TRUE;
}

struct RgTensorWriter {
    JsonNode *header;
    GByteArray *data;
};

RgTensorWriter *rg_tensor_writer_new(void)
{
    RgTensorWriter *writer = g_new(RgTensorWriter, 1);

    writer->header = json_from_string("{\"" METADATA "\": {}}", NULL);
    writer->data = g_byte_array_new();
    return writer;
}

void rg_tensor_writer_free(RgTensorWriter *writer)
{
    json_node_unref(writer->header);
    g_byte_array_unref(writer->data);
    g_free(writer);
}

void rg_tensor_writer_set_metadata(RgTensorWriter *writer, const char *key, const char *value)
{
    json_object_set_string_member(rg_json_object(json_node_get_object(writer->header), METADATA),
                                  key, value);
}

void rg_tensor_writer_add(RgTensorWriter *writer, const char *name, const int *shape, int rank,
                          const float *values)
{
    JsonObject *entry = json_object_new();
    JsonArray *sides = json_array_new(), *span = json_array_new();
    guint bytes = sizeof(float);

    for (int i = 0; i < rank; i++) {
        json_array_add_int_element(sides, shape[i]);
        bytes *= (guint)shape[i];
    }
    json_array_add_int_element(span, writer->data->len);
    g_byte_array_append(writer->data, (const guint8 *)values, bytes);
    json_array_add_int_element(span, writer->data->len);

    json_object_set_string_member(entry, "dtype", "F32");
    json_object_set_array_member(entry, "shape", sides);
    json_object_set_array_member(entry, "data_offsets", span);
    json_object_set_object_member(json_node_get_object(writer->header), name, entry);
}

gboolean rg_tensor_writer_save(const RgTensorWriter *writer, const char *path, GError **error)
{
    g_autofree char *json = json_to_string(writer->header, FALSE);
    g_autoptr(GString) file = g_string_new(json);

    while (file->len % sizeof(guint64)) /* aligns the data for readers that map it */
        g_string_append_c(file, ' ');
    const guint64 length = file->len;
    g_string_prepend_len(file, (const char *)&length, sizeof length);
    g_string_append_len(file, (const char *)writer->data->data, writer->data->len);
    return g_file_set_contents(path, file->str, (gssize)file->len, error);
}
