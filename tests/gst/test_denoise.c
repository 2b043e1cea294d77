/* lpfenhance's denoiser, on made-up scenes with a small sensor's noise. */
#include "tests/support/files.h"
#include "tests/support/harness.h"

#include <math.h>

enum { WIDTH = 193, HEIGHT = 131, WARM_UP = 10 /* frames */, DEVIATION = 2 /* levels */ };

/* With the network's gate shut the grade is the same for a noisy frame and for a clean one. */
#define BRIGHTEN "lpfenhance name=filter sensitivity=0 exposure=3 "

static const Box left_part = {0, 0, 0.4, 1}, right_part = {0.6, 0, 1, 1};

static GstBuffer *noisy_buffer(const Picture *picture, const GstVideoInfo *info, int index)
{
    g_autoptr(Picture) noisy = picture_with_noise(picture, DEVIATION, (guint32)index);

    return buffer_from_picture(noisy, info);
}

static Picture *result_of(GstHarness *harness, GstBuffer *taken, const GstVideoInfo *info,
                          int index)
{
    g_autoptr(GstBuffer) in = taken, out = process(harness, in, index);

    return picture_from_buffer(out, info);
}

/* The last of so many noisy frames of a still scene. */
static Picture *played(const char *description, const GstVideoInfo *info, const Picture *scene,
                       int frames)
{
    g_autoptr(GstHarness) harness = harness_new(description, info);

    for (int i = 0; i < frames - 1; i++)
        picture_free(result_of(harness, noisy_buffer(scene, info, i), info, i));
    return result_of(harness, noisy_buffer(scene, info, frames - 1), info, frames - 1);
}

static Picture *brightened(const Picture *scene, const GstVideoInfo *info)
{
    g_autoptr(GstHarness) harness = harness_new(BRIGHTEN "denoise=0", info);

    return result_of(harness, buffer_from_picture(scene, info), info, 0);
}

/* The RMS difference in a box, in levels. */
static double error_in(const Picture *a, const Picture *b, Box box)
{
    double squares = 0;
    int count = 0;

    for (int y = (int)(box.top * a->height); y < (int)(box.bottom * a->height); y++)
        for (int x = (int)(box.left * a->width); x < (int)(box.right * a->width); x++)
            for (int c = 0; c < 3; c++, count++)
                squares += pow(a->rgba[y * a->width + x][c] - b->rgba[y * a->width + x][c], 2);
    return sqrt(squares / count);
}

/* The share of the noise that these settings leave. */
static double noise_left(const char *settings, const GstVideoInfo *info, const Picture *scene,
                         int frames, Box box)
{
    g_autofree char *description = g_strconcat(BRIGHTEN, settings, NULL);
    g_autoptr(Picture) wanted = brightened(scene, info),
                       found = played(description, info, scene, frames),
                       plain = played(BRIGHTEN "denoise=0", info, scene, frames);

    return error_in(found, wanted, box) / error_in(plain, wanted, box);
}

static Picture *dark_scene(guint32 seed)
{
    return scene_new(WIDTH, HEIGHT, seed, 0.25);
}

static void test_every_format(void)
{
    g_autoptr(Picture) scene = dark_scene(1);

    for (int i = 0; i < RG_LAYOUT_COUNT; i++) {
        const GstVideoInfo info = video_info(all_formats[i], WIDTH, HEIGHT, NULL);
        const double photo = noise_left("", &info, scene, 1, WHOLE),
                     video = noise_left("", &info, scene, 5, WHOLE);

        g_test_message("%s: %.2f and %.2f", all_formats[i], photo, video);
        g_assert_cmpfloat(photo, <, 0.7);
        g_assert_cmpfloat(video, <, photo);
    }
}

