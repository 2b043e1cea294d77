/* libregrade: fixes the colour of video with small neural networks.
 *
 * Load a model once, make a stream for each video, and give it every frame in two steps:
 *
 *     regrade_stream_analyse(stream, &frame, time, &report, &error);
 *     if (report.changes_frame)
 *         regrade_stream_render(stream, &frame, &frame, &error);
 *
 * Models never change, and any number of streams and threads may share one. A stream is for one
 * thread at a time. Pixels always belong to the caller. */
#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

#define REGRADE_API __attribute__((visibility("default")))

/* Errors. Files that cannot be read give a G_FILE_ERROR instead. */

#define REGRADE_ERROR regrade_error_quark()
REGRADE_API GQuark regrade_error_quark(void);

typedef enum {
    REGRADE_ERROR_MODEL,   /* the file is not a model that can be used here */
    REGRADE_ERROR_GRADE,   /* the file is not a grade */
    REGRADE_ERROR_INVALID, /* a frame or a setting is out of range */
    REGRADE_ERROR_NO_GPU,  /* this machine has no GPU and driver that this build can use */
    REGRADE_ERROR_CUDA,    /* it has, and that failed */
} RegradeError;

/* Models */

typedef enum {
    REGRADE_TASK_ENHANCE,  /* retouch with local filters (DeepLPF) */
    REGRADE_TASK_UNFILTER, /* take a look back off (CAIR) */
} RegradeTask;

typedef struct RegradeModel RegradeModel;

/* Loads a model for `task` from a safetensors file, or the built-in one if `path` is NULL. */
REGRADE_API RegradeModel *regrade_model_load(RegradeTask task, const char *path, GError **error);
REGRADE_API RegradeModel *regrade_model_ref(RegradeModel *model);
REGRADE_API void regrade_model_unref(RegradeModel *model);

/* The names of the looks that the model knows, ending in NULL. */
REGRADE_API const char *const *regrade_model_looks(const RegradeModel *model);

/* Frames */

/* Named as in GStreamer. Alpha is never changed, so RGBA serves for RGBx too, and so on. */
typedef enum {
    REGRADE_FORMAT_NV12,
    REGRADE_FORMAT_NV21,
    REGRADE_FORMAT_I420,
    REGRADE_FORMAT_YV12,
    REGRADE_FORMAT_Y42B,
    REGRADE_FORMAT_Y444,
    REGRADE_FORMAT_YUY2,
    REGRADE_FORMAT_UYVY,
    REGRADE_FORMAT_P010_10LE,
    REGRADE_FORMAT_I420_10LE,
    REGRADE_FORMAT_I422_10LE,
    REGRADE_FORMAT_Y444_10LE,
    REGRADE_FORMAT_GRAY8,
    REGRADE_FORMAT_RGB,
    REGRADE_FORMAT_BGR,
    REGRADE_FORMAT_RGBA,
    REGRADE_FORMAT_BGRA,
    REGRADE_FORMAT_ARGB,
    REGRADE_FORMAT_ABGR,
    REGRADE_FORMAT_RGBA64_LE,
} RegradeFormat;

typedef enum {
    REGRADE_MATRIX_BT709,
    REGRADE_MATRIX_BT601,
    REGRADE_MATRIX_BT2020,
    REGRADE_MATRIX_SMPTE240M,
    REGRADE_MATRIX_FCC,
} RegradeMatrix;

typedef enum { REGRADE_RANGE_FULL, REGRADE_RANGE_LIMITED } RegradeRange;

/* What a player does to the frame to show it upright. Turns are clockwise. */
typedef enum {
    REGRADE_UPRIGHT,
    REGRADE_TURN_90,
    REGRADE_TURN_180,
    REGRADE_TURN_270,
    REGRADE_FLIP_HORIZONTAL,
    REGRADE_FLIP_VERTICAL,
    REGRADE_FLIP_DIAGONAL,     /* across the line from the top left corner */
    REGRADE_FLIP_ANTIDIAGONAL, /* across the line from the top right corner */
} RegradeOrientation;

typedef enum {
    REGRADE_MEMORY_HOST,
    REGRADE_MEMORY_CUDA, /* device pointers of the stream's context; aligned to 4, strides too */
} RegradeMemory;

