/* No flicker and no harm, with the built-in models on made-up scenes. */
#include "kernels/analysis.h"
#include "support/steadiness.h"

enum { WIDTH = 256, HEIGHT = 144 };

static void check_fault(const Fault *fault, RegradeTask task, const char *look)
{
    g_autoptr(RegradeModel) model = regrade_model_load(task, NULL, NULL);
    g_autoptr(Picture) still = scene_new(WIDTH, HEIGHT, 1, 0.35),
                       other = scene_new(WIDTH, HEIGHT, 2, 0.55);
    Stage stage = {model, REGRADE_SETTINGS_DEFAULT, still, other};

    stage.settings.look = look;
    g_auto(Player) player = player_new(model, &stage.settings, 30);
    g_autoptr(Picture) out = play(&player, still, 0);
    g_assert_cmpfloat(picture_psnr(out, still), <, 25); /* or being steady would be easy */
    g_assert_cmpfloat(fault->measure(&stage), <=, fault->limit);
}

static void test_fault(const void *fault)
{
    check_fault(fault, REGRADE_TASK_ENHANCE, NULL);
    check_fault(fault, REGRADE_TASK_UNFILTER, "sutro");
}

static Player with_gain(float gain)
{
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, NULL);
    const RegradeGrade grade = {.matrix = {{gain - 1}, {0, gain - 1}, {0, 0, gain - 1}}};
    Player player = player_new(model, NULL, 30);

    g_assert_true(regrade_stream_set_grade(player.stream, &grade, NULL));
    return player;
}

static void test_ramps_do_not_band(void)
{
    const float gain = 4.3f;
    g_autoptr(Picture) ramp = picture_new(WIDTH, HEIGHT);
    g_auto(Player) player = with_gain(gain);

    for (int i = 0; i < WIDTH * HEIGHT; i++)
        memset(ramp->rgba[i], 20 + i % WIDTH / 16, 3);
    g_autoptr(Picture) out = play(&player, ramp, 0), again = play(&player, ramp, 0);
    g_assert_cmpmem(out->rgba, sizeof(guint8[HEIGHT][WIDTH][4]), again->rgba,
                    sizeof(guint8[HEIGHT][WIDTH][4]));
    for (int x = 1; x < WIDTH; x++) {
        const double step =
            picture_brightness(out, (Box){(double)x / WIDTH, 0, (x + 1.0) / WIDTH, 1}) -
            picture_brightness(out, (Box){(x - 1.0) / WIDTH, 0, (double)x / WIDTH, 1});
        g_assert_cmpfloat_with_epsilon(step, x % 16 ? 0 : gain, x % 16 ? 1e-9 : 0.13);
    }
}

/* Where the middle channel lies between the other two. */
static double hue_of(const guint8 rgb[3])
{
    return (double)(rgb[1] - rgb[2]) / (rgb[0] - rgb[2]);
}

static void test_bright_colours_keep_their_hue(void)
{
    static const guint8 orange[3] = {240, 130, 20};
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, NULL);
    g_autoptr(Picture) picture = scene_new(WIDTH, HEIGHT, 1, 0.3);
    g_auto(Player) fixed = with_gain(3), learned = player_new(model, NULL, 30);

    picture_fill(picture, (Box){0, 0, 0.05, 0.08}, orange);
    g_autoptr(Picture) scaled = play(&fixed, picture, 0), enhanced = play(&learned, picture, 0);
    g_assert_cmpfloat_with_epsilon(hue_of(scaled->rgba[0]), hue_of(orange), 0.01);
    g_assert_cmpfloat(picture_brightness(enhanced, WHOLE), >,
                      2 * picture_brightness(picture, WHOLE));
    g_assert_cmpfloat_with_epsilon(hue_of(enhanced->rgba[0]), hue_of(orange),
                                   0.15); /* clipping gives 0.5 more */
}

static void test_monochrome_looks_invent_no_colour(void)
{
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_UNFILTER, NULL, NULL);
    g_autoptr(Picture) picture = scene_new(WIDTH, HEIGHT, 1, 1);
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;

    for (int i = 0; i < WIDTH * HEIGHT; i++)
        memset(picture->rgba[i], picture->rgba[i][1], 3);
    settings.look = "inkwell";
    g_auto(Player) player = player_new(model, &settings, 30);
    g_autoptr(Picture) out = play(&player, picture, 0);
    g_assert_cmpfloat(picture_psnr(out, picture), <, 40);
    for (int i = 0; i < WIDTH * HEIGHT; i++)
        g_assert_cmpint(
            abs(out->rgba[i][0] - out->rgba[i][1]) + abs(out->rgba[i][2] - out->rgba[i][1]), <=, 6);
}

