/* regrade-train as its users run it, on photos and looks that the test makes. */
#include "engine/train/simulate/cube.h"
#include "tests/support/files.h"
#include "tests/support/harness.h"
#include "tests/support/trainer.h"

/* Lifts red and takes blue down. */
#define WARM_ENTRIES                                                                               \
    "0.2 0 0\n1 0 0\n0.2 0.9 0\n1 0.9 0\n0.2 0 0.6\n1 0 0.6\n0.2 0.9 0.6\n1 0.9 0.6\n"
#define WARM_CUBE "LUT_3D_SIZE 2\n" WARM_ENTRIES

static void write_photos(void)
{
    for (guint32 i = 0; i < 30; i++) {
        g_autoptr(Picture) picture = scene_new(64, 48, i, 1);
        g_autofree char *name =
            g_strdup_printf("photos/%s/%u.%s", i % 2 ? "odd" : "even", i, i % 3 ? "png" : "PNG");
        save_photo(name, picture);
    }
    g_free(temporary_file("photos/notes.txt", "not a photo", -1));
    g_free(temporary_file("Warm Day.cube", WARM_CUBE, -1));
}

#define SHORT_RUN "lpf-video -p photos --steps 6 --batch 8 --threads 2 "

static void test_resumed_run_equals_an_unbroken_one(void)
{
    g_assert_null(train(SHORT_RUN "-o unbroken"));
    g_assert_null(train(SHORT_RUN "-o resumed --stop-after 3"));
    g_assert_null(contents("resumed"));
    assert_refused(SHORT_RUN "-o resumed --seed 2", "another run");
    g_assert_null(train(SHORT_RUN "-o resumed"));
    g_assert_null(train(SHORT_RUN "-o reseeded --seed 2"));

    g_autoptr(GBytes) unbroken = contents("unbroken"), resumed = contents("resumed"),
                      reseeded = contents("reseeded");
    g_assert_true(g_bytes_equal(unbroken, resumed));
    g_assert_false(g_bytes_equal(unbroken, reseeded));
    g_assert_null(contents("resumed.checkpoint"));
    assert_refused(SHORT_RUN "-o unbroken", "--force");
}

/* The mean loss of a first step, from the log. */
static double first_loss(int batch, int threads)
{
    g_autofree char *arguments = g_strdup_printf(
        "lpf-video -p photos --from built-in --steps 1 --batch %d --threads %d -f -o first", batch,
        threads);

    g_assert_null(train(arguments));
    g_autoptr(GBytes) log = contents("first.csv");
    g_autofree char *text = g_strndup(g_bytes_get_data(log, NULL), g_bytes_get_size(log));
    g_auto(GStrv) fields = g_strsplit(strchr(text, '\n'), ",", -1);
    return g_ascii_strtod(fields[2], NULL);
}

/* A sample and its twin must meet in one thread, however few samples each thread has. */
static void test_loss_does_not_depend_on_threads(void)
{
    static const int batches[] = {8, 12, 15};

    for (gsize i = 0; i < G_N_ELEMENTS(batches); i++) {
        const double alone = first_loss(batches[i], 1);
        g_assert_cmpfloat(alone, !=, 0);
        g_assert_cmpfloat_with_epsilon(first_loss(batches[i], 4), alone, 1e-4);
        g_assert_cmpfloat_with_epsilon(first_loss(batches[i], 8), alone, 1e-4);
    }
}

static void test_learns_to_undo_a_look(void)
{
    const GstVideoInfo info = video_info("RGBA", 96, 64, NULL);
    g_autoptr(Picture) original = scene_new(96, 64, 100, 1), warm = picture_copy(original);
    g_autofree char *model = temporary_path("undo"),
                    *description =
                        g_strconcat("cairunfilter look=\"warm day\" model=", model, NULL);

#ifdef __SANITIZE_ADDRESS__
    g_assert_null(train("cair-video -p photos -l 'Warm Day.cube' -o undo --steps 8 --batch 4"));
    g_test_skip("under ASan the whole run takes five minutes");
    return;
#endif
    g_assert_null(train(
        "cair-video -p photos -l 'Warm Day.cube' -o undo --steps 200 --batch 4 --rate 0.004"));
    for (int i = 0; i < 96 * 64; i++) {
        warm->rgba[i][0] = (guint8)(51 + 0.8 * warm->rgba[i][0]);
        warm->rgba[i][1] = (guint8)(0.9 * warm->rgba[i][1]);
        warm->rgba[i][2] = (guint8)(0.6 * warm->rgba[i][2]);
    }
    g_autoptr(GstBuffer) in = buffer_from_picture(warm, &info),
                         out = process_once(description, &info, in);
    g_autoptr(Picture) undone = picture_from_buffer(out, &info);
    g_assert_cmpfloat(picture_psnr(undone, original), >, picture_psnr(warm, original) + 8);
}

