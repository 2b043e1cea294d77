/* Model files and grade files. */
#include "engine/grade/grade.h"
#include "tests/support/files.h"
#include "tests/support/harness.h"

static void assert_start_fails(const char *element, const char *property, const char *value,
                               const char *cause)
{
    g_autoptr(GstElement) filter =
        gst_object_ref_sink(gst_element_factory_make_full(element, property, value, NULL));
    g_autoptr(GstBus) bus = gst_bus_new();
    g_autoptr(GError) error = NULL;

    gst_element_set_bus(filter, bus);
    g_assert_cmpint(gst_element_set_state(filter, GST_STATE_PAUSED), ==, GST_STATE_CHANGE_FAILURE);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
    gst_message_parse_error(message, &error, NULL);
    if (!strstr(error->message, value) || !strstr(error->message, cause))
        g_error("Expected \"%s\" and \"%s\" in: %s", value, cause, error->message);
    gst_element_set_state(filter, GST_STATE_NULL);
    gst_bus_set_flushing(bus, TRUE);
}

static void assert_bytes_fail(const void *contents, gssize size, const char *cause)
{
    g_autofree char *path = temporary_file("bad \"model\" !.safetensors", contents, size);
    assert_start_fails("lpfenhance", "model", path, cause);
}

static void assert_header_fails(const char *header, const char *cause)
{
    const guint64 length = strlen(header);
    g_autoptr(GString) file =
        g_string_append(g_string_new_len((const char *)&length, sizeof length), header);

    assert_bytes_fail(file->str, (gssize)file->len, cause);
}

static void test_missing_model(void)
{
    g_autofree char *path = temporary_path("absent");

    assert_start_fails("cairunfilter", "model", path, g_strerror(ENOENT));
    assert_start_fails("cairunfilter", "model", "/dev/zero", "not a regular file");
}

static void test_truncated_model(void)
{
    g_autoptr(RegradeModel) model = blank_model("lpf-video");
    g_autofree char *path = model_file("whole", model), *contents = NULL;
    gsize size = 0;

    g_assert_true(g_file_get_contents(path, &contents, &size, NULL));
    const gsize cuts[] = {0, 5, 200, size / 2, size - 1};
    for (gsize i = 0; i < G_N_ELEMENTS(cuts); i++)
        assert_bytes_fail(contents, (gssize)cuts[i], "truncated");
}

static void test_wrong_kind_of_model(void)
{
    g_autoptr(RegradeModel) model = blank_model("cair-video");
    g_autofree char *path = model_file("other", model);

    assert_start_fails("lpfenhance", "model", path, "cair-video model");
    assert_bytes_fail("PK\3\4 a zip file, as PyTorch writes", -1, "not a safetensors file");
    assert_header_fails("{}", "no Regrade architecture");
    assert_header_fails("{\"__metadata__\": {\"regrade.width\": 32}}", "is not a string");
}

#define METADATA                                                                                   \
    "{\"__metadata__\": {\"regrade.version\": \"1\", \"regrade.architecture\": \"lpf-video\"}"
#define FIRST_TENSOR METADATA ", \"colours.0.weight\": {\"dtype\": "

static void test_absurd_model(void)
{
    g_autofree char *deep = g_strnfill(500000, '['), *nested = g_strconcat("{\"a\":", deep, NULL);

    assert_bytes_fail("\xff\xff\xff\xff\xff\xff\xff\x7f{}", 10, "larger than 1 MiB");
    assert_header_fails(nested, "not the JSON");
    assert_header_fails(
        "{\"__metadata__\": {\"regrade.version\": \"3\", \"regrade.architecture\": \"x\"}}",
        "version is 3");
    assert_header_fails(METADATA "}", "no tensor");
    assert_header_fails(FIRST_TENSOR "\"F16\"}}", "F32");
    assert_header_fails(FIRST_TENSOR "\"F32\", \"shape\": [4000000000, 4000000000, 1, 8]}}",
                        "wrong shape");
    assert_header_fails(FIRST_TENSOR
                        "\"F32\", \"shape\": [32, 1, 1, 8], \"data_offsets\": [-1024, 0]}}",
                        "offsets");
}

static void test_weights_must_be_finite(void)
{
    g_autoptr(RegradeModel) model = blank_model("lpf-video");

    model->weights[3] = NAN;
    g_autofree char *path = model_file("nan", model);
    assert_start_fails("lpfenhance", "model", path, "not finite");
}

/* Finite weights can still overflow. */
static void test_overflowing_model_changes_nothing(const void *architecture)
{
    const GstVideoInfo info = video_info("NV12", 64, 48, NULL);
    g_autoptr(RegradeModel) model = blank_model(architecture);

    for (int i = 0; i < model->graph->weights; i++)
        model->weights[i] = i % 3 ? 1e30f : -1e30f;
    g_autofree char *path = model_file("huge", model);
    g_autofree char *description =
        g_strdup_printf("%s model=%s", model->looks[0] ? "cairunfilter" : "lpfenhance", path);
    g_autoptr(GstHarness) harness = harness_new(description, &info);
    for (int i = 0; i < 20; i++) {
        g_autoptr(GstBuffer) in = dim_buffer(&info, (guint32)i / 10), out = process(harness, in, i);
        g_assert_cmpint(buffer_distance(in, out, &info), ==, 0);
    }
}

