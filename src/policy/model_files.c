#include "model_files.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/wire/json_file.h"

#define SPEC_NAME "output_spec.json"

/* The output that an entry of the spec names. */
static bool find_output(const struct model_files *files, size_t entry, size_t *output,
                        struct error *error)
{
    const json_t *spec = json_object_get(json_array_get(files->spec, entry), "tensor_spec");
    const char *name = json_string_value(json_object_get(spec, "name"));
    if (!name)
        return FAIL(error, SPEC_NAME " must be a list whose %s has a tensor_spec with a name",
                    entry ? "every entry" : "first entry");
    char *wanted = string_format("%s:%" JSON_INTEGER_FORMAT, name,
                                 json_integer_value(json_object_get(spec, "port")));
    bool found = false;
    for (size_t i = 0; !found && i < model_output_count(files->model); i++) {
        const char *own = model_output(files->model, i)->name;
        found = strcmp(own, wanted) == 0 || strcmp(own, name) == 0;
        *output = i;
    }
    if (!found)
        error_set(error, SPEC_NAME " names the output %s, which the model lacks", wanted);
    free(wanted);
    return found;
}

/* A single output is the advice whatever the spec calls it, as with LLVM's own mock model. */
static bool find_advice(struct model_files *files, struct error *error)
{
    return model_output_count(files->model) == 1 || find_output(files, 0, &files->advice, error);
}

bool model_files_open(struct model_files *files, const char *path, struct error *error)
{
    *files = (struct model_files){0};
    bool is_folder = folder_exists(path);
    char *folder = is_folder ? string_copy(path) : path_folder(path);
    char *file = is_folder ? path_join(path, "model.tflite") : string_copy(path);
    char *spec = path_join(folder, SPEC_NAME);
    char *saved = path_join(folder, "saved_model.pb");
    if (is_folder && !file_exists(file) && file_exists(saved))
        error_set(error, "the folder holds a SavedModel but no model.tflite; convert it, or run it "
                         "with exec:");
    else
        files->model = model_load(file, error);
    bool opened = files->model != NULL;
    /* Beside a bare file, the spec may be another model's, so it is read only if it is needed. */
    if (opened && (model_output_count(files->model) > 1 || (is_folder && file_exists(spec)))) {
        files->spec = json_file_read(spec, error);
        opened = (files->spec && find_advice(files, error)) ||
                 FAIL_PREFIX(error, "cannot tell which output is the advice");
    }
    free(folder);
    free(file);
    free(spec);
    free(saved);
    return opened;
}

static bool parse_further(struct model_files *files, struct error *error)
{
    json_t *specs = json_array();
    bool named = true;
    for (size_t i = 1; named && i < json_array_size(files->spec); i++) {
        json_t *entry = json_array_get(files->spec, i);
        json_t *spec = json_copy(json_object_get(entry, "tensor_spec"));
        named = json_object_set(spec, "name", json_object_get(entry, "logging_name")) == 0;
        json_array_append_new(specs, spec);
    }
    json_t *object = json_pack("{so}", "features", specs);
    bool parsed = named ? header_from_json(&files->further, object, "", 0, error)
                        : FAIL(error, "an entry lacks its logging_name or its tensor_spec");
    json_decref(object);
    return parsed || FAIL_PREFIX(error, SPEC_NAME);
}

static bool match_further(struct model_files *files, size_t number, size_t *output,
                          struct error *error)
{
    if (!find_output(files, number + 1, output, error))
        return false;
    const struct tensor_spec *own = model_output(files->model, *output);
    const struct tensor_spec *given = &files->further.features[number];
    return (own->type == given->type && own->count == given->count) ||
           FAIL(error, SPEC_NAME " gives %s another type or size than it has in the model",
                given->name);
}

bool model_files_find_further(struct model_files *files, struct error *error)
{
    if (files->further_outputs || json_array_size(files->spec) < 2)
        return true;
    if (!parse_further(files, error))
        return false;
    size_t *outputs = memory_allocate(files->further.feature_count, sizeof *outputs);
    for (size_t i = 0; i < files->further.feature_count; i++) {
        if (!match_further(files, i, &outputs[i], error)) {
            header_release(&files->further);
            free(outputs);
            return false;
        }
    }
    files->further_outputs = outputs;
    return true;
}

void model_files_release(struct model_files *files)
{
    model_free(files->model);
    json_decref(files->spec);
    header_release(&files->further);
    free(files->further_outputs);
}
