/* The sensitivity, and the adjustments on top of a grade. */
#include "tests/support/steadiness.h"

#include <math.h>

enum { WIDTH = 96, HEIGHT = 64, RATE = 30 };

#define ADJUSTED(...)                                                                              \
    ((RegradeSettings){.strength = 1, .smoothing = 0.4, .max_gain = 16, __VA_ARGS__})

static Picture *graded(RegradeTask task, const Picture *picture, RegradeSettings settings)
{
    g_autoptr(RegradeModel) model = regrade_model_load(task, NULL, NULL);
    g_auto(Player) player = player_new(model, &settings, RATE);

    return play(&player, picture, 0);
}

/* What the adjustments alone make of one colour. */
static void adjust(const guint8 in[3], RegradeSettings settings, int out[3])
{
    g_autoptr(Picture) flat = picture_new(2, 2);
    g_auto(Player) player = player_new(NULL, &settings, RATE);

    picture_fill(flat, WHOLE, in);
    g_autoptr(Picture) result = play(&player, flat, 0);
    for (int c = 0; c < 3; c++)
        out[c] = result->rgba[0][c];
}

static void test_exposure_is_in_stops(void)
{
    int out[3];

    for (int stops = -3; stops <= 3; stops++) {
        adjust((const guint8[]){64, 64, 64}, ADJUSTED(.exposure = stops), out);
        g_assert_cmpfloat_with_epsilon(2.2 * log2(out[1] / 64.0), stops, 0.13); /* a level */
    }
    adjust((const guint8[]){200, 200, 200}, ADJUSTED(.exposure = 1), out);
    g_assert_cmpint(out[1], <, 250); /* rolled off, where a plain gain would clip */
}

static void test_each_goes_its_own_way(void)
{
    static const guint8 grey[3] = {128, 128, 128}, dark[3] = {32, 32, 32},
                        light[3] = {224, 224, 224}, brick[3] = {150, 110, 100};
    int out[3];

    for (int way = -1; way <= 1; way += 2) {
        adjust(grey, ADJUSTED(.warmth = way), out);
        g_assert_true(way * (out[0] - 128) > 8 && way * (out[2] - 128) < -8 &&
                      abs(out[1] - 128) < 4);
        adjust(grey, ADJUSTED(.tint = way), out);
        g_assert_true(way * (out[0] - out[1]) > 12 && out[0] == out[2]);
        adjust(dark, ADJUSTED(.shadows = way), out);
        g_assert_cmpint(way * (out[1] - 32), >, 12);
        adjust(light, ADJUSTED(.shadows = way), out);
        g_assert_cmpint(abs(out[1] - 224), <=, 1);
        adjust(brick, ADJUSTED(.saturation = way), out);
        g_assert_cmpint(abs(out[0] - out[2] - 50 * (1 + way)), <=, 1);
    }
}

static void test_no_mix_turns_tones_round_or_lifts_black(void)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    g_autoptr(Picture) ramp = picture_new(256, 2);

    for (int i = 0; i < 2 * 256; i++)
        memset(ramp->rgba[i], i % 256, 3);
    for (int trial = 0; trial < 100; trial++) {
        double draw[5];
        for (int i = 0; i < 5; i++)
            draw[i] = fmin(fmax(g_rand_double_range(rng, -1.5, 1.5), -1), 1);
        g_auto(Player) player =
            player_new(NULL,
                       &ADJUSTED(.exposure = 3 * draw[0], .shadows = draw[1], .warmth = draw[2],
                                 .tint = draw[3], .saturation = draw[4]),
                       RATE);
        g_autoptr(Picture) out = play(&player, ramp, 0);

        g_assert_cmpmem(out->rgba[0], 3, ramp->rgba[0], 3);
        for (int i = 3; i < 256 * 3; i++) /* the dither may step back by one */
            g_assert_cmpint(out->rgba[i / 3][i % 3], >=, out->rgba[i / 3 - 1][i % 3] - 1);
    }
}

static void test_grey_is_grey_under_any_grade(void)
{
    g_autoptr(Picture)
        dim = scene_new(WIDTH, HEIGHT, 1, 0.3),
        out = graded(REGRADE_TASK_ENHANCE, dim, ADJUSTED(.sensitivity = 1, .saturation = -1));

    g_assert_cmpfloat(picture_brightness(out, WHOLE), >, 2 * picture_brightness(dim, WHOLE));
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        g_assert_cmpint(
            abs(out->rgba[i][0] - out->rgba[i][1]) + abs(out->rgba[i][2] - out->rgba[i][1]), <=, 1);
}

/* On a predicted grade, a held one and a given one. The grade that the stream tells has them too.
 */
