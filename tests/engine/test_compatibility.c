/* Files as release 0.1.0 wrote them still give the pictures that they gave. See data/README.md. */
#include "engine/train/optimise/optimiser.h"
#include "tests/support/files.h"
#include "tests/support/trainer.h"

#include <gio/gio.h>

enum { WIDTH = 96, HEIGHT = 64, PROBES = 8 };

/* R, G and B of each probed pixel. */
typedef guint8 Probes[PROBES * 3];

typedef struct {
    const char *name, *file;
    RegradeTask task;
    const char *look;
    Probes expected;
} Case;

/* clang-format off */
static const Case models[] = {
    {"lpf-video", "lpf-video.safetensors", REGRADE_TASK_ENHANCE, NULL,
     {41, 57, 158, 88, 77, 144, 133, 93, 117, 113, 153, 186,
      115, 122, 106, 97, 185, 172, 142, 207, 145, 197, 226, 117}},
    {"cair-video", "cair-video.safetensors", REGRADE_TASK_UNFILTER, NULL,
     {21, 59, 120, 47, 84, 95, 76, 109, 49, 57, 209, 116,
      63, 156, 39, 43, 255, 111, 77, 255, 77, 89, 255, 27}},
    {"cair-video-look", "cair-video.safetensors", REGRADE_TASK_UNFILTER, "Warm",
     {41, 52, 139, 85, 74, 118, 118, 82, 100, 106, 127, 140,
      105, 101, 78, 97, 145, 133, 152, 157, 115, 184, 177, 87}},
};
static const Case grades[] = {
    {"field", "field.json", .expected =
     {58, 29, 154, 94, 60, 127, 110, 81, 82, 101, 137, 145,
      106, 100, 88, 89, 159, 150, 102, 166, 135, 153, 185, 92}},
    {"filters", "filters.json", .expected =
     {55, 35, 154, 88, 51, 139, 113, 50, 93, 101, 124, 189,
      106, 92, 96, 101, 134, 211, 121, 139, 142, 162, 148, 72}},
};
static const Probes after_a_step =
     {42, 55, 149, 84, 72, 131, 126, 87, 106, 108, 139, 165,
      110, 113, 95, 92, 164, 151, 134, 184, 127, 181, 201, 101};
/* clang-format on */

/* Decompresses data/NAME.gz into the test's folder, and returns the path. */
static char *unpack(const char *name)
{
    g_autofree char *packed = g_strconcat(SOURCE_ROOT "/tests/data/", name, ".gz", NULL);
    char *path = temporary_path(name);
    g_autoptr(GFile) from = g_file_new_for_path(packed), to = g_file_new_for_path(path);
    g_autoptr(GZlibDecompressor) gzip = g_zlib_decompressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP);
    g_autoptr(GFileInputStream) file = g_file_read(from, NULL, NULL);
    g_autoptr(GInputStream) in =
        g_converter_input_stream_new(G_INPUT_STREAM(file), G_CONVERTER(gzip));
    g_autoptr(GFileOutputStream) out = g_file_replace(to, NULL, FALSE, 0, NULL, NULL);

    g_assert_cmpint(g_output_stream_splice(G_OUTPUT_STREAM(out), in,
                                           G_OUTPUT_STREAM_SPLICE_CLOSE_TARGET, NULL, NULL),
                    >, 0);
    return path;
}

/* Ramps of colour under a chequerboard. The recorded values depend on it. */
static Picture *pattern(void)
{
    Picture *picture = picture_new(WIDTH, HEIGHT);

    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int x = i % WIDTH, y = i / WIDTH, square = (x / 12 + y / 9) % 2 * 40;
        const guint8 rgba[4] = {(guint8)(40 + x + square), (guint8)(50 + 3 * y / 2 + square),
                                (guint8)(150 - x / 2 - y + square), 255};
        memcpy(picture->rgba[i], rgba, sizeof rgba);
    }
    return picture;
}

