#include "files.h"

#include <ftw.h>
#include <stdio.h>

static char *folder;

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *place)
{
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

char *temporary_path(const char *name)
{
    if (!folder) {
        folder = g_dir_make_tmp("regrade-test-XXXXXX", NULL);
        g_assert_cmpint(atexit(remove_folder), ==, 0);
    }
    char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_mkdir_with_parents(parent, 0700);
    return path;
}

char *temporary_file(const char *name, const void *contents, gssize size)
{
    char *path = temporary_path(name);

    g_assert_true(g_file_set_contents(path, contents, size, NULL));
    return path;
}

RegradeModel *blank_model(const char *architecture)
{
    static const char *const looks[] = {"Warm", "Cold", NULL};
    RgLpfDesign design = RG_LPF_AS_RELEASED;

    design.dense = g_str_equal(architecture, "lpf-video");
    return rg_model_new(rg_architecture(architecture),
                        looks + (g_str_equal(architecture, "cair-video") ? 0 : 2), design, NULL);
}

char *model_file(const char *name, const RegradeModel *model)
{
    g_autoptr(RgTensorWriter) writer = rg_tensor_writer_new();
    char *path = temporary_path(name);

    rg_model_write(model, writer);
    g_assert_true(rg_tensor_writer_save(writer, path, NULL));
    return path;
}