/* Texture as weak as the noise is lost in one frame, and comes out of several. */
static void test_still_texture_comes_out(void)
{
    const GstVideoInfo info = video_info("NV12", WIDTH, HEIGHT, NULL);
    g_autoptr(Picture) smooth = dark_scene(1), scene = picture_with_noise(smooth, DEVIATION, 1000);

    g_assert_cmpfloat(noise_left("", &info, scene, 1, WHOLE), >, 0.8);
    g_assert_cmpfloat(noise_left("", &info, scene, 2 * WARM_UP, WHOLE), <, 0.65);
}

static void test_fields_have_their_own_history(void)
{
    g_autoptr(Picture) scene = scene_new(WIDTH, 132, 1, 0.25),
                       other = scene_new(WIDTH, 132, 2, 0.25);

    for (ptrdiff_t y = 1; y < scene->height; y += 2)
        memcpy(scene->rgba[y * WIDTH], other->rgba[y * WIDTH], WIDTH * sizeof *scene->rgba);
    for (int i = 0; i < 2; i++) {
        const GstVideoInfo info =
            video_info(i ? "YUY2" : "I420", WIDTH, 132, "interlace-mode=interleaved");
        g_assert_cmpfloat(noise_left("", &info, scene, WARM_UP, WHOLE), <, 0.5);
    }
}

/* As from a camera that halves its rate in the dark. */
static void test_repeated_frames(void)
{
    const GstVideoInfo info = video_info("NV12", WIDTH, HEIGHT, NULL);
    g_autoptr(Picture) scene = dark_scene(1);

    for (int times = 2; times <= 3; times++) {
        g_autoptr(GstHarness) harness = harness_new(BRIGHTEN, &info);
        g_autoptr(Picture) wanted = played(BRIGHTEN, &info, scene, WARM_UP), found = NULL;

        for (int i = 0; i < times * WARM_UP; i++) {
            g_clear_pointer(&found, picture_free);
            found = result_of(harness, noisy_buffer(scene, &info, i / times), &info, i);
        }
        g_assert_cmpfloat(error_in(found, wanted, WHOLE), <, 0.3);
    }
}

/* An editor's fade takes the noise down with the picture. */
static void test_texture_fades_with_the_picture(void)
{
    enum { FADE = 12 };
    const GstVideoInfo info = video_info("P010_10LE", WIDTH, HEIGHT, NULL);
    g_autoptr(GstHarness) harness = harness_new(BRIGHTEN, &info);
    g_autoptr(Picture) smooth = dark_scene(1), scene = picture_with_noise(smooth, 4, 1000),
                       found = NULL, faded = NULL;

    for (int i = 0; i < WARM_UP + FADE - 2; i++) {
        g_autoptr(Picture) noisy = picture_with_noise(scene, 4, (guint32)i);
        g_clear_pointer(&found, picture_free);
        g_clear_pointer(&faded, picture_free);
        faded = picture_scaled(noisy, MIN((double)(WARM_UP + FADE - i) / FADE, 1));
        found = result_of(harness, buffer_from_picture(faded, &info), &info, i);
    }
    g_autoptr(Picture) clean = picture_scaled(scene, 3.0 / FADE), wanted = brightened(clean, &info),
                       plain = brightened(faded, &info);
    g_assert_cmpfloat(error_in(found, wanted, WHOLE), <, 0.9 * error_in(plain, wanted, WHOLE));
}

static void test_heavy_noise_hides_no_motion(void)
{
    const GstVideoInfo info = video_info("GRAY8", WIDTH, HEIGHT, NULL);
    const Box stripe = {0, 0, 1, 1.0 / HEIGHT}, gap = {0, 1.0 / HEIGHT, 1, 2.0 / HEIGHT};
    g_autoptr(GstHarness) harness =
        harness_new("lpfenhance sensitivity=0 exposure=2 denoise=2", &info);
    g_autoptr(Picture) scene = picture_new(WIDTH, HEIGHT), found = NULL;

    for (int i = 0; i <= WARM_UP; i++) {
        picture_fill(scene, WHOLE, (const guint8[]){70, 70, 70});
        for (ptrdiff_t y = 0; y < 16 && i < WARM_UP; y += 2)
            memset(scene->rgba[y * WIDTH], 220, WIDTH * sizeof *scene->rgba);
        g_autoptr(Picture) noisy = picture_with_noise(scene, 24, (guint32)i);
        g_clear_pointer(&found, picture_free);
        found = result_of(harness, buffer_from_picture(noisy, &info), &info, i);
    }
    g_assert_cmpfloat_with_epsilon(picture_brightness(found, stripe),
                                   picture_brightness(found, gap), 5);
}

