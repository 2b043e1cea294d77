#include "filter.h"

#include "error.h"
#include "pool.h"

struct Filter {
    RegradeStream *stream;
    RegradeTask task;
    RegradeOrientation orientation;
    Findings *findings;
    struct SwsContext *scaler;
    Pool pool;
};

static RegradeStream *open_stream(const RegradeConfig *config, GError **error)
{
    const gboolean needs_model = regrade_config_needs_model(config);
    g_autoptr(RegradeModel) model =
        needs_model ? regrade_model_load(config->task, config->model, error) : NULL;
    RegradeGrade grade;

    if ((needs_model && !model) ||
        (config->grade_file && !regrade_grade_load(&grade, config->grade_file, error)))
        return NULL;
    g_autoptr(RegradeStream) stream = regrade_stream_new(model, &config->options, error);
    return stream && regrade_stream_configure(stream, &config->settings, error) &&
                   regrade_stream_set_grade(stream, config->grade_file ? &grade : NULL, error)
               ? g_steal_pointer(&stream)
               : NULL;
}

Filter *filter_new(const RegradeConfig *config, RegradeOrientation orientation, Findings *findings,
                   GError **error)
{
    g_autoptr(GError) cause = NULL;
    const Filter filter = {config ? open_stream(config, &cause)
                                  : regrade_stream_new(NULL, NULL, &cause),
                           config ? config->task : REGRADE_TASK_ENHANCE, orientation, findings};

    return filter.stream ? g_memdup2(&filter, sizeof filter) : FAIL_NULL("%s.", cause->message);
}

void filter_free(Filter *filter)
{
    av_buffer_pool_uninit(&filter->pool.buffers);
    sws_freeContext(filter->scaler);
    regrade_stream_free(filter->stream);
    g_free(filter);
}

static gboolean is_supported(const AVFrame *picture, GError **error)
{
    if (picture->color_trc == AVCOL_TRC_SMPTE2084 || picture->color_trc == AVCOL_TRC_ARIB_STD_B67)
        return FAIL("This video is HDR (%s), and the models know only SDR; tone-map it first",
                    picture->color_trc == AVCOL_TRC_SMPTE2084 ? "PQ" : "HLG");
    return MAX(picture->width, picture->height) <= REGRADE_MAX_SIDE ||
           FAIL("The picture is %dx%d, and the longest side may be %d", picture->width,
                picture->height, REGRADE_MAX_SIDE);
}

/* Never renders in place, as the decoder may still predict from the picture. */
static AVFrame *grade(Filter *filter, const AVFrame *picture, gint64 time, GError **error)
{
    const RegradeFrame in = picture_describe(picture, filter->orientation);
    RegradeReport report;

    if (!regrade_stream_analyse(filter->stream, &in, time, &report, error))
        return NULL;
    g_autoptr(AVFrame) graded = report.changes_frame
                                    ? pool_picture_like(&filter->pool, filter->stream, picture)
                                    : av_frame_clone(picture);
    const RegradeFrame out = picture_describe(graded, filter->orientation);
    if (report.changes_frame && !regrade_stream_render(filter->stream, &in, &out, error))
        return NULL;
    if (filter->findings) {
        findings_add(filter->findings, filter->task, filter->stream, &report, time);
        effect_add(&filter->findings->effect, picture, report.changes_frame ? graded : NULL);
    }
    return g_steal_pointer(&graded);
}

AVFrame *filter_process(Filter *filter, const AVFrame *picture, gint64 time, GError **error)
{
    if (!keep_going(error) || !is_supported(picture, error))
        return NULL;
    g_autoptr(AVFrame) working =
        picture_convert(picture, picture_working_format(picture->format), picture->width,
                        picture->height, &filter->scaler, error);
    if (!working)
        return NULL;

    g_autoptr(GError) cause = NULL;
    AVFrame *graded = grade(filter, working, time, &cause);
    g_autoptr(GError) warning = regrade_stream_take_warning(filter->stream);
    if (warning)
        say("regrade: %s. Carrying on with the CPU.", warning->message);
    return graded ? graded : FAIL_NULL("%s.", cause->message);
}

AVFrame *filter_still(const RegradeConfig *config, RegradeOrientation orientation,
                      Findings *findings, const AVFrame *picture, GError **error)
{
    RegradeConfig still = *config;

    still.settings.smoothing = 0;
    /* Starting a GPU takes longer than the CPU needs to grade one picture. */
    if (still.settings.mode != REGRADE_MODE_FULL)
        still.options.backend = REGRADE_BACKEND_CPU;
    g_autoptr(Filter) filter = filter_new(&still, orientation, findings, error);
    return filter ? filter_process(filter, picture, 0, error) : NULL;
}
