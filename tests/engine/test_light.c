/* The enhancer in changing light, with the built-in model on made-up scenes. */
#include "tests/support/steadiness.h"

#include <math.h>

enum { WIDTH = 256, HEIGHT = 144, RATE = 30 };

#define DIM 0.25

static RegradeModel *model;

#define PLAYER(name) g_auto(Player) name = player_new(model, NULL, RATE)

static Picture *scene(guint32 seed, double exposure)
{
    return scene_new(WIDTH, HEIGHT, seed, exposure);
}

static Picture *alone(const Picture *picture)
{
    PLAYER(player);
    return play(&player, picture, 0);
}

static double brightness_of(Player *player, const Picture *picture, double seconds, Box box)
{
    g_autoptr(Picture) out = play(player, picture, seconds);
    return picture_brightness(out, box);
}

/* The scenes have no white of their own. */
static double burnt_share(const Picture *picture)
{
    int burnt = 0;

    for (int i = 0; i < WIDTH * HEIGHT; i++)
        burnt += MIN(picture->rgba[i][0], MIN(picture->rgba[i][1], picture->rgba[i][2])) > 246;
    return (double)burnt / (WIDTH * HEIGHT);
}

static Picture *dissolved(const Picture *from, const Picture *to, double share)
{
    Picture *mixed = picture_copy(from);

    for (int i = 0; i < WIDTH * HEIGHT; i++)
        for (int c = 0; c < 3; c++)
            mixed->rgba[i][c] += (guint8)lround(share * (to->rgba[i][c] - from->rgba[i][c]));
    return mixed;
}

/* A lamp comes on, or the scene dissolves into a bright one; at once, or over up to a second. */
static void test_rising_light_burns_nothing(void)
{
    for (guint32 variant = 0; variant < 4; variant++) {
        g_autoptr(Picture) dim = scene(1, DIM), bright = scene(1 + variant % 2, 1);
        /* What stays as it was must not make the light pass for a local one. */
        const Box banner = {0, variant < 2 ? 1 : 0.85, 1, 1};

        picture_fill(dim, banner, (const guint8[]){20, 25, 50});
        picture_fill(bright, banner, (const guint8[]){20, 25, 50});
        g_autoptr(Picture) expected = alone(bright);

        for (int frames = 1; frames <= RATE; frames *= 5) {
            PLAYER(player);
            g_autoptr(Picture) first = play(&player, dim, 0.5);
            const double allowed = fmax(burnt_share(first), burnt_share(expected)) + 0.02;

            g_assert_cmpfloat(picture_brightness(first, WHOLE), >,
                              2 * picture_brightness(dim, WHOLE));
            for (int frame = 1; frame <= frames + RATE; frame++) {
                g_autoptr(Picture) in = dissolved(dim, bright, fmin((double)frame / frames, 1)),
                                   out = play(&player, in, 0);
                g_assert_cmpfloat(burnt_share(out), <=, allowed);
            }
            g_autoptr(Picture) last = play(&player, bright, 2);
            g_assert_cmpfloat(picture_shift(last, WHOLE, expected, WHOLE), <, 3);
        }
    }
}

static void test_no_gain_is_carried_through_black(void)
{
    g_autoptr(Picture) dim = scene(1, DIM), other = scene(2, 1);
    PLAYER(used);
    PLAYER(fresh);

    for (int frame = 10; frame >= -3; frame--) {
        g_autoptr(Picture) in = picture_scaled(dim, MAX(frame, 0) / 10.0);
        picture_free(play(&used, in, 0));
    }
    for (int frame = 0; frame <= RATE; frame++) {
        g_autoptr(Picture) in = picture_scaled(other, (double)frame / RATE);
        g_assert_cmpfloat_with_epsilon(brightness_of(&used, in, 0, WHOLE),
                                       brightness_of(&fresh, in, 0, WHOLE), 3);
    }
}

static void test_a_scene_is_graded_again_after_black(void)
{
    g_autoptr(Picture) dim = scene(1, 0.15), black = picture_scaled(dim, 0);
    PLAYER(player);
    const double before = brightness_of(&player, dim, 0.5, WHOLE);

    picture_free(play(&player, black, 1));
    g_assert_cmpfloat_with_epsilon(brightness_of(&player, dim, 2.5, WHOLE), before, 3);
}

static Picture *with_lamp(const Picture *picture, double centre)
{
    Picture *lit = picture_copy(picture);

    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int row = i / WIDTH;
        const double distance = hypot(i % WIDTH - centre * WIDTH, row - 0.8 * HEIGHT);
        for (int c = 0; c < 3; c++)
            lit->rgba[i][c] =
                (guint8)fmin(lit->rgba[i][c] + 400 * exp(-distance * distance / 1500), 255);
    }
    return lit;
}

static void test_a_passing_lamp_dims_nothing_else(void)
{
    const Box top = {0, 0, 1, 0.15};
    g_autoptr(Picture) dim = scene(1, DIM);
    PLAYER(player);
    const double before = brightness_of(&player, dim, 0.5, top);

    for (int frame = 0; frame < 2 * RATE; frame++) {
        g_autoptr(Picture) in = with_lamp(dim, (double)frame / RATE - 0.5);
        g_assert_cmpfloat(brightness_of(&player, in, 0, top), >, 0.9 * before);
    }
}

static void test_a_lamp_that_stays_is_graded_for(void)
{
    g_autoptr(Picture) dim = scene(1, DIM), lit = with_lamp(dim, 0.5), expected = alone(lit);
    PLAYER(player);

    picture_free(play(&player, dim, 0.5));
    g_autoptr(Picture) early = play(&player, lit, 1), late = play(&player, lit, 6);
    g_assert_cmpfloat(picture_error(late, expected), <, picture_error(early, expected) / 2);
}

