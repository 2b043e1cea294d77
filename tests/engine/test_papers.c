/* The papers' networks in streams and elements, on the CPU. */
#include "tests/support/harness.h"
#include "tests/support/networks.h"
#include "tests/support/reference.h"

#define FULL                                                                                       \
    ((RegradeSettings){.strength = 1, .max_gain = 16, .mode = REGRADE_MODE_FULL, .tlsc = TRUE})

static const float darker[3] = {-0.1f, -0.05f, -0.2f};
static char *shifting_file, *scrambled_file;

static RegradeStream *full_stream(RegradeModel *model, RegradeSettings settings)
{
    RegradeStream *stream = regrade_stream_new(model, &(RegradeOptions){REGRADE_BACKEND_CPU}, NULL);

    g_assert_true(regrade_stream_configure(stream, &settings, NULL));
    return stream;
}

static gboolean run_frame(RegradeStream *stream, const RegradeFrame *in, const RegradeFrame *out,
                          GError **error)
{
    RegradeReport report;
    return regrade_stream_analyse(stream, in, 0, &report, error) &&
           regrade_stream_render(stream, in, out, error);
}

/* A network that shifts colours must do what the grade that shifts them does. */
static void test_every_format(void)
{
    static const int sizes[][2] = {{1, 1}, {7, 5}};
    g_autoptr(RegradeModel) model = shifting_model("cair-s", darker);
    g_autoptr(RegradeStream) stream = full_stream(model, FULL);
    RgPlacedGrade placed = {.zoom = {1, 1}};
    Dice dice = {{1, 2, 3}};

    for (int c = 0; c < 3; c++)
        placed.grade.matrix[c][3] = darker[c];
    for (int i = 0; i < RG_LAYOUT_COUNT * 2; i++) {
        RgFrame in = random_frame(&dice, (RgLayoutName)(i / 2), sizes[i % 2][0], sizes[i % 2][1],
                                  i % 2, 0.2126, 0.0722);
        RgFrame out = frame_copy(&in);
        const RegradeFrame from = public_frame(&in, REGRADE_MATRIX_BT709, i % 2);
        const RegradeFrame to = public_frame(&out, REGRADE_MATRIX_BT709, i % 2);

        g_assert_true(run_frame(stream, i % 4 < 2 ? &from : &to, &to, NULL));
        g_assert_cmpfloat(render_error(&in, &out, &placed, 1), <, 1);
        frame_free(&in);
        frame_free(&out);
    }
}

static Picture *through(const char *element, const char *model, const Picture *picture)
{
    const GstVideoInfo info = video_info("RGBA", picture->width, picture->height, NULL);
    g_autofree char *description = g_strconcat(element, " backend=cpu model=", model, NULL);
    g_autoptr(GstBuffer) in = buffer_from_picture(picture, &info),
                         out = process_once(description, &info, in);

    return picture_from_buffer(out, &info);
}

static bool same(const Picture *a, const Picture *b)
{
    return !memcmp(a->rgba, b->rgba, (gsize)a->width * (gsize)a->height * 4);
}

static void test_grade_follows_the_network(void)
{
    g_autoptr(Picture) scene = scene_new(96, 54, 1, 1);
    g_autoptr(Picture) full = through("cairunfilter mode=full", shifting_file, scene);
    g_autoptr(Picture) graded = through("cairunfilter", shifting_file, scene);

    g_assert_cmpfloat(picture_psnr(full, scene), <, 20);
    g_assert_cmpfloat(picture_psnr(graded, full), >, 42);
}

static void test_threads_change_nothing(void)
{
    g_autoptr(Picture) scene = scene_new(50, 35, 1, 1);
    g_autoptr(Picture) one = through("cairunfilter mode=full threads=1", scrambled_file, scene);
    g_autoptr(Picture) two = through("cairunfilter mode=full threads=2", scrambled_file, scene);

    g_assert_false(same(one, scene));
    g_assert_true(same(one, two));
}

static void test_tlsc_acts_on_large_frames(void)
{
    g_autoptr(Picture) scene = scene_new(RG_TLSC_WINDOW + 200, 33, 1, 1);

    picture_fill(scene, (Box){0, 0, 0.4, 1}, (const guint8[]){0, 0, 0});
    g_autoptr(Picture) local = through("cairunfilter mode=full", scrambled_file, scene);
    g_autoptr(Picture) global = through("cairunfilter mode=full tlsc=false", scrambled_file, scene);
    g_assert_false(same(local, global));
}

static Picture *quarter_turn(const Picture *picture)
{
    Picture *turned = picture_new(picture->height, picture->width);

    for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x++)
            memcpy(turned->rgba[x * turned->width + turned->width - 1 - y],
                   picture->rgba[y * picture->width + x], 4);
    return turned;
}

