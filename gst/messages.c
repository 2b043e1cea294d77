#include "messages.h"

static void post(GstElement *element, GstMessageType type, GError *error, const char *outcome)
{
    GQuark domain = GST_RESOURCE_ERROR;
    int code = GST_RESOURCE_ERROR_FAILED;

    if (error->domain != REGRADE_ERROR)
        code = g_error_matches(error, G_FILE_ERROR, G_FILE_ERROR_NOENT)
                   ? GST_RESOURCE_ERROR_NOT_FOUND
                   : GST_RESOURCE_ERROR_OPEN_READ;
    else if (error->code == REGRADE_ERROR_MODEL || error->code == REGRADE_ERROR_GRADE)
        code = GST_RESOURCE_ERROR_READ;
    else if (error->code == REGRADE_ERROR_INVALID)
        domain = GST_LIBRARY_ERROR, code = GST_LIBRARY_ERROR_SETTINGS;
    gst_element_message_full(element, type, domain, code,
                             g_strconcat(error->message, ".", outcome, NULL), NULL, __FILE__,
                             GST_FUNCTION, __LINE__);
    g_error_free(error);
}

void gst_regrade_post_error(GstElement *element, GError *error)
{
    post(element, GST_MESSAGE_ERROR, error, NULL);
}

void gst_regrade_post_warning(GstElement *element, GError *error, const char *outcome)
{
    post(element, GST_MESSAGE_WARNING, error, outcome);
}

void gst_regrade_post_report(GstBaseTransform *element, RegradeTask task, RegradeStream *stream,
                             const RegradeReport *report, GstBuffer *buffer)
{
    const GstSegment *segment = &element->segment;
    const GstClockTime time = GST_BUFFER_PTS(buffer);
    RegradeGrade grade;
    RegradeFilters filters;

    /* If the GPU fails here it fails on the next frame too, and that reports it. */
    if (!regrade_stream_get_grade(stream, &grade, NULL) ||
        !regrade_stream_get_filters(stream, &filters, NULL))
        return;
    g_autoptr(GBytes) bytes = g_bytes_new(&grade, sizeof grade);
    g_autoptr(GBytes) filter_bytes = g_bytes_new(&filters, sizeof filters);
    GstStructure *structure = gst_structure_new(
        "regrade", "timestamp", GST_TYPE_CLOCK_TIME, time, "running-time", GST_TYPE_CLOCK_TIME,
        segment->format == GST_FORMAT_TIME
            ? gst_segment_to_running_time(segment, GST_FORMAT_TIME, time)
            : GST_CLOCK_TIME_NONE,
        "backend", G_TYPE_STRING, report->backend == REGRADE_BACKEND_CUDA ? "cuda" : "cpu", "cut",
        G_TYPE_DOUBLE, report->cut, "grade", G_TYPE_BYTES, bytes, NULL);
    if (task == REGRADE_TASK_UNFILTER)
        gst_structure_set(structure, "look", G_TYPE_STRING, report->look, "confidence",
                          G_TYPE_DOUBLE, report->confidence, NULL);
    else
        gst_structure_set(structure, "filters", G_TYPE_BYTES, filter_bytes, NULL);
    gst_element_post_message(GST_ELEMENT(element),
                             gst_message_new_element(GST_OBJECT(element), structure));
}