/* The light falls to a third in two seconds. Returns the brightness two seconds later. */
static double after_dusk(double hum)
{
    g_autoptr(Picture) day = scene(1, 0.6);
    double sum = 0;
    PLAYER(player);

    for (int frame = 0; frame < 4 * RATE; frame++) {
        g_autoptr(Picture) in = picture_scaled(day, fmax(1 - frame / (3.0 * RATE), 1.0 / 3) *
                                                        (1 + hum * sin(frame * G_PI * 2 / 5)));
        const double brightness = brightness_of(&player, in, 0, WHOLE);
        sum += frame >= 4 * RATE - 10 ? brightness : 0;
    }
    return sum / 10;
}

static void test_mains_flicker_does_not_stall_the_grade(void)
{
    g_assert_cmpfloat_with_epsilon(after_dusk(0.08), after_dusk(0), 5);
}

static void test_a_strobe_stays_a_strobe(void)
{
    g_autoptr(Picture) flash = scene(1, 1), between = scene(1, DIM);

    for (int period = 3; period <= 12; period *= 2) {
        PLAYER(player);
        picture_free(play(&player, flash, 0.5));
        for (int beat = 0; beat < 3 * RATE / period; beat++) {
            const double dark = brightness_of(&player, between, (period - 1.0) / RATE, WHOLE);
            g_assert_cmpfloat(brightness_of(&player, flash, 0, WHOLE), >, (beat ? 2 : 1.2) * dark);
        }
    }
}

/* The shot is left with a grade that its own last frame would not get. */
static void test_a_shot_gets_its_grade_back(void)
{
    g_autoptr(Picture) shot = scene(1, DIM), other = scene(2, 0.5), third = scene(3, 1),
                       signed_shot = picture_copy(shot);
    PLAYER(player);

    picture_fill(signed_shot, (Box){0.1, 0.1, 0.45, 0.4}, (const guint8[]){250, 240, 220});
    picture_free(play(&player, shot, 0.5));
    g_autoptr(Picture) left = play(&player, signed_shot, 0.7), afresh = alone(signed_shot);
    g_assert_cmpfloat(picture_error(left, afresh), >, 4);
    picture_free(play(&player, other, 1));
    picture_free(play(&player, third, 1));
    g_autoptr(Picture) back = play(&player, signed_shot, 0);
    g_assert_cmpfloat(picture_error(back, left), <, 1);
}

static Picture *with_silhouette(const Picture *background, double centre)
{
    Picture *picture = picture_copy(background);

    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        const int row = i / WIDTH;
        const double x = i % WIDTH - centre * WIDTH;
        if (hypot(x / 22, (row - 58) / 30.0) < 1)
            memcpy(picture->rgba[i], (const guint8[]){56, 40, 33}, 3);
        else if (hypot(x / 52, (row - HEIGHT) / 60.0) < 1)
            memcpy(picture->rgba[i], (const guint8[]){22, 25, 34}, 3);
    }
    return picture;
}

/* A tenth of a second after a walk, the light is on the face and gone from where that was. */
static void test_light_follows_a_person(void)
{
    const Box old_face = {0.26, 0.3, 0.34, 0.5}, new_face = {0.66, 0.3, 0.74, 0.5};
    g_autoptr(Picture) window = scene(1, 1.5), start = with_silhouette(window, 0.3),
                       end = with_silhouette(window, 0.7);
    PLAYER(player);
    PLAYER(held);
    RegradeSettings settings = REGRADE_SETTINGS_DEFAULT;

    settings.sensitivity = 1;
    g_assert_true(regrade_stream_configure(player.stream, &settings, NULL));
    settings.hold = TRUE;
    g_assert_true(regrade_stream_configure(held.stream, &settings, NULL));
    picture_free(play(&held, start, 0));
    picture_free(play(&player, start, 0.5));
    for (int frame = 1; frame <= RATE; frame++) {
        g_autoptr(Picture) in = with_silhouette(window, 0.3 + 0.4 * frame / RATE);
        picture_free(play(&player, in, 0));
    }
    g_autoptr(Picture) found = play(&player, end, 0.1), stale = play(&held, end, 0),
                       settled = play(&player, end, 10);
    const double stale_error = picture_shift(stale, old_face, settled, old_face) +
                               picture_shift(stale, new_face, settled, new_face);
    g_assert_cmpfloat(stale_error, >, 15);
    g_assert_cmpfloat(picture_shift(found, old_face, settled, old_face) +
                          picture_shift(found, new_face, settled, new_face),
                      <, stale_error / 3);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    model = regrade_model_load(REGRADE_TASK_ENHANCE, NULL, NULL);
    g_test_add_func("/light/rising-light-burns-nothing", test_rising_light_burns_nothing);
    g_test_add_func("/light/no-gain-is-carried-through-black",
                    test_no_gain_is_carried_through_black);
    g_test_add_func("/light/a-scene-is-graded-again-after-black",
                    test_a_scene_is_graded_again_after_black);
    g_test_add_func("/light/a-passing-lamp-dims-nothing-else",
                    test_a_passing_lamp_dims_nothing_else);
    g_test_add_func("/light/a-lamp-that-stays-is-graded-for", test_a_lamp_that_stays_is_graded_for);
    g_test_add_func("/light/mains-flicker-does-not-stall-the-grade",
                    test_mains_flicker_does_not_stall_the_grade);
    g_test_add_func("/light/a-strobe-stays-a-strobe", test_a_strobe_stays_a_strobe);
    g_test_add_func("/light/a-shot-gets-its-grade-back", test_a_shot_gets_its_grade_back);
    g_test_add_func("/light/light-follows-a-person", test_light_follows_a_person);
    const int status = g_test_run();
    regrade_model_unref(model);
    return status;
}
