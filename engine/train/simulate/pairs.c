/* Examples for the video models from pairs of photos. */
#include "sample.h"

#define CLEAN_SHARE 0.3f
#define NOISE (0.5f / 255)

static void crop_both(Sample *sample, const Photo *pair, GRand *rng)
{
    const float size = uniform(rng, 0.6f, 1.3f);
    g_autoptr(GRand) same = g_rand_copy(rng);

    canvas_crop(&sample->given, pair, size, rng);
    canvas_crop(&sample->wanted, pair->target, size, same);
}

void sample_from_pair(Sample *sample, const Photo *pair, RgHeadsKind heads, bool varied, GRand *rng)
{
    if (varied) {
        crop_both(sample, pair, rng);
    } else {
        canvas_fill(&sample->given, pair);
        canvas_fill(&sample->wanted, pair->target);
    }
    sample->label = heads == RG_HEADS_CAIR ? CAIR_FIRST_LOOK : true;
    sample->weakness = 0;
    sample->noise = NOISE;
    if (heads == RG_HEADS_CAIR && with_probability(rng, CLEAN_SHARE)) {
        sample->given = sample->wanted;
        sample->label = CAIR_NONE;
    } else if (heads == RG_HEADS_LPF && varied) {
        /* The same edit would have been wanted of a slightly different shot. This keeps a few
         * hundred pairs from being learned by heart. */
        Adjustment shot = {0};
        add_to_all(shot.stops, bell(rng, 0.3f));
        add_tint(shot.stops, 0.1f, rng);
        canvas_adjust(&sample->given, &shot);
    }
}
