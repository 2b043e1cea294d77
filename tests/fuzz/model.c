#include "engine/model/model.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The first byte chooses between a whole file and a header alone, whose length is then right. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const guint8 weights[1 << 21];
    const guint64 length = size;
    GByteArray *file = g_byte_array_new();

    if (size && data[0] == '{')
        g_byte_array_append(file, (const guint8 *)&length, sizeof length);
    g_byte_array_append(file, data, (guint)size);
    if (size && data[0] == '{')
        g_byte_array_append(file, weights, size > 1000 ? sizeof weights : 4096);

    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(file);
    g_autoptr(GError) error = NULL;
    g_autoptr(RegradeModel) model = rg_model_parse(REGRADE_TASK_UNFILTER, bytes, &error);
    g_assert((model == NULL) == (error != NULL));
    return 0;
}