static void test_equal_models_are_shared(void)
{
    g_autoptr(RegradeModel) built_in = regrade_model_load(REGRADE_TASK_UNFILTER, NULL, NULL);
    g_autofree char *path = model_file("copy", built_in);
    g_autoptr(RegradeModel) read_back = regrade_model_load(REGRADE_TASK_UNFILTER, path, NULL),
                            blank = blank_model("cair-video");
    g_autofree char *blank_path = model_file("blank", blank);
    g_autoptr(RegradeModel) other = regrade_model_load(REGRADE_TASK_UNFILTER, blank_path, NULL);

    g_assert_true(read_back == built_in);
    g_assert_true(other && other != built_in);
    g_assert_cmpuint(g_strv_length(built_in->looks), ==, 40);
}

static void test_unknown_look(void)
{
    assert_start_fails("cairunfilter", "look", "velancia", "valencia");
}

static void test_saved_grade_gives_the_same_frame(const void *element)
{
    const GstVideoInfo info = video_info("RGBA", 96, 64, NULL);
    g_autofree char *plain = without_denoising(element),
                    *description = g_strconcat(plain, " post-messages=true", NULL);
    g_autoptr(GstHarness) harness = harness_new(description, &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), expected = process(harness, in, 0);
    g_autoptr(GstBus) bus = gst_element_get_bus(harness->element);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ELEMENT);
    g_autoptr(GBytes) grade = NULL, filters = NULL;

    gst_structure_get(gst_message_get_structure(message), "grade", G_TYPE_BYTES, &grade, "filters",
                      G_TYPE_BYTES, &filters, NULL);
    for (int by_filters = 0; by_filters <= (filters != NULL); by_filters++) {
        g_autofree char *json = regrade_grade_to_json(
            g_bytes_get_data(grade, NULL), by_filters ? g_bytes_get_data(filters, NULL) : NULL);
        g_autofree char *path = temporary_file("grade.json", json, -1),
                        *again = g_strconcat(element, " grade-file=", path, NULL);
        g_autoptr(GstBuffer) found = process_once(again, &info, in);
        g_assert_cmpint(buffer_distance(found, expected, &info), <=, by_filters);
    }
}

/* The element starts with no model, and loads one only now. */
static void test_model_takes_over_from_a_grade_file(void)
{
    const GstVideoInfo info = video_info("RGBA", 96, 64, NULL);
    RegradeConfig config = REGRADE_CONFIG_DEFAULT;
    g_autofree char *path = temporary_file("identity.json", "{\"regrade-grade\": 1}", -1);
    g_autofree char *description = g_strconcat("cairunfilter name=filter grade-file=", path, NULL);
    g_autoptr(GstHarness) harness = harness_new(description, &info);
    g_autoptr(GstBuffer) in = dim_buffer(&info, 1), fixed = process(harness, in, 0);

    config.grade_file = path;
    g_assert_false(regrade_config_needs_model(&config));
    g_assert_cmpint(buffer_distance(fixed, in, &info), ==, 0);
    g_object_set(harness_filter(harness), "grade-file", NULL, "look", "sutro", NULL);
    g_autoptr(GstBuffer) found = process(harness, in, 1),
                         expected = process_once("cairunfilter look=sutro", &info, in);
    g_assert_cmpint(buffer_distance(found, expected, &info), ==, 0);
    g_assert_cmpint(buffer_distance(found, in, &info), >, 10);
    g_assert_null(harness_pop_text(harness, GST_MESSAGE_WARNING));
}

static void test_typed_grade(void)
{
    static const char typed[] = "\xef\xbb\xbf\r\n{\"regrade-grade\": 1,\r\n \"Matrix\": "
                                "[[1,0,0,0], [0,0,0,0], [0,0,-0.5,0]]}\r\n";
    RegradeGrade grade, expected = {.matrix = {{1}, {0}, {0, 0, -0.5f}}};

    g_assert_true(rg_grade_parse(&grade, typed, strlen(typed), NULL));
    g_assert_cmpmem(&grade, sizeof grade, &expected, sizeof expected);
}

static void test_bad_grades(void)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"{}", "regrade-grade"},
        {"{\"regrade-grade\": 1, \"matirx\": 1}", "\"matirx\" is not a part"},
        {"{\"regrade-grade\": 1, \"matrix\": [[0,0,0], [0,0,0], [0,0,0]]}", "array of 4"},
        {"{\"regrade-grade\": 1, \"filters\": {\"amount\": 1e30}}", "within 10,000"},
    };

    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = temporary_file("bad.json", cases[i][0], -1);
        assert_start_fails("lpfenhance", "grade-file", path, cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    harness_init(&argc, &argv);
    g_test_add_func("/files/missing-model", test_missing_model);
    g_test_add_func("/files/truncated-model", test_truncated_model);
    g_test_add_func("/files/wrong-kind-of-model", test_wrong_kind_of_model);
    g_test_add_func("/files/absurd-model", test_absurd_model);
    g_test_add_func("/files/weights-must-be-finite", test_weights_must_be_finite);
    g_test_add_data_func("/files/overflowing-model-changes-nothing/lpf", "lpf-video",
                         test_overflowing_model_changes_nothing);
    g_test_add_data_func("/files/overflowing-model-changes-nothing/cair", "cair-video",
                         test_overflowing_model_changes_nothing);
    g_test_add_func("/files/equal-models-are-shared", test_equal_models_are_shared);
    g_test_add_func("/files/unknown-look", test_unknown_look);
    add_for_both("/files/saved-grade-gives-the-same-frame", test_saved_grade_gives_the_same_frame);
    g_test_add_func("/files/typed-grade", test_typed_grade);
    g_test_add_func("/files/bad-grades", test_bad_grades);
    g_test_add_func("/files/model-takes-over-from-a-grade-file",
                    test_model_takes_over_from_a_grade_file);
    return harness_run();
}
