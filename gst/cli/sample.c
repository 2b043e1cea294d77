/* Looks ahead in a clip, so that its look is known from the first frame. */
#include "sample.h"

#include "findings.h"
#include "reader.h"

/* The opening is sampled evenly. After it only key frames are, as they are cheap to reach. */
#define SPACING (GST_SECOND / 2)
#define OPENING (3 * GST_SECOND)
#define HORIZON (60 * GST_SECOND)

enum { MOST_SAMPLES = 12 };

/* Damage ends the sampling in silence, and is reported by the pass that follows. */
static GPtrArray *collect(Reader *reader)
{
    GPtrArray *samples = g_ptr_array_new_with_free_func((GDestroyNotify)libav_free_AVFrame);
    GstClockTime due = 0;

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

static gboolean wants_hint(RegradeTask task, const GstStructure *properties)
{
    const char *look = gst_structure_get_string(properties, "look");

    if (task != REGRADE_TASK_UNFILTER || (look && g_ascii_strcasecmp(look, "auto")) ||
        gst_structure_has_field(properties, "look-hint") ||
        gst_structure_has_field(properties, "grade-file"))
        return FALSE;
    g_autoptr(RegradeModel) model =
        regrade_model_load(task, gst_structure_get_string(properties, "model"), NULL);
    return model && regrade_model_looks(model) && regrade_model_looks(model)[0];
}

/* The samples go in backwards. The element pools them and follows any change of look, and so ends
 * with the look that the clip starts with. */
static gboolean find_hint(GstStructure *properties, const char *path, GError **error)
{
    g_autoptr(GstStructure) probing = gst_structure_copy(properties);
    gst_structure_remove_fields(probing, "hold", "smoothing", NULL);
    gst_structure_set(probing, "strength", G_TYPE_DOUBLE, 0.0, "interval", G_TYPE_UINT, 1U, NULL);

    g_autoptr(Findings) findings = findings_new();
    g_autoptr(Reader) reader = reader_open(path, error);
    g_autoptr(Filter) filter =
        reader ? filter_new(REGRADE_TASK_UNFILTER, probing, reader->orientation, findings, error)
               : NULL;
    if (!filter)
        return FALSE;

    g_autoptr(GPtrArray) samples = collect(reader);
    for (guint i = 0; i < samples->len; i++) {
        g_autoptr(AVFrame) seen =
            filter_process(filter, samples->pdata[samples->len - 1 - i], i * GST_SECOND, error);
        if (!seen)
            return FALSE;
    }

    const guint count = json_array_get_length(findings->looks);
    const char *look = count
                           ? json_object_get_string_member(
                                 json_array_get_object_element(findings->looks, count - 1), "look")
                           : "unknown";
    if (!g_str_equal(look, "unknown"))
        gst_structure_set(properties, "look-hint", G_TYPE_STRING, look, NULL);
    return TRUE;
}

GstStructure *sample_clip(RegradeTask task, const GstStructure *properties, const char *path,
                          GError **error)
{
    g_autoptr(GstStructure) hinted = gst_structure_copy(properties);

    return !wants_hint(task, properties) || find_hint(hinted, path, error)
               ? g_steal_pointer(&hinted)
               : NULL;
}
