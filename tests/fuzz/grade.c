#include "engine/grade/grade.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(GError) error = NULL;
    RegradeGrade grade;
    const gboolean parsed = rg_grade_parse(&grade, (const char *)data, size, &error);

    g_assert(parsed == (error == NULL));
    return 0;
}
