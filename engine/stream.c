/* The way of a frame: choose a back end, analyse, render. */
#include "backend.h"
#include "frame.h"
#include "grade.h"
#include "kernels/cpu.h"
#include "module.h"
#include "schedule.h"

#include <sched.h>

enum {
    PIXELS_PER_THREAD = 1 << 19,
    MOST_AUTOMATIC_THREADS = 8, /* more would only wait for memory */
};

struct RegradeStream {
    RegradeModel *model;
    RegradeOptions options;
    RegradeSettings settings; /* `look` is the model's own spelling, or NULL */
    int forced_class, hinted_class;
    RgPlacedGrade *fixed; /* the caller's own grade, or NULL */
    int processors;

    RgBackend *backend;
    bool on_cuda, cuda_failed;
    GError *warning;

    RgSchedule schedule;
    unsigned orientation;
    RgStatus status;
};

static RgBackendNew *cuda_constructor(GError **error)
{
    return rg_module_symbol(RG_MODULE_CUDA, "rg_cuda_backend_new", error);
}

gboolean regrade_cuda_is_installed(void)
{
    return cuda_constructor(NULL) != NULL;
}

gboolean regrade_cuda_can_run(const RegradeModel *model, int device)
{
    RgCudaCanRun *can_run = rg_module_symbol(RG_MODULE_CUDA, "rg_cuda_can_run", NULL);

    return can_run && can_run(device) &&
           (!model || !model->architecture->image_to_image ||
            rg_module_symbol(RG_MODULE_CUDNN, "rg_cudnn_convolutions_new", NULL));
}

static gboolean start_backend(RegradeStream *stream, bool on_cuda, GError **error)
{
    RgBackendNew *constructor = on_cuda ? cuda_constructor(error) : rg_cpu_backend_new;
    RgBackend *backend = NULL;

    if (constructor && stream->model->architecture->image_to_image)
        backend = rg_picture_backend_new(stream->model, &stream->options, &stream->settings,
                                         constructor, error);
    else if (constructor)
        backend = constructor(stream->model, &stream->options, error);
    if (!backend)
        return FALSE;
    if (stream->backend)
        stream->backend->free(stream->backend);
    stream->backend = backend;
    stream->on_cuda = on_cuda;
    stream->schedule = (RgSchedule){0};
    return TRUE;
}

/* Takes a failure of CUDA. Returns whether the CPU has taken over. */
static gboolean fall_back(RegradeStream *stream, const RegradeFrame *frame, GError *failure,
                          GError **error)
{
    if (stream->options.backend != REGRADE_BACKEND_AUTO || frame->memory == REGRADE_MEMORY_CUDA ||
        failure->code == REGRADE_ERROR_INVALID) {
        g_propagate_error(error, failure);
        return FALSE;
    }
    stream->cuda_failed = true;
    /* Having no GPU is no fault. */
    g_propagate_error(failure->code == REGRADE_ERROR_NO_GPU ? NULL : &stream->warning, failure);
    return (stream->backend && !stream->on_cuda) || start_backend(stream, false, error);
}

static gboolean choose_backend(RegradeStream *stream, const RegradeFrame *frame, GError **error)
{
    const bool on_device = frame->memory == REGRADE_MEMORY_CUDA;
    /* Eight threads apply a grade in about the time that a frame takes to cross PCIe 3 and come
     * back, at any size. Only a network that sees every pixel repays the copies. */
    const bool wants_cuda =
        stream->options.backend == REGRADE_BACKEND_AUTO &&
        (on_device || (stream->settings.mode == REGRADE_MODE_FULL && !stream->cuda_failed));
    GError *failure = NULL;

    if (on_device && stream->options.backend == REGRADE_BACKEND_CPU) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "The CPU back end cannot reach CUDA memory");
        return FALSE;
    }
    /* Once on the GPU a stream stays there, and so keeps its grade. */
    if (stream->backend && (stream->on_cuda || !wants_cuda))
        return TRUE;
    return start_backend(stream, wants_cuda, &failure) || fall_back(stream, frame, failure, error);
}

RegradeBackend regrade_stream_backend_for(RegradeStream *stream, const RegradeFrame *frame)
{
    const bool started = choose_backend(stream, frame, NULL);
    return !started || stream->on_cuda ? REGRADE_BACKEND_CUDA : REGRADE_BACKEND_CPU;
}

