/* Reads and writes float32 tensors in the safetensors format. */
#pragma once

#include <glib.h>

typedef struct RgTensorFile RgTensorFile;

RgTensorFile *rg_tensor_file_parse(GBytes *bytes, GError **error);
void rg_tensor_file_free(RgTensorFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RgTensorFile, rg_tensor_file_free)

/* The file's bytes, if it is a regular file of a size that a model could have. */
GBytes *rg_tensor_file_load(const char *path, GError **error);

/* NULL if there is no such text. */
const char *rg_tensor_file_metadata(const RgTensorFile *file, const char *key);

gboolean rg_tensor_file_has(const RgTensorFile *file, const char *name);

/* Copies a tensor out, if it has this shape and only finite values. */
gboolean rg_tensor_file_read(const RgTensorFile *file, const char *name, const int *shape, int rank,
                             float *values, GError **error);

typedef struct RgTensorWriter RgTensorWriter;

RgTensorWriter *rg_tensor_writer_new(void);
void rg_tensor_writer_free(RgTensorWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RgTensorWriter, rg_tensor_writer_free)

void rg_tensor_writer_set_metadata(RgTensorWriter *writer, const char *key, const char *value);
void rg_tensor_writer_add(RgTensorWriter *writer, const char *name, const int *shape, int rank,
                          const float *values);

/* The file appears whole or not at all. */
gboolean rg_tensor_writer_save(const RgTensorWriter *writer, const char *path, GError **error);
