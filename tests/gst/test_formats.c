/* Formats, sizes and memory layouts, through the elements. */
#include "tests/support/harness.h"

enum { WIDTH = 130, HEIGHT = 74, PADDING_BYTE = 0xa5 };

static Picture *result_in(const char *element, const Picture *picture, const GstVideoInfo *info)
{
    g_autoptr(GstBuffer) in = buffer_from_picture(picture, info),
                         out = process_once(element, info, in);
    return picture_from_buffer(out, info);
}

static void test_same_grade_in_every_format(const void *element)
{
    static const char *const colours[] = {"colorimetry=bt601",   "colorimetry=bt709",
                                          "colorimetry=bt2020",  "colorimetry=1:4:0:0",
                                          "colorimetry=1:3:0:0", "colorimetry=1:6:0:0"};
    const GstVideoInfo rgba = video_info("RGBA", WIDTH, HEIGHT, NULL);
    g_autoptr(Picture) picture = scene_new(WIDTH, HEIGHT, 1, 0.45),
                       expected = result_in(element, picture, &rgba);

    g_assert_cmpfloat(picture_psnr(picture, expected), <, 25);
    for (const char *const *format = all_formats; *format; format++) {
        const GstVideoInfo plain = video_info(*format, WIDTH, HEIGHT, NULL);
        for (gsize i = 0; i < (GST_VIDEO_INFO_IS_YUV(&plain) ? G_N_ELEMENTS(colours)
                                                             : !GST_VIDEO_INFO_IS_GRAY(&plain));
             i++) {
            const GstVideoInfo info = GST_VIDEO_INFO_IS_YUV(&plain)
                                          ? video_info(*format, WIDTH, HEIGHT, colours[i])
                                          : plain;
            g_autoptr(Picture) found = result_in(element, picture, &info);
            g_assert_cmpfloat(picture_psnr(found, expected), >, 36);
            g_assert_cmpfloat(picture_shift(found, WHOLE, expected, WHOLE), <, 2.5);
        }
    }
}

/* The bars are whole cells of the thumbnail, so the network sees exactly the same. */
static void test_bars_leave_the_grade_alone_in_every_format(void)
{
    enum { SIDE = 256, BAR = 32, INNER = SIDE - 2 * BAR };
    const Box between = {(double)BAR / SIDE, (double)BAR / SIDE, 1 - (double)BAR / SIDE,
                         1 - (double)BAR / SIDE};
    g_autoptr(Picture) inner = scene_new(INNER, INNER, 1, 0.25), boxed = picture_new(SIDE, SIDE);

    for (int y = 0; y < INNER; y++)
        memcpy(boxed->rgba[(BAR + y) * SIDE + BAR], inner->rgba[(ptrdiff_t)y * INNER],
               sizeof(guint8[INNER][4]));
    for (const char *const *format = all_formats; *format; format++) {
        const GstVideoInfo small = video_info(*format, INNER, INNER, NULL),
                           large = video_info(*format, SIDE, SIDE, NULL);
        g_autoptr(Picture) alone = result_in("lpfenhance", inner, &small),
                           barred = result_in("lpfenhance", boxed, &large);

        g_assert_cmpfloat(picture_shift(alone, WHOLE, inner, WHOLE), >, 5);
        g_assert_cmpfloat(picture_shift(alone, WHOLE, barred, between), <, 0.1);
    }
}

static void test_grey_is_graded_as_grey_rgb(const void *element)
{
    const GstVideoInfo grey = video_info("GRAY8", WIDTH, HEIGHT, NULL),
                       rgba = video_info("RGBA", WIDTH, HEIGHT, NULL);
    g_autoptr(GstBuffer) in = dim_buffer(&grey, 1);
    g_autoptr(Picture) picture = picture_from_buffer(in, &grey);
    /* The gate may take these made-up grey shapes for a night. */
    g_autofree char *eager = g_strconcat(element, " sensitivity=1", NULL);
    g_autoptr(Picture) found = result_in(eager, picture, &grey),
                       expected = result_in(eager, picture, &rgba);

    g_assert_cmpfloat_with_epsilon(picture_brightness(found, WHOLE),
                                   picture_brightness(expected, WHOLE), 3);
    g_assert_cmpfloat(picture_brightness(found, WHOLE), >, picture_brightness(picture, WHOLE) + 3);
}

static void test_alpha_is_untouched(const void *element)
{
    static const char *const formats[] = {"RGBA", "BGRA", "ARGB", "ABGR", "RGBA64_LE"};
    g_autoptr(Picture) picture = scene_new(WIDTH + 1, HEIGHT + 1, 1, 0.3);

    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
        const GstVideoInfo info = video_info(formats[i], picture->width, picture->height, NULL);
        g_autoptr(Picture) out = result_in(element, picture, &info);
        for (int pixel = 0; pixel < picture->width * picture->height; pixel++)
            g_assert_cmpint(out->rgba[pixel][3], ==, picture->rgba[pixel][3]);
    }
}

