#include "error.h"
#include "output.h"

gboolean pipewire_check(GError **error)
{
    return FAIL("This build has no PipeWire. Build it again with libpipewire-0.3-dev installed, or "
                "use --loopback");
}

Output *pipewire_output_new(G_GNUC_UNUSED const GstVideoInfo *info, GError **error)
{
    pipewire_check(error);
    return NULL;
}
