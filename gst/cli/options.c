#include "options.h"

#include "error.h"

const char *const task_names[TASK_COUNT] = {"enhance", "unfilter"};
static const char *const element_names[TASK_COUNT] = {"lpfenhance", "cairunfilter"};

gboolean task_from_name(const char *name, RegradeTask *task, GError **error)
{
    for (*task = 0; (int)*task < TASK_COUNT; ++*task)
        if (g_str_equal(name, task_names[*task]))
            return TRUE;
    return FAIL_USAGE("--task takes enhance or unfilter, not \"%s\"", name);
}

GstElement *element_for(RegradeTask task, const GstStructure *properties)
{
    GstElement *element = gst_object_ref_sink(gst_element_factory_make(element_names[task], NULL));

    for (int i = 0; properties && i < gst_structure_n_fields(properties); i++) {
        const char *name = gst_structure_nth_field_name(properties, (guint)i);
        if (g_object_class_find_property(G_OBJECT_GET_CLASS(element), name))
            g_object_set_property(G_OBJECT(element), name,
                                  gst_structure_get_value(properties, name));
    }
    return element;
}

typedef struct {
    GHashTable *specs; /* by the name of the option */
    GStringChunk *texts;
    GstStructure *properties;
} Parser;

/* What a property takes, as in "0..1" or "auto|cpu|cuda". */
static char *describe_values(const GParamSpec *spec)
{
    if (G_IS_PARAM_SPEC_DOUBLE(spec))
        return g_strdup_printf("%g..%g", G_PARAM_SPEC_DOUBLE(spec)->minimum,
                               G_PARAM_SPEC_DOUBLE(spec)->maximum);
    if (G_IS_PARAM_SPEC_STRING(spec))
        return g_strdup(g_str_has_prefix(spec->name, "look") ? "NAME" : "FILE");
    if (!G_IS_PARAM_SPEC_ENUM(spec))
        return g_strdup("N");

    GString *nicks = g_string_new(NULL);
    for (const GEnumValue *value = G_PARAM_SPEC_ENUM(spec)->enum_class->values; value->value_nick;
         value++)
        g_string_append_printf(nicks, "%s%s", nicks->len ? "|" : "", value->value_nick);
    return g_string_free(nicks, FALSE);
}

static gboolean take_option(const char *option, const char *text, void *data, GError **error)
{
    const Parser *parser = data;
    GParamSpec *spec = g_hash_table_lookup(parser->specs, option + strlen("--"));
    g_auto(GValue) value = G_VALUE_INIT;

    g_value_init(&value, spec->value_type);
    if (G_IS_PARAM_SPEC_BOOLEAN(spec)) {
        g_value_set_boolean(&value, !G_PARAM_SPEC_BOOLEAN(spec)->default_value);
    } else if (G_IS_PARAM_SPEC_STRING(spec)) {
        g_value_set_string(&value, text);
    } else if (!*text || !gst_value_deserialize(&value, text) ||
               g_param_value_validate(spec, &value)) {
        g_autofree char *values = describe_values(spec);
        return FAIL_USAGE("%s takes %s, not \"%s\"", option,
                          g_str_equal(values, "N") ? "a whole number in its range" : values, text);
    }
    gst_structure_set_value(parser->properties, spec->name, &value);
    return TRUE;
}

/* A switch that is on by default gets an option that turns it off. */
static void add_option(GOptionGroup *group, const Parser *parser, GParamSpec *spec)
{
    const gboolean is_switch = G_IS_PARAM_SPEC_BOOLEAN(spec);
    const gboolean is_on = is_switch && G_PARAM_SPEC_BOOLEAN(spec)->default_value;
    g_autofree char *name = g_strconcat(is_on ? "no-" : "", spec->name, NULL);
    g_autofree char *values = describe_values(spec);
    g_autofree char *usual = is_switch || G_IS_PARAM_SPEC_STRING(spec) ? NULL
                             : G_IS_PARAM_SPEC_DOUBLE(spec)
                                 ? g_strdup_printf("%g", G_PARAM_SPEC_DOUBLE(spec)->default_value)
                                 : gst_value_serialize(g_param_spec_get_default_value(spec));
    g_autofree char *help =
        usual ? g_strdup_printf("%s (%s)", g_param_spec_get_blurb(spec), usual)
              : g_strconcat(is_on ? "Turn off: " : "", g_param_spec_get_blurb(spec), NULL);
    const GOptionEntry entries[] = {
        {g_string_chunk_insert(parser->texts, name), 0,
         is_switch ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK,
         take_option, g_string_chunk_insert(parser->texts, help),
         is_switch ? NULL : g_string_chunk_insert(parser->texts, values)},
        G_OPTION_ENTRY_NULL,
    };

    if (g_hash_table_insert(parser->specs, (char *)entries[0].long_name, spec))
        g_option_group_add_entries(group, entries);
}

static void add_properties(GOptionGroup *group, const Parser *parser, RegradeTask task)
{
    g_autoptr(GstElement) element = element_for(task, NULL);
    guint count = 0;
    g_autofree GParamSpec **specs =
        g_object_class_list_properties(G_OBJECT_GET_CLASS(element), &count);

    /* Those of GStreamer's base classes mean nothing here, and the messages are the command's. */
    for (guint i = 0; i < count; i++)
        if (specs[i]->flags & G_PARAM_WRITABLE &&
            !g_type_is_a(g_type_from_name("GstBaseTransform"), specs[i]->owner_type) &&
            !g_str_equal(specs[i]->name, "post-messages"))
            add_option(group, parser, specs[i]);
}

GstStructure *options_parse(const Syntax *syntax, int argc, char **argv, GError **error)
{
    g_autoptr(GHashTable) specs = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GStringChunk) texts = g_string_chunk_new(1024);
    g_autoptr(GstStructure) properties = gst_structure_new_empty("properties");
    g_autoptr(GOptionContext) context = g_option_context_new(syntax->operands);
    Parser parser = {specs, texts, properties};
    GOptionGroup *group = g_option_group_new("", "", "", &parser, NULL);

    g_option_group_add_entries(group, syntax->entries);
    for (int task = 0; task < TASK_COUNT; task++)
        if (syntax->tasks & 1U << task)
            add_properties(group, &parser, (RegradeTask)task);
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context, syntax->summary);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return NULL;

    /* GLib leaves the "--" in place if something like an option follows it. */
    for (int i = 1; i < argc; i++) {
        if (g_str_equal(argv[i], "--")) {
            memmove(argv + i, argv + i + 1, (gsize)(--argc - i) * sizeof *argv);
            break;
        }
    }
    if (argc - 1 == syntax->operand_count)
        return g_steal_pointer(&properties);
    (void)FAIL_USAGE("Usage: %s [OPTION...] %s", g_get_prgname(), syntax->operands);
    return NULL;
}
