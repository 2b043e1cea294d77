/* regrade-train on pairs, and on the papers' networks, as its users run it. */
#include "tests/support/harness.h"
#include "tests/support/networks.h"
#include "tests/support/trainer.h"

enum { PAIRS = 24 };

typedef Picture *Style(const Picture *picture);

static Picture *cooled(const Picture *picture)
{
    Picture *result = picture_copy(picture);

    for (int i = 0; i < picture->width * picture->height; i++) {
        result->rgba[i][0] = (guint8)(0.65 * picture->rgba[i][0]);
        result->rgba[i][1] = (guint8)(0.85 * picture->rgba[i][1]);
    }
    return result;
}

static Picture *vignetted(const Picture *picture)
{
    Picture *result = cooled(picture);

    for (int i = 0; i < picture->width * picture->height; i++) {
        const int column = i % picture->width, row = i / picture->width;
        const double x = (column + 0.5) / picture->width - 0.5,
                     y = (row + 0.5) / picture->height - 0.5;
        for (int c = 0; c < 3; c++)
            result->rgba[i][c] = (guint8)(result->rgba[i][c] * (1 - 1.4 * (x * x + y * y)));
    }
    return result;
}

static void write_pairs(const char *folder, guint32 count, Style *style)
{
    for (guint32 i = 0; i < count; i++) {
        g_autoptr(Picture) before = scene_new(64, 48, i, 1), after = style(before);
        save_photo(RG_NAME("%s/input/%u.png", folder, i), before);
        save_photo(RG_NAME("%s/target/%u.PNG", folder, i), after);
    }
}

static RegradeModel *trained(const char *name, RegradeTask task)
{
    g_autofree char *path = temporary_path(name);
    return rg_model_open(task, path, NULL);
}

/* How much nearer to the style an element brings a picture that it was not trained on. */
static double decibels_gained(const char *element, const char *model, Style *style)
{
    const GstVideoInfo info = video_info("RGBA", 64, 48, NULL);
    g_autoptr(Picture) before = scene_new(64, 48, 100, 1), wanted = style(before);
    g_autofree char *path = temporary_path(model),
                    *description = g_strconcat(element, " model=", path, NULL);
    g_autoptr(GstBuffer) in = buffer_from_picture(before, &info),
                         out = process_once(description, &info, in);
    g_autoptr(Picture) after = picture_from_buffer(out, &info);

    return picture_psnr(after, wanted) - picture_psnr(before, wanted);
}

static void test_video_models_learn_a_style(void)
{
    g_assert_null(train("lpf-video --pairs cool -o style --steps 60 --batch 4"));
    g_assert_cmpfloat(decibels_gained("lpfenhance", "style", cooled), >, 5);
    g_assert_null(train("cair-video --pairs cool -o look --steps 80 --batch 4 --rate 0.004"));
    g_assert_cmpfloat(decibels_gained("cairunfilter look=cool", "look", cooled), >, 5);
}

/* No training can better an exact fit, and these steps are long enough to spoil it. */
static void test_a_preset_is_learned_from_a_few_pairs(void)
{
    write_pairs("few-pairs", 5, vignetted);
    g_assert_null(train(
        "lpf-video --pairs few-pairs --from built-in -o preset --steps 2 --batch 32 --rate 0.01"));
    const char *verdict = strstr(train_output(), "Validation did not improve");
    g_assert_nonnull(verdict);
    /* Validating on crops would move the vignette, and so underrate the fit. */
    g_assert_cmpfloat(g_ascii_strtod(strchr(verdict, ':') + 1, NULL), >, 43);
    g_assert_cmpfloat(decibels_gained("lpfenhance", "preset", vignetted), >, 22);
}

static void test_several_starts_are_averaged(void)
{
    g_assert_null(train("lpf-video -p cool/input -o one --steps 1 --batch 2 --width 8"));
    g_assert_null(train("lpf-video -p cool/input -o two --steps 1 --batch 2 --width 8 --seed 2"));
    g_assert_null(train("lpf-video -p cool/input -o mean --steps 1 --batch 2 --rate 1e-9 --from "
                        "one --from two --from two"));
    g_autoptr(RegradeModel) one = trained("one", REGRADE_TASK_ENHANCE),
                            two = trained("two", REGRADE_TASK_ENHANCE),
                            mean = trained("mean", REGRADE_TASK_ENHANCE);

    for (int i = 0; i < mean->graph->weights; i++)
        g_assert_cmpfloat_with_epsilon(mean->weights[i],
                                       (one->weights[i] + 2 * two->weights[i]) / 3, 1e-5);
    assert_refused("lpf-video -p cool/input -o x --from one --from built-in", "have no mean");
}