/* Whether turning the input only turns the output. */
static bool commutes_with_turning(const char *element)
{
    g_autoptr(Picture) scene = scene_new(40, 33, 1, 1), turned = quarter_turn(scene);
    g_autoptr(Picture) result = through(element, scrambled_file, scene),
                       expected = quarter_turn(result);
    g_autoptr(Picture) found = through(element, scrambled_file, turned);

    return picture_psnr(found, expected) > 59;
}

static void test_self_ensemble_has_no_up(void)
{
    g_assert_false(commutes_with_turning("cairunfilter mode=full"));
    g_assert_true(commutes_with_turning("cairunfilter mode=full self-ensemble=true"));
}

static void test_network_sees_the_picture_upright(void)
{
    g_autoptr(RegradeModel) model = scrambled_model("deeplpf");
    g_autoptr(RegradeStream) stream = full_stream(model, FULL);
    g_autoptr(Picture) stored = scene_new(40, 33, 1, 1), upright = quarter_turn(stored);
    const RegradeFrame on_its_side = {REGRADE_FORMAT_RGBA, 40,    33,
                                      {stored->rgba},      {160}, .orientation = REGRADE_TURN_90};
    const RegradeFrame frame = {REGRADE_FORMAT_RGBA, 33, 40, {upright->rgba}, {132}};

    g_assert_true(run_frame(stream, &on_its_side, &on_its_side, NULL));
    g_assert_true(run_frame(stream, &frame, &frame, NULL));
    g_autoptr(Picture) shown = quarter_turn(stored);
    g_assert_true(same(shown, upright));
}

static void test_4k_fits(const void *architecture)
{
    const RegradeModel model = {.architecture = rg_architecture(architecture)};
    g_autoptr(RgGraph) graph =
        planned_graph(&model, 2160, 3840, (RgNetworkOptions){.tlsc_window = RG_TLSC_WINDOW}, true);
    const double gigabytes = ((double)graph->values + graph->weights) * sizeof(float) / 1e9;

    g_test_message("%.2f GB", gigabytes);
    g_assert_cmpfloat(gigabytes, <, 7);
}

static void assert_size_refused(int side, const char *cause)
{
    g_autofree guint8 *pixels = g_malloc0((gsize)side * (gsize)side);
    g_autoptr(RegradeModel) model = blank_model("deeplpf");
    g_autoptr(RegradeStream) stream = regrade_stream_new(model, NULL, NULL);
    g_autoptr(GError) error = NULL;
    const RegradeFrame frame = {REGRADE_FORMAT_GRAY8, side, side, {pixels}, {side}};

    g_assert_true(regrade_stream_configure(stream, &FULL, NULL));
    g_assert_false(run_frame(stream, &frame, &frame, &error));
    g_assert_nonnull(strstr(error->message, cause));
}

static void test_sizes_are_refused_with_the_reason(void)
{
    assert_size_refused(31, "at least 32 pixels");
    assert_size_refused(8192, "the limit is 8 GB");
}

static void test_video_model_has_no_full_mode(void)
{
    const GstVideoInfo info = video_info("RGBA", 64, 48, NULL);
    g_autoptr(GstHarness) harness = harness_new("lpfenhance name=filter", &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1);
    RegradeMode mode = REGRADE_MODE_FULL;

    g_object_set(harness_filter(harness), "mode", mode, NULL);
    gst_buffer_unref(process(harness, in, 0));
    g_autofree char *warning = harness_pop_text(harness, GST_MESSAGE_WARNING);
    g_assert_nonnull(strstr(warning, "lpf-video predicts only a grade"));
    g_object_get(harness_filter(harness), "mode", &mode, NULL);
    g_assert_cmpint(mode, ==, REGRADE_MODE_GRADE);

    g_autoptr(GstElement) element =
        gst_element_factory_make_full("cairunfilter", "mode", REGRADE_MODE_FULL, NULL);
    g_assert_cmpint(gst_element_set_state(element, GST_STATE_PAUSED), ==, GST_STATE_CHANGE_FAILURE);
    gst_element_set_state(element, GST_STATE_NULL);
}

static void test_mode_changes_while_playing(void)
{
    const GstVideoInfo info = video_info("NV12", 64, 48, NULL);
    g_autofree char *description =
        g_strconcat("cairunfilter name=filter backend=cpu model=", scrambled_file, NULL);
    g_autoptr(GstHarness) harness = harness_new(description, &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), graded = process(harness, in, 0);

    g_object_set(harness_filter(harness), "mode", REGRADE_MODE_FULL, NULL);
    g_autoptr(GstBuffer) full = process(harness, in, 1);
    g_object_set(harness_filter(harness), "mode", REGRADE_MODE_GRADE, NULL);
    g_autoptr(GstBuffer) again = process(harness, in, 2);
    g_assert_cmpint(buffer_distance(graded, full, &info), >, 0);
    g_assert_cmpint(buffer_distance(graded, again, &info), ==, 0);
}

