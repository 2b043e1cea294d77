#include "options.h"

#include "error.h"

const char *const task_names[TASK_COUNT] = {"enhance", "unfilter"};
static const RegradeConfig defaults = REGRADE_CONFIG_DEFAULT;

gboolean task_from_name(const char *name, RegradeTask *task, GError **error)
{
    for (*task = 0; (int)*task < TASK_COUNT; ++*task)
        if (g_str_equal(name, task_names[*task]))
            return TRUE;
    return FAIL_USAGE("--task takes enhance or unfilter, not \"%s\"", name);
}

/* A switch that is on by default gets an option that turns it off. */
static gboolean is_negated(const RegradeProperty *property)
{
    return property->type == REGRADE_TYPE_BOOLEAN &&
           G_STRUCT_MEMBER(gboolean, &defaults, property->offset);
}

/* What a property takes, as in "0..1" or "auto|cpu|cuda". */
static char *describe_values(const RegradeProperty *property)
{
    if (property->type == REGRADE_TYPE_DOUBLE)
        return g_strdup_printf("%g..%g", property->minimum, property->maximum);
    if (property->type == REGRADE_TYPE_NAME || property->type == REGRADE_TYPE_PATH)
        return g_strdup(property->type == REGRADE_TYPE_NAME ? "NAME" : "FILE");
    if (property->type != REGRADE_TYPE_ENUM)
        return g_strdup("N");

    GString *nicks = g_string_new(NULL);
    for (const GEnumValue *choice = property->choices; choice->value_nick; choice++)
        g_string_append_printf(nicks, "%s%s", nicks->len ? "|" : "", choice->value_nick);
    return g_string_free(nicks, FALSE);
}

/* The blurb, and the default where that is a number or a choice. */
static char *describe_option(const RegradeProperty *property)
{
    const void *usual = G_STRUCT_MEMBER_P(&defaults, property->offset);

    if (property->type == REGRADE_TYPE_DOUBLE)
        return g_strdup_printf("%s (%g)", property->blurb, *(const double *)usual);
    if (property->type == REGRADE_TYPE_INT || property->type == REGRADE_TYPE_UINT)
        return g_strdup_printf("%s (%d)", property->blurb, *(const int *)usual);
    if (property->type == REGRADE_TYPE_ENUM)
        return g_strdup_printf("%s (%s)", property->blurb,
                               property->choices[*(const int *)usual].value_nick);
    return g_strconcat(is_negated(property) ? "Turn off: " : "", property->blurb, NULL);
}

/* Stores the value that `text` spells. False if it spells none that the property takes. */
static gboolean parse_value(const RegradeProperty *property, const char *text, void *member)
{
    char *end = NULL;
    double number = 0;

    switch (property->type) {
    case REGRADE_TYPE_BOOLEAN:
        *(gboolean *)member = !is_negated(property);
        return TRUE;
    case REGRADE_TYPE_NAME:
    case REGRADE_TYPE_PATH:
        *(const char **)member =
            *text || property->type == REGRADE_TYPE_NAME ? g_intern_string(text) : NULL;
        return TRUE;
    case REGRADE_TYPE_ENUM:
        for (const GEnumValue *choice = property->choices; choice->value_nick; choice++) {
            if (g_str_equal(text, choice->value_nick)) {
                *(int *)member = choice->value;
                return TRUE;
            }
        }
        return FALSE;
    case REGRADE_TYPE_DOUBLE:
        *(double *)member = number = g_ascii_strtod(text, &end);
        break;
    case REGRADE_TYPE_INT:
    case REGRADE_TYPE_UINT:
        number = (double)g_ascii_strtoll(text, &end, 0);
        *(int *)member = (int)CLAMP(number, property->minimum, property->maximum);
        break;
    }
    return *text && !*end && number >= property->minimum && number <= property->maximum;
}

typedef struct {
    GHashTable *properties; /* by the name of the option */
    Options *options;
} Parser;

static gboolean take_option(const char *option, const char *text, void *data, GError **error)
{
    const Parser *parser = data;
    const RegradeProperty *property =
        g_hash_table_lookup(parser->properties, option + strlen("--"));
    g_autofree char *values = describe_values(property);
    Options *options = parser->options;

    for (int task = 0; task < TASK_COUNT; task++)
        if (property->tasks & 1U << task &&
            !parse_value(property, text,
                         G_STRUCT_MEMBER_P(&options->configs[task], property->offset)))
            return FAIL_USAGE("%s takes %s, not \"%s\"", option,
                              g_str_equal(values, "N") ? "a whole number in its range" : values,
                              text);
    if (!options->first_given)
        options->first_given = property->name;
    options->mode_given |= g_str_equal(property->name, "mode");
    return TRUE;
}

static void add_option(GOptionGroup *group, const Parser *parser, const RegradeProperty *property)
{
    const gboolean is_switch = property->type == REGRADE_TYPE_BOOLEAN;
    g_autofree char *name = g_strconcat(is_negated(property) ? "no-" : "", property->name, NULL);
    g_autofree char *values = describe_values(property), *help = describe_option(property);
    const GOptionEntry entries[] = {
        {g_intern_string(name), 0, is_switch ? G_OPTION_FLAG_NO_ARG : G_OPTION_FLAG_FILENAME,
         G_OPTION_ARG_CALLBACK, take_option, g_intern_string(help),
         is_switch ? NULL : g_intern_string(values)},
        G_OPTION_ENTRY_NULL,
    };

    g_hash_table_insert(parser->properties, (char *)entries[0].long_name, (void *)property);
    g_option_group_add_entries(group, entries);
}

gboolean options_parse(Options *options, const Syntax *syntax, int argc, char **argv,
                       GError **error)
{
    g_autoptr(GHashTable) properties = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GOptionContext) context = g_option_context_new(syntax->operands);
    Parser parser = {properties, options};
    GOptionGroup *group = g_option_group_new("", "", "", &parser, NULL);

    *options = (Options){{defaults, defaults}};
    options->configs[REGRADE_TASK_UNFILTER].task = REGRADE_TASK_UNFILTER;
    g_option_group_add_entries(group, syntax->entries);
    for (const RegradeProperty *property = regrade_properties(); property->name; property++)
        if (property->tasks & syntax->tasks)
            add_option(group, &parser, property);
    g_option_context_set_main_group(context, group);
    g_option_context_set_summary(context, syntax->summary);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return FALSE;

    /* GLib leaves the "--" in place if something like an option follows it. */
    for (int i = 1; i < argc; i++) {
        if (g_str_equal(argv[i], "--")) {
            memmove(argv + i, argv + i + 1, (gsize)(--argc - i) * sizeof *argv);
            break;
        }
    }
    return argc - 1 == syntax->operand_count ||
           FAIL_USAGE("Usage: %s [OPTION...] %s", g_get_prgname(), syntax->operands);
}