static void test_they_act_at_once_and_leave_no_trace(void)
{
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, NULL);
    g_autoptr(Picture) dim = scene_new(WIDTH, HEIGHT, 1, 0.3);

    for (int kind = 0; kind < 3; kind++) {
        const RegradeSettings plain = ADJUSTED(.sensitivity = 1, .hold = kind == 1),
                              darker =
                                  ADJUSTED(.sensitivity = 1, .hold = kind == 1, .exposure = -1.1);
        g_auto(Player) player = player_new(model, &plain, RATE),
                       replay = player_new(NULL, NULL, RATE);
        RegradeGrade grade = {.matrix = {{1}, {0, 1}, {0, 0, 1}}};

        g_assert_true(regrade_stream_set_grade(player.stream, kind == 2 ? &grade : NULL, NULL));
        g_autoptr(Picture) before = play(&player, dim, 0);
        g_assert_true(regrade_stream_configure(player.stream, &darker, NULL));
        g_autoptr(Picture) during = play(&player, dim, 0);
        g_assert_cmpfloat_with_epsilon(picture_brightness(during, WHOLE),
                                       picture_brightness(before, WHOLE) / G_SQRT2, 0.5);

        g_assert_true(regrade_stream_get_grade(player.stream, &grade, NULL) &&
                      regrade_stream_set_grade(replay.stream, &grade, NULL));
        g_autoptr(Picture) replayed = play(&replay, dim, 0);
        g_assert_cmpfloat(picture_error(replayed, during), <, 0.01);

        g_assert_true(regrade_stream_configure(player.stream, &plain, NULL));
        g_autoptr(Picture) after = play(&player, dim, 0);
        g_assert_cmpfloat(picture_error(after, before), <, 0.01);
    }
}

static void test_sensitivity_runs_from_never_to_always(void)
{
    for (RegradeTask task = REGRADE_TASK_ENHANCE; task <= REGRADE_TASK_UNFILTER; task++) {
        for (int exposure = 3; exposure <= 10; exposure += 7) {
            g_autoptr(Picture) picture = scene_new(WIDTH, HEIGHT, 1, exposure / 10.0);
            double last = 0;

            for (int step = 0; step <= 4; step++) {
                g_autoptr(Picture) out = graded(task, picture, ADJUSTED(.sensitivity = step / 4.0));
                const double change = picture_error(out, picture);
                g_assert_true(step ? change >= last : change == 0);
                last = change;
            }
            g_assert_cmpfloat(last, >, 0);
        }
    }
}

static void test_a_new_sensitivity_outlasts_a_fade(void)
{
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, NULL);
    g_autoptr(Picture) dim = scene_new(WIDTH, HEIGHT, 1, 0.3);
    g_auto(Player) player = player_new(model, NULL, RATE);

    for (int frame = 0; frame <= 10; frame++) {
        g_autoptr(Picture) in = picture_scaled(dim, 1.3 - 0.03 * frame);
        g_assert_true(frame < 10 ||
                      regrade_stream_configure(player.stream, &ADJUSTED(.sensitivity = 0), NULL));
        picture_free(play(&player, in, 0));
        g_assert_true(player.report.changes_frame);
    }
    picture_free(play(&player, dim, 6));
    g_assert_false(player.report.changes_frame);
}

static void test_values_out_of_range_are_refused(void)
{
    const RegradeSettings bad[] = {ADJUSTED(.exposure = 3.1),
                                   ADJUSTED(.shadows = -2),
                                   ADJUSTED(.warmth = NAN),
                                   ADJUSTED(.tint = 2),
                                   ADJUSTED(.saturation = -1.1),
                                   ADJUSTED(.sensitivity = 1.1),
                                   ADJUSTED(.exposure = 1, .mode = REGRADE_MODE_FULL)};
    g_autoptr(RegradeStream) stream = regrade_stream_new(NULL, NULL, NULL);

    for (gsize i = 0; i < G_N_ELEMENTS(bad); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(regrade_stream_configure(stream, &bad[i], &error));
        g_assert_nonnull(strstr(error->message, bad[i].mode ? "makes no grade" : "out of range"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/controls/exposure-is-in-stops", test_exposure_is_in_stops);
    g_test_add_func("/controls/each-goes-its-own-way", test_each_goes_its_own_way);
    g_test_add_func("/controls/no-mix-turns-tones-round-or-lifts-black",
                    test_no_mix_turns_tones_round_or_lifts_black);
    g_test_add_func("/controls/grey-is-grey-under-any-grade", test_grey_is_grey_under_any_grade);
    g_test_add_func("/controls/they-act-at-once-and-leave-no-trace",
                    test_they_act_at_once_and_leave_no_trace);
    g_test_add_func("/controls/sensitivity-runs-from-never-to-always",
                    test_sensitivity_runs_from_never_to_always);
    g_test_add_func("/controls/a-new-sensitivity-outlasts-a-fade",
                    test_a_new_sensitivity_outlasts_a_fade);
    g_test_add_func("/controls/values-out-of-range-are-refused",
                    test_values_out_of_range_are_refused);
    return g_test_run();
}
