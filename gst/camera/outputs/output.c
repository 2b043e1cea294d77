#include "output.h"

#include "error.h"

void output_free(void *output)
{
    Output *self = output;

    self->changed = NULL;
    self->free(self);
    g_clear_error(&self->error);
    g_free(self);
}

void output_set_watched(Output *output, gboolean watched)
{
    output->watched = watched;
    if (output->changed)
        g_source_set_ready_time(output->changed, 0);
}

void output_end(Output *output, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!output->error)
        output->error = g_error_new_valist(COMMAND_ERROR, 0, format, arguments);
    va_end(arguments);
    output_set_watched(output, FALSE);
}
