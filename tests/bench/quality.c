/* Picture quality that needs real photos and looks.
 *
 *   bench-quality steady PHOTOS LOOKS          every scripted event, on spoiled and looked photos
 *   bench-quality looks PHOTOS LOOKS           naming, following and undoing looks
 *   bench-quality local PHOTOS GLOBAL_MODEL [SHEET.png]   local filters against a model without
 * them
 *
 * REGRADE_ENHANCE and REGRADE_UNFILTER may name other models than the built-in ones. */
#include "engine/train/simulate/looks.h"
#include "tests/support/steadiness.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

enum { WIDTH = 480, HEIGHT = 272 };

static GPtrArray *photos; /* of GdkPixbuf */

static Picture *picture_of(const GdkPixbuf *image)
{
    g_autoptr(GdkPixbuf) rgba = gdk_pixbuf_add_alpha(image, FALSE, 0, 0, 0);
    Picture *picture = picture_new(gdk_pixbuf_get_width(rgba), gdk_pixbuf_get_height(rgba));

    memcpy(picture->rgba, gdk_pixbuf_read_pixels(rgba), gdk_pixbuf_get_byte_length(rgba));
    return picture;
}

static GdkPixbuf *image_of(const Picture *picture)
{
    return gdk_pixbuf_new_from_data(picture->rgba[0], GDK_COLORSPACE_RGB, TRUE, 8, picture->width,
                                    picture->height, 4 * picture->width, NULL, NULL);
}

/* The middle of a photo, in this shape. */
static Picture *photo(guint index, int width, int height)
{
    const GdkPixbuf *whole = photos->pdata[index % photos->len];
    const double across = gdk_pixbuf_get_width(whole), down = gdk_pixbuf_get_height(whole);
    const double scale = MAX(width / across, height / down);
    g_autoptr(GdkPixbuf) part = gdk_pixbuf_new(GDK_COLORSPACE_RGB, FALSE, 8, width, height);

    gdk_pixbuf_scale(whole, part, 0, 0, width, height, (width - scale * across) / 2,
                     (height - scale * down) / 2, scale, scale, GDK_INTERP_BILINEAR);
    return picture_of(part);
}

static Picture *looked(const Picture *picture, const Look *look, float strength)
{
    Picture *out = picture_copy(picture);

    for (int y = 0; y < out->height; y++) {
        for (int x = 0; x < out->width; x++) {
            guint8 *rgb = out->rgba[y * out->width + x];
            const Colour in = (Colour){rgb[0], rgb[1], rgb[2]} / 255;
            const int cell = y * RG_THUMB / out->height * RG_THUMB + x * RG_THUMB / out->width;
            const Colour full = look_colour(look, in, look->mask[cell]);
            for (int c = 0; c < 3; c++)
                rgb[c] = (guint8)lrintf(255 * rg_lerp(in[c], full[c], strength));
        }
    }
    return out;
}

/* To two thirds of its size, and through JPEG at quality 75. */
static Picture *shrunk(const Picture *picture, gboolean recompress)
{
    g_autoptr(GdkPixbuf) image = image_of(picture);
    g_autoptr(GdkPixbuf) small = gdk_pixbuf_scale_simple(
        image, picture->width * 2 / 3, picture->height * 2 / 3, GDK_INTERP_BILINEAR);
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new();
    g_autofree char *jpeg = NULL;
    gsize size = 0;

    g_assert_true(
        gdk_pixbuf_save_to_buffer(small, &jpeg, &size, "jpeg", NULL, "quality", "75", NULL));
    g_assert_true(gdk_pixbuf_loader_write(loader, (guchar *)jpeg, size, NULL) &&
                  gdk_pixbuf_loader_close(loader, NULL));
    return picture_of(recompress ? gdk_pixbuf_loader_get_pixbuf(loader) : small);
}

