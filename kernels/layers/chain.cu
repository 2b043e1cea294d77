/* Runs a chain of basic operations in one launch. A block is the team for one output pixel. */
#define RG_CHAINED
#include "../launch.h"
#include "basic.h"

/* The terms of a patch from `start` on, in fours, for one part of a convolution's channels and one
 * pixel. A few neighbouring threads share each output's dot product. */
RG_INLINE void convolve_from(const RgOp *op, const RgMemory *memory, int pixel, int part, int parts,
                             int start)
{
    __shared__ float4 patch[RG_CHAIN_PATCH / 4];
    const int whole = rg_patch_size(op) / 4, length = rg_min_int(whole - start, RG_CHAIN_PATCH / 4);
    const int depth = op->in[0].channels / 4, outputs = (op->out.channels + parts - 1) / parts;
    const int end = rg_min_int((part + 1) * outputs, op->out.channels);
    const RgSpot window = rg_window(op, pixel);
    float *out = rg_pixel(memory, &op->out, pixel);
    int sharing = 1;

    TEAM_FOR (i, length) {
        const int place = (start + i) / depth;
        const int tap = rg_tap(op, window, place / op->size, place % op->size);
        patch[i] = tap < 0
                       ? float4{}
                       : ((const float4 *)rg_pixel(memory, &op->in[0], tap))[(start + i) % depth];
    }
    while (sharing < WARP_SIZE && 2 * sharing <= length && 2 * sharing * outputs <= TEAM_SIZE)
        sharing *= 2;
    team_sync();

    for (int first = part * outputs; first < end; first += TEAM_SIZE / sharing) {
        const int own = first + TEAM_RANK / sharing, c = rg_min_int(own, end - 1);
        const bool stores = own < end && TEAM_RANK % sharing == 0;
        const float4 *weight = (const float4 *)(memory->weights + op->weight) + c * whole + start;
        const float skip = op->in[1].channels ? rg_pixel(memory, &op->in[1], pixel)[c] : 0;
        const float bias = op->bias == RG_ABSENT ? 0 : __ldg(memory->weights + op->bias + c);
        float sum = start && stores ? out[c] : 0;

#pragma unroll 8
        for (int i = TEAM_RANK % sharing; i < length; i += sharing) {
            const float4 w = __ldg(weight + i), v = patch[i];
            sum += w.x * v.x + w.y * v.y + w.z * v.z + w.w * v.w;
        }
        for (int distance = sharing / 2; distance; distance /= 2)
            sum += __shfl_xor_sync(~0U, sum, distance);
        if (stores)
            out[c] = start + length < whole ? sum : activate(op->activation, sum + skip + bias);
    }
}

#define FORWARD_CASE(kind, pass, backward)                                                         \
    case RG_OP_##kind:                                                                             \
        return pass(op, memory, pixel);

RG_INLINE void forward(const RgOp *op, const RgMemory *memory, int pixel)
{
    switch (op->kind) {
        RG_BASIC_OPS(FORWARD_CASE)
    default:
        break;
    }
}

/* On a thumbnail an operation takes less time than its launch, so several share one. */
extern "C" __global__ void __launch_bounds__(RG_CHAIN_THREADS, 2)
    chain(const __grid_constant__ RgChain ops, const __grid_constant__ RgMemory memory)
{
    for (int i = 0; i < ops.count; i++) {
        if (ops.op[i].kind != RG_OP_CONV) {
            forward(&ops.op[i], &memory, (int)blockIdx.x);
            team_sync();
            continue;
        }
        /* Only a network that is wider than the built-in ones takes more than one pass. */
        for (int start = 0; start < rg_patch_size(&ops.op[i]) / 4; start += RG_CHAIN_PATCH / 4) {
            convolve_from(&ops.op[i], &memory, (int)blockIdx.x / ops.parts,
                          (int)blockIdx.x % ops.parts, ops.parts, start);
            team_sync();
        }
    }
}
