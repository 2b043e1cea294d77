#include "effect.h"

#include <math.h>

enum { SIDE = 16, POINTS = SIDE * SIDE };

#define GAMMA 2.2
#define FLOOR 1e-3 /* added to both sides of a ratio, for black pictures */

/* The least changes that are worth a word. */
#define NOTABLE_STOPS 0.15
#define NOTABLE_SHADOW_STOPS 0.5 /* beyond the whole picture's */
#define NOTABLE_CONTRAST 1.12
#define NOTABLE_SATURATION 1.3
#define NOTABLE_COLOUR 0.04

/* Y', Cb and Cr of one point of the lattice. */
static void read_point(const AVFrame *picture, int point, double ycc[3])
{
    const AVPixFmtDescriptor *format = av_pix_fmt_desc_get(picture->format);
    const int x = (2 * (point % SIDE) + 1) * picture->width / (2 * SIDE),
              y = (2 * (point / SIDE) + 1) * picture->height / (2 * SIDE);
    double own[3] = {0, 0.5, 0.5};

    for (int c = 0; c < (format->nb_components < 3 ? 1 : 3); c++) {
        guint16 code = 0;
        av_read_image_line(&code, (const guint8 **)picture->data, picture->linesize, format,
                           c ? x >> format->log2_chroma_w : x, c ? y >> format->log2_chroma_h : y,
                           c, 1, 0);
        own[c] = ldexp(code, -format->comp[c].depth);
    }
    if (picture_is_rgb(picture->format)) {
        ycc[0] = 0.2126 * own[0] + 0.7152 * own[1] + 0.0722 * own[2];
        ycc[1] = (own[2] - ycc[0]) / 1.8556;
        ycc[2] = (own[0] - ycc[0]) / 1.5748;
        return;
    }
    const gboolean limited =
        picture_describe(picture, REGRADE_UPRIGHT).range == REGRADE_RANGE_LIMITED;
    ycc[0] = limited ? fmax((256 * own[0] - 16) / 219, 0) : own[0];
    for (int c = 1; c < 3; c++)
        ycc[c] = (own[c] - 0.5) * (limited ? 256.0 / 224 : 1);
}

typedef struct {
    double ycc[POINTS][3], mean[3];
} Points;

static void read_points(Points *points, const AVFrame *picture)
{
    memset(points->mean, 0, sizeof points->mean);
    for (int i = 0; i < POINTS; i++) {
        read_point(picture, i, points->ycc[i]);
        for (int c = 0; c < 3; c++)
            points->mean[c] += points->ycc[i][c] / POINTS;
    }
}

static void add_tones(Tones *tones, const Points *points, const Points *input)
{
    for (int i = 0; i < POINTS; i++) {
        const double *ycc = points->ycc[i];
        tones->luma += ycc[0];
        tones->shadows += input->ycc[i][0] < input->mean[0] ? ycc[0] : 0;
        tones->spread += fabs(ycc[0] - points->mean[0]);
        tones->colour_spread += hypot(ycc[1] - points->mean[1], ycc[2] - points->mean[2]);
        tones->blue += ycc[1];
        tones->red += ycc[2];
    }
}

void effect_add(Effect *effect, const AVFrame *before, const AVFrame *after)
{
    Points input, output;

    effect->frames++;
    if (!after)
        return;
    effect->changed++;
    read_points(&input, before);
    read_points(&output, after);
    add_tones(&effect->before, &input, &input);
    add_tones(&effect->after, &output, &input);
}

typedef struct {
    double stops, shadow_stops, contrast, saturation, warmth, tint;
} Changes;

static double ratio(double after, double before)
{
    return (after + FLOOR) / (before + FLOOR);
}

static Changes changes_of(const Effect *effect)
{
    const Tones *before = &effect->before, *after = &effect->after;
    const double gain = ratio(after->luma, before->luma), luma = after->luma + FLOOR;
    /* A cast is what moves the mean colour, beyond what scaling all colours does. */
    const double colour_gain = ratio(after->colour_spread, before->colour_spread),
                 kept = before->colour_spread > FLOOR ? colour_gain : gain;
    const double blue = (after->blue - kept * before->blue) / luma,
                 red = (after->red - kept * before->red) / luma;

    return (Changes){GAMMA * log2(gain),
                     GAMMA * log2(ratio(after->shadows, before->shadows)),
                     ratio(after->spread, gain * before->spread),
                     kept / gain,
                     red - blue,
                     red + blue};
}

static void add_phrase(GString *text, gboolean notable, const char *phrase)
{
    if (notable)
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", phrase);
}

char *effect_describe(const Effect *effect)
{
    const Changes changes = changes_of(effect);
    GString *text = g_string_new(NULL);

    if (fabs(changes.stops) >= NOTABLE_STOPS)
        g_string_printf(text, "%.1f stops %s", fabs(changes.stops),
                        changes.stops > 0 ? "brighter" : "darker");
    add_phrase(text, changes.shadow_stops - fmax(changes.stops, 0) >= NOTABLE_SHADOW_STOPS,
               "shadows lifted");
    add_phrase(text, changes.contrast >= NOTABLE_CONTRAST, "more contrast");
    add_phrase(text, changes.saturation >= NOTABLE_SATURATION, "more colour");
    add_phrase(text, changes.saturation <= 1 / NOTABLE_SATURATION, "less colour");
    add_phrase(text, fabs(changes.warmth) >= NOTABLE_COLOUR,
               changes.warmth > 0 ? "warmer" : "cooler");
    add_phrase(text, fabs(changes.tint) >= NOTABLE_COLOUR,
               changes.tint > 0 ? "less green" : "greener");
    add_phrase(text, !text->len, "slightly retouched");
    if (effect->changed < effect->frames)
        g_string_append_printf(text, ", in %u of %u frames", effect->changed, effect->frames);
    return g_string_free(text, FALSE);
}

JsonObject *effect_to_json(const Effect *effect)
{
    const Changes changes = changes_of(effect);
    JsonObject *object = json_object_new();

    json_object_set_int_member(object, "changed_frames", effect->changed);
    json_set_number(object, "stops", changes.stops);
    json_set_number(object, "shadow_stops", changes.shadow_stops);
    json_set_number(object, "contrast", changes.contrast);
    json_set_number(object, "saturation", changes.saturation);
    json_set_number(object, "warmth", changes.warmth);
    json_set_number(object, "tint", changes.tint);
    return object;
}