static void test_ten_bits_keep_their_precision(const void *element)
{
    const GstVideoInfo info = video_info("Y444_10LE", 876, 8, NULL);
    guint16 *samples = g_malloc(info.size);
    g_autoptr(GstBuffer) in = gst_buffer_new_wrapped(samples, info.size);
    guint16 row[876];
    gboolean seen[1024] = {0};
    int levels = 0;

    for (gsize i = 0; i < info.size / 2; i++)
        samples[i] = i < info.offset[1] / 2 ? (guint16)(64 + i % 876 / 2) : 512;
    g_autoptr(GstBuffer) out = process_once(element, &info, in);
    gst_buffer_extract(out, 0, row, sizeof row);
    for (gsize i = 0; i < G_N_ELEMENTS(row); seen[row[i++]] = TRUE)
        levels += !seen[row[i]];
    g_assert_cmpint(levels, >, 300);
}

/* A copy whose rows and planes have padding around them, described by a video meta. */
static GstBuffer *padded_copy(GstBuffer *buffer, const GstVideoInfo *info, GstVideoInfo *padded)
{
    GstVideoAlignment margins = {4, 4, 6, 10};
    GstVideoFrame from, to;

    *padded = *info;
    g_assert_true(gst_video_info_align(padded, &margins));
    GstBuffer *copy = gst_buffer_new_allocate(NULL, padded->size, NULL);
    gst_buffer_memset(copy, 0, PADDING_BYTE, padded->size);
    gst_buffer_add_video_meta_full(copy, 0, GST_VIDEO_INFO_FORMAT(info), (guint)info->width,
                                   (guint)info->height, GST_VIDEO_INFO_N_PLANES(info),
                                   padded->offset, padded->stride);
    g_assert_true(gst_video_frame_map(&from, info, buffer, GST_MAP_READ));
    g_assert_true(gst_video_frame_map(&to, info, copy, GST_MAP_WRITE));
    /* gst_video_frame_copy() loses the last V of packed 4:2:2 at an odd width. */
    for (guint c = 0; c < GST_VIDEO_INFO_N_COMPONENTS(info); c++) {
        const guint plane = GST_VIDEO_INFO_COMP_PLANE(info, c);
        for (gssize y = 0; y < GST_VIDEO_INFO_COMP_HEIGHT(info, c); y++)
            memcpy((guint8 *)to.data[plane] + y * to.info.stride[plane],
                   (guint8 *)from.data[plane] + y * from.info.stride[plane],
                   (gsize)GST_VIDEO_INFO_COMP_PSTRIDE(info, c) *
                       (gsize)GST_VIDEO_INFO_COMP_WIDTH(info, c));
    }
    gst_video_frame_unmap(&from);
    gst_video_frame_unmap(&to);
    return copy;
}

static void assert_same_bytes(GstBuffer *a, GstBuffer *b)
{
    GstMapInfo map;

    g_assert_true(gst_buffer_map(b, &map, GST_MAP_READ));
    g_assert_cmpuint(gst_buffer_get_size(a), ==, map.size);
    g_autofree void *found = g_malloc(map.size);
    gst_buffer_extract(a, 0, found, map.size);
    g_assert_cmpmem(found, map.size, map.data, map.size);
    gst_buffer_unmap(b, &map);
}

static void test_strides_and_odd_sizes(const void *element)
{
    static const int sizes[][2] = {{1, 1}, {2, 3}, {33, 33}, {213, 121}};
    g_autofree char *description = g_strconcat(element, " smoothing=0", NULL);
    g_autoptr(GstHarness) harness = harness_new(description, NULL);

    for (const char *const *format = all_formats; *format; format++) {
        for (gsize i = 0; i < G_N_ELEMENTS(sizes); i++) {
            const GstVideoInfo info = video_info(*format, sizes[i][0], sizes[i][1], NULL);
            GstVideoInfo layout;

            harness_set_info(harness, &info);
            g_autoptr(GstBuffer) packed = dim_buffer(&info, 1),
                                 packed_out = process(harness, packed, 0);
            g_autoptr(GstBuffer) padded = padded_copy(packed, &info, &layout),
                                 found = process(harness, padded, 0);
            g_autoptr(GstBuffer) expected = padded_copy(packed_out, &info, &layout);
            g_test_message("%s at %dx%d", *format, info.width, info.height);
            assert_same_bytes(found, expected);
        }
    }
}