static void check_picture(RegradeStream *stream, const Probes expected)
{
    g_autoptr(Picture) picture = pattern();
    const RegradeFrame frame = {REGRADE_FORMAT_RGBA, WIDTH, HEIGHT, {picture->rgba}, {4L * WIDTH}};
    g_autoptr(GString) found = g_string_new(NULL);
    RegradeReport report;
    int worst = 0;

    g_assert_true(regrade_stream_analyse(stream, &frame, 0, &report, NULL));
    g_assert_true(report.changes_frame);
    g_assert_true(regrade_stream_render(stream, &frame, &frame, NULL));
    for (int i = 0; i < PROBES * 3; i++) {
        const int probe = i / 3, x = 5 + probe * 37 % 88, y = 3 + probe * 8;
        const int level = picture->rgba[y * WIDTH + x][i % 3];
        g_string_append_printf(found, "%s%d", i ? ", " : "", level);
        worst = MAX(worst, abs(level - expected[i]));
    }
    if (worst > 1)
        g_test_fail_printf("the probes read {%s}", found->str);
}

static void check_model(RegradeModel *model, const char *look, const Probes expected)
{
    g_autoptr(RegradeStream) stream = regrade_stream_new(model, NULL, NULL);
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;

    settings.look = look;
    g_assert_true(regrade_stream_configure(stream, &settings, NULL));
    check_picture(stream, expected);
}

static void test_model(const void *data)
{
    const Case *test = data;
    g_autofree char *path = unpack(test->file);
    g_autoptr(GError) error = NULL;
    g_autoptr(RegradeModel) model = regrade_model_load(test->task, path, &error);

    g_assert_no_error(error);
    check_model(model, test->look, test->expected);
}

static void test_grade(const void *data)
{
    const Case *test = data;
    g_autofree char *path = unpack(test->file);
    g_autoptr(RegradeModel) model = regrade_model_load(test->task, NULL, NULL);
    g_autoptr(RegradeStream) stream = regrade_stream_new(model, NULL, NULL);
    RegradeGrade grade;

    g_assert_true(regrade_grade_load(&grade, path, NULL));
    g_assert_true(regrade_stream_set_grade(stream, &grade, NULL));
    check_picture(stream, test->expected);
}

/* With no gradient the moments alone move the weights, so each must still lie where it did. */
static void test_checkpoint_restores_the_optimiser(void)
{
    g_autofree char *path = unpack("lpf-video.checkpoint");
    g_autoptr(GBytes) bytes = rg_tensor_file_load(path, NULL);
    g_autoptr(RgTensorFile) file = rg_tensor_file_parse(bytes, NULL);
    g_autoptr(RegradeModel) model = rg_model_open(REGRADE_TASK_ENHANCE, path, NULL);
    g_autoptr(Optimiser) optimiser = optimiser_new(
        model, &(Schedule){.steps = 4, .peak_rate = 0.2, .last_share = 1, .beta_square = 0.99f});
    g_autofree float *no_gradient = g_new0(float, model->graph->weights);

    check_model(model, NULL, models[0].expected);
    g_assert_true(
        checkpoint_restore(optimiser, rg_tensor_file_metadata(file, "regrade.recipe"), path, NULL));
    g_assert_cmpint(optimiser->step, ==, 3);
    optimiser_update(optimiser, no_gradient, 1, 0, model->graph->weights);
    check_model(model, NULL, after_a_step);
}

static void test_trainer_resumes(void)
{
    g_autoptr(Picture) photo = pattern();

    g_free(unpack("lpf-video.checkpoint"));
    save_photo("photos/a.png", photo);
    save_photo("photos/b.png", photo);
    g_assert_null(train("lpf-video -p photos --steps 4 --batch 4 --width 8 -o lpf-video"));
    g_autoptr(GBytes) log = contents("lpf-video.csv");
    g_autofree char *text = g_strndup(g_bytes_get_data(log, NULL), g_bytes_get_size(log));
    g_assert_true(g_str_has_prefix(strchr(text, '\n'), "\n4,")); /* the first step that it took */
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(models); i++)
        g_test_add_data_func(RG_NAME("/compatibility/model/%s", models[i].name), &models[i],
                             test_model);
    for (gsize i = 0; i < G_N_ELEMENTS(grades); i++)
        g_test_add_data_func(RG_NAME("/compatibility/grade/%s", grades[i].name), &grades[i],
                             test_grade);
    g_test_add_func("/compatibility/checkpoint-restores-the-optimiser",
                    test_checkpoint_restores_the_optimiser);
    g_test_add_func("/compatibility/trainer-resumes", test_trainer_resumes);
    return g_test_run();
}