static void test_leaves_no_ghost(void)
{
    static const guint8 wall[3] = {40, 40, 40}, hand[3] = {50, 46, 44}; /* three deviations apart */
    const GstVideoInfo info = video_info("NV12", WIDTH, HEIGHT, NULL);
    const Box was = {0.21, 0.3, 0.27, 0.7}, now = {0.31, 0.3, 0.37, 0.7};
    g_autoptr(GstHarness) harness = harness_new(BRIGHTEN, &info);
    g_autoptr(Picture) scene = picture_new(WIDTH, HEIGHT), found = NULL;

    for (int i = 0; i <= WARM_UP; i++) {
        picture_fill(scene, WHOLE, wall);
        picture_fill(scene, i < WARM_UP ? was : now, hand);
        g_clear_pointer(&found, picture_free);
        found = result_of(harness, noisy_buffer(scene, &info, i), &info, i);
    }
    g_autoptr(Picture) wanted = played(BRIGHTEN "denoise=0", &info, scene, 1);
    const double contrast = picture_brightness(wanted, now) - picture_brightness(wanted, was);
    g_assert_cmpfloat_with_epsilon(picture_brightness(found, was), picture_brightness(wanted, was),
                                   0.1 * contrast);
    g_assert_cmpfloat_with_epsilon(picture_brightness(found, now), picture_brightness(wanted, now),
                                   0.1 * contrast);
}

static void test_noise_is_measured_by_brightness(void)
{
    static const guint8 dark[3] = {24, 24, 24}, light[3] = {80, 80, 80};
    const GstVideoInfo info = video_info("GRAY8", 4 * WIDTH, HEIGHT, NULL);
    g_autoptr(Picture) scene = picture_new(info.width, HEIGHT);

    /* The light half is clean, but for lines that the dark half's noise would hide. */
    picture_fill(scene, WHOLE, dark);
    picture_fill(scene, (Box){0.5, 0, 1, 1}, light);
    for (int i = 0; i < info.width * HEIGHT; i++)
        if (i % info.width > info.width / 2 && i / info.width % 32 == 0)
            memset(scene->rgba[i], light[0] + 4, 3);
    g_autoptr(Picture) mixed = picture_with_noise(scene, 2 * DEVIATION, 1);
    for (int i = 0; i < info.width * HEIGHT; i++)
        if (i % info.width >= info.width / 2)
            memcpy(mixed->rgba[i], scene->rgba[i], 3);
    g_autoptr(GstHarness) harness = harness_new(BRIGHTEN, &info);
    g_autoptr(Picture) wanted = brightened(scene, &info), plain = brightened(mixed, &info),
                       found = result_of(harness, buffer_from_picture(mixed, &info), &info, 0);

    g_assert_cmpfloat(error_in(found, wanted, left_part), <,
                      0.75 * error_in(plain, wanted, left_part));
    g_assert_cmpfloat(error_in(found, wanted, right_part), <, 0.5);
}

