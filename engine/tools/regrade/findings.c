#include "findings.h"

#define CLEAR_CUT 0.5

Findings *findings_new(void)
{
    Findings *findings = g_new0(Findings, 1);

    findings->looks = json_array_new();
    findings->cuts = json_array_new();
    findings->backend = "-";
    return findings;
}

void findings_free(Findings *findings)
{
    json_array_unref(findings->looks);
    json_array_unref(findings->cuts);
    g_free(findings);
}

/* Each stretch of one look keeps the confidence that it ended with. */
static void note_look(Findings *findings, double seconds, const RegradeReport *report)
{
    JsonArray *looks = findings->looks;
    const gboolean changed = g_strcmp0(findings->look, report->look) != 0;
    JsonObject *stretch =
        changed ? json_append_object(looks)
                : json_array_get_object_element(looks, json_array_get_length(looks) - 1);

    if (changed) {
        findings->look = g_intern_string(report->look);
        json_set_number(stretch, "time", seconds);
        json_set_text(stretch, "look", report->look);
    }
    json_set_number(stretch, "confidence", report->confidence);
}

void findings_add(Findings *findings, RegradeTask task, RegradeStream *stream,
                  const RegradeReport *report, gint64 time)
{
    const double seconds = (double)time / SECOND;

    if (report->cut >= CLEAR_CUT)
        json_array_add_double_element(findings->cuts, seconds);
    /* The grade is kept from each prediction, and from the first frame, as a stored one has none.
     * If the GPU fails here it fails on the next frame too, and that reports it. */
    if ((report->predicted || !findings->effect.frames) &&
        regrade_stream_get_grade(stream, &findings->grade, NULL))
        regrade_stream_get_filters(stream, &findings->filters, NULL);
    if (!report->predicted)
        return;
    findings->backend = report->backend == REGRADE_BACKEND_CUDA ? "cuda" : "cpu";
    if (task == REGRADE_TASK_UNFILTER)
        note_look(findings, seconds, report);
}

char *findings_describe_looks(const Findings *findings)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < json_array_get_length(findings->looks); i++) {
        JsonObject *stretch = json_array_get_object_element(findings->looks, i);
        g_string_append_printf(text, "%s%s (%.0f%%)", i ? ", then " : "",
                               json_object_get_string_member(stretch, "look"),
                               100 * json_object_get_double_member(stretch, "confidence"));
        if (i)
            g_string_append_printf(text, " from %.1f s",
                                   json_object_get_double_member(stretch, "time"));
    }
    return g_string_free(text, FALSE);
}
