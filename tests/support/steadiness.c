#include "steadiness.h"

#include <math.h>

enum { RATE = 30, TILES = 4 };

static const guint8 white[3] = {255, 255, 255};

Player player_new(RegradeModel *model, const RegradeSettings *settings, int rate)
{
    const Player player = {regrade_stream_new(model, &(RegradeOptions){REGRADE_BACKEND_CPU}, NULL),
                           .rate = rate};

    g_assert_true(!settings || regrade_stream_configure(player.stream, settings, NULL));
    return player;
}

void player_clear(Player *player)
{
    regrade_stream_free(player->stream);
}

Picture *play(Player *player, const Picture *picture, double seconds)
{
    Picture *out = picture_new(picture->width, picture->height);
    const RegradeFrame in = {REGRADE_FORMAT_RGBA,
                             picture->width,
                             picture->height,
                             {picture->rgba},
                             {4L * picture->width}};
    const RegradeFrame to = {.data = {out->rgba}, .stride = {in.stride[0]}};

    for (long i = 0; i < MAX(lround(seconds * player->rate), 1); i++)
        g_assert_true(regrade_stream_analyse(player->stream, &in,
                                             player->frames++ * 1000000000LL / player->rate,
                                             &player->report, NULL));
    g_assert_true(regrade_stream_render(player->stream, &in, &to, NULL));
    return out;
}

#define PLAYER(stage) g_auto(Player) player = player_new((stage)->model, &(stage)->settings, RATE)

static Picture *alone(const Stage *stage, const Picture *picture)
{
    PLAYER(stage);
    return play(&player, picture, 0);
}

/* The largest change of any tile. */
static double local_shift(const Picture *a, const Picture *b)
{
    double worst = 0;

    for (int row = 0; row < TILES; row++) {
        for (int column = 0; column < TILES; column++) {
            const Box tile = {(double)column / TILES, (double)row / TILES, (column + 1.0) / TILES,
                              (row + 1.0) / TILES};
            worst = fmax(worst, picture_shift(a, tile, b, tile));
        }
    }
    return worst;
}

/* The noisy frames only steer: what is compared is the clean still under each one's grade. */
static double flicker(const Stage *stage)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    g_autoptr(Picture) last = NULL;
    const Picture *still = stage->still;
    double worst = 0;
    PLAYER(stage);

    for (int frame = 0; frame < RATE; frame++) {
        g_autoptr(Picture) noisy = picture_copy(still);
        for (int i = 0; i < still->width * still->height * 3; i++) {
            const int level = noisy->rgba[i / 3][i % 3] + g_rand_int_range(rng, -5, 6);
            noisy->rgba[i / 3][i % 3] = (guint8)CLAMP(level, 0, 255);
        }
        picture_free(play(&player, noisy, 0));

        Picture *out = picture_copy(still);
        const RegradeFrame frame_out = {
            REGRADE_FORMAT_RGBA, out->width, out->height, {out->rgba}, {4L * out->width}};
        g_assert_true(regrade_stream_render(player.stream, &frame_out, &frame_out, NULL));
        worst = last ? fmax(worst, local_shift(out, last)) : 0;
        g_clear_pointer(&last, picture_free);
        last = out;
    }
    return worst;
}

typedef void Intrusion(Picture *picture, int frame);

/* Two seconds of something over a part of the picture, watched in another part. */
static double intrusion_shift(const Stage *stage, Intrusion *intrude, Box watched)
{
    double worst = 0;
    PLAYER(stage);
    g_autoptr(Picture) before = play(&player, stage->still, 0.5);

    for (int frame = 0; frame < 2 * RATE; frame++) {
        g_autoptr(Picture) picture = picture_copy(stage->still);
        intrude(picture, frame);
        g_autoptr(Picture) out = play(&player, picture, 0);
        worst = fmax(worst, picture_shift(out, watched, before, watched));
    }
    return worst;
}

static void show_logo(Picture *picture, int frame)
{
    const guint8 level = (guint8)MIN(100 + 20 * frame, 255);
    picture_fill(picture, (Box){0.83, 0.04, 0.97, 0.18}, (guint8[]){level, level, level});
}

