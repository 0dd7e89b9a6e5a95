/* Opens a policy as ml-compiler-opt saves it. */
#ifndef MLGODB_POLICY_MODEL_FILES_H
#define MLGODB_POLICY_MODEL_FILES_H

#include "mlgodb/model/model.h"

/* Takes a folder or a .tflite file, and says which output is the advice. The caller frees the
 * model. */
struct model *model_files_open(const char *path, size_t *output, struct error *error);

#endif
