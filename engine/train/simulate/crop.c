#include "crop.h"

#include "kernels/scene/view.h"

#define GAMMA 2.2f

/* A sensor in the dark, whose signal has been amplified to the target's brightness. */
typedef struct {
    float shot, read; /* the variance of its noise is shot * signal + read^2 */
} Sensor;

static Colour colour_at(const Photo *photo, int x, int y)
{
    const guint8 *rgb = photo->rgbx[y * photo->width + x];
    return (Colour){rgb[0], rgb[1], rgb[2]} / 255;
}

static void sense(float *planes, int side, int pixel, Colour colour, Sensor sensor, GRand *rng)
{
    const int x = pixel % side, y = pixel / side;
    const float signal = powf(colour[x % 2 + y % 2], GAMMA);
    const float noise = bell(rng, sqrtf(sensor.shot * signal + sensor.read * sensor.read));

    planes[(y / 2 * (side / 2) + x / 2) * RG_VECTOR + y % 2 * 2 + x % 2] =
        rg_clamp(signal + noise, 0, 1);
}

void crop_make(float *input, float *target, const CropPlan *plan, const Photo *photo,
               const GPtrArray *looks, GRand *rng)
{
    const int side = plan->side;
    const int width = plan->whole ? photo->width : MIN(side, photo->width);
    const int height = plan->whole ? photo->height : MIN(side, photo->height);
    const int left = g_rand_int_range(rng, 0, photo->width - width + 1);
    const int top = g_rand_int_range(rng, 0, photo->height - height + 1);
    const unsigned turns = !plan->whole ? 8 : with_probability(rng, 0.5f) ? 4 : 1;
    const unsigned orientation = g_rand_int(rng) % turns;
    const Look *look = looks ? looks->pdata[g_rand_int(rng) % looks->len] : NULL;
    const float amplification = log_uniform(rng, 10, 100);
    const Sensor sensor = {1e-4f * amplification, 2e-4f * amplification};

    memset(input, 0, (size_t)side * (size_t)side / (plan->raw ? 4 : 1) * sizeof(RgVector));
    for (int pixel = 0; pixel < side * side; pixel++) {
        int x, y;

        orient(orientation, side, pixel, &x, &y);
        x = left + rg_lattice(x, side, width);
        y = top + rg_lattice(y, side, height);
        const Colour wanted = colour_at(photo->target ? photo->target : photo, x, y);
        Colour given = colour_at(photo, x, y);
        if (look)
            given = look_at(look, given, ((float)x + 0.5f) / (float)photo->width,
                            ((float)y + 0.5f) / (float)photo->height);
        vector_store(target + (ptrdiff_t)pixel * RG_VECTOR,
                     (RgVector){wanted[0], wanted[1], wanted[2]});
        if (plan->raw)
            sense(input, side, pixel, given, sensor, rng);
        else
            vector_store(input + (ptrdiff_t)pixel * RG_VECTOR,
                         (RgVector){given[0], given[1], given[2]});
    }
}

Photo *crop_show(const float *vectors, int side, bool raw)
{
    Photo *photo = photo_new(side, side);

    for (int pixel = 0; pixel < side * side; pixel++) {
        const int own = raw ? pixel / side / 2 * (side / 2) + pixel % side / 2 : pixel;
        for (int c = 0; c < 3; c++)
            photo->rgbx[pixel][c] = photo_level(vectors[own * RG_VECTOR + (raw && c == 2 ? 3 : c)]);
    }
    return photo;
}
