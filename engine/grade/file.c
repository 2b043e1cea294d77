/* Grades as JSON that people can edit. One table of members serves reading and writing. */
#include "engine/input.h"
#include "grade.h"

#include <math.h>
#include <string.h>

#define VERSION_KEY "regrade-grade"
#define LARGEST 1e4

enum { VERSION = 1, MAX_FILE_BYTES = 4 << 20 };

typedef struct Member {
    const char *name;
    size_t offset;
    int shape[5];                /* the lengths of nested arrays, ending in 0 */
    const struct Member *object; /* what is innermost; NULL for numbers */
    size_t size;                 /* of one such object */
} Member;

typedef struct {
    RegradeGrade grade;
    RegradeFilters filters;
} Document;

static const Member filter_members[] = {
    {"scale", offsetof(RegradeFilter, scale), {3}},
    {"centre", offsetof(RegradeFilter, centre), {2}},
    {"angle", offsetof(RegradeFilter, angle)},
    {"width", offsetof(RegradeFilter, width), {2}},
    {NULL},
};

static const Member filters_members[] = {
    {"amount", offsetof(RegradeFilters, amount)},
    {"cubic", offsetof(RegradeFilters, cubic), {3, 20}},
    {"graduated", offsetof(RegradeFilters, graduated), {3}, filter_members, sizeof(RegradeFilter)},
    {"elliptical",
     offsetof(RegradeFilters, elliptical),
     {3},
     filter_members,
     sizeof(RegradeFilter)},
    {"dense", offsetof(RegradeFilters, dense), {16, 16, 3}},
    {NULL},
};

static const Member document_members[] = {
    {"first-curve", offsetof(Document, grade.first_curve), {3, 17}},
    {"matrix", offsetof(Document, grade.matrix), {3, 4}},
    {"field", offsetof(Document, grade.field), {17, 17, 3, 4}},
    {"filters", offsetof(Document, filters), {0}, filters_members, sizeof(RegradeFilters)},
    {"last-curve", offsetof(Document, grade.last_curve), {3, 17}},
    {NULL},
};

/* NOLINTBEGIN(misc-no-recursion): as deep as the tables above */

static size_t value_size(const Member *member, const int *shape)
{
    return *shape           ? (size_t)*shape * value_size(member, shape + 1)
           : member->object ? member->size
                            : sizeof(float);
}

static void write_members(JsonBuilder *builder, const Member *members, const char *from,
                          const char *left_out);

static void write_value(JsonBuilder *builder, const Member *member, const int *shape,
                        const char *from)
{
    if (*shape) {
        json_builder_begin_array(builder);
        for (int i = 0; i < *shape; i++)
            write_value(builder, member, shape + 1, from + i * value_size(member, shape + 1));
        json_builder_end_array(builder);
    } else if (member->object) {
        json_builder_begin_object(builder);
        write_members(builder, member->object, from, NULL);
        json_builder_end_object(builder);
    } else {
        json_builder_add_double_value(builder, *(const float *)from);
    }
}

static void write_members(JsonBuilder *builder, const Member *members, const char *from,
                          const char *left_out)
{
    for (const Member *member = members; member->name; member++) {
        if (g_strcmp0(member->name, left_out)) {
            json_builder_set_member_name(builder, member->name);
            write_value(builder, member, member->shape, from + member->offset);
        }
    }
}

#define FAIL(...) (g_set_error(error, REGRADE_ERROR, REGRADE_ERROR_GRADE, __VA_ARGS__), FALSE)

static gboolean read_members(JsonObject *object, const Member *members, char *to, GError **error);

