/* Modules and launches. A fatbin is matched with the host's build of the same source, which lies
 * beside this library as module-NAME.so. */
#include "driver.h"
#include "module.h"

#include <dlfcn.h>

enum { MOST_PARAMETER_BYTES = 4096, PARAMETER_ALIGNMENT = 16 };

/* The parts of a fatbin that are read here. NVIDIA does not document the format. */
typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} FatbinHeader;

typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t size;
    uint32_t unread[3], capability;
} FatbinEntry;

enum { ENTRY_PTX = 1, ENTRY_MACHINE_CODE = 2 };

struct CUfunc_st {
    CUmodule module;
    const EmulatedKernel *kernel;
};

struct CUmod_st {
    CUcontext context;
    const EmulatedModule *emulated;
    GPtrArray *functions;
};

typedef struct {
    Task task;
    CUmodule module;
    const EmulatedKernel *kernel;
    uint3 grid, block;
    void *arguments[MOST_KERNEL_PARAMETERS];
    char values[MOST_PARAMETER_BYTES] __attribute__((aligned(PARAMETER_ALIGNMENT)));
} Launch;

static const EmulatedModule *find_module(const char *image)
{
    FatbinHeader header;
    Dl_info self;

    memcpy(&header, image, sizeof header);
    dladdr(&emulator_setup, &self);
    g_autofree char *folder = g_path_get_dirname(self.dli_fname);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);

    for (const char *name; (name = g_dir_read_name(files));) {
        if (!g_pattern_match_simple("module-*.so", name))
            continue;
        g_autofree char *path = g_build_filename(folder, name, NULL);
        void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
        const EmulatedModule *module = library ? dlsym(library, "emulated_module") : NULL;
        if (!module)
            emu_violation("%s", dlerror());
        const size_t size = (size_t)(module->fatbin_end - module->fatbin);
        if (size == header.header_size + header.size && !memcmp(module->fatbin, image, size))
            return module;
    }
    return NULL;
}

/* NVIDIA's rules of compatibility, applied to the code that the fatbin really has. */
static CUresult check_compatibility(const EmulatedModule *module, CUdevice device)
{
    const unsigned own = (unsigned)emulator_setup.capability[device];
    CUresult result = CUDA_ERROR_NO_BINARY_FOR_GPU;
    FatbinEntry entry;

    if (emulator_setup.driver_version / 1000 < CUDA_VERSION / 1000)
        return CUDA_ERROR_INVALID_IMAGE;
    for (const unsigned char *at = module->fatbin + sizeof(FatbinHeader); at < module->fatbin_end;
         at += entry.header_size + entry.size) {
        memcpy(&entry, at, sizeof entry);
        if (entry.capability > own)
            continue;
        if (entry.kind == ENTRY_MACHINE_CODE && entry.capability / 10 == own / 10 &&
            (entry.capability == own || !emulator_setup.integrated))
            return CUDA_SUCCESS;
        if (entry.kind == ENTRY_PTX)
            result = emulator_setup.driver_version >= CUDA_VERSION
                         ? CUDA_SUCCESS
                         : CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    }
    return result;
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
    DRIVER_CALL(NEEDS_CONTEXT | ALLOCATES);
    const EmulatedModule *emulated = find_module(image);
    const CUresult result =
        emulated ? check_compatibility(emulated, emu_context()->device) : CUDA_ERROR_INVALID_IMAGE;

    if (result == CUDA_SUCCESS) {
        *module = emu_track(g_new(struct CUmod_st, 1));
        **module =
            (struct CUmod_st){emu_context(), emulated, g_ptr_array_new_with_free_func(g_free)};
    }
    return result;
}

CUresult cuModuleUnload(CUmodule module)
{
    DRIVER_CALL(FREES | WAITS);
    emu_wait_for_context(emu_context());
    emu_untrack(module);
    g_ptr_array_unref(module->functions);
    g_free(module);
    return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    emu_check_live(module);
    for (const EmulatedKernel *kernel = module->emulated->kernels; kernel->name; kernel++) {
        if (g_str_equal(kernel->name, name)) {
            *function = g_memdup2(&(struct CUfunc_st){module, kernel}, sizeof **function);
            g_ptr_array_add(module->functions, *function);
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_NOT_FOUND;
}

static void run_launch(const Task *task)
{
    const Launch *launch = (const Launch *)task;

    emu_check_live(launch->module);
    emu_run_grid(launch->module->emulated, launch->kernel, launch->grid, launch->block,
                 launch->arguments);
}

static bool is_within(uint3 size, uint3 most)
{
    return size.x && size.x <= most.x && size.y && size.y <= most.y && size.z && size.z <= most.z;
}

CUresult emu_launch_new(Task **task, const CUDA_KERNEL_NODE_PARAMS *given)
{
    const uint3 grid = {given->gridDimX, given->gridDimY, given->gridDimZ};
    const uint3 block = {given->blockDimX, given->blockDimY, given->blockDimZ};

    if (!given->func || given->func->module->context != emu_context())
        return CUDA_ERROR_INVALID_HANDLE;
    const EmulatedKernel *kernel = given->func->kernel;
    if (!is_within(grid, (uint3){G_MAXINT, 65535, 65535}) ||
        !is_within(block, (uint3){1024, 1024, 64}) ||
        block.x * block.y * block.z > (unsigned)kernel->most_threads)
        return CUDA_ERROR_INVALID_VALUE;
    if (given->sharedMemBytes || given->extra)
        emu_violation("dynamic shared memory and packed arguments are not emulated");

    Launch *launch = g_rc_box_new(Launch);
    size_t used = 0;
    *launch = (Launch){{kernel->name, run_launch, true}, given->func->module, kernel, grid, block};
    for (int i = 0; i < MOST_KERNEL_PARAMETERS && kernel->parameter_size[i]; i++) {
        const size_t size = kernel->parameter_size[i];
        if (used + size > MOST_PARAMETER_BYTES)
            emu_violation("the parameters of %s are too large", kernel->name);
        launch->arguments[i] = memcpy(launch->values + used, given->kernelParams[i], size);
        used += (size + PARAMETER_ALIGNMENT - 1) / PARAMETER_ALIGNMENT * PARAMETER_ALIGNMENT;
    }
    *task = &launch->task;
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra)
{
    DRIVER_CALL(NEEDS_CONTEXT);
    const CUDA_KERNEL_NODE_PARAMS launch = {function, grid_x,  grid_y,       grid_z,    block_x,
                                            block_y,  block_z, shared_bytes, arguments, extra};
    Task *task = NULL;
    const CUresult result = emu_launch_new(&task, &launch);

    emulator_counts.launches++;
    return result == CUDA_SUCCESS ? emu_enqueue(stream, task) : result;
}