static void write_line(Picture *picture, double top)
{
    for (int letter = 0; letter < 30; letter++)
        picture_fill(picture, (Box){0.2 + 0.02 * letter, top, 0.21 + 0.02 * letter, top + 0.06},
                     white);
}

static void show_subtitles(Picture *picture, int frame)
{
    if (frame / 15 % 2 == 0)
        write_line(picture, 0.87);
}

static void walk_in(Picture *picture, int frame)
{
    const double right = 0.4 * MIN(frame + 1, 40) / 40;

    picture_fill(picture, (Box){fmax(right - 0.2, 0), 0.3, right, 1}, (guint8[]){18, 20, 35});
    picture_fill(picture, (Box){fmax(right - 0.15, 0), 0.12, fmax(right - 0.05, 0), 0.3},
                 (guint8[]){90, 65, 50});
}

static double logo(const Stage *stage)
{
    return intrusion_shift(stage, show_logo, (Box){0, 0.5, 1, 1});
}

static double subtitles(const Stage *stage)
{
    return intrusion_shift(stage, show_subtitles, (Box){0, 0, 1, 0.75});
}

static double person(const Stage *stage)
{
    return intrusion_shift(stage, walk_in, (Box){0.5, 0, 1, 1});
}

/* How far the brightness ever moves against a fade from one exposure to another. */
static double fade_against(Player *player, const Picture *still, double from, double to, int frames)
{
    double last = NAN, worst = 0;

    for (int frame = 0; frame <= frames; frame++) {
        g_autoptr(Picture) picture = picture_scaled(still, from + (to - from) * frame / frames);
        g_autoptr(Picture) out = play(player, picture, 0);
        const double brightness = picture_brightness(out, WHOLE);
        worst = fmax(worst, to > from ? last - brightness : brightness - last);
        last = brightness;
    }
    return worst;
}

static double fades(const Stage *stage, double from, double to)
{
    double worst = 0;

    for (int frames = 10; frames <= 50; frames += 40) {
        PLAYER(stage);
        worst = fmax(worst, fade_against(&player, stage->still, from, to, frames));
    }
    return worst;
}

static double fade_out(const Stage *stage)
{
    return fades(stage, 1, 0);
}

static double fade_in(const Stage *stage)
{
    return fades(stage, 0, 1);
}

static double fade_black(const Stage *stage)
{
    g_autoptr(Picture) black = picture_scaled(stage->still, 0);
    PLAYER(stage);

    fade_against(&player, stage->still, 1, 0, RATE);
    g_autoptr(Picture) out = play(&player, black, 0.3);
    return picture_brightness(out, WHOLE);
}

static double after_fade_in(const Stage *stage)
{
    g_autoptr(Picture) expected = alone(stage, stage->still);
    PLAYER(stage);

    fade_against(&player, stage->still, 0, 1, RATE);
    g_autoptr(Picture) out = play(&player, stage->still, 3);
    return picture_shift(out, WHOLE, expected, WHOLE);
}

static double flash(const Stage *stage)
{
    double worst = 0;

    for (int strength = 0; strength < 3; strength++) {
        g_autoptr(Picture) lit = picture_scaled(stage->still, 1.4 + strength * strength);
        PLAYER(stage);
        g_autoptr(Picture) before = play(&player, stage->still, 1);

        picture_free(play(&player, lit, 2.0 / RATE));
        for (int frame = 0; frame < RATE; frame++) {
            g_autoptr(Picture) out = play(&player, stage->still, 0);
            worst = fmax(worst, picture_shift(out, WHOLE, before, WHOLE));
        }
    }
    return worst;
}

static double first_frame(const Stage *stage)
{
    PLAYER(stage);
    g_autoptr(Picture) first = play(&player, stage->still, 0),
                       later = play(&player, stage->still, 3);

    return local_shift(first, later);
}

static double cut(const Stage *stage)
{
    g_autoptr(Picture) expected = alone(stage, stage->still);
    PLAYER(stage);

    picture_free(play(&player, stage->other, 1));
    g_autoptr(Picture) out = play(&player, stage->still, 0.1);
    if (stage->good) /* evidence from before the cut may help, but must not hurt */
        return fmax(picture_error(out, stage->good) - picture_error(expected, stage->good), 0);
    return picture_shift(out, WHOLE, expected, WHOLE);
}

