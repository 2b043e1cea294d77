/* No flicker and no harm, with the built-in models on made-up scenes. */
#include "kernels/analysis.h"
#include "tests/support/steadiness.h"

#include <sys/mman.h>
#include <unistd.h>

enum { WIDTH = 256, HEIGHT = 144 };

static Player with_named_look(RegradeModel *model, const char *look)
{
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;

    settings.look = look;
    return player_new(model, &settings, 30);
}

/* A scene with one of the built-in looks on it: the picture that the look's inverse restores. */
static Picture *scene_with_look(RegradeModel *model, guint32 seed, const char *look)
{
    g_autoptr(Picture) scene = scene_new(WIDTH, HEIGHT, seed, 1);
    g_auto(Player) player = with_named_look(model, look);
    Picture *looked = picture_copy(scene);

    for (int step = 0; step < 30; step++) {
        g_autoptr(Picture) restored = play(&player, looked, 0);
        for (int i = 0; i < WIDTH * HEIGHT * 3; i++) {
            guint8 *level = &looked->rgba[i / 3][i % 3];
            const int miss = scene->rgba[i / 3][i % 3] - restored->rgba[i / 3][i % 3];
            *level = (guint8)CLAMP(*level + miss / 2, 0, 255);
        }
    }
    return looked;
}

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

static void test_fault_with_detection(const void *data)
{
    const Fault *fault = data;
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_UNFILTER, NULL, NULL);
    g_autoptr(Picture) still = scene_with_look(model, 1, "toaster"),
                       other = scene_with_look(model, 2, "toaster"),
                       good = scene_new(WIDTH, HEIGHT, 1, 1);
    const Stage stage = {model, REGRADE_SETTINGS_DEFAULT, still, other, good};
    g_auto(Player) player = player_new(model, NULL, 30);

    picture_free(play(&player, still, 0));
    g_assert_cmpstr(player.report.look, ==, "toaster");
    g_assert_cmpfloat(fault->measure(&stage), <=, fault->limit);
}

static void test_a_change_of_look_is_followed_at_any_rate(void)
{
    static const int rates[] = {10, 30, 50, 60, 120};
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_UNFILTER, NULL, NULL);
    g_autoptr(Picture) first = scene_with_look(model, 2, "toaster"),
                       second = scene_with_look(model, 1, "toaster"),
                       changed = scene_with_look(model, 2, "walden");
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;

    for (guint i = 0; i < 2 * G_N_ELEMENTS(rates); i++) {
        settings.interval = i % 2;
        g_auto(Player) player = player_new(model, &settings, rates[i / 2]);
        for (int shot = 0; shot < 8; shot++)
            picture_free(play(&player, shot % 2 ? second : first, 0.6));
        g_assert_cmpstr(player.report.look, ==, "toaster");
        picture_free(play(&player, changed, 0.5));
        g_assert_cmpstr(player.report.look, ==, "walden");
    }
}

static void test_a_named_look_follows_the_bars(void)
{
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_UNFILTER, NULL, NULL);
    g_autoptr(Picture) whole = scene_new(WIDTH, HEIGHT, 1, 0.6),
                       boxed = picture_boxed(whole, (Box){0.25, 0, 0.75, 1});

    for (int ends_boxed = 0; ends_boxed < 2; ends_boxed++) {
        g_auto(Player) fresh = with_named_look(model, "sutro"),
                       player = with_named_look(model, "sutro");
        picture_free(play(&player, ends_boxed ? whole : boxed, 0));
        g_autoptr(Picture) found = play(&player, ends_boxed ? boxed : whole, 3),
                           expected = play(&fresh, ends_boxed ? boxed : whole, 0);
        g_assert_cmpfloat(picture_error(found, expected), <, 0.1);
    }
}

/* Each row is a page, and all those that the whole frame's thumbnail skips are made unreadable. */
static void test_only_a_prediction_looks_between_the_bars(void)
{
    enum { TAPS = RG_THUMB * RG_CELL_ROWS, ROWS = 4 * TAPS };
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *rows =
        mmap(NULL, ROWS * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const RegradeFrame frame = {REGRADE_FORMAT_GRAY8, WIDTH, ROWS, {rows}, {(gssize)page}};
    g_autoptr(RegradeModel) model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, NULL);
    g_autoptr(RegradeStream) stream = regrade_stream_new(model, NULL, NULL);
    RegradeReport report;

    for (size_t y = ROWS / 8; y < ROWS - ROWS / 8; y++)
        memset(rows + y * page, 30 + (int)y / 16, WIDTH);
    g_assert_true(regrade_stream_analyse(stream, &frame, REGRADE_TIME_NONE, &report, NULL));
    g_assert_true(report.predicted);

    g_assert_no_errno(mprotect(rows, ROWS * page, PROT_NONE));
    for (int tap = 0; tap < TAPS; tap++)
        g_assert_no_errno(
            mprotect(rows + (size_t)rg_lattice(tap, TAPS, ROWS) * page, page, PROT_READ));
    g_assert_true(regrade_stream_analyse(stream, &frame, REGRADE_TIME_NONE, &report, NULL));
    g_assert_false(report.predicted);
    munmap(rows, ROWS * page);
}