static void test_eight_k(void)
{
    const GstVideoInfo small = video_info("I420", 160, 90, "colorimetry=bt709"),
                       large = video_info("I420", 7680, 4320, "colorimetry=bt709");
    g_autoptr(GstBuffer) little = dim_buffer(&small, 1),
                         little_out = process_once("lpfenhance", &small, little);
    g_autoptr(GstBuffer) big_out =
        process_once("videoscale method=0 ! video/x-raw,width=7680,height=4320 ! lpfenhance "
                     "backend=cpu ! identity",
                     &small, little);
    g_autoptr(Picture) expected = picture_from_buffer(little_out, &small),
                       found = picture_from_buffer(big_out, &large);
    const Box last_corner = {0.9, 0.9, 1, 1};

    g_assert_cmpfloat(picture_shift(found, last_corner, expected, last_corner), <, 3);
}

static void test_too_large_is_refused(void)
{
    g_autoptr(GstHarness) harness = harness_new("lpfenhance", NULL);
    const GstVideoInfo widest = video_info("NV12", 16384, 2, NULL),
                       wider = video_info("NV12", 16385, 2, NULL);
    g_autoptr(GstCaps) refused = gst_video_info_to_caps(&wider);
    g_autoptr(GstBuffer) in = dim_buffer(&widest, 1), out = process_once("lpfenhance", &widest, in);

    g_assert_false(gst_pad_peer_query_accept_caps(harness->srcpad, refused));
    g_assert_cmpint(buffer_distance(in, out, &widest), >, 0);
}

static void test_short_buffer_is_an_error(void)
{
    const GstVideoInfo info = video_info("NV12", WIDTH, HEIGHT, NULL);
    g_autoptr(GstHarness) harness = harness_new("lpfenhance", &info);

    g_assert_cmpint(gst_harness_push(harness, gst_buffer_new_allocate(NULL, 100, NULL)), ==,
                    GST_FLOW_ERROR);
    g_autofree char *error = harness_pop_text(harness, GST_MESSAGE_ERROR);
    g_assert_nonnull(strstr(error, "100 bytes"));
}

static void test_crop_meta(const void *element)
{
    const GstVideoInfo whole = video_info("RGBA", 160, 100, NULL),
                       part = video_info("RGBA", 120, 60, NULL);
    g_autoptr(Picture) picture = scene_new(120, 60, 1, 0.3), framed = picture_new(160, 100);
    g_autoptr(Picture) expected = result_in(element, picture, &part);

    picture_fill(framed, WHOLE, (guint8[]){200, 0, 200});
    for (int y = 0; y < 60; y++)
        memcpy(framed->rgba[(y + 10) * 160 + 30], picture->rgba + (ptrdiff_t)y * 120,
               sizeof(guint8[120][4]));
    g_autoptr(GstBuffer) in = buffer_from_picture(framed, &whole);
    gst_buffer_add_video_meta(in, 0, GST_VIDEO_FORMAT_RGBA, 160, 100);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(in);
    crop->x = 30, crop->y = 10, crop->width = 120, crop->height = 60;

    g_autoptr(GstBuffer) out = process_once(element, &part, in);
    for (int y = 0; y < 60; y++)
        memcpy(framed->rgba[(y + 10) * 160 + 30], expected->rgba + (ptrdiff_t)y * 120,
               sizeof(guint8[120][4]));
    g_assert_cmpint(gst_buffer_memcmp(out, 0, framed->rgba, whole.size), ==, 0);
    g_assert_nonnull(gst_buffer_get_video_crop_meta(out));
}

static void test_shared_input_is_not_written(const void *element)
{
    const GstVideoInfo info = video_info("I420", WIDTH + 1, HEIGHT + 1, NULL);
    g_autoptr(GstBuffer) original = dim_buffer(&info, 1),
                         expected = process_once(element, &info, original);
    GstVideoInfo layout;

    for (int read_only = 0; read_only < 2; read_only++) {
        g_autoptr(GstHarness) harness = harness_new(element, &info);
        g_autoptr(GstBuffer) in = padded_copy(original, &info, &layout);
        g_autoptr(GstMemory) memory = gst_buffer_get_memory(in, 0);
        if (read_only)
            GST_MINI_OBJECT_FLAG_SET(memory, GST_MEMORY_FLAG_READONLY);
        g_autoptr(GstBuffer) out = gst_harness_push_and_pull(
            harness, read_only ? gst_buffer_copy(in) : gst_buffer_ref(in));
        g_assert_cmpint(buffer_distance(in, original, &info), ==, 0);
        g_assert_cmpint(buffer_distance(out, expected, &info), ==, 0);
        g_assert_cmpuint(gst_buffer_get_n_meta(out, GST_VIDEO_META_API_TYPE), ==, 1);
    }
}

