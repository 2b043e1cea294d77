/* The way of a frame: choose a back end, analyse, render. */
#include "backend.h"
#include "denoiser.h"
#include "engine/grade/grade.h"
#include "schedule.h"
#include "settings.h"

#include <sched.h>

enum {
    PIXELS_PER_THREAD = 1 << 19,
    MOST_AUTOMATIC_THREADS = 8, /* more would only wait for memory */
};

/* What a stream has on its back end. */
typedef struct {
    const RgBackend *backend;
    RgRenderer *renderer;
    RgPredictor *predictor; /* NULL with no model */
    RgAnalyser *analyser;
    RgDenoiser denoiser;
} Parts;

struct RegradeStream {
    RegradeModel *model; /* or NULL */
    RegradeOptions options;
    RegradeSettings settings; /* without its names, which are the next two classes */
    int forced_class, hinted_class;
    int processors;

    Parts parts;
    bool cuda_failed;
    GError *warning;

    RgPlacedGrade *fixed;         /* the caller's own grade, or NULL */
    RgPlacedGrade *held;          /* under `hold`, a copy of the grade that outlives the back end */
    bool replays_held;            /* the back end has changed, so that copy is all there is */
    RgControls uploaded_controls; /* that the renderer's copy of either has */

    RgSchedule schedule;
    unsigned orientation;
    RgStatus status;
    const RgPlacedGrade *grade; /* to render with, in the back end's memory; NULL in full mode */
};

#define FAIL(...) (g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID, __VA_ARGS__), FALSE)

static void parts_clear(Parts *parts)
{
    if (parts->analyser)
        parts->analyser->free(parts->analyser);
    g_clear_pointer(&parts->predictor, rg_predictor_free);
    if (parts->renderer)
        parts->renderer->free(parts->renderer);
}

static bool is_on(const RegradeStream *stream, RegradeBackend name)
{
    return stream->parts.backend && stream->parts.backend->name == name;
}

/* Forgets all frames so far. */
static void restart(RegradeStream *stream)
{
    stream->schedule = (RgSchedule){0};
    rg_denoiser_forget(&stream->parts.denoiser);
    g_clear_pointer(&stream->held, g_free);
    stream->replays_held = false;
}

static gboolean start_backend(RegradeStream *stream, RegradeBackend name, GError **error)
{
    Parts parts = {rg_backend(name, error)};

    if (parts.backend)
        parts.renderer = parts.backend->renderer_new(&stream->options, error);
    if (parts.renderer && stream->model)
        parts.predictor = rg_predictor_new(stream->model, parts.backend->executor_new,
                                           &stream->options, &stream->settings);
    if (parts.renderer)
        parts.analyser = parts.backend->analyser_new(parts.renderer, parts.predictor, error);
    parts_clear(parts.analyser ? &stream->parts : &parts);
    if (!parts.analyser)
        return FALSE;
    stream->parts = parts;
    stream->schedule = (RgSchedule){0};
    stream->replays_held = stream->held != NULL;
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
    return is_on(stream, REGRADE_BACKEND_CPU) || start_backend(stream, REGRADE_BACKEND_CPU, error);
}

static gboolean choose_backend(RegradeStream *stream, const RegradeFrame *frame, GError **error)
{
    const bool on_device = frame->memory == REGRADE_MEMORY_CUDA;
    /* Eight threads apply a grade in about the time that a frame takes to cross PCIe 3 and come
     * back, at any size. Only a network that sees every pixel repays the copies. */
    const bool wants_cuda =
        stream->options.backend == REGRADE_BACKEND_AUTO &&
        (on_device || (stream->settings.mode == REGRADE_MODE_FULL && !stream->cuda_failed));
    const RegradeBackend wanted = wants_cuda ? REGRADE_BACKEND_CUDA : REGRADE_BACKEND_CPU;
    GError *failure = NULL;

    if (on_device && stream->options.backend == REGRADE_BACKEND_CPU)
        return FAIL("The CPU back end cannot reach CUDA memory");
    /* Once on the GPU a stream stays there, and so keeps its grade. */
    return is_on(stream, REGRADE_BACKEND_CUDA) || is_on(stream, wanted) ||
           start_backend(stream, wanted, &failure) || fall_back(stream, frame, failure, error);
}