/* The pooling of evidence, fed by hand in place of a network. */
enum { CLASSES = 6, WARM = CAIR_FIRST_LOOK, COLD };

typedef struct {
    RgEvidence evidence;
    CairLook looks[CLASSES];
} Pool;

/* Returns the class that is then undone. */
static int predict_from(Pool *pool, const float chance[CLASSES])
{
    float output[CAIR_GUESS_VALUES + CLASSES] = {0}, confidence = 0;
    RgGrade grade = {0};

    for (int i = 0; i < CLASSES; i++)
        output[CAIR_GUESS_VALUES + i] = logf(chance[i]);
    evidence_add(&pool->evidence, &pool->evidence.verdict, output, CLASSES, 1);
    return evidence_grade(&pool->evidence, &pool->evidence.verdict, &grade, pool->looks, CLASSES,
                          &confidence);
}

static int predict(Pool *pool, int likeliest_class, float its_chance)
{
    float chance[CLASSES];

    for (int i = 0; i < CLASSES; i++)
        chance[i] = i == likeliest_class ? its_chance : (1 - its_chance) / (CLASSES - 1);
    return predict_from(pool, chance);
}

static void test_evidence(void)
{
    g_autofree Pool *pool = g_new0(Pool, 1);

    for (int i = 0; i < 50; i++) /* a doubt does not grow into certainty by being repeated */
        g_assert_cmpint(predict(pool, WARM, 0.21f), ==, CAIR_NONE);
    *pool = (Pool){0};
    for (int i = 0; i < 10; i++)
        g_assert_cmpint(predict(pool, WARM, 0.99f), ==, WARM);
    for (int i = 0; i < 15; i++) /* scenes that say little */
        g_assert_cmpint(predict(pool, CAIR_NONE, 0.4f), ==, WARM);
    g_assert_cmpint(predict(pool, COLD, 0.99f), ==, WARM); /* one odd frame */
    g_assert_cmpint(predict(pool, WARM, 0.99f), ==, WARM);
    g_assert_cmpint(predict(pool, COLD, 0.99f), ==, WARM);
    g_assert_cmpint(predict(pool, COLD, 0.99f), ==, COLD); /* a real change */
    g_assert_cmpint(predict(pool, CAIR_NONE, 0.99f), ==, COLD);
    g_assert_cmpint(predict(pool, CAIR_NONE, 0.99f), ==, CAIR_NONE);
}

/* The frames favour no class much, but rule the old look out. */
static void test_a_look_that_is_ruled_out_gives_way_to_no_other(void)
{
    g_autofree Pool *pool = g_new0(Pool, 1);
    const float looked[CLASSES] = {1e-5f, 1e-5f, 0.97f, 0.03f, 1e-5f, 1e-5f};
    const float clean[CLASSES] = {0.55f, 0.1f, 1e-4f, 0.25f, 0.05f, 0.05f};

    for (int i = 0; i < 4; i++)
        g_assert_cmpint(predict_from(pool, looked), ==, WARM);
    predict_from(pool, clean);
    for (int i = 0; i < 10; i++)
        g_assert_cmpint(predict_from(pool, clean), ==, CAIR_NONE);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    for (const Fault *fault = faults; fault->name; fault++) {
        g_autofree char *path = g_strconcat("/steady/", fault->name, NULL);
        g_test_add_data_func(path, fault, test_fault);
    }
    g_test_add_func("/steady/ramps-do-not-band", test_ramps_do_not_band);
    g_test_add_func("/steady/bright-colours-keep-their-hue", test_bright_colours_keep_their_hue);
    g_test_add_func("/steady/monochrome-looks-invent-no-colour",
                    test_monochrome_looks_invent_no_colour);
    g_test_add_func("/steady/evidence", test_evidence);
    g_test_add_func("/steady/a-look-that-is-ruled-out-gives-way-to-no-other",
                    test_a_look_that_is_ruled_out_gives_way_to_no_other);
    return g_test_run();
}