static void test_filters_that_are_left_out_stay_out(void)
{
    g_assert_null(train("lpf-video -p cool/input -o few --steps 3 --batch 4 --cubic 10 --graduated "
                        "1 --elliptical 4 --width 8"));
    g_assert_null(train("lpf-video -p cool/input -o more --steps 3 --batch 4 --from few"));
    g_autoptr(RegradeModel) model = trained("more", REGRADE_TASK_ENHANCE);
    const LpfOutput *bias =
        (const LpfOutput *)(model->weights + rg_graph_offset(model->graph, "heads.bias"));

    for (int term = 0; term < LPF_CUBIC_TERMS; term++)
        g_assert_true((bias->cubic[1][term] != 0) == (term >= 10));
    for (int i = 0; i < LPF_MOST_FILTERS; i++)
        g_assert_true((bias->filter[i].brightness != 0) ==
                      (i == 0 || (i >= 3 && i <= 5) || i == 7));
    g_assert_cmpint(model->design.width, ==, 8);
}

static GStrv log_rows(const char *name)
{
    g_autofree char *path = temporary_path(name), *text = NULL;

    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return g_strsplit(g_strchomp(text), "\n", -1);
}

static double validation_decibels(const char *row)
{
    return g_ascii_strtod(strrchr(row, ',') + 1, NULL);
}

#define SMALL_UNET                                                                                 \
    "lpf-unet --pairs cool --width 8 --crop 32 --cubic 0 --graduated 0 --elliptical 0 "

static void test_picture_network_learns_and_logs(void)
{
    g_autofree char *sheet = temporary_path("unet.png");
    int width = 0, height = 0;

    g_assert_null(train(SMALL_UNET "-o unet --steps 120 --rate 0.003 --reports 4"));
    g_assert_null(strstr(train_output(), "did not improve"));
    g_auto(GStrv) rows = log_rows("unet.csv");
    g_assert_cmpuint(g_strv_length(rows), ==, 5);
    g_assert_true(g_str_has_prefix(rows[4], "120,"));
    g_assert_cmpfloat(validation_decibels(rows[4]), >, validation_decibels(rows[1]));
    g_assert_cmpfloat(decibels_gained("lpfenhance mode=full", "unet", cooled), >, 2);
    g_assert_nonnull(gdk_pixbuf_get_file_info(sheet, &width, &height));
    g_assert_cmpint(height, >=, 3 * 32);
}

static void test_picture_network_resumes_exactly(void)
{
    g_assert_null(train(SMALL_UNET "--steps 4 --batch 2 --reports 2 -o unbroken"));
    g_assert_null(train(SMALL_UNET "--steps 4 --batch 2 --reports 2 -o resumed --stop-after 2"));
    assert_refused(SMALL_UNET "--steps 4 --batch 2 --crop 34 -o resumed", "another run");
    g_assert_null(train(SMALL_UNET "--steps 4 --batch 2 --reports 2 -o resumed"));

    g_autoptr(GBytes) unbroken = contents("unbroken"), resumed = contents("resumed");
    g_autoptr(GBytes) unbroken_log = contents("unbroken.csv"),
                      resumed_log = contents("resumed.csv");
    g_assert_true(g_bytes_equal(unbroken, resumed));
    g_assert_true(g_bytes_equal(unbroken_log, resumed_log));
}

static void test_raw_variant(void)
{
    g_autoptr(GError) error = NULL;

    g_assert_null(train("lpf-unet -p cool/input --raw --width 8 --crop 64 --cubic 0 --graduated 0 "
                        "--elliptical 0 -o raw --steps 60 --rate 0.003 --reports 4"));
    g_auto(GStrv) rows = log_rows("raw.csv");
    g_assert_cmpfloat(validation_decibels(rows[4]), >, validation_decibels(rows[1]));
    g_autoptr(RegradeModel) model = trained("raw", REGRADE_TASK_ENHANCE);
    g_assert_null(regrade_stream_new(model, NULL, &error));
    g_assert_nonnull(strstr(error->message, "Bayer"));
}

