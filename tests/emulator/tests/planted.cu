/* Kernels with one fault each, which the emulator must catch. Each is launched as two blocks of 64
 * threads, on 128 words of device memory that nothing has written. */
extern "C" __global__ void sound(int *words)
{
    __shared__ int shared[64];

    shared[threadIdx.x] = (int)threadIdx.x;
    __syncthreads();
    words[blockIdx.x * 64 + threadIdx.x] =
        shared[63 - threadIdx.x] + (int)__shfl_xor_sync(~0U, (float)threadIdx.x * 100, 1);
}

extern "C" __global__ void blocks_race(int *words)
{
    words[threadIdx.x] = (int)blockIdx.x;
}

extern "C" __global__ void reads_unwritten(int *words)
{
    words[blockIdx.x * 64 + threadIdx.x]++;
}

extern "C" __global__ void overruns_shared(int *words)
{
    __shared__ int shared[63];

    shared[threadIdx.x] = 1;
    __syncthreads();
    words[blockIdx.x * 64 + threadIdx.x] = shared[0];
}

extern "C" __global__ void misaligned(int *words)
{
    if (!blockIdx.x && !threadIdx.x)
        *(float4 *)(words + 1) = float4{};
}

extern "C" __global__ void divergent_barrier(int *words)
{
    if (threadIdx.x < 32)
        __syncthreads();
    words[blockIdx.x * 64 + threadIdx.x] = 0;
}

extern "C" __global__ void shuffles_with_the_departed(int *words)
{
    if (threadIdx.x % 2)
        words[blockIdx.x * 64 + threadIdx.x] = (int)__shfl_xor_sync(~0U, 1.0f, 1);
}

extern "C" __global__ void __launch_bounds__(32) bounded(int *words)
{
    words[blockIdx.x * 64 + threadIdx.x] = 0;
}