/* With a named look the grade is fixed, so a field's result may depend on that field alone. */
static void test_fields_do_not_bleed(void)
{
    for (int height = 72; height < 76; height++) {
        const GstVideoInfo info = video_info("NV12", 128, height, "interlace-mode=interleaved");
        g_autoptr(GstBuffer) first = dim_buffer(&info, 1), other = dim_buffer(&info, 2),
                             second = gst_buffer_copy_deep(first);
        guint8 a[128], b[128];

        for (gsize row = 1; row < info.size / 128; row += 2) {
            gst_buffer_extract(other, row * 128, a, sizeof a);
            gst_buffer_fill(second, row * 128, a, sizeof a);
        }
        g_autoptr(GstBuffer) first_out = process_once("cairunfilter look=sutro", &info, first);
        g_autoptr(GstBuffer) second_out = process_once("cairunfilter look=sutro", &info, second);
        g_assert_cmpint(buffer_distance(first, first_out, &info), >, 5);
        for (gsize row = 0; row < info.size / 128; row += 2) {
            gst_buffer_extract(first_out, row * 128, a, sizeof a);
            gst_buffer_extract(second_out, row * 128, b, sizeof b);
            g_assert_cmpmem(a, sizeof a, b, sizeof b);
        }
    }
}

static void test_up_is_up(void)
{
    static const char *const turns[][3] = {
        {"90l", "rotate-90"},       {"180", "rotate-180"},       {"90r", "rotate-270"},
        {"horiz", "flip-rotate-0"}, {"vert", "flip-rotate-180"}, {"ul-lr", "flip-rotate-270"},
        {"ur-ll", "flip-rotate-90"}};
    const GstVideoInfo info = video_info("RGBA", 128, 128, NULL);
    g_autoptr(Picture) picture = scene_new(128, 128, 3, 0.9), ground = picture_scaled(picture, 0.3);

    memcpy(picture->rgba + 128L * 60, ground->rgba + 128L * 60, sizeof(guint8[68][128][4]));
    g_autoptr(GstBuffer) in = buffer_from_picture(picture, &info),
                         expected = process_once("lpfenhance sensitivity=1", &info, in);
    g_assert_cmpint(buffer_distance(in, expected, &info), >, 10);
    for (gsize i = 0; i < G_N_ELEMENTS(turns); i++) {
        g_autofree char *description =
            g_strdup_printf("videoflip video-direction=%s ! taginject tags=image-orientation=%s ! "
                            "lpfenhance sensitivity=1 ! videoflip video-direction=auto",
                            turns[i][0], turns[i][1]);
        g_autoptr(GstBuffer) found = process_once(description, &info, in);
        g_assert_cmpint(buffer_distance(found, expected, &info), <=, 2);
    }
}

static void test_hdr_passes_through(const void *element)
{
    static const char *const colours[] = {"colorimetry=bt2100-hlg", "colorimetry=bt709",
                                          "colorimetry=bt2100-pq"};
    g_autoptr(GstHarness) harness = harness_new(element, NULL);

    for (int i = 0; i < 6; i++) {
        const GstVideoInfo info = video_info("P010_10LE", WIDTH, HEIGHT, colours[i / 2]);
        const gboolean hdr = i / 2 != 1;

        harness_set_info(harness, &info);
        g_autoptr(GstBuffer) in = dim_buffer(&info, 1), out = process(harness, in, i);
        g_autofree char *warning = harness_pop_text(harness, GST_MESSAGE_WARNING);
        g_assert_cmpint(buffer_distance(in, out, &info) == 0, ==, hdr);
        g_assert_cmpint(warning && strstr(warning, i ? "HDR (PQ)" : "HDR (HLG)"), ==,
                        hdr && i % 2 == 0);
    }
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    add_for_both("/formats/same-grade-in-every-format", test_same_grade_in_every_format);
    add_for_both("/formats/grey-is-graded-as-grey-rgb", test_grey_is_graded_as_grey_rgb);
    add_for_both("/formats/alpha-is-untouched", test_alpha_is_untouched);
    add_for_both("/formats/ten-bits-keep-their-precision", test_ten_bits_keep_their_precision);
    add_for_both("/formats/strides-and-odd-sizes", test_strides_and_odd_sizes);
    add_for_both("/formats/crop-meta", test_crop_meta);
    add_for_both("/formats/shared-input-is-not-written", test_shared_input_is_not_written);
    add_for_both("/formats/hdr-passes-through", test_hdr_passes_through);
    g_test_add_func("/formats/eight-k", test_eight_k);
    g_test_add_func("/formats/too-large-is-refused", test_too_large_is_refused);
    g_test_add_func("/formats/short-buffer-is-an-error", test_short_buffer_is_an_error);
    g_test_add_func("/formats/fields-do-not-bleed", test_fields_do_not_bleed);
    g_test_add_func("/formats/up-is-up", test_up_is_up);
    g_test_add_func("/formats/bars-leave-the-grade-alone-in-every-format",
                    test_bars_leave_the_grade_alone_in_every_format);
    return harness_run();
}