static void test_cuts_are_found_with_no_model(void)
{
    g_auto(Player) player = player_new(NULL, NULL, 30);

    for (int frame = 0; frame < 60; frame++) {
        g_autoptr(Picture) picture = scene_new(WIDTH, HEIGHT, 1 + (guint32)frame / 20, 0.5),
                           out = play(&player, picture, 0);
        g_assert_cmpint(player.report.cut > 0.5, ==, frame == 20 || frame == 40);
        g_assert_false(player.report.changes_frame || player.report.predicted);
        g_assert_cmpfloat(picture_error(out, picture), ==, 0);
    }
}

static void test_a_grade_is_applied_with_no_model(void)
{
    const RegradeGrade doubling = {.matrix = {{1}, {0, 1}, {0, 0, 1}}}, wild = {.matrix = {{NAN}}};
    guint8 in[] = {10, 20, 100}, out[3] = {0};
    const RegradeFrame from = {REGRADE_FORMAT_RGB, 1, 1, {in}, {3}}, to = {.data = {out}, {3}};
    const RegradeSettings half = {.strength = 0.5};
    g_autoptr(GError) error = NULL;

    g_assert_true(regrade_grade_apply(&doubling, &from, &to, NULL, NULL, NULL));
    g_assert_cmpmem(out, 3, ((guint8[]){20, 40, 200}), 3);
    g_assert_true(regrade_grade_apply(&doubling, &from, &from, NULL, &half, NULL));
    g_assert_cmpmem(in, 3, ((guint8[]){15, 30, 150}), 3);
    g_assert_false(regrade_grade_apply(&wild, &from, &to, NULL, NULL, &error));
    g_assert_error(error, REGRADE_ERROR, REGRADE_ERROR_INVALID);
}

static Player with_gain(float gain)
{
    const RegradeGrade grade = {.matrix = {{gain - 1}, {0, gain - 1}, {0, 0, gain - 1}}};
    Player player = player_new(NULL, NULL, 30);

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
                                   0.3); /* the curves add some, and clipping 0.5 */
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
constexpr int CLASSES = 6;
enum { WARM = CAIR_FIRST_LOOK, COLD };

typedef struct {
    RgEvidence evidence;
    CairLook looks[CLASSES];
} Pool;

/* Returns the class that is then undone. */
static int predict_from(Pool *pool, const float probability[CLASSES])
{
    float output[CAIR_GUESS_VALUES + CLASSES] = {0}, confidence = 0;
    RgGrade grade = {0};

    for (int i = 0; i < CLASSES; i++)
        output[CAIR_GUESS_VALUES + i] = logf(probability[i]);
    evidence_add(&pool->evidence, &pool->evidence.decision, output, CLASSES, 1);
    return evidence_grade(&pool->evidence, &pool->evidence.decision, &grade, pool->looks, CLASSES,
                          0, &confidence);
}

static int predict(Pool *pool, int likeliest_class, float its_probability)
{
    float probability[CLASSES];

    for (int i = 0; i < CLASSES; i++)
        probability[i] =
            i == likeliest_class ? its_probability : (1 - its_probability) / (CLASSES - 1);
    return predict_from(pool, probability);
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
        g_autofree char *detecting = g_strconcat(path, "-with-detection", NULL);
        g_test_add_data_func(path, fault, test_fault);
        g_test_add_data_func(detecting, fault, test_fault_with_detection);
    }
    g_test_add_func("/steady/a-change-of-look-is-followed-at-any-rate",
                    test_a_change_of_look_is_followed_at_any_rate);
    g_test_add_func("/steady/a-named-look-follows-the-bars", test_a_named_look_follows_the_bars);
    g_test_add_func("/steady/only-a-prediction-looks-between-the-bars",
                    test_only_a_prediction_looks_between_the_bars);
    g_test_add_func("/steady/cuts-are-found-with-no-model", test_cuts_are_found_with_no_model);
    g_test_add_func("/steady/a-grade-is-applied-with-no-model",
                    test_a_grade_is_applied_with_no_model);
    g_test_add_func("/steady/ramps-do-not-band", test_ramps_do_not_band);
    g_test_add_func("/steady/bright-colours-keep-their-hue", test_bright_colours_keep_their_hue);
    g_test_add_func("/steady/monochrome-looks-invent-no-colour",
                    test_monochrome_looks_invent_no_colour);
    g_test_add_func("/steady/evidence", test_evidence);
    g_test_add_func("/steady/a-look-that-is-ruled-out-gives-way-to-no-other",
                    test_a_look_that_is_ruled_out_gives_way_to_no_other);
    return g_test_run();
}
