/* One unchanged .cu file as a module for the emulated driver. The build names the SOURCE, its
 * FATBIN, and the KERNEL_LIST that list-kernels.sh makes of it. */
#include <utility>

#include "intrinsics.h"

#include SOURCE /* NOLINT(bugprone-suspicious-include) */

alignas(16) static const unsigned char fatbin[] = {
#embed FATBIN /* NOLINT(clang-diagnostic-c23-extensions): C++ has it from 26 on */
};

/* From the linker. The section is there even if no kernel has shared memory. */
__asm__(".pushsection cuda_shared, \"aw\"\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char __ehdr_start[], _end[],
    __start_cuda_shared[], __stop_cuda_shared[];

template <auto kernel, typename Type = decltype(kernel)> struct Kernel;

template <auto kernel, typename... Parameters> struct Kernel<kernel, void (*)(Parameters...)> {
    /* The arguments lie in the driver's memory, which the kernel itself may not read. */
    template <size_t... index>
    __attribute__((no_sanitize("thread"))) static void call(void *const *arguments,
                                                            std::index_sequence<index...>)
    {
        kernel(*static_cast<Parameters *>(arguments[index])...);
    }

    static void run(void *const *arguments)
    {
        call(arguments, std::index_sequence_for<Parameters...>());
    }

    /* What follows the name is what __launch_bounds__ was given. */
    static constexpr EmulatedKernel describe(const char *name, int most_threads = 1024,
                                             int /* blocks */ = 1) noexcept
    {
        return {name, most_threads, run, {sizeof(Parameters)...}};
    }
};

#define KERNEL(name, ...) Kernel<name>::describe(#name, ##__VA_ARGS__),

static const EmulatedKernel kernels[] = {
#include KERNEL_LIST
    {},
};

extern "C" __attribute__((visibility("default"))) const EmulatedModule emulated_module = {
    fatbin, fatbin + sizeof fatbin, __ehdr_start, _end, __start_cuda_shared, __stop_cuda_shared,
    kernels};
