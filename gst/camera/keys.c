#include "keys.h"

#include <math.h>
#include <regrade.h>

static const double EXPOSURE_STEP = 0.1; /* stops */
static const double WARMTH_STEP = 0.05;

static void nudge(GObject *enhancer, const char *name, double step)
{
    const GParamSpecDouble *range =
        G_PARAM_SPEC_DOUBLE(g_object_class_find_property(G_OBJECT_GET_CLASS(enhancer), name));
    double value = 0;

    g_object_get(enhancer, name, &value, NULL);
    /* Whole steps, so that the way back ends at exactly zero. */
    value = (double)(lround(value / step) + 1) * step;
    g_object_set(enhancer, name, value ? CLAMP(value, range->minimum, range->maximum) : 0.0, NULL);
}

static void toggle(GObject *enhancer, const char *name, int on, int off)
{
    int value = 0;

    g_object_get(enhancer, name, &value, NULL);
    g_object_set(enhancer, name, value == on ? off : on, NULL);
}

void keys_press(GObject *enhancer, int key)
{
    if (key == KEY_UP || key == KEY_DOWN)
        nudge(enhancer, "exposure", key == KEY_UP ? EXPOSURE_STEP : -EXPOSURE_STEP);
    else if (key == KEY_RIGHT || key == KEY_LEFT)
        nudge(enhancer, "warmth", key == KEY_RIGHT ? WARMTH_STEP : -WARMTH_STEP);
    else if (key == '0')
        g_object_set(enhancer, "exposure", 0.0, "warmth", 0.0, NULL);
    else if (key == 'h')
        toggle(enhancer, "hold", TRUE, FALSE);
    else if (key == 's')
        toggle(enhancer, "view", REGRADE_VIEW_SPLIT, REGRADE_VIEW_OUTPUT);
}

char *keys_describe(GObject *enhancer)
{
    double exposure = 0, warmth = 0;
    gboolean hold = FALSE;
    int view = 0;

    g_object_get(enhancer, "exposure", &exposure, "warmth", &warmth, "hold", &hold, "view", &view,
                 NULL);
    return g_strdup_printf("exposure %+.1f  warmth %+.2f%s%s", exposure, warmth,
                           hold ? "  held" : "", view == REGRADE_VIEW_SPLIT ? "  split" : "");
}