RegradeBackend regrade_stream_backend_for(RegradeStream *stream, const RegradeFrame *frame)
{
    return choose_backend(stream, frame, NULL) ? stream->parts.backend->name : REGRADE_BACKEND_CUDA;
}

RegradeStream *regrade_stream_new(RegradeModel *model, const RegradeOptions *options,
                                  GError **error)
{
    g_autoptr(RegradeStream) stream = g_new0(RegradeStream, 1);
    cpu_set_t allowed;

    stream->model = model ? regrade_model_ref(model) : NULL;
    stream->options = options ? *options : (RegradeOptions){0};
    stream->settings = (RegradeSettings)REGRADE_SETTINGS_DEFAULT;
    stream->forced_class = stream->hinted_class = -1;
    stream->processors = sched_getaffinity(0, sizeof allowed, &allowed)
                             ? (int)g_get_num_processors()
                             : CPU_COUNT(&allowed);
    if (model && model->design.raw)
        return RG_MODEL_FAULT("The model takes raw Bayer mosaics, not video frames");
    if (stream->options.backend == REGRADE_BACKEND_CUDA &&
        !start_backend(stream, REGRADE_BACKEND_CUDA, error))
        return NULL;
    return g_steal_pointer(&stream);
}

void regrade_stream_free(RegradeStream *stream)
{
    parts_clear(&stream->parts);
    g_free(stream->fixed);
    g_free(stream->held);
    g_clear_error(&stream->warning);
    g_clear_pointer(&stream->model, regrade_model_unref);
    g_free(stream);
}

/* A lost device cannot be asked for its grade, so one that is to be held is copied out first. If
 * that fails, so does the next frame, which reports it. */
static void keep_held_grade(RegradeStream *stream)
{
    RgAnalyser *analyser = stream->parts.analyser;
    RgPlacedGrade grade;

    if (!stream->settings.hold || stream->held || !stream->schedule.started ||
        stream->grade != analyser->grade || !analyser->get_grade(analyser, &grade, NULL))
        return;
    stream->held = g_memdup2(&grade, sizeof grade);
}

gboolean regrade_stream_configure(RegradeStream *stream, const RegradeSettings *settings,
                                  GError **error)
{
    const RegradeModel *model = stream->model;
    const RgControls controls = rg_controls_from(settings);
    int forced_class = -1, hinted_class = -1;

    if (!rg_settings_check(settings, error))
        return FALSE;
    if (settings->mode == REGRADE_MODE_FULL && !rg_controls_are_neutral(&controls))
        return FAIL(
            "mode=full makes no grade for exposure, shadows, warmth, tint or saturation to adjust");
    if (settings->mode == REGRADE_MODE_FULL && !(model && model->architecture->image_to_image))
        return FAIL("mode=full needs one of the papers' networks, and %s predicts only a grade",
                    model ? model->architecture->name : "a stream with no model");
    if (model && (!rg_model_find_class(model, settings->look, &forced_class, error) ||
                  !rg_model_find_class(model, settings->look_hint, &hinted_class, error)))
        return FALSE;
    if (forced_class != stream->forced_class || settings->mode != stream->settings.mode ||
        (stream->replays_held && !settings->hold))
        restart(stream);
    if (!settings->hold)
        g_clear_pointer(&stream->held, g_free);
    stream->schedule.insist |= settings->max_gain != stream->settings.max_gain ||
                               settings->sensitivity != stream->settings.sensitivity ||
                               settings->hold < stream->settings.hold ||
                               settings->self_ensemble != stream->settings.self_ensemble;
    stream->forced_class = forced_class;
    stream->hinted_class = hinted_class;
    stream->settings = *settings;
    stream->settings.look = stream->settings.look_hint = NULL;
    keep_held_grade(stream);
    return TRUE;
}

void regrade_stream_reset(RegradeStream *stream)
{
    if (stream->settings.hold)
        rg_denoiser_forget(&stream->parts.denoiser);
    else
        restart(stream);
}

/* The grade that stands in for the analysis, or NULL. */
static const RgPlacedGrade *constant_grade(const RegradeStream *stream)
{
    return stream->replays_held ? stream->held : stream->fixed;
}

