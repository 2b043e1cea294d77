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

static void read_bytes(const GstStructure *message, const char *name, void *to, gsize size)
{
    g_autoptr(GBytes) bytes = NULL;

    if (gst_structure_get(message, name, G_TYPE_BYTES, &bytes, NULL))
        memcpy(to, g_bytes_get_data(bytes, NULL), MIN(size, g_bytes_get_size(bytes)));
}

/* Each stretch of one look keeps the confidence that it ended with. */
static void note_look(JsonArray *looks, double seconds, const char *look, double confidence)
{
    const guint count = json_array_get_length(looks);
    JsonObject *stretch = count ? json_array_get_object_element(looks, count - 1) : NULL;

    if (!stretch || !g_str_equal(json_object_get_string_member(stretch, "look"), look)) {
        stretch = json_append_object(looks);
        json_set_number(stretch, "time", seconds);
        json_set_text(stretch, "look", look);
    }
    json_set_number(stretch, "confidence", confidence);
}

void findings_add(Findings *findings, const GstStructure *message)
{
    const char *look = gst_structure_get_string(message, "look");
    GstClockTime time = 0;
    double cut = 0, confidence = 0;

    gst_structure_get_clock_time(message, "timestamp", &time);
    gst_structure_get_double(message, "cut", &cut);
    gst_structure_get_double(message, "confidence", &confidence);
    read_bytes(message, "grade", &findings->grade, sizeof findings->grade);
    read_bytes(message, "filters", &findings->filters, sizeof findings->filters);
    findings->backend = g_intern_string(gst_structure_get_string(message, "backend"));
    if (cut >= CLEAR_CUT)
        json_array_add_double_element(findings->cuts, (double)time / GST_SECOND);
    if (look)
        note_look(findings->looks, (double)time / GST_SECOND, look, confidence);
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
