#include "regrade.h"

GQuark regrade_error_quark(void)
{
    return g_quark_from_static_string("regrade-error-quark");
}
