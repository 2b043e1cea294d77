#include "session.h"

#include "messages.h"

static RegradeStream *open_stream(const GstRegradeSession *session, RegradeModel *model,
                                  const RegradeSettings *settings, GError **error)
{
    g_autoptr(RegradeStream) stream = regrade_stream_new(model, &session->options, error);

    return stream && regrade_stream_configure(stream, settings, error) &&
                   regrade_stream_set_grade(stream, session->grade, error)
               ? g_steal_pointer(&stream)
               : NULL;
}

static gboolean load_grade(GstRegradeSession *session, GError **error)
{
    const char *path = session->properties.config.grade_file;
    g_autofree RegradeGrade *grade = path ? g_new(RegradeGrade, 1) : NULL;

    if ((path && !regrade_grade_load(grade, path, error)) ||
        (session->stream && !regrade_stream_set_grade(session->stream, grade, error)))
        return FALSE;
    g_free(session->grade);
    session->grade = g_steal_pointer(&grade);
    return TRUE;
}

gboolean gst_regrade_session_start(GstRegradeSession *session, GstElement *element,
                                   GstRegradeProperties *wanted)
{
    const RegradeConfig *config = &session->properties.config;
    g_autoptr(RegradeStream) trial = NULL;
    GError *error = NULL;

    GST_OBJECT_LOCK(element);
    session->properties = gst_regrade_properties_take(wanted);
    GST_OBJECT_UNLOCK(element);
    if (regrade_config_needs_model(config))
        session->model = regrade_model_load(config->task, config->model, &error);
    /* A stream with no back end yet is cheap, and finds a misspelt look before any data flows. */
    if (!error && load_grade(session, &error))
        trial = open_stream(session, session->model, &config->settings, &error);
    session->options = config->options;
    if (!trial) {
        gst_regrade_post_error(element, error);
        gst_regrade_session_stop(session);
    }
    return trial != NULL;
}

void gst_regrade_session_stop(GstRegradeSession *session)
{
    g_clear_pointer(&session->stream, regrade_stream_free);
    g_clear_pointer(&session->model, regrade_model_unref);
    g_free(session->grade);
    gst_regrade_properties_clear(&session->properties);
    *session = (GstRegradeSession){0};
}

gboolean gst_regrade_session_connect(GstRegradeSession *session, void *cuda_context, GError **error)
{
    if (session->stream && session->options.cuda_context == cuda_context)
        return TRUE;
    g_clear_pointer(&session->stream, regrade_stream_free);
    session->options.cuda_context = cuda_context;
    session->stream =
        open_stream(session, session->model, &session->properties.config.settings, error);
    return session->stream != NULL;
}

static gboolean swap_model(GstRegradeSession *session, const RegradeConfig *config, GError **error)
{
    g_autoptr(RegradeModel) model = regrade_model_load(config->task, config->model, error);
    if (!model || model == session->model)
        return model != NULL;
    if (session->options.cuda_context && !regrade_cuda_can_run(model, session->options.device)) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_CUDA,
                    "The frames are in CUDA memory, where this model needs cuDNN 9");
        return FALSE;
    }

    RegradeStream *stream = open_stream(session, model, &config->settings, error);
    if (!stream)
        return FALSE;
    regrade_stream_free(session->stream);
    g_clear_pointer(&session->model, regrade_model_unref);
    session->stream = stream;
    session->model = g_steal_pointer(&model);
    return TRUE;
}

/* Puts a refused name back as it was, so that it is warned of only once. A property that has been
 * set again since is left for the next update. */
static void revert(const char **property, const char **refused, const char *previous)
{
    if (!g_strcmp0(*property, *refused)) {
        g_free((char *)*property);
        *property = g_strdup(previous);
    }
    g_free((char *)*refused);
    *refused = g_strdup(previous);
}

gboolean gst_regrade_session_update(GstRegradeSession *session, GstElement *element,
                                    GstRegradeProperties *wanted)
{
    GstRegradeProperties previous = session->properties;
    const RegradeConfig *config = &session->properties.config;
    RegradeSettings *settings = &session->properties.config.settings;
    GError *error = NULL;

    GST_OBJECT_LOCK(element);
    const gboolean changed = wanted->changed;
    if (changed)
        session->properties = gst_regrade_properties_take(wanted);
    GST_OBJECT_UNLOCK(element);
    if (!changed)
        return FALSE;
    /* A session that has so far only applied a grade file has no model. It loads the built-in one
     * first, which stays in use if the named one fails. */
    if ((!session->model && regrade_config_needs_model(config) &&
         !swap_model(session, &previous.config, &error)) ||
        (session->model && session->properties.model_changed &&
         !swap_model(session, config, &error)))
        gst_regrade_post_warning(element, g_steal_pointer(&error),
                                 " The previous model stays in use.");
    if (session->properties.grade_changed && !load_grade(session, &error))
        gst_regrade_post_warning(element, g_steal_pointer(&error), " The grade stays as it was.");

    /* GObject has checked the numbers, so only the mode or the name of a look can be refused. */
    if (!regrade_stream_configure(session->stream, settings, &error)) {
        const char *outcome = settings->mode == REGRADE_MODE_GRADE ? " The look stays as it was."
                                                                   : " The mode stays as it was.";
        GST_OBJECT_LOCK(element);
        revert(&wanted->config.settings.look, &settings->look, previous.config.settings.look);
        revert(&wanted->config.settings.look_hint, &settings->look_hint,
               previous.config.settings.look_hint);
        wanted->config.settings.mode = settings->mode = REGRADE_MODE_GRADE;
        GST_OBJECT_UNLOCK(element);
        gst_regrade_post_warning(element, error, outcome);
        regrade_stream_configure(session->stream, settings, NULL);
    }
    gst_regrade_properties_clear(&previous);
    return TRUE;
}
