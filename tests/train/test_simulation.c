/* The simulated camera, and the examples that lpf-video learns from. */
#include "engine/train/simulate/camera.h"
#include "engine/train/simulate/sample.h"
#include "tests/support/scene.h"

/* With `masked`, the middle of its lower part is a person. */
static Photo *photo_of_scene(int width, int height, guint32 seed, bool masked)
{
    g_autoptr(Picture) picture = scene_new(width, height, seed, 1);
    Photo *photo = photo_new(width, height);

    for (int i = 0; i < width * height; i++) {
        const bool inside = abs(i % width - width / 2) < width / 4 && i / width > height / 5;
        memcpy(photo->rgbx[i], picture->rgba[i], 3);
        photo->rgbx[i][3] = !inside ? 0 : i / width < height / 2 ? 255 : 128;
    }
    photo->has_mask = masked;
    return photo;
}

static void test_a_camera_gives_back_the_picture_that_it_undid(void)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    g_autoptr(Photo) photo = photo_of_scene(64, 48, 1, false);
    g_autofree Canvas *picture = g_new(Canvas, 1), *again = g_new(Canvas, 1);

    for (int trial = 0; trial < 20; trial++) {
        const Camera camera = camera_pick(rng);
        canvas_crop(picture, photo, 1, rng);
        *again = *picture;
        camera_undo(&camera, again, 1);
        g_assert_cmpfloat(canvas_distance(picture, again), >, 0.1);
        camera_shoot(&camera, again, grey(1));
        g_assert_cmpfloat(canvas_distance(picture, again), <, 0.5 / 255);
    }
}

static void test_lamps_stay_white_as_the_exposure_falls(void)
{
    const Camera camera = {.overlap = 0.3f};
    g_autofree Canvas *canvas = g_new0(Canvas, 1);

    canvas->at[0] = grey(1);
    canvas->at[1] = grey(0.8f);
    camera_undo(&camera, canvas, 16);
    camera_shoot(&camera, canvas, light_colour(1, 0) / 4);
    g_assert_cmpfloat(canvas->at[0][2], >, 0.99);
    g_assert_cmpfloat(canvas->at[1][2], <, 0.35);
}

/* From photos of any shape, with masks and without. */
static void test_examples_are_pictures_and_of_both_kinds(void)
{
    enum { EXAMPLES = 300 };
    g_autoptr(GPtrArray) photos = g_ptr_array_new_with_free_func((GDestroyNotify)photo_free);
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    g_autofree Sample *sample = g_new(Sample, 1);
    int faulty = 0, with_faces = 0;

    g_ptr_array_add(photos, photo_of_scene(1, 1, 1, false));
    g_ptr_array_add(photos, photo_of_scene(80, 3, 2, false));
    for (int i = 0; i < EXAMPLES; i++) {
        if (i == EXAMPLES / 3)
            g_ptr_array_add(photos, photo_of_scene(40, 50, 3, true));
        sample->focus_points = 0;
        sample_spoil(sample, any_photo(photos, rng), photos, rng);
        for (int value = 0; value < CANVAS_POINTS * 3; value++) {
            const float given = sample->given.at[value / 3][value % 3],
                        wanted = sample->wanted.at[value / 3][value % 3];
            g_assert_true(given > -1e-5f && given < 1.00001f && wanted > -1e-5f &&
                          wanted < 1.00001f);
        }
        g_assert_true(sample->label || canvas_distance(&sample->given, &sample->wanted) < 0.05f);
        faulty += sample->label;
        with_faces += sample->focus_points > 0;
    }
    g_assert_cmpint(abs(faulty - EXAMPLES / 2), <, EXAMPLES / 6);
    g_assert_cmpint(with_faces, >, EXAMPLES / 10);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/simulation/a-camera-gives-back-the-picture-that-it-undid",
                    test_a_camera_gives_back_the_picture_that_it_undid);
    g_test_add_func("/simulation/lamps-stay-white-as-the-exposure-falls",
                    test_lamps_stay_white_as_the_exposure_falls);
    g_test_add_func("/simulation/examples-are-pictures-and-of-both-kinds",
                    test_examples_are_pictures_and_of_both_kinds);
    return g_test_run();
}