static void test_bars_hide_no_noise_and_stay_black(void)
{
    const GstVideoInfo info = video_info("RGBx", WIDTH, HEIGHT, NULL);
    const Box picture = {59.1 / WIDTH, 0, 0.7, 1}, bar = {0, 0, picture.left, 1}; /* an odd width */
    g_autoptr(Picture) scene = dark_scene(1), clean = picture_boxed(scene, picture),
                       wanted = brightened(clean, &info);
    g_autoptr(Picture) noisy = picture_with_noise(clean, DEVIATION, 1);

    picture_fill(noisy, (Box){0, 0, picture.left, 1}, (const guint8[]){0, 0, 0});
    picture_fill(noisy, (Box){picture.right, 0, 1, 1}, (const guint8[]){0, 0, 0});
    g_autoptr(GstHarness) harness = harness_new(BRIGHTEN, &info);
    g_autoptr(Picture) plain = brightened(noisy, &info),
                       found = result_of(harness, buffer_from_picture(noisy, &info), &info, 0);
    g_assert_cmpfloat(error_in(found, wanted, picture), <, 0.75 * error_in(plain, wanted, picture));
    g_assert_cmpfloat(error_in(found, wanted, bar), ==, 0);
}

static void test_amount_and_split_view(void)
{
    const GstVideoInfo info = video_info("NV12", WIDTH, HEIGHT, NULL);
    g_autoptr(Picture) scene = dark_scene(1);
    const double half = noise_left("denoise=0.5", &info, scene, 1, WHOLE),
                 usual = noise_left("", &info, scene, 1, WHOLE);

    g_assert_cmpfloat(half, <, 0.9);
    g_assert_cmpfloat(usual, <, half - 0.05);

    g_autoptr(Picture) in = played("identity", &info, scene, 3),
                       split = played(BRIGHTEN "view=split", &info, scene, 3),
                       whole = played(BRIGHTEN, &info, scene, 3),
                       most = played(BRIGHTEN "denoise=2", &info, scene, 3);
    g_assert_cmpfloat(error_in(split, in, left_part), ==, 0);
    g_assert_cmpfloat(error_in(split, whole, right_part), ==, 0);
    g_assert_cmpfloat(error_in(most, whole, WHOLE), >, 0);
}

/* How far denoising moves a noisy frame under these settings, in levels. */
static double effect_of(const char *settings, Box box)
{
    const GstVideoInfo info = video_info("NV12", WIDTH, HEIGHT, NULL);
    g_autofree char *on = g_strconcat("lpfenhance ", settings, NULL),
                    *off = g_strconcat(on, " denoise=0", NULL);
    g_autoptr(Picture) scene = dark_scene(1), with = played(on, &info, scene, 2),
                       without = played(off, &info, scene, 2);

    return error_in(with, without, box);
}

static void test_works_as_hard_as_the_gain(void)
{
    const double full = effect_of("sensitivity=0 exposure=3", WHOLE);

    g_assert_cmpfloat(full, >, 2);
    g_assert_cmpfloat(effect_of("", WHOLE), >, 2);
    g_assert_cmpfloat(effect_of("sensitivity=0 exposure=0.3", WHOLE), <, full / 4);
    g_assert_cmpfloat(effect_of("sensitivity=0 exposure=-1", WHOLE), ==, 0);
    g_assert_cmpfloat(effect_of("sensitivity=0 denoise=2", WHOLE), ==, 0);
    g_assert_cmpfloat(effect_of("strength=0", WHOLE), ==, 0);
}

static void test_stored_grade_only_when_asked(void)
{
    RegradeGrade grade = {0};

    for (int node = 0; node < 17 * 17; node++)
        for (int c = 0; c < 3; c++)
            grade.field[node / 17][node % 17][c][1] = node % 17 > 8 ? 2 : 0;
    g_autofree char *json = regrade_grade_to_json(&grade, NULL),
                    *path = temporary_file("grade.json", json, -1);
    g_autofree char *usual = g_strconcat("grade-file=", path, NULL),
                    *asked = g_strconcat(usual, " denoise=2", NULL);

    g_assert_cmpfloat(effect_of(usual, WHOLE), ==, 0);
    g_assert_cmpfloat(effect_of(asked, right_part), >, 2);
    g_assert_cmpfloat(effect_of(asked, left_part), ==, 0); /* which has no gain */
}