RegradeStream *regrade_stream_new(RegradeModel *model, const RegradeOptions *options,
                                  GError **error)
{
    g_autoptr(RegradeStream) stream = g_new0(RegradeStream, 1);
    cpu_set_t allowed;

    stream->model = regrade_model_ref(model);
    stream->options = options ? *options : (RegradeOptions){0};
    stream->settings = (RegradeSettings)REGRADE_SETTINGS_DEFAULT;
    stream->forced_class = stream->hinted_class = -1;
    stream->processors = sched_getaffinity(0, sizeof allowed, &allowed)
                             ? (int)g_get_num_processors()
                             : CPU_COUNT(&allowed);
    if (model->design.raw) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_MODEL,
                    "The model takes raw Bayer mosaics, not video frames");
        return NULL;
    }
    if (stream->options.backend == REGRADE_BACKEND_CUDA && !start_backend(stream, true, error))
        return NULL;
    return g_steal_pointer(&stream);
}

void regrade_stream_free(RegradeStream *stream)
{
    if (stream->backend)
        stream->backend->free(stream->backend);
    g_free(stream->fixed);
    g_clear_error(&stream->warning);
    regrade_model_unref(stream->model);
    g_free(stream);
}

gboolean regrade_stream_configure(RegradeStream *stream, const RegradeSettings *settings,
                                  GError **error)
{
    int forced_class = -1, hinted_class = -1;

    if (!(settings->strength >= 0 && settings->strength <= 1 && settings->smoothing >= 0 &&
          settings->max_gain >= 1 && (unsigned)settings->view <= REGRADE_VIEW_HEATMAP &&
          (unsigned)settings->mode <= REGRADE_MODE_FULL)) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "The strength, smoothing, maximum gain, view or mode is out of range");
        return FALSE;
    }
    if (settings->mode == REGRADE_MODE_FULL && !stream->model->architecture->image_to_image) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "mode=full needs one of the papers' networks, and %s predicts only a grade",
                    stream->model->architecture->name);
        return FALSE;
    }
    if (!rg_model_find_class(stream->model, settings->look, &forced_class, error) ||
        !rg_model_find_class(stream->model, settings->look_hint, &hinted_class, error))
        return FALSE;
    if (forced_class != stream->forced_class || settings->mode != stream->settings.mode)
        stream->schedule = (RgSchedule){0};
    stream->schedule.insist |= settings->max_gain != stream->settings.max_gain ||
                               settings->self_ensemble != stream->settings.self_ensemble;
    stream->forced_class = forced_class;
    stream->hinted_class = hinted_class;
    stream->settings = *settings;
    stream->settings.look_hint = NULL;
    stream->settings.look =
        forced_class < 0 ? NULL : rg_model_class_name(stream->model, forced_class);
    return TRUE;
}

void regrade_stream_reset(RegradeStream *stream)
{
    if (!stream->settings.hold)
        stream->schedule = (RgSchedule){0};
}

static RgWhere where_of(const RegradeFrame *frame)
{
    const bool on_device = frame->memory == REGRADE_MEMORY_CUDA;
    return (RgWhere){on_device, on_device ? frame->cuda_stream : NULL};
}

static gboolean hold_fixed_grade(RegradeStream *stream, GError **error)
{
    RgBackend *backend = stream->backend;

    if (stream->schedule.started)
        return TRUE;
    stream->status = (RgStatus){.stages = rg_grade_stages(&stream->fixed->grade)};
    stream->schedule.started = backend->write(backend, offsetof(RgAnalysis, RG_SHOWN),
                                              stream->fixed, sizeof *stream->fixed, error);
    return stream->schedule.started;
}

static gboolean analyse(RegradeStream *stream, const RgFrame *frame, RgWhere where, gint64 time,
                        GError **error)
{
    if (stream->fixed)
        return hold_fixed_grade(stream, error);

    RgBackend *backend = stream->backend;
    RgCues cues = rg_schedule_cues(&stream->schedule, &stream->settings, time);

    cues.max_gain = (float)stream->settings.max_gain;
    cues.forced_class = stream->forced_class;
    cues.hinted_class = stream->hinted_class;
    cues.orientation = stream->orientation;
    if (!where.on_device)
        rg_glance(backend->glance, frame);
    if (!backend->analyse(backend, frame, where, &cues, &stream->status, error))
        return FALSE;
    rg_schedule_advance(&stream->schedule, &cues, &stream->status, time);
    return TRUE;
}

gboolean regrade_stream_analyse(RegradeStream *stream, const RegradeFrame *frame, gint64 time,
                                RegradeReport *report, GError **error)
{
    GError *failure = NULL;
    RgFrame pixels;

    if (!rg_frame_from(&pixels, frame, frame, error) || !choose_backend(stream, frame, error))
        return FALSE;
    if (stream->orientation != rg_frame_orientation(frame))
        stream->schedule = (RgSchedule){0};
    stream->orientation = rg_frame_orientation(frame);
    if (!analyse(stream, &pixels, where_of(frame), time, &failure) &&
        !(fall_back(stream, frame, failure, error) &&
          analyse(stream, &pixels, where_of(frame), time, error)))
        return FALSE;

    const RgStatus *status = &stream->status;
    *report = (RegradeReport){
        .changes_frame = stream->settings.strength > 0 &&
                         (status->stages || stream->settings.view == REGRADE_VIEW_HEATMAP),
        .predicted = status->needs_network,
        .cut = status->cut,
        .look = rg_model_class_name(stream->model, status->look_class),
        .confidence = status->confidence,
        .backend = stream->on_cuda ? REGRADE_BACKEND_CUDA : REGRADE_BACKEND_CPU,
    };
    return TRUE;
}