static gboolean read_value(JsonNode *node, const Member *member, const int *shape, char *to,
                           GError **error)
{
    if (*shape) {
        if (!JSON_NODE_HOLDS_ARRAY(node) ||
            json_array_get_length(json_node_get_array(node)) != (guint)*shape)
            return FAIL("\"%s\" needs an array of %d where it has something else", member->name,
                        *shape);
        for (int i = 0; i < *shape; i++)
            if (!read_value(json_array_get_element(json_node_get_array(node), (guint)i), member,
                            shape + 1, to + i * value_size(member, shape + 1), error))
                return FALSE;
        return TRUE;
    }
    if (member->object)
        return JSON_NODE_HOLDS_OBJECT(node)
                   ? read_members(json_node_get_object(node), member->object, to, error)
                   : FAIL("\"%s\" needs an object where it has something else", member->name);

    const GType type = json_node_get_value_type(node);
    if ((type != G_TYPE_DOUBLE && type != G_TYPE_INT64) ||
        !(fabs(json_node_get_double(node)) < LARGEST))
        return FAIL("\"%s\" holds something other than a number within 10,000 of zero",
                    member->name);
    *(float *)to = (float)json_node_get_double(node);
    return TRUE;
}

/* What is left out stays as it is. What is misspelt is refused, not ignored. */
static gboolean read_members(JsonObject *object, const Member *members, char *to, GError **error)
{
    JsonObjectIter iterator;
    const char *name = NULL;
    JsonNode *node = NULL;

    json_object_iter_init(&iterator, object);
    while (json_object_iter_next(&iterator, &name, &node)) {
        const Member *member = members;
        while (member->name && g_ascii_strcasecmp(member->name, name))
            member++;
        if (!member->name && (members != document_members || !g_str_equal(name, VERSION_KEY)))
            return FAIL("\"%s\" is not a part of a grade", name);
        if (member->name && !read_value(node, member, member->shape, to + member->offset, error))
            return FALSE;
    }
    return TRUE;
}

/* NOLINTEND(misc-no-recursion) */

char *regrade_grade_to_json(const RegradeGrade *grade, const RegradeFilters *filters)
{
    const Document document = {*grade, filters ? *filters : (RegradeFilters){0}};
    g_autoptr(JsonBuilder) builder = json_builder_new();

    json_builder_begin_object(builder);
    json_builder_add_int_value(json_builder_set_member_name(builder, VERSION_KEY), VERSION);
    write_members(builder, document_members, (const char *)&document,
                  filters ? "field" : "filters");
    json_builder_end_object(builder);

    g_autoptr(JsonNode) root = json_builder_get_root(builder);
    return json_to_string(root, TRUE);
}

static gboolean is_zero(const float *values, size_t size)
{
    for (size_t i = 0; i < size / sizeof(float); i++)
        if (values[i] != 0)
            return FALSE;
    return TRUE;
}

gboolean rg_grade_parse(RegradeGrade *grade, const char *text, gsize length, GError **error)
{
    const gsize mark = length >= 3 && !memcmp(text, "\xef\xbb\xbf", 3) ? 3 : 0;
    g_autoptr(JsonObject) object =
        rg_json_parse_object(length ? text + mark : "", length - mark, error);
    Document document = {.filters.amount = 1};

    if (!object)
        return FALSE;
    JsonNode *version = json_object_get_member(object, VERSION_KEY);
    if (!version || !JSON_NODE_HOLDS_VALUE(version) || json_node_get_double(version) != VERSION)
        return FAIL("it lacks \"" VERSION_KEY
                    "\": %d, which marks the grades that this release reads",
                    VERSION);
    if (!read_members(object, document_members, (char *)&document, error))
        return FALSE;
    if (!is_zero(document.filters.cubic[0],
                 sizeof document.filters - offsetof(RegradeFilters, cubic))) {
        if (!is_zero(document.grade.field[0][0][0], sizeof document.grade.field))
            return FAIL(
                "it has both a field and the filters that would make one; keep one of them");
        regrade_grade_set_filters(&document.grade, &document.filters);
    }
    *grade = document.grade;
    return TRUE;
}

gboolean regrade_grade_load(RegradeGrade *grade, const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = rg_file_map(path, MAX_FILE_BYTES, error);

    if (bytes &&
        rg_grade_parse(grade, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), error))
        return TRUE;
    g_autofree char *name = g_filename_display_name(path);
    g_prefix_error(error, "Cannot use the grade \"%s\": ", name);
    return FALSE;
}
