/* Every instruction set and layout against the reference. It speaks TAP by itself, so that it can
 * be cross-compiled with nothing but a C library. */
#include "kernels/cpu.h"
#include "kernels/denoise/plan.h"
#include "tests/support/reference.h"

#include <stdio.h>
#include <stdlib.h>

static const int sizes[][2] = {{1, 1},   {2, 2},   {3, 5},   {31, 4},  {32, 2},
                               {33, 33}, {70, 19}, {515, 6}, {131, 37}};

enum { SIZES = sizeof sizes / sizeof *sizes };

typedef bool Check(const RgKernels *kernels, Dice *dice, const RgFrame *in, RgFrame *out);

static void render(const RgKernels *kernels, const RgFrame *in, RgFrame *out,
                   const RgPlacedGrade *placed, float strength)
{
    const RgRenderJob job = {*in, out->planes, placed, strength, rg_grade_stages(&placed->grade)};
    kernels->render[in->layout](&job, 0, rg_block_row_count(in));
}

static bool is_within_one_level(const RgKernels *kernels, Dice *dice, const RgFrame *in,
                                RgFrame *out)
{
    RgPlacedGrade placed = {.zoom = {(float)roll(dice, 0.9, 1.5), (float)roll(dice, 0.9, 1.5)}};
    const float strength = (float)fmin(roll(dice, 0.3, 1.7), 1);

    random_grade(dice, &placed.grade);
    if (roll(dice, 0, 1) < 0.3)
        memset(placed.grade.first_curve, 0, sizeof placed.grade.first_curve);
    if (roll(dice, 0, 1) < 0.3)
        memset(placed.grade.field, 0, sizeof placed.grade.field);
    render(kernels, in, out, &placed, strength);
    /* A level of 16 bits is near the precision of a float; one of 12 is asked of them. */
    return render_error(in, out, &placed, strength) < (rg_layouts[in->layout].depth > 12 ? 16 : 1);
}

static bool identity_is_exact(const RgKernels *kernels, Dice *dice, const RgFrame *in, RgFrame *out)
{
    const RgPlacedGrade identity = {.zoom = {1, 1}};

    (void)dice;
    render(kernels, in, out, &identity, 1);
    return frames_equal(in, out);
}

static bool in_place_is_the_same(const RgKernels *kernels, Dice *dice, const RgFrame *in,
                                 RgFrame *out)
{
    RgPlacedGrade placed = {.zoom = {1, 1}};
    RgFrame apart = frame_copy(in);

    random_grade(dice, &placed.grade);
    render(kernels, in, &apart, &placed, 1);
    render(kernels, out, out, &placed, 1);
    const bool same = frames_equal(&apart, out);
    frame_free(&apart);
    return same;
}

/* Denoises a few frames of noise, under a gain. */
static RgRenderJob denoised(const RgKernels *kernels, Dice dice, const RgFrame *in, double noise,
                            void *block)
{
    static const RgPlacedGrade gain = {{.matrix = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}}, {1, 1}};
    RgRenderJob job = {frame_copy(in), .placed = &gain, .strength = 1, .stages = RG_STAGE_ANY};

    rg_denoise_plan(&job.denoise, in, block);
    job.denoise.amount = 1;
    job.out = job.in.planes;
    for (job.denoise.age = 0; job.denoise.age < 3; job.denoise.age++) {
        frame_fill_with_noise(&dice, &job.in, noise);
        for (int pass = 0; pass < RG_DENOISE_PASSES; pass++)
            for (int task = rg_denoise_tasks(&job.denoise, pass, 2) - 1; task >= 0; task--)
                kernels->denoise(&job, pass, task, 2);
    }
    kernels->render[in->layout](&job, 0, rg_block_row_count(in));
    return job;
}

/* The scalar kernels work in 32 bits, so with noise from black to white this finds any overflow. */
static bool denoises_as_scalar(const RgKernels *kernels, Dice *dice, const RgFrame *in,
                               RgFrame *out)
{
    const size_t size = rg_denoise_plan(&(RgDenoise){0}, in, NULL);
    const double noise = roll(dice, 0, 1) < 0.3 ? 10 : 0.03;
    void *blocks[2] = {calloc(1, size), memset(malloc(size), 0x7f, size)};
    const RgKernels *list[RG_MAX_KERNELS], **scalar = list;

    (void)out;
    for (rg_kernels_list(list); scalar[1];)
        scalar++;
    RgRenderJob found = denoised(kernels, *dice, in, noise, blocks[0]),
                wanted = denoised(*scalar, *dice, in, noise, blocks[1]);
    const bool same =
        frames_distance(&found.in, &wanted.in) <= (rg_layouts[in->layout].depth > 12 ? 64 : 1);
    frame_free(&found.in);
    frame_free(&wanted.in);
    free(blocks[0]);
    free(blocks[1]);
    return same;
}

static bool holds_everywhere(Check *check, const RgKernels *kernels)
{
    static const double matrices[][2] = {{0.299, 0.114}, {0.2126, 0.0722}, {0.2627, 0.0593}};
    Dice dice = {{1, 2, 3}};
    bool holds = true;

    for (int layout = 0; layout < RG_LAYOUT_COUNT; layout++) {
        for (int i = 0; i < SIZES; i++) {
            RgFrame in = random_frame(&dice, (RgLayoutName)layout, sizes[i][0], sizes[i][1], i % 2,
                                      matrices[i % 3][0], matrices[i % 3][1]);
            RgFrame out = frame_copy(&in);
            if (!check(kernels, &dice, &in, &out)) {
                printf("# fails in layout %d at %dx%d\n", layout, in.width, in.height);
                holds = false;
            }
            frame_free(&in);
            frame_free(&out);
        }
    }
    return holds;
}

int main(void)
{
    static const struct {
        const char *name;
        Check *check;
    } checks[] = {{"is-within-one-level", is_within_one_level},
                  {"identity-is-exact", identity_is_exact},
                  {"in-place-is-the-same", in_place_is_the_same},
                  {"denoises-as-scalar", denoises_as_scalar}};
    const RgKernels *list[RG_MAX_KERNELS];
    int count = 0, failures = 0;

    rg_kernels_list(list);
    for (int target = 0; list[target]; target++) {
        for (size_t i = 0; i < sizeof checks / sizeof *checks; i++) {
            const bool holds = holds_everywhere(checks[i].check, list[target]);
            printf("%sok %d /render/%s/%s\n", holds ? "" : "not ", ++count, list[target]->name,
                   checks[i].name);
            failures += !holds;
        }
    }
    printf("1..%d\n", count);
    return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}
