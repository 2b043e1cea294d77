/* For a build without GStreamer's CUDA library. */
#include "memory.h"

const GstRegradeCuda *gst_regrade_cuda(void)
{
    return NULL;
}
