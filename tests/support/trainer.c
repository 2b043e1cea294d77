#include "trainer.h"

#include "files.h"

static char *last_output;

const char *train_output(void)
{
    return last_output;
}

char *train(const char *arguments)
{
    g_autofree char *folder = temporary_path("."), *out = NULL, *errors = NULL;
    g_auto(GStrv) words = NULL;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    int status = 0;

    g_assert_true(g_shell_parse_argv(arguments, NULL, &words, NULL));
    g_strv_builder_add(command, TRAINER);
    g_strv_builder_addv(command, (const char **)words);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    g_assert_true(g_spawn_sync(folder, argv, NULL, 0, NULL, NULL, &out, &errors, &status, NULL));
    g_assert_true(status || strstr(out, "left | validation"));
    g_free(last_output);
    last_output = g_steal_pointer(&out);
    return status ? g_steal_pointer(&errors) : NULL;
}

void assert_refused(const char *arguments, const char *cause)
{
    g_autofree char *error = train(arguments);

    if (!error || !strstr(error, cause))
        g_error("Expected \"%s\", not: %s", cause, error);
}

GBytes *contents(const char *name)
{
    g_autofree char *path = temporary_path(name);
    return rg_tensor_file_load(path, NULL);
}

void save_photo(const char *name, const Picture *picture)
{
    g_autofree char *path = temporary_path(name);
    g_autoptr(Picture) opaque = picture_copy(picture);
    g_autoptr(GdkPixbuf) image =
        gdk_pixbuf_new_from_data(opaque->rgba[0], GDK_COLORSPACE_RGB, TRUE, 8, picture->width,
                                 picture->height, picture->width * 4, NULL, NULL);

    for (int pixel = 0; pixel < picture->width * picture->height; pixel++)
        opaque->rgba[pixel][3] = 255;
    g_assert_true(gdk_pixbuf_save(image, path, "png", NULL, NULL));
}