static void test_second_stage_leaves_the_first_alone(void)
{
    static const float shift[3] = {0.1f, 0.2f, 0.3f};

    if (!g_test_thorough()) {
        g_test_skip("it writes a gigabyte; -m thorough runs it");
        return;
    }
    g_autoptr(RegradeModel) s = shifting_model("cair-s", shift),
                            m = shifting_model("cair-m", shift);
    g_free(model_file("s", s));
    g_free(model_file("m", m));
    g_assert_null(train("cair-ensemble --pairs cool --cair-s s --cair-m m -o star --crop 34 "
                        "--steps 2 --batch 1 --reports 1"));
    g_autoptr(RegradeModel) star = trained("star", REGRADE_TASK_UNFILTER);
    const gsize size = (gsize)s->graph->weights * sizeof(float);
    g_assert_cmpmem(star->weights, size, s->weights, size);
    g_assert_cmpfloat(star->weights[rg_graph_offset(star->graph, "ensemble.0.beta")], !=, 0);
}

static void test_bad_pairs_are_named(void)
{
    g_autoptr(Picture) scene = scene_new(64, 48, 1, 1), wide = scene_new(66, 48, 1, 1);

    write_pairs("bad", 2, cooled);
    save_photo("bad/input/lonely.png", scene);
    assert_refused("lpf-video --pairs bad -o x", "input/lonely.png has no partner");
    g_free(temporary_file("bad/target/lonely.jpg", "not a JPEG", -1));
    assert_refused("lpf-video --pairs bad -o x", "target/lonely.jpg");
    save_photo("bad/target/lonely.jpg", wide);
    assert_refused("lpf-video --pairs bad -o x", "lonely.jpg (66x48) differ in size");
    save_photo("bad/target/extra.png", scene);
    assert_refused("lpf-video --pairs bad -o x", "target/extra.png has no partner");
    save_photo("bad/target/extra.jpg", scene);
    assert_refused("lpf-video --pairs bad -o x", "same stem");
    assert_refused("lpf-video --pairs cool/input -o x", "cool/input/input");
}

static void test_bad_options_are_named(void)
{
    assert_refused("deeplpf --pairs cool -o x --cubic 10", "only lpf-video and lpf-unet");
    assert_refused("deeplpf --pairs cool -o x --crop 16", "at least 32");
    assert_refused("deeplpf --pairs cool -o x --from built-in", "is a lpf-video model");
    assert_refused("lpf-unet --pairs cool -o x --width 12", "in steps of 8");
    assert_refused("lpf-unet --pairs cool -o x --width 64 --crop 2048", "the limit is 8 GB");
    assert_refused("lpf-unet -p cool/input -o x", "--looks or --raw");
    assert_refused("lpf-video --pairs cool -o x --graduated 6", "from 0 to 5");
    assert_refused("lpf-video --pairs cool -o x --without nose", "no layer named \"nose\"");
    assert_refused("cair-ensemble --pairs cool -o x", "--cair-s");
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    write_pairs("cool", PAIRS, cooled);
    g_test_add_func("/trainer/video-models-learn-a-style", test_video_models_learn_a_style);
    g_test_add_func("/trainer/a-preset-is-learned-from-a-few-pairs",
                    test_a_preset_is_learned_from_a_few_pairs);
    g_test_add_func("/trainer/several-starts-are-averaged", test_several_starts_are_averaged);
    g_test_add_func("/trainer/filters-that-are-left-out-stay-out",
                    test_filters_that_are_left_out_stay_out);
    g_test_add_func("/trainer/picture-network-learns-and-logs",
                    test_picture_network_learns_and_logs);
    g_test_add_func("/trainer/picture-network-resumes-exactly",
                    test_picture_network_resumes_exactly);
    g_test_add_func("/trainer/raw-variant", test_raw_variant);
    g_test_add_func("/trainer/second-stage-leaves-the-first-alone",
                    test_second_stage_leaves_the_first_alone);
    g_test_add_func("/trainer/bad-pairs-are-named", test_bad_pairs_are_named);
    g_test_add_func("/trainer/bad-options-are-named", test_bad_options_are_named);
    return harness_run();
}
