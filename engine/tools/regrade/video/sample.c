#include "sample.h"

#include "filter.h"
#include "reader.h"

/* The opening is sampled evenly. After it only key frames are decoded, which is cheap. */
#define SPACING (SECOND / 2)
#define OPENING (3 * SECOND)
#define HORIZON (60 * SECOND)

enum { MOST_SAMPLES = 12 };

/* A damaged file only ends the sampling; the main pass reports the error. */
static GPtrArray *collect(Reader *reader)
{
    GPtrArray *samples = g_ptr_array_new_with_free_func((GDestroyNotify)libav_free_AVFrame);
    gint64 due = 0;

    reader->decoder->skip_frame = AVDISCARD_NONREF;
    while (samples->len < MOST_SAMPLES && reader->time < HORIZON) {
        g_autoptr(AVFrame) picture = NULL;
        if (!reader_next(reader, &picture, NULL) || !picture)
            break;
        if (reader->time >= OPENING)
            reader->decoder->skip_frame = AVDISCARD_NONKEY;
        if (reader->time >= due) {
            g_ptr_array_add(samples, g_steal_pointer(&picture));
            due = reader->time + SPACING;
        }
    }
    return samples;
}

static gboolean wants_hint(const RegradeConfig *config)
{
    const char *look = config->settings.look;

    if (config->task != REGRADE_TASK_UNFILTER || (look && g_ascii_strcasecmp(look, "auto")) ||
        config->settings.look_hint || config->grade_file)
        return FALSE;
    g_autoptr(RegradeModel) model = regrade_model_load(config->task, config->model, NULL);
    return model && regrade_model_looks(model) && regrade_model_looks(model)[0];
}

/* The samples are analysed last to first. The stream accumulates their evidence and follows any
 * change of look, so it ends with the look that the clip starts with. */
gboolean sample_clip(RegradeConfig *config, const char *path, GError **error)
{
    const RegradeSettings defaults = REGRADE_SETTINGS_DEFAULT;
    RegradeConfig probe = *config;

    if (!wants_hint(config))
        return TRUE;
    probe.settings.strength = 0;
    probe.settings.smoothing = defaults.smoothing;
    probe.settings.interval = 1;
    probe.settings.hold = FALSE;

    g_autoptr(Findings) findings = findings_new();
    g_autoptr(Reader) reader = reader_open(path, error);
    g_autoptr(Filter) filter =
        reader ? filter_new(&probe, reader->orientation, findings, error) : NULL;
    if (!filter)
        return FALSE;

    g_autoptr(GPtrArray) samples = collect(reader);
    for (guint i = 0; i < samples->len; i++) {
        g_autoptr(AVFrame) seen =
            filter_process(filter, samples->pdata[samples->len - 1 - i], i * SECOND, error);
        if (!seen)
            return FALSE;
    }

    if (findings->look && !g_str_equal(findings->look, "unknown"))
        config->settings.look_hint = findings->look;
    return TRUE;
}