/* With the authors' names and shapes, and none of our metadata. */
static RegradeModel *reloaded(const RegradeModel *model, guint first_parameter, GError **error)
{
    g_autoptr(RgTensorWriter) writer = rg_tensor_writer_new();
    g_autofree char *path = temporary_path("bare");

    for (guint i = first_parameter; i < model->graph->parameters->len; i++) {
        const RgParameter *parameter = rg_graph_parameter(model->graph, i);
        g_autofree float *values = rg_model_get_parameter(model, parameter);
        rg_tensor_writer_add(writer, parameter->name, parameter->shape, parameter->rank, values);
    }
    g_assert_true(rg_tensor_writer_save(writer, path, NULL));
    return regrade_model_load(model->architecture->task, path, error);
}

static void test_checkpoint_is_recognised(void)
{
    g_autoptr(RegradeModel) model = scrambled_model("deeplpf"),
                            same_again = reloaded(model, 0, NULL);
    g_autoptr(GError) error = NULL;
    const gsize size = (gsize)model->graph->weights * sizeof(float);

    g_assert_true(same_again->architecture == model->architecture);
    g_assert_cmpmem(same_again->weights, size, model->weights, size);
    g_assert_null(reloaded(model, 1, &error));
    g_assert_nonnull(
        strstr(error->message, "no tensor \"backbonenet.unet.dconv_down1.conv1.weight\""));
}

static float *weight_named(const RegradeModel *model, const char *name)
{
    return model->weights + rg_graph_offset(model->graph, name);
}

/* The last network is told S's and then M's result, as B, G, R from 0 to 255. */
static void test_ensemble_bundle(void)
{
    static float grey[33 * 33][RG_VECTOR];
    g_autoptr(RegradeModel) model = blank_model("cair-ensemble");
    g_autoptr(RgGraph) graph = planned_graph(model, 33, 33, (RgNetworkOptions){0}, false);
    g_autoptr(RgExecutor) executor = rg_cpu_executor_new(graph, model->weights, false, NULL, NULL);
    g_autoptr(GError) error = NULL;

    memcpy(weight_named(model, RG_CAIR_S_PREFIX "ending.bias"), (float[]){0.101f, 0.2f, -1},
           3 * sizeof(float));
    memcpy(weight_named(model, RG_CAIR_M_PREFIX "ending.bias"), (float[]){2, 0.4f, 0.6f},
           3 * sizeof(float));
    g_assert_true(executor->run(executor, grey[0], 1, NULL));
    g_autofree float *told = tensor_values(executor, &rg_labelled(graph, "intro")->in[0]);
    g_assert_cmpmem(told, 6 * sizeof(float), ((float[]){0, 51, 26, 153, 102, 255}),
                    6 * sizeof(float));

    g_assert_null(reloaded(model, model->graph->frozen_parameters, &error));
    g_assert_nonnull(strstr(error->message, "must also hold CAIR-S and CAIR-M"));
}

static char *file_of(const char *name, RegradeModel *model)
{
    g_autoptr(RegradeModel) owned = model;
    return model_file(name, owned);
}

int main(int argc, char **argv)
{
    static const char *const networks[] = {"deeplpf", "cair-s", "cair-m", "cair-ensemble"};

    harness_init(&argc, &argv);
    shifting_file = file_of("shifting", shifting_model("cair-m", darker));
    scrambled_file = file_of("scrambled", scrambled_model("cair-m"));
    g_test_add_func("/papers/every-format", test_every_format);
    g_test_add_func("/papers/grade-follows-the-network", test_grade_follows_the_network);
    g_test_add_func("/papers/threads-change-nothing", test_threads_change_nothing);
    g_test_add_func("/papers/tlsc-acts-on-large-frames", test_tlsc_acts_on_large_frames);
    g_test_add_func("/papers/self-ensemble-has-no-up", test_self_ensemble_has_no_up);
    g_test_add_func("/papers/network-sees-the-picture-upright",
                    test_network_sees_the_picture_upright);
    for (gsize i = 0; i < G_N_ELEMENTS(networks); i++)
        g_test_add_data_func(RG_NAME("/papers/4k-fits/%s", networks[i]), networks[i], test_4k_fits);
    g_test_add_func("/papers/sizes-are-refused-with-the-reason",
                    test_sizes_are_refused_with_the_reason);
    g_test_add_func("/papers/video-model-has-no-full-mode", test_video_model_has_no_full_mode);
    g_test_add_func("/papers/mode-changes-while-playing", test_mode_changes_while_playing);
    g_test_add_func("/papers/checkpoint-is-recognised", test_checkpoint_is_recognised);
    g_test_add_func("/papers/ensemble-bundle", test_ensemble_bundle);
    return harness_run();
}
