#include "model_files.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/wire/json_file.h"

/* The first entry of output_spec.json names the decision's tensor. */
static bool find_output(const struct model *model, const char *path, size_t *output,
                        struct error *error)
{
    json_t *root = json_file_read(path, error);
    if (!root)
        return false;
    const json_t *spec = json_object_get(json_array_get(root, 0), "tensor_spec");
    const char *name = json_string_value(json_object_get(spec, "name"));
    char *wanted = string_format("%s:%" JSON_INTEGER_FORMAT, name ? name : "",
                                 json_integer_value(json_object_get(spec, "port")));
    bool found = false;
    for (size_t i = 0; name && !found && i < model_output_count(model); i++) {
        const char *own = model_output(model, i)->name;
        found = strcmp(own, wanted) == 0 || strcmp(own, name) == 0;
        *output = i;
    }
    if (!name)
        error_set(error, "%s must be a list whose first entry has a tensor_spec with a name", path);
    else if (!found)
        error_set(error, "%s names the output %s, which the model lacks", path, wanted);
    free(wanted);
    json_decref(root);
    return found;
}

struct model *model_files_open(const char *path, size_t *output, struct error *error)
{
    bool is_folder = folder_exists(path);
    char *folder = is_folder ? string_copy(path) : path_folder(path);
    char *file = is_folder ? path_join(path, "model.tflite") : string_copy(path);
    char *spec = path_join(folder, "output_spec.json");
    char *saved = path_join(folder, "saved_model.pb");
    struct model *model = NULL;
    if (is_folder && !file_exists(file) && file_exists(saved))
        error_set(error, "the folder holds a SavedModel but no model.tflite; convert it, or run it "
                         "with exec:");
    else
        model = model_load(file, error);
    *output = 0;
    /* Beside a bare file, the spec may be another model's, so it is read only if it is needed. */
    if (model && (model_output_count(model) > 1 || (is_folder && file_exists(spec))) &&
        !find_output(model, spec, output, error)) {
        error_prefix(error, "cannot tell which output is the advice");
        model_free(model);
        model = NULL;
    }
    free(folder);
    free(file);
    free(spec);
    free(saved);
    return model;
}