static int thread_count(const RegradeStream *stream, const RgFrame *frame)
{
    const int useful =
        stream->settings.mode == REGRADE_MODE_FULL
            ? stream->processors
            : MIN(1 + frame->width * frame->height / PIXELS_PER_THREAD, MOST_AUTOMATIC_THREADS);
    return (int)MIN(stream->settings.threads ? stream->settings.threads : (guint)useful,
                    (guint)stream->processors);
}

static gboolean render(RegradeStream *stream, const RegradeFrame *frame, const RgFrame *in,
                       const RgFrame *out, GError **error)
{
    /* Only in 4:2:0 do rows share anything, so only there need fields be kept apart. */
    const bool by_field =
        frame->interlaced && rg_layouts[in->layout].chroma_rows == 1 && in->height > 1;

    for (int field = 0; field <= by_field; field++) {
        RgRenderJob job = {
            .in = by_field ? rg_frame_field(in, field) : *in,
            .out = by_field ? rg_frame_field(out, field).planes : out->planes,
            .strength = (float)stream->settings.strength,
            .stages = stream->status.stages,
            .view = stream->settings.strength > 0 ? (RgView)stream->settings.view : RG_VIEW_OUTPUT,
        };
        if (!stream->backend->render(stream->backend, &job, where_of(frame),
                                     thread_count(stream, in), error))
            return FALSE;
    }
    return TRUE;
}

gboolean regrade_stream_render(RegradeStream *stream, const RegradeFrame *in,
                               const RegradeFrame *out, GError **error)
{
    GError *failure = NULL;
    RgFrame from, to;

    if (!rg_frame_from(&from, in, in, error) || !rg_frame_from(&to, in, out, error) ||
        !choose_backend(stream, in, error))
        return FALSE;
    if (!stream->schedule.started) {
        g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID,
                    "There is no grade yet: analyse a frame first");
        return FALSE;
    }
    const gint64 time = stream->schedule.last_time;
    return render(stream, in, &from, &to, &failure) ||
           (fall_back(stream, in, failure, error) &&
            analyse(stream, &from, where_of(in), time, error) &&
            render(stream, in, &from, &to, error));
}

static gboolean read_state(RegradeStream *stream, size_t offset, void *to, size_t size,
                           GError **error)
{
    memset(to, 0, size);
    return !stream->schedule.started ||
           stream->backend->read(stream->backend, offset, to, size, error);
}

gboolean regrade_stream_get_grade(RegradeStream *stream, RegradeGrade *grade, GError **error)
{
    return read_state(stream, offsetof(RgAnalysis, RG_SHOWN.grade), grade, sizeof *grade, error);
}

gboolean regrade_stream_set_grade(RegradeStream *stream, const RegradeGrade *grade, GError **error)
{
    RgPlacedGrade *fixed = grade ? rg_grade_place(grade, error) : NULL;

    if (grade && !fixed)
        return FALSE;
    if (fixed || stream->fixed)
        stream->schedule = (RgSchedule){0};
    g_free(stream->fixed);
    stream->fixed = fixed;
    return TRUE;
}

gboolean regrade_stream_get_filters(RegradeStream *stream, RegradeFilters *filters, GError **error)
{
    LpfOutput named;
    float amount = 0;

    *filters = (RegradeFilters){0};
    if (stream->model->heads.filters != LPF_USUAL_FILTERS || !stream->model->heads.local ||
        stream->fixed)
        return TRUE;
    if (!read_state(stream, offsetof(RgAnalysis, named), &named, sizeof named, error) ||
        !read_state(stream, offsetof(RgAnalysis, amount), &amount, sizeof amount, error))
        return FALSE;
    *filters = rg_filters_from(&named, amount);
    return TRUE;
}

GError *regrade_stream_take_warning(RegradeStream *stream)
{
    return g_steal_pointer(&stream->warning);
}

RegradePinner *regrade_pinner_new(RegradeStream *stream)
{
    return stream->on_cuda ? stream->backend->pinner_new(stream->backend) : NULL;
}

void regrade_pinner_free(RegradePinner *pinner)
{
    pinner->free(pinner);
}

gboolean regrade_pinner_pin(RegradePinner *pinner, void *pages, gsize size)
{
    return pinner->pin(pinner, pages, size);
}

void regrade_pinner_unpin(RegradePinner *pinner, void *pages)
{
    pinner->unpin(pinner, pages);
}