typedef enum { NOTHING, CUT, SEEK, HELD_SEEK, RESIZE, PAUSE, BREAKS } Break;

static void test_breaks_drop_the_history(void)
{
    const GstVideoInfo info = video_info("NV12", WIDTH, HEIGHT, NULL),
                       small = video_info("NV12", 64, 48, NULL);
    g_autoptr(Picture) scene = dark_scene(1), other = scene_new(WIDTH, HEIGHT, 5, 0.6),
                       tiny = scene_new(64, 48, 1, 0.25);
    g_autoptr(Picture) alone = played(BRIGHTEN, &info, scene, 1);

    for (int kind = NOTHING; kind < BREAKS; kind++) {
        g_autoptr(GstHarness) harness =
            harness_new(kind == HELD_SEEK ? BRIGHTEN "hold=true" : BRIGHTEN, &info);

        for (int i = 0; i < WARM_UP; i++)
            picture_free(result_of(harness, noisy_buffer(kind == CUT ? other : scene, &info, 1 + i),
                                   &info, i));
        if (kind == SEEK || kind == HELD_SEEK)
            harness_flush(harness);
        if (kind == RESIZE) {
            harness_set_info(harness, &small);
            picture_free(result_of(harness, noisy_buffer(tiny, &small, 1), &small, WARM_UP));
            harness_set_info(harness, &info);
        }
        if (kind == PAUSE) {
            g_object_set(harness_filter(harness), "denoise", 0.0, NULL);
            picture_free(result_of(harness, noisy_buffer(scene, &info, 99), &info, WARM_UP));
            g_object_set(harness_filter(harness), "denoise", 1.0, NULL);
        }
        g_autoptr(Picture) next =
            result_of(harness, noisy_buffer(scene, &info, 0), &info, WARM_UP + 1);
        g_test_message("break %d", kind);
        g_assert_cmpint(error_in(next, alone, WHOLE) == 0, ==, kind != NOTHING);
    }
}

static void test_threads_change_nothing(void)
{
    const GstVideoInfo info = video_info("YUY2", 322, 301, NULL);
    g_autoptr(Picture) scene = scene_new(info.width, info.height, 1, 0.25);
    g_autoptr(Picture) one = played(BRIGHTEN "threads=1", &info, scene, 6),
                       many = played(BRIGHTEN "threads=8", &info, scene, 6);

    g_assert_cmpfloat(error_in(one, many, WHOLE), ==, 0);
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    g_test_add_func("/denoise/every-format", test_every_format);
    g_test_add_func("/denoise/still-texture-comes-out", test_still_texture_comes_out);
    g_test_add_func("/denoise/fields-have-their-own-history", test_fields_have_their_own_history);
    g_test_add_func("/denoise/repeated-frames", test_repeated_frames);
    g_test_add_func("/denoise/texture-fades-with-the-picture", test_texture_fades_with_the_picture);
    g_test_add_func("/denoise/heavy-noise-hides-no-motion", test_heavy_noise_hides_no_motion);
    g_test_add_func("/denoise/leaves-no-ghost", test_leaves_no_ghost);
    g_test_add_func("/denoise/noise-is-measured-by-brightness",
                    test_noise_is_measured_by_brightness);
    g_test_add_func("/denoise/bars-hide-no-noise-and-stay-black",
                    test_bars_hide_no_noise_and_stay_black);
    g_test_add_func("/denoise/amount-and-split-view", test_amount_and_split_view);
    g_test_add_func("/denoise/works-as-hard-as-the-gain", test_works_as_hard_as_the_gain);
    g_test_add_func("/denoise/stored-grade-only-when-asked", test_stored_grade_only_when_asked);
    g_test_add_func("/denoise/breaks-drop-the-history", test_breaks_drop_the_history);
    g_test_add_func("/denoise/threads-change-nothing", test_threads_change_nothing);
    return harness_run();
}