#define REGRADE_MAX_SIDE 16384

/* A borrowed frame of standard dynamic range. All of this may change from one frame to the next. */
typedef struct {
    RegradeFormat format;
    int width, height; /* 1 to REGRADE_MAX_SIDE */
    void *data[3];     /* the planes, in the format's order */
    gssize stride[3];  /* bytes from one row to the next */
    RegradeMatrix matrix;
    RegradeRange range;
    RegradeOrientation orientation;
    gboolean interlaced; /* the rows alternate between two fields; in 4:2:0 each field has a
                            chroma row for every two of its own, rounded up */
    RegradeMemory memory;
    void *cuda_stream; /* for CUDA memory: the CUstream that orders work on it, or NULL if none is
                          pending */
} RegradeFrame;

/* Grades */

/* A grade acts on gamma-encoded R'G'B' in [0, 1]: the first curves, the matrix, the field, a
 * roll-off into [0, 1], and then the last curves. Every number is a difference from the identity.
 */
typedef struct {
    float first_curve[3][17]; /* per channel, at evenly spaced knots */
    float matrix[3][4];
    float last_curve[3][17];
    float field[17][17][3]
               [4]; /* by row, column and channel: a cubic's coefficients, from 1 to v^3 */
} RegradeGrade;

/* One of DeepLPF's local filters. x and y run from -1 to 1 across the picture. */
typedef struct {
    float scale[3];  /* per channel: the gain where the filter is strongest, less 1 */
    float centre[2]; /* x and y */
    float angle;    /* radians from the x axis towards y: where a graduated filter grows stronger */
    float width[2]; /* of its weaker and its stronger band; or an ellipse's half axes */
} RegradeFilter;

/* What an enhancing grade's field is made from. */
typedef struct {
    float amount; /* the share of the prediction that is applied: 0 for a good picture */
    /* Per channel: the coefficients of 1, x, y, x^2, xy, y^2, x^3, x^2y, xy^2, y^3; of the first
     * six times v; of the first three times v^2; and of v^3. */
    float cubic[3][20];
    RegradeFilter graduated[3], elliptical[3];
    /* The dense part, by row and column: a rising cubic, as the logarithms of its gain at white,
     * and of its slopes at black and at white over the one in between. */
    float dense[16][16][3];
} RegradeFilters;

/* Replaces a grade's field with the one that these filters make. */
REGRADE_API void regrade_grade_set_filters(RegradeGrade *grade, const RegradeFilters *filters);

/* A grade as JSON. Given `filters`, it holds those in place of the field that they make. */
REGRADE_API char *regrade_grade_to_json(const RegradeGrade *grade, const RegradeFilters *filters);
REGRADE_API gboolean regrade_grade_load(RegradeGrade *grade, const char *path, GError **error);

/* Streams */

typedef enum {
    REGRADE_BACKEND_AUTO, /* CUDA for CUDA memory and for REGRADE_MODE_FULL */
    REGRADE_BACKEND_CPU,
    REGRADE_BACKEND_CUDA,
} RegradeBackend;

/* Fixed for the life of a stream. All zeros is the default. */
typedef struct {
    RegradeBackend backend;
    int device;         /* the CUDA device whose primary context to use, unless one is given */
    void *cuda_context; /* a CUcontext that outlives the stream */
} RegradeOptions;

typedef enum {
    REGRADE_VIEW_OUTPUT,
    REGRADE_VIEW_SPLIT,   /* the left half as it came */
    REGRADE_VIEW_HEATMAP, /* red where local filters brighten, blue where they darken */
} RegradeView;

typedef enum {
    REGRADE_MODE_GRADE, /* the network sees a thumbnail, and the frame gets a smoothed grade */
    REGRADE_MODE_FULL,  /* it sees the whole frame, and makes the output; the papers' networks only
                         */
} RegradeMode;