static gboolean use_constant_grade(RegradeStream *stream, GError **error)
{
    const RgControls controls = rg_controls_from(&stream->settings);

    if (stream->schedule.started &&
        !memcmp((const void *)&controls, (const void *)&stream->uploaded_controls, sizeof controls))
        return TRUE;
    RgPlacedGrade grade = *constant_grade(stream);
    rg_controls_fold(&grade.grade, &controls);
    stream->uploaded_controls = controls;
    stream->status = (RgStatus){.stages = rg_grade_stages(&grade.grade),
                                .look_class = stream->fixed ? CAIR_NONE : stream->status.look_class,
                                .confidence = stream->fixed ? 0 : stream->status.confidence};
    stream->grade = stream->parts.renderer->upload(stream->parts.renderer, &grade, error);
    stream->schedule.started = stream->grade != NULL;
    return stream->schedule.started;
}

static gboolean analyse(RegradeStream *stream, const RgFrame *frame, RgWhere where, gint64 time,
                        GError **error)
{
    if (constant_grade(stream))
        return use_constant_grade(stream, error);

    const RegradeModel *model = stream->model;
    const bool full = stream->settings.mode == REGRADE_MODE_FULL;
    /* A named look needs no guessing, and so no prediction after the first frame. */
    const bool adapts = !stream->settings.hold && stream->forced_class < 0;
    RgFrameParams params = rg_schedule_params(&stream->schedule, &stream->settings, adapts, time);
    RgAnalyser *analyser = stream->parts.analyser;

    params.retouches = model && model->heads.kind != RG_HEADS_CAIR;
    params.forced_class = stream->forced_class;
    params.hinted_class = stream->hinted_class;
    params.orientation = stream->orientation;
    params.due &= model != NULL;
    params.hold |= model == NULL;
    if (full)
        stream->status = (RgStatus){.stages = RG_STAGE_ANY};
    else if (!analyser->analyse(analyser, frame, where, &params, &stream->status, error))
        return FALSE;
    /* The papers' networks do not say which look they undo. */
    if (model && model->architecture->image_to_image &&
        model->architecture->task == REGRADE_TASK_UNFILTER)
        stream->status.look_class = CAIR_UNKNOWN;
    stream->grade = full ? NULL : analyser->grade;
    rg_schedule_advance(&stream->schedule, &params, &stream->status, time);
    keep_held_grade(stream);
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
        restart(stream);
    stream->orientation = rg_frame_orientation(frame);
    if (!analyse(stream, &pixels, rg_frame_where(frame), time, &failure) &&
        !(fall_back(stream, frame, failure, error) &&
          analyse(stream, &pixels, rg_frame_where(frame), time, error)))
        return FALSE;

    const RgStatus *status = &stream->status;
    rg_denoiser_advance(&stream->parts.denoiser, status, stream->settings.smoothing == 0);
    *report = (RegradeReport){
        .changes_frame = stream->settings.strength > 0 &&
                         (status->stages || stream->settings.view == REGRADE_VIEW_HEATMAP),
        .predicted = status->predicts,
        .cut = status->cut,
        .look = rg_model_class_name(stream->model, status->look_class),
        .confidence = status->confidence,
        .backend = stream->parts.backend->name,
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

/* Stored grades and models from before there was a denoiser keep their pictures by default. */
static float denoise_amount(const RegradeStream *stream)
{
    const RegradeModel *model = stream->model;
    const bool by_default = model && model->design.dense && !stream->fixed;

    if (!stream->grade || stream->settings.view == REGRADE_VIEW_HEATMAP || !stream->status.stages ||
        stream->settings.strength == 0 ||
        (model && model->architecture->task != REGRADE_TASK_ENHANCE))
        return 0;
    return (float)(stream->settings.denoise - (by_default ? 0 : 1));
}

static gboolean render(RegradeStream *stream, const RegradeFrame *frame, const RgFrame *in,
                       const RgFrame *out, GError **error)
{
    const float amount = denoise_amount(stream);
    /* Rows affect each other only in 4:2:0, and through the denoiser. */
    const bool by_field = frame->interlaced && in->height > 1 &&
                          (rg_layouts[in->layout].chroma_rows == 1 || amount > 0);
    const int threads = thread_count(stream, in);
    const RgWhere where = rg_frame_where(frame);
    RgRenderer *renderer = stream->parts.renderer;
    RgDenoiser *denoiser = &stream->parts.denoiser;
    gboolean fine = amount <= 0 || rg_denoiser_prepare(denoiser, renderer, in, by_field, error);

    for (int field = 0; fine && field <= by_field; field++) {
        RgRenderJob job = {
            .in = by_field ? rg_frame_field(in, field) : *in,
            .out = by_field ? rg_frame_field(out, field).planes : out->planes,
            .placed = stream->grade,
            .strength = (float)stream->settings.strength,
            .stages = stream->status.stages,
            .view = stream->settings.strength > 0 ? (RgView)stream->settings.view : RG_VIEW_OUTPUT,
        };
        if (amount > 0)
            job.denoise = rg_denoiser_take(denoiser, &stream->status, field, amount);
        fine = job.placed ? renderer->render(renderer, &job, where, threads, error)
                          : rg_predictor_render(stream->parts.predictor, &job, stream->orientation,
                                                where, threads, error);
    }
    if (!fine)
        rg_denoiser_forget(denoiser);
    return fine;
}

gboolean regrade_stream_render(RegradeStream *stream, const RegradeFrame *in,
                               const RegradeFrame *out, GError **error)
{
    GError *failure = NULL;
    RgFrame from, to;

    if (!rg_frame_from(&from, in, in, error) || !rg_frame_from(&to, in, out, error) ||
        !choose_backend(stream, in, error))
        return FALSE;
    if (!stream->schedule.started)
        return FAIL("There is no grade yet: analyse a frame first");
    const gint64 time = stream->schedule.last_time;
    return render(stream, in, &from, &to, &failure) ||
           (fall_back(stream, in, failure, error) &&
            analyse(stream, &from, rg_frame_where(in), time, error) &&
            render(stream, in, &from, &to, error));
}

gboolean regrade_stream_get_grade(RegradeStream *stream, RegradeGrade *grade, GError **error)
{
    RgAnalyser *analyser = stream->parts.analyser;
    const RgControls controls = rg_controls_from(&stream->settings);
    RgPlacedGrade placed = {0};
    gboolean fine = TRUE;

    if (stream->schedule.started && constant_grade(stream))
        placed = *constant_grade(stream);
    else if (stream->schedule.started && stream->grade)
        fine = analyser->get_grade(analyser, &placed, error);
    rg_controls_fold(&placed.grade, &controls);
    memcpy(grade, &placed.grade, sizeof *grade);
    return fine;
}

gboolean regrade_stream_set_grade(RegradeStream *stream, const RegradeGrade *grade, GError **error)
{
    RgPlacedGrade *fixed = grade ? rg_grade_place(grade, error) : NULL;

    if (grade && !fixed)
        return FALSE;
    if (fixed || stream->fixed)
        restart(stream);
    g_free(stream->fixed);
    stream->fixed = fixed;
    return TRUE;
}

gboolean regrade_stream_get_filters(RegradeStream *stream, RegradeFilters *filters, GError **error)
{
    const RgHeads *heads = stream->model ? &stream->model->heads : &(RgHeads){0};
    RgAnalyser *analyser = stream->parts.analyser;
    RgNamedFilters named;

    *filters = (RegradeFilters){0};
    if (heads->filters != LPF_USUAL_FILTERS || !heads->local || constant_grade(stream) ||
        !stream->schedule.started)
        return TRUE;
    if (!analyser->get_filters(analyser, &named, error))
        return FALSE;
    *filters = rg_filters_from(&named);
    return TRUE;
}

GError *regrade_stream_take_warning(RegradeStream *stream)
{
    return g_steal_pointer(&stream->warning);
}

RegradePinner *regrade_pinner_new(RegradeStream *stream)
{
    RgRenderer *renderer = stream->parts.renderer;
    return renderer && renderer->pinner_new ? renderer->pinner_new(renderer) : NULL;
}

gboolean regrade_grade_apply(const RegradeGrade *grade, const RegradeFrame *in,
                             const RegradeFrame *out, const RegradeOptions *options,
                             const RegradeSettings *settings, GError **error)
{
    g_autoptr(RegradeStream) stream = regrade_stream_new(NULL, options, error);
    RegradeSettings own = REGRADE_SETTINGS_DEFAULT;
    RegradeReport report;

    if (settings) {
        own.strength = settings->strength;
        own.view = settings->view;
        own.threads = settings->threads;
    }
    return stream && regrade_stream_configure(stream, &own, error) &&
           regrade_stream_set_grade(stream, grade, error) &&
           regrade_stream_analyse(stream, in, REGRADE_TIME_NONE, &report, error) &&
           regrade_stream_render(stream, in, out, error);
}
