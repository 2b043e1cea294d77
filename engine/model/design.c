/* An RgLpfDesign in a model's metadata. */
#include "kernels/layers/deeplpf.h"
#include "model.h"

#define PREFIX "regrade."

typedef struct {
    const char *key;
    size_t offset;
    int least, most, multiple;
} Option;

static const Option options[] = {
    {PREFIX "cubic", offsetof(RgLpfDesign, cubic_terms), 0, DEEPLPF_CUBIC_TERMS, 10},
    {PREFIX "graduated", offsetof(RgLpfDesign, graduated), 0, DEEPLPF_MAX_INSTANCES, 1},
    {PREFIX "elliptical", offsetof(RgLpfDesign, elliptical), 0, DEEPLPF_MAX_INSTANCES, 1},
    {PREFIX "width", offsetof(RgLpfDesign, width), RG_VECTOR, 64, RG_VECTOR},
    {PREFIX "raw", offsetof(RgLpfDesign, raw), 0, 1, 1},
    {NULL},
};

#define FAIL(...) (g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_MODEL, __VA_ARGS__), FALSE)

static int *value_of(RgLpfDesign *design, const Option *option)
{
    return G_STRUCT_MEMBER_P(design, option->offset);
}

gboolean rg_design_check(RgLpfDesign design, GError **error)
{
    for (const Option *option = options; option->key; option++) {
        const int value = *value_of(&design, option);
        if (value < option->least || value > option->most || value % option->multiple)
            return FAIL("\"%s\" must be from %d to %d in steps of %d, not %d",
                        option->key + strlen(PREFIX), option->least, option->most, option->multiple,
                        value);
    }
    return TRUE;
}

void rg_design_write(RgLpfDesign design, RgTensorWriter *writer)
{
    for (const Option *option = options; option->key; option++) {
        g_autofree char *text = g_strdup_printf("%d", *value_of(&design, option));
        if (*value_of(&design, option) != *value_of(&RG_LPF_AS_RELEASED, option))
            rg_tensor_writer_set_metadata(writer, option->key, text);
    }
}

gboolean rg_design_read(RgLpfDesign *design, const RgTensorFile *file, GError **error)
{
    for (const Option *option = options; option->key; option++) {
        const char *text = rg_tensor_file_metadata(file, option->key);
        gint64 value = *value_of(design, option);
        if (text && !g_ascii_string_to_signed(text, 10, G_MININT, G_MAXINT, &value, NULL))
            return FAIL("its \"%s\" is not a number", option->key);
        *value_of(design, option) = (int)value;
    }
    return TRUE;
}