/* May change between any two frames. Start from REGRADE_SETTINGS_DEFAULT. */
typedef struct {
    double strength;  /* 0, which changes nothing, to 1 */
    double smoothing; /* seconds for the grade to adapt; 0 treats each frame alone */
    guint interval;   /* run the network every so many frames; 0 for five times a second */
    gboolean hold;    /* keep the present grade */
    guint threads;    /* the most to use, the caller's included; 0 goes by the frame's size */
    RegradeView view;
    double max_gain;  /* enhance: how many times brighter the picture may get, from 1 up */
    const char *look; /* unfilter: the look to undo, in any letter case; NULL or "auto" detects */
    const char *look_hint; /* unfilter: the look to start from, until the frames say otherwise */
    RegradeMode mode;
    gboolean tlsc;          /* CAIR's networks: attend to local means, not to the whole frame's */
    gboolean self_ensemble; /* CAIR's networks: average over eight turns and mirrorings */
    double
        sensitivity; /* how readily it steps in: never at 0, and at 1 always, with its best guess */

    /* Adjustments on top of the grade, which take effect at once. Zero changes nothing. */
    double exposure;   /* in stops, from -3 to 3; the rest are from -1 to 1 */
    double shadows;    /* from deeper to lighter */
    double warmth;     /* from blue to amber */
    double tint;       /* from green to magenta */
    double saturation; /* from grey to twice the colour */

    /* enhance: 0 is off, 1 is what the noise and the grade's gain call for, and 2 is the most. With
     * a given grade, or a model of format 1, only what it has above 1 counts. */
    double denoise;
} RegradeSettings;

#define REGRADE_SETTINGS_DEFAULT                                                                   \
    {.strength = 1,                                                                                \
     .smoothing = 0.4,                                                                             \
     .max_gain = 16,                                                                               \
     .tlsc = TRUE,                                                                                 \
     .sensitivity = 0.5,                                                                           \
     .denoise = 1}

typedef struct {
    gboolean changes_frame; /* if not, rendering would only copy it */
    gboolean predicted;     /* the network ran on this frame */
    double cut;             /* 0 within a scene, up to 1 at a clear cut */
    const char *look;       /* "none", "unknown" or a look's name; lives as long as the model */
    double confidence;      /* in that, from 0 to 1 */
    RegradeBackend backend; /* CPU or CUDA */
} RegradeReport;

#define REGRADE_TIME_NONE G_MININT64

typedef struct RegradeStream RegradeStream;

/* Fails if the options ask for CUDA and it cannot start. `options` may be NULL. So may `model`: the
 * stream then only reports cuts, or applies the grade that it is given. */
REGRADE_API RegradeStream *regrade_stream_new(RegradeModel *model, const RegradeOptions *options,
                                              GError **error);
REGRADE_API void regrade_stream_free(RegradeStream *stream);

/* If it fails, the settings stay as they were. */
REGRADE_API gboolean regrade_stream_configure(RegradeStream *stream,
                                              const RegradeSettings *settings, GError **error);

/* Forgets all frames so far, as after a seek. */
REGRADE_API void regrade_stream_reset(RegradeStream *stream);

/* Looks at the next frame and brings the grade up to date. `time` is in nanoseconds, and may run
 * backwards; with REGRADE_TIME_NONE, frames count as a thirtieth of a second each. */
REGRADE_API gboolean regrade_stream_analyse(RegradeStream *stream, const RegradeFrame *frame,
                                            gint64 time, RegradeReport *report, GError **error);

/* Applies the grade. Of `out`, which may be `in`, only the planes and strides are read. Padding is
 * never written. Work on CUDA memory with a stream is queued there; all else is complete on return.
 *
 * Under REGRADE_BACKEND_AUTO a failure of CUDA on host memory costs no frame: the CPU takes over,
 * and regrade_stream_take_warning() says why. In place, part of that one frame may be graded twice.
 */
REGRADE_API gboolean regrade_stream_render(RegradeStream *stream, const RegradeFrame *in,
                                           const RegradeFrame *out, GError **error);

/* The grade as of the last analysis, at full strength and with the adjustments. */
REGRADE_API gboolean regrade_stream_get_grade(RegradeStream *stream, RegradeGrade *grade,
                                              GError **error);

/* Applies a copy of this grade to every frame from now on, and runs no network; NULL ends that. */
REGRADE_API gboolean regrade_stream_set_grade(RegradeStream *stream, const RegradeGrade *grade,
                                              GError **error);

