/* Opens a policy as ml-compiler-opt saves it. */
#ifndef MLGODB_POLICY_MODEL_FILES_H
#define MLGODB_POLICY_MODEL_FILES_H

#include "mlgodb/model/model.h"
#include "mlgodb/wire/header.h"

/* It owns all that it holds. */
struct model_files {
    struct model *model;
    json_t *spec;  /* output_spec.json; NULL where a model with one output does without */
    size_t advice; /* the number of that output */
    /* From model_files_find_further: the outputs under their logging names, and their numbers. */
    struct header further;
    size_t *further_outputs;
};

/* Takes a folder, a .tflite file or a tarball. The caller releases the files, even on failure. */
bool model_files_open(struct model_files *files, const char *path, struct error *error);
/* Apart from opening, since only a training log needs the spec's later entries to be right. */
bool model_files_find_further(struct model_files *files, struct error *error);
void model_files_release(struct model_files *files);

#endif
