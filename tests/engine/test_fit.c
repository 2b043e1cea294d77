/* Grades that are fitted to a thumbnail, judged on the pixels of the whole picture. */
#include "engine/grade/fit.h"
#include "engine/train/simulate/looks.h"
#include "kernels/pixel/trace.h"
#include "kernels/scene/sampler.h"
#include "tests/support/networks.h"
#include "tests/support/scene.h"

#define ENOUGH_DECIBELS 35

static RgGrade fit(RgFitter *fitter, const Photo *photo, const Look *look)
{
    static float before[RG_THUMB_CELLS][RG_VECTOR], after[RG_THUMB_CELLS][RG_VECTOR];
    const RgFrame frame = {RG_LAYOUT_RGBA,
                           photo->width,
                           photo->height,
                           {0, 255},
                           {{photo->rgbx[0]}, {(ptrdiff_t)photo->width * 4}}};
    RgThumbnail thumbnail;
    RgGrade grade;

    rg_make_thumbnail(&thumbnail, &frame);
    for (int cell = 0; cell < RG_THUMB_CELLS; cell++) {
        const float *rgb = memcpy(before[cell], thumbnail.rgb[cell], sizeof thumbnail.rgb[cell]);
        const int column = cell % RG_THUMB, row = cell / RG_THUMB;
        const Colour result =
            look_at(look, (Colour){rgb[0], rgb[1], rgb[2]}, ((float)column + 0.5f) / RG_THUMB,
                    ((float)row + 0.5f) / RG_THUMB);
        memcpy(after[cell], &result, sizeof result);
    }
    rg_fit_grade(fitter, before[0], after[0], &grade);
    return grade;
}

static double fitted_decibels(RgFitter *fitter, const Photo *photo, const Look *look)
{
    const RgGrade grade = fit(fitter, photo, look);
    double sum = 0;
    int count = 0;

    for (int pixel = 0; pixel < photo->width * photo->height; pixel += 37) {
        const guint8 *rgb = photo->rgbx[pixel];
        const int column = pixel % photo->width, row = pixel / photo->width;
        const float x = ((float)column + 0.5f) / (float)photo->width,
                    y = ((float)row + 0.5f) / (float)photo->height;
        const Colour in = (Colour){rgb[0], rgb[1], rgb[2]} / 255, wanted = look_at(look, in, x, y);
        RgTrace trace;

        rg_trace(&trace, &grade, (const float[]){in[0], in[1], in[2]}, x, y);
        for (int c = 0; c < 3; c++, count++)
            sum += (trace.out[c] - wanted[c]) * (trace.out[c] - wanted[c]);
    }
    return -10 * log10(sum / count + 1e-12);
}

static void test_made_up_look(void)
{
    g_autoptr(Cube) warm = cube_parse("LUT_3D_SIZE 2\n.2 0 0\n1 0 0\n.2 .9 0\n1 .9 .1\n"
                                      ".2 0 .6\n.9 0 .6\n.2 .9 .6\n1 1 .8\n",
                                      NULL);
    g_autoptr(Cube) dark = cube_parse("LUT_3D_SIZE 2\n0 0 0\n.5 0 0\n0 .5 0\n.5 .5 0\n"
                                      "0 0 .5\n.5 0 .5\n0 .5 .5\n.5 .5 .5\n",
                                      NULL);
    g_autoptr(Picture) scene = scene_new(320, 240, 1, 1);
    g_autoptr(RgFitter) fitter = rg_fitter_new();
    Look look = {.centre = warm, .edge = dark};

    for (int cell = 0; cell < RG_THUMB_CELLS; cell++) {
        const float x = canvas_x(2 * cell) - 0.5f, y = canvas_y(2 * cell) - 0.5f;
        look.mask[cell] = rg_smoothstep(x * x + y * y, 0, 0.6f);
    }
    g_assert_cmpfloat(fitted_decibels(fitter, &(Photo){320, 240, scene->rgba}, &look), >, 40);
}

static void test_no_change_is_the_identity(void)
{
    static float picture[RG_THUMB_CELLS][RG_VECTOR];
    g_autoptr(RgFitter) fitter = rg_fitter_new();
    RgGrade grade;

    for (int i = 0; i < RG_THUMB_CELLS * RG_VECTOR; i++)
        picture[i / RG_VECTOR][i % RG_VECTOR] = (float)g_test_rand_double();
    rg_fit_grade(fitter, picture[0], picture[0], &grade);
    for (int i = 0; i < RG_GRADE_VALUES; i++)
        g_assert_cmpfloat(fabsf(rg_grade_values(&grade)[i]), <, 1e-4);
}

static void test_instagram_looks(void)
{
    g_autofree char *data = shared_path_or_skip("data");
    if (!data)
        return;
    g_autofree char *look_folder = g_build_filename(data, "looks", NULL);
    g_autofree char *photo_folder = g_build_filename(data, "photos", "large", NULL);
    g_autoptr(GPtrArray) looks = looks_load(look_folder, NULL),
                         paths = folder_list(photo_folder, NULL);
    g_autoptr(RgFitter) fitter = rg_fitter_new();
    g_autofree double *sums = g_new0(double, looks->len);
    double all = 0, worst = INFINITY;
    int photos = 0;

    for (guint i = 0; i < paths->len; i += g_test_thorough() ? 1 : 10, photos++) {
        g_autoptr(Photo) photo = photo_load(paths->pdata[i], G_MAXINT, NULL);
        for (guint j = 0; j < looks->len; j++) {
            const double decibels = fitted_decibels(fitter, photo, looks->pdata[j]);
            sums[j] += decibels;
            all += decibels;
            worst = fmin(worst, decibels);
        }
    }
    for (guint j = 0; j < looks->len; j++)
        g_test_message("%s: %.1f dB", ((const Look *)looks->pdata[j])->name, sums[j] / photos);
    g_test_message("mean %.1f dB, worst picture %.1f dB", all / photos / looks->len, worst);
    for (guint j = 0; j < looks->len; j++)
        g_assert_cmpfloat(sums[j] / photos, >=, ENOUGH_DECIBELS);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/fit/made-up-look", test_made_up_look);
    g_test_add_func("/fit/no-change-is-the-identity", test_no_change_is_the_identity);
    g_test_add_func("/fit/instagram-looks", test_instagram_looks);
    return g_test_run();
}