/* The light dims for a second, and a second later the results at three frame rates are compared. */
static double frame_rates(const Stage *stage)
{
    static const int rates[] = {10, 30, 60};
    g_autoptr(Picture) dimmed = picture_scaled(stage->still, 0.7);
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func((GDestroyNotify)picture_free);
    double worst = 0;

    for (guint i = 0; i < G_N_ELEMENTS(rates); i++) {
        g_auto(Player) player = player_new(stage->model, &stage->settings, rates[i]);
        fade_against(&player, stage->still, 1, 0.7, rates[i]);
        g_ptr_array_add(results, play(&player, dimmed, 1.5));
        for (guint j = 0; j < i; j++)
            worst = fmax(worst, picture_shift(results->pdata[i], WHOLE, results->pdata[j], WHOLE));
    }
    return worst;
}

static const Box letterbox = {0, 0.125, 1, 0.875}, pillarbox = {0.125, 0, 0.875, 1};

static double bar_level(const Stage *stage)
{
    g_autoptr(Picture) wide = picture_boxed(stage->still, letterbox), wide_out = alone(stage, wide);
    g_autoptr(Picture) tall = picture_boxed(stage->still, pillarbox), tall_out = alone(stage, tall);

    return fmax(picture_brightness(wide_out, (Box){0, 0, 1, 0.11}),
                picture_brightness(tall_out, (Box){0.89, 0, 1, 1}));
}

static double bar_shift(const Stage *stage, Box box, gboolean subtitled)
{
    g_autoptr(Picture) expected = alone(stage, stage->still),
                       boxed = picture_boxed(stage->still, box);

    if (subtitled)
        write_line(boxed, 0.91);
    g_autoptr(Picture) out = alone(stage, boxed);
    return picture_shift(out, box, expected, WHOLE);
}

static double letterbox_shift(const Stage *stage)
{
    return fmax(bar_shift(stage, letterbox, FALSE), bar_shift(stage, letterbox, TRUE));
}

static double pillarbox_shift(const Stage *stage)
{
    return bar_shift(stage, pillarbox, FALSE);
}

/* The range of levels in a flat frame's result, on its own and after a scene. */
static double unevenness(const Stage *stage)
{
    static const guint8 colours[][3] = {{0, 0, 0}, {255, 255, 255}, {128, 128, 128}, {33, 25, 23}};
    g_autoptr(Picture) flat = picture_copy(stage->still);
    int worst = 0;

    for (gsize i = 0; i < 2 * G_N_ELEMENTS(colours); i++) {
        PLAYER(stage);
        if (i % 2)
            picture_free(play(&player, stage->still, 0.3));
        picture_fill(flat, WHOLE, colours[i / 2]);
        g_autoptr(Picture) out = play(&player, flat, 0);
        for (int c = 0; c < 3; c++) {
            int low = 255, high = 0;
            for (int pixel = 0; pixel < out->width * out->height; pixel++) {
                low = MIN(low, out->rgba[pixel][c]);
                high = MAX(high, out->rgba[pixel][c]);
            }
            worst = MAX(worst, high - low);
        }
    }
    return worst;
}

const Fault faults[] = {
    {"flicker", flicker, 0.3},
    {"logo", logo, 2},
    {"subtitles", subtitles, 2},
    {"person-walks-in", person, 2},
    {"flash", flash, 3},
    {"fade-out", fade_out, 0.5},
    {"fade-in", fade_in, 0.5},
    {"fade-black", fade_black, 2},
    {"after-fade-in", after_fade_in, 3},
    {"first-frame", first_frame, 0.3},
    {"cut", cut, 3},
    {"frame-rates", frame_rates, 3},
    {"bar-level", bar_level, 2},
    {"letterbox", letterbox_shift, 3},
    {"pillarbox", pillarbox_shift, 3},
    {"flat-frames", unevenness, 1},
    {NULL},
};
