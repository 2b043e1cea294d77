#include "runner.h"

static void post(GstRegradeFilter *element, GstMessageType type, GError *error, const char *outcome)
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
    gst_element_message_full(GST_ELEMENT(element), type, domain, code,
                             g_strconcat(error->message, ".", outcome, NULL), NULL, __FILE__,
                             GST_FUNCTION, __LINE__);
    g_error_free(error);
}

void gst_regrade_post_error(GstRegradeFilter *element, GError *error)
{
    post(element, GST_MESSAGE_ERROR, error, NULL);
}

static RegradeStream *open_stream(const GstRegradeRunner *runner, GError **error)
{
    g_autoptr(RegradeStream) stream = regrade_stream_new(runner->model, &runner->options, error);

    return stream && regrade_stream_configure(stream, &runner->settings, error) &&
                   regrade_stream_set_grade(stream, runner->grade, error)
               ? g_steal_pointer(&stream)
               : NULL;
}

static gboolean load_grade(GstRegradeRunner *runner, const char *path, GError **error)
{
    g_autofree RegradeGrade *grade = path ? g_new(RegradeGrade, 1) : NULL;

    if ((path && !regrade_grade_load(grade, path, error)) ||
        (runner->stream && !regrade_stream_set_grade(runner->stream, grade, error)))
        return FALSE;
    g_free(runner->grade);
    runner->grade = g_steal_pointer(&grade);
    return TRUE;
}

gboolean gst_regrade_runner_start(GstRegradeRunner *runner, GstRegradeFilter *element,
                                  const GstRegradeProperties *properties)
{
    g_autoptr(RegradeStream) trial = NULL;
    GError *error = NULL;

    runner->post_messages = properties->post_messages;
    runner->settings = gst_regrade_settings_copy(&properties->settings);
    runner->model =
        regrade_model_load(GST_REGRADE_FILTER_GET_CLASS(element)->task, properties->model, &error);
    /* A stream with no back end yet is cheap, and finds a misspelt look before any data flows. */
    if (runner->model && load_grade(runner, properties->grade_file, &error))
        trial = open_stream(runner, &error);
    runner->options = (RegradeOptions){properties->backend, properties->device};
    if (!trial) {
        gst_regrade_post_error(element, error);
        gst_regrade_runner_stop(runner);
    }
    return trial != NULL;
}

void gst_regrade_runner_stop(GstRegradeRunner *runner)
{
    g_clear_pointer(&runner->stream, regrade_stream_free);
    g_clear_pointer(&runner->model, regrade_model_unref);
    g_free(runner->grade);
    gst_regrade_settings_clear(&runner->settings);
    *runner = (GstRegradeRunner){0};
}

gboolean gst_regrade_runner_connect(GstRegradeRunner *runner, void *cuda_context, GError **error)
{
    if (runner->stream && runner->options.cuda_context == cuda_context)
        return TRUE;
    g_clear_pointer(&runner->stream, regrade_stream_free);
    runner->options.cuda_context = cuda_context;
    runner->stream = open_stream(runner, error);
    return runner->stream != NULL;
}

static gboolean swap_model(GstRegradeRunner *runner, RegradeTask task,
                           const GstRegradeProperties *properties, GError **error)
{
    g_autoptr(RegradeModel) model = regrade_model_load(task, properties->model, error);
    if (!model || model == runner->model)
        return model != NULL;
    if (runner->options.cuda_context && !regrade_cuda_can_run(model, runner->options.device)) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_CUDA,
                    "The frames are in CUDA memory, where this model needs cuDNN 9");
        return FALSE;
    }

    const GstRegradeRunner next = {model, runner->options, properties->settings, runner->grade};
    RegradeStream *stream = open_stream(&next, error);
    if (!stream)
        return FALSE;
    regrade_stream_free(runner->stream);
    regrade_model_unref(runner->model);
    runner->stream = stream;
    runner->model = g_steal_pointer(&model);
    return TRUE;
}

/* Puts a refused name back as it was, so that it is warned of only once. */
static void revert(const char **property, const char **refused, const char *previous)
{
    if (!g_strcmp0(*property, *refused)) {
        g_free((char *)*property);
        *property = g_strdup(previous);
    }
    *refused = previous;
}

void gst_regrade_runner_update(GstRegradeRunner *runner, GstRegradeFilter *element,
                               const GstRegradeProperties *properties)
{
    RegradeSettings settings = properties->settings, previous = runner->settings;
    GError *error = NULL;

    runner->post_messages = properties->post_messages;
    if (properties->model_changed &&
        !swap_model(runner, GST_REGRADE_FILTER_GET_CLASS(element)->task, properties, &error))
        post(element, GST_MESSAGE_WARNING, g_steal_pointer(&error),
             " The previous model stays in use.");
    if (properties->grade_changed && !load_grade(runner, properties->grade_file, &error))
        post(element, GST_MESSAGE_WARNING, g_steal_pointer(&error), " The grade stays as it was.");

    /* GObject has checked the numbers, so only the mode or the name of a look can be refused. */
    if (!regrade_stream_configure(runner->stream, &settings, &error)) {
        const char *outcome = settings.mode == REGRADE_MODE_GRADE ? " The look stays as it was."
                                                                  : " The mode stays as it was.";
        RegradeSettings *wanted = gst_regrade_filter_lock_settings(element);
        revert(&wanted->look, &settings.look, previous.look);
        revert(&wanted->look_hint, &settings.look_hint, previous.look_hint);
        wanted->mode = settings.mode = REGRADE_MODE_GRADE;
        gst_regrade_filter_unlock_settings(element, FALSE);
        post(element, GST_MESSAGE_WARNING, error, outcome);
        regrade_stream_configure(runner->stream, &settings, NULL);
    }
    runner->settings = gst_regrade_settings_copy(&settings);
    gst_regrade_settings_clear(&previous);
}

static void post_report(GstRegradeRunner *runner, GstRegradeFilter *element,
                        const RegradeReport *report, GstBuffer *buffer)
{
    const GstSegment *segment = &GST_BASE_TRANSFORM(element)->segment;
    const GstClockTime time = GST_BUFFER_PTS(buffer);
    RegradeGrade grade;
    RegradeFilters filters;

    /* If the GPU fails here it fails on the next frame too, and that reports it. */
    if (!regrade_stream_get_grade(runner->stream, &grade, NULL) ||
        !regrade_stream_get_filters(runner->stream, &filters, NULL))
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
    if (GST_REGRADE_FILTER_GET_CLASS(element)->task == REGRADE_TASK_UNFILTER)
        gst_structure_set(structure, "look", G_TYPE_STRING, report->look, "confidence",
                          G_TYPE_DOUBLE, report->confidence, NULL);
    else
        gst_structure_set(structure, "filters", G_TYPE_BYTES, filter_bytes, NULL);
    gst_element_post_message(GST_ELEMENT(element),
                             gst_message_new_element(GST_OBJECT(element), structure));
}

void gst_regrade_runner_post(GstRegradeRunner *runner, GstRegradeFilter *element,
                             const RegradeReport *report, GstBuffer *buffer)
{
    GError *warning = regrade_stream_take_warning(runner->stream);

    if (warning)
        post(element, GST_MESSAGE_WARNING, warning, " Carrying on with the CPU.");
    if (runner->post_messages && report->predicted)
        post_report(runner, element, report, buffer);
}