static RegradeModel *load(RegradeTask task)
{
    return regrade_model_load(
        task, g_getenv(task == REGRADE_TASK_ENHANCE ? "REGRADE_ENHANCE" : "REGRADE_UNFILTER"),
        NULL);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void table_steady(const GPtrArray *looks)
{
    g_autofree double *levels = g_new(double, photos->len);

    g_print("| Levels | Limit | enhance: median | worst | over | unfilter: median | worst | over "
            "|\n|---|---|---|---|---|---|---|---|\n");
    for (const Fault *fault = faults; fault->name; fault++) {
        g_print("| %s | %g |", fault->name, fault->limit);
        for (RegradeTask task = REGRADE_TASK_ENHANCE; task <= REGRADE_TASK_UNFILTER; task++) {
            g_autoptr(RegradeModel) model = load(task);
            int over = 0;
            for (guint i = 0; i < photos->len; i++) {
                const Look *look = looks->pdata[i * 3 % looks->len];
                g_autoptr(Picture) first = photo(i, WIDTH / 2, HEIGHT / 2),
                                   second = photo(i + 1, WIDTH / 2, HEIGHT / 2);
                g_autoptr(Picture) still =
                    task ? looked(first, look, 1) : picture_scaled(first, i % 2 ? 0.8 : 0.4);
                g_autoptr(Picture) other =
                    task ? looked(second, look, 1) : picture_scaled(second, i % 2 ? 0.4 : 0.8);
                levels[i] = fault->measure(
                    &(Stage){model, REGRADE_SETTINGS_DEFAULT, still, other, task ? first : NULL});
                over += levels[i] > fault->limit;
            }
            qsort(levels, photos->len, sizeof *levels, compare_doubles);
            g_print(" %.1f | %.1f | %d |", levels[photos->len / 2], levels[photos->len - 1], over);
        }
        g_print("\n");
    }
}

/* A clip of three scenes for each look and starting photo, and then the next look on the last
 * scene. */
static void print_naming(RegradeModel *model, const GPtrArray *looks)
{
    int clips = 0, at_once = 0, named = 0, kept = 0, followed = 0, followable = 0;

    for (guint i = 0; i < looks->len * 7; i++, clips++) {
        const Look *look = looks->pdata[i % looks->len], *next = looks->pdata[(i + 7) % looks->len];
        g_auto(Player) player = player_new(model, NULL, 30), fresh = player_new(model, NULL, 30);
        gboolean right[3];

        for (guint scene = 0; scene < 3; scene++) {
            g_autoptr(Picture) original = photo(i * 5 / 4 + scene * 9, WIDTH, HEIGHT),
                               picture = looked(original, look, 1);
            picture_free(play(&player, picture, 1));
            right[scene] = g_str_equal(player.report.look, look->name);
        }
        at_once += right[0], named += right[2], kept += right[0] && right[1] && right[2];

        g_autoptr(Picture) original = photo(i * 5 / 4 + 18, WIDTH, HEIGHT),
                           changed = looked(original, next, 1);
        picture_free(play(&player, changed, 0.5));
        picture_free(play(&fresh, changed, 0));
        followable += g_str_equal(fresh.report.look, next->name);
        followed += g_str_equal(fresh.report.look, next->name) &&
                    g_str_equal(player.report.look, next->name);
    }
    g_print("Of %d clips, the look is named in the first scene in %.0f%%, and by the third in "
            "%.0f%%.\n",
            clips, 100.0 * at_once / clips, 100.0 * named / clips);
    g_print("Once named it is kept across both cuts in %.0f%%.\n", 100.0 * kept / at_once);
    g_print("A change to a look that it can name is followed within half a second in %.0f%%.\n\n",
            100.0 * followed / followable);
}

static void table_looks(const GPtrArray *looks)
{
    static const int shapes[][2] = {{408, 720}, {540, 540}, {720, 408}};
    g_autoptr(RegradeModel) model = load(REGRADE_TASK_UNFILTER);

    print_naming(model, looks);
    g_print("| dB, before and after | Portrait | Square | Wide |\n|---|---|---|---|\n");
    for (int percent = 50; percent <= 100; percent += 25) {
        g_print("| %d%% strength |", percent);
        for (gsize shape = 0; shape < G_N_ELEMENTS(shapes); shape++) {
            double before = 0, after = 0, count = 0;
            for (guint i = 0; i < looks->len; i++) {
                if (((const Look *)looks->pdata[i])->monochrome)
                    continue;
                g_autoptr(Picture) large =
                    photo(i + (guint)shape * 9, shapes[shape][0], shapes[shape][1]),
                                   original = shrunk(large, FALSE);
                g_autoptr(Picture) filtered = looked(large, looks->pdata[i], (float)percent / 100),
                                   coded = shrunk(filtered, TRUE);
                g_auto(Player) player = player_new(model, NULL, 30);
                g_autoptr(Picture) out = play(&player, coded, 0);
                before += picture_psnr(coded, original), after += picture_psnr(out, original),
                    count++;
            }
            g_print(" %.1f, %.1f |", before / count, after / count);
        }
        g_print("\n");
    }
}

static const char *const lightings[] = {"Backlit subject", "Bright sky, dark ground", "Vignette"};

/* Not the trainer's formulas. x and y run from -1 to 1. */
static double light_at(int lighting, double x, double y)
{
    if (lighting == 0)
        return 1.08 - 0.63 * exp(-pow(x * x / 0.3 + (y - 0.3) * (y - 0.3) / 0.8, 1.5));
    return lighting == 1 ? 0.75 - 0.33 * tanh(3 * (y + 0.1)) : pow(cos(0.55 * hypot(x, y)), 3);
}

static void table_local(const char *global_path, const char *sheet_path)
{
    enum { SHOWN = 2, COLUMNS = 4 };
    g_autoptr(RegradeModel) local = load(REGRADE_TASK_ENHANCE),
                            global = regrade_model_load(REGRADE_TASK_ENHANCE, global_path, NULL);
    g_autoptr(GdkPixbuf) sheet =
        gdk_pixbuf_new(GDK_COLORSPACE_RGB, TRUE, 8, COLUMNS * WIDTH, 3 * SHOWN * HEIGHT);

    g_assert_nonnull(global);
    g_print("| dB | Untouched | Global adjustments | Local filters |\n|---|---|---|---|\n");
    for (int lighting = 0; lighting < 3; lighting++) {
        double sums[3] = {0};
        for (guint i = 0; i < photos->len; i++) {
            g_autoptr(Picture) original = photo(i, WIDTH, HEIGHT), spoiled = picture_copy(original);
            g_auto(Player) with = player_new(local, NULL, 30),
                           without = player_new(global, NULL, 30);

            for (int y = 0; y < HEIGHT; y++)
                for (int x = 0; x < WIDTH * 3; x++) {
                    guint8 *level = &spoiled->rgba[y * WIDTH + x / 3][x % 3];
                    *level = (guint8)fmin(*level * light_at(lighting, 2.0 * x / (3 * WIDTH) - 1,
                                                            2.0 * y / HEIGHT - 1) +
                                              0.5,
                                          255);
                }
            g_autoptr(Picture) flat = play(&without, spoiled, 0), mended = play(&with, spoiled, 0);
            const Picture *row[COLUMNS] = {spoiled, flat, mended, original};
            for (int column = 0; column < COLUMNS; column++) {
                g_autoptr(GdkPixbuf) image = image_of(row[column]);
                if (column < 3)
                    sums[column] += picture_psnr(row[column], original) / photos->len;
                if (i % 9 == 2 && i / 9 < SHOWN)
                    gdk_pixbuf_copy_area(image, 0, 0, WIDTH, HEIGHT, sheet, column * WIDTH,
                                         (lighting * SHOWN + (int)i / 9) * HEIGHT);
            }
        }
        g_print("| %s | %.1f | %.1f | %.1f |\n", lightings[lighting], sums[0], sums[1], sums[2]);
    }
    g_assert_true(!sheet_path || gdk_pixbuf_save(sheet, sheet_path, "png", NULL, NULL));
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    const gboolean local = argc >= 4 && g_str_equal(argv[1], "local");
    g_autoptr(GPtrArray) paths = argc >= 4 ? folder_list(argv[2], &error) : NULL;
    g_autoptr(GPtrArray) looks = paths && !local ? looks_load(argv[3], &error) : NULL;

    photos = g_ptr_array_new_with_free_func(g_object_unref);
    for (guint i = 0; paths && !error && i < paths->len; i++)
        g_ptr_array_add(photos,
                        gdk_pixbuf_new_from_file_at_size(paths->pdata[i], 1000, 1000, &error));
    if (error || !photos->len || !(local || looks)) {
        g_printerr("%s\n",
                   error ? error->message
                         : "Usage: bench-quality steady|looks|local PHOTOS LOOKS|GLOBAL_MODEL");
        return EXIT_FAILURE;
    }
    if (local)
        table_local(argv[3], argv[4]);
    else
        (g_str_equal(argv[1], "steady") ? table_steady : table_looks)(looks);
    return EXIT_SUCCESS;
}