static void test_bad_input_is_named(void)
{
    g_free(temporary_file("broken/a.jpg", "not a JPEG", -1));
    g_free(temporary_file("broken/b.jpg", "nor this", -1));
    g_free(temporary_file("short.cube", "LUT_3D_SIZE 2\n0 0 0\n0,5 0 0\n", -1));
    assert_refused("lpf-video -p broken -o x", "a.jpg");
    assert_refused("lpf-video -p absent -o x", "absent");
    assert_refused("lpf-video -p photos -o absent/x", "absent/x");
    assert_refused("cair-video -p photos -o x", "--looks");
    assert_refused("cair-video -p photos -l short.cube -o x", "short.cube: line 3");
    assert_refused("resnet -p photos -o x", "architecture");
}

static void test_masks_are_matched_by_path(void)
{
    g_autoptr(Picture) mask = picture_new(64, 48), small = picture_new(8, 8);

    picture_fill(mask, (Box){0.3, 0.2, 0.7, 1}, (const guint8[]){255, 255, 255});
    save_photo("masks/2.png", mask);
    assert_refused(SHORT_RUN "--masks masks -o x", "no mask in masks");
    save_photo("masks/even/2.png", small);
    assert_refused(SHORT_RUN "--masks masks -o x", "even/2.png differ in size");
    save_photo("masks/even/2.png", mask);
    g_assert_null(train(SHORT_RUN "--masks masks -o masked"));
    g_assert_null(train(SHORT_RUN "-o unmasked"));
    g_autoptr(GBytes) masked = contents("masked"), unmasked = contents("unmasked");
    g_assert_false(g_bytes_equal(masked, unmasked));
}

static void test_cubes_as_people_save_them(void)
{
    g_autoptr(Cube) clean = cube_parse(WARM_CUBE, NULL);
    const char *const ends[] = {"\r\n", "\r", " \t\n\n", " # a comment\n"};
    g_auto(GStrv) lines = g_strsplit("\xef\xbb\xbfTITLE \"x\"\ndomain_min 0 0 0\nDOMAIN_MAX 1.0 "
                                     "1.0 1.0\nlut_3d_size\t2\n" WARM_ENTRIES,
                                     "\n", -1);

    for (gsize i = 0; i < G_N_ELEMENTS(ends); i++) {
        g_autofree char *text = g_strjoinv(ends[i], lines);
        g_autoptr(Cube) cube = cube_parse(text, NULL);
        g_assert_cmpmem(cube->entries, 8 * sizeof(Colour), clean->entries, 8 * sizeof(Colour));
    }
    g_assert_null(cube_parse("DOMAIN_MAX 2 2 2\n" WARM_CUBE, NULL));
    g_assert_null(cube_parse(WARM_CUBE "0 0 0\n", NULL));
}

static void test_cube_lookup_interpolates(void)
{
    g_autoptr(GRand) rng = g_rand_new_with_seed(1);
    g_autoptr(Cube) cube = cube_parse(WARM_CUBE, NULL);

    for (int i = 0; i < 1000; i++) {
        /* Coarse values, so that channels are often equal. */
        const Colour in =
            (Colour){(float)g_rand_int_range(rng, 0, 5), (float)g_rand_int_range(rng, 0, 5),
                     (float)g_rand_int_range(rng, 0, 5)} /
            4;
        const RgCubePlace place = cube_place(cube->side, in);
        const Colour error =
            cube_look_up(cube, &place) - ((Colour){0.2f} + in * (Colour){0.8f, 0.9f, 0.6f});
        g_assert_cmpfloat(fabsf(error[0]) + fabsf(error[1]) + fabsf(error[2]), <, 1e-4);
    }
}

static void test_cube_entries_may_overshoot(void)
{
    g_autoptr(Cube) cube = cube_parse(
        "LUT_3D_SIZE 2\n-1 0 0\n1 0 0\n-1 1 0\n1 1 0\n-1 0 1\n1 0 1\n-1 1 1\n1 1 1\n", NULL);
    const RgCubePlace low = cube_place(2, (Colour){0.25f}), high = cube_place(2, (Colour){0.75f});

    g_assert_cmpfloat(cube_look_up(cube, &low)[0], ==, 0);
    g_assert_cmpfloat_with_epsilon(cube_look_up(cube, &high)[0], 0.5, 1e-4);
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    write_photos();
    g_test_add_func("/trainer/resumed-run-equals-an-unbroken-one",
                    test_resumed_run_equals_an_unbroken_one);
    g_test_add_func("/trainer/loss-does-not-depend-on-threads",
                    test_loss_does_not_depend_on_threads);
    g_test_add_func("/trainer/learns-to-undo-a-look", test_learns_to_undo_a_look);
    g_test_add_func("/trainer/bad-input-is-named", test_bad_input_is_named);
    g_test_add_func("/trainer/masks-are-matched-by-path", test_masks_are_matched_by_path);
    g_test_add_func("/trainer/cubes-as-people-save-them", test_cubes_as_people_save_them);
    g_test_add_func("/trainer/cube-lookup-interpolates", test_cube_lookup_interpolates);
    g_test_add_func("/trainer/cube-entries-may-overshoot", test_cube_entries_may_overshoot);
    return harness_run();
}