/* Applies a grade to one frame, with no model; for a video, give the grade to a stream. The work is
 * complete on return. `options` and `settings` may be NULL, and of the settings only the strength,
 * the view and the threads count. */
REGRADE_API gboolean regrade_grade_apply(const RegradeGrade *grade, const RegradeFrame *in,
                                         const RegradeFrame *out, const RegradeOptions *options,
                                         const RegradeSettings *settings, GError **error);

/* The filters of the last prediction, before smoothing, on the upright picture between its bars.
 * For any model but an lpf-video with up to three filters of each type they are all zeros. */
REGRADE_API gboolean regrade_stream_get_filters(RegradeStream *stream, RegradeFilters *filters,
                                                GError **error);

/* What went wrong without stopping the stream since the last call, or NULL. Free it. */
REGRADE_API GError *regrade_stream_take_warning(RegradeStream *stream);

/* The back end that will take frames like this one. Only its memory is read. Starts CUDA
 * if that is the one. */
REGRADE_API RegradeBackend regrade_stream_backend_for(RegradeStream *stream,
                                                      const RegradeFrame *frame);

/* Whether the CUDA back end and the libraries that it needs can be loaded. Starts no GPU. */
REGRADE_API gboolean regrade_cuda_is_installed(void);

/* Whether to ask a decoder for CUDA memory: the back end is installed, with all that `model` needs,
 * and the GPU and its driver are new enough. `model` may be NULL, and `device` -1 for any. Starts
 * no GPU, so the GPU and the driver are judged only once the process has called cuInit(). */
REGRADE_API gboolean regrade_cuda_can_run(const RegradeModel *model, int device);

/* Properties: what a front end lets its user set, by name */

/* Start from REGRADE_CONFIG_DEFAULT. */
typedef struct {
    RegradeTask task;
    const char *model, *grade_file; /* paths, or NULL */
    RegradeOptions options;
    RegradeSettings settings;
} RegradeConfig;

#define REGRADE_CONFIG_DEFAULT {.options.device = -1, .settings = REGRADE_SETTINGS_DEFAULT}

/* Not if it only applies a grade file, and names nothing that a model would have to check. */
REGRADE_API gboolean regrade_config_needs_model(const RegradeConfig *config);

typedef enum {
    REGRADE_TYPE_BOOLEAN,
    REGRADE_TYPE_INT,
    REGRADE_TYPE_UINT,
    REGRADE_TYPE_DOUBLE,
    REGRADE_TYPE_ENUM,
    REGRADE_TYPE_NAME, /* a string */
    REGRADE_TYPE_PATH, /* a string; store an empty one as NULL */
} RegradeType;

typedef enum {
    REGRADE_CHANGE_BEFORE_START,
    REGRADE_CHANGE_LIVE,        /* between any two frames */
    REGRADE_CHANGE_EVERY_FRAME, /* likewise, and is meant to be animated */
} RegradeChange;

typedef struct {
    const char *name, *label, *blurb;
    RegradeType type;
    glong offset; /* of its member in a RegradeConfig */
    guint tasks;  /* has the bit 1 << task for each task that it applies to */
    RegradeChange change;
    double minimum, maximum;   /* of a number */
    const GEnumValue *choices; /* of an enum, ending in zeros */
    const char *unset;         /* the name that NULL stands for, if there is one */
} RegradeProperty;

/* Ends in a row whose name is NULL. */
REGRADE_API const RegradeProperty *regrade_properties(void);

/* Pinned host memory, which the GPU copies several times faster */

typedef struct RegradePinner RegradePinner;

/* NULL unless the stream runs on CUDA. It may outlive the stream, but not a given context. */
REGRADE_API RegradePinner *regrade_pinner_new(RegradeStream *stream);
REGRADE_API void regrade_pinner_free(RegradePinner *pinner);

/* Pins whole pages of the caller's own memory. Unpin them before freeing them. */
REGRADE_API gboolean regrade_pinner_pin(RegradePinner *pinner, void *pages, gsize size);
REGRADE_API void regrade_pinner_unpin(RegradePinner *pinner, void *pages);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(RegradeModel, regrade_model_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RegradeStream, regrade_stream_free)

G_END_DECLS
