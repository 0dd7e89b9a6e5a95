#include "model_files.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/model/tarball.h"
#include "mlgodb/policy/model_policy.h"
#include "mlgodb/wire/json_file.h"

#define SPEC_NAME "output_spec.json"
#define MODEL_NAME "model.tflite"
#define SAVED_NAME "saved_model.pb"
#define GREEDY_FOLDER "saved_policy"
#define LINKED "its %s is a link; unpack it"
#define CONVERSION                                                                                 \
    "it holds a SavedModel but no " MODEL_NAME ". To make one, run this beside " SAVED_NAME ": "   \
    "python3 -c \"import tensorflow as tf, tf_agents.policies.greedy_policy; "                     \
    "m = tf.lite.TFLiteConverter.from_saved_model('.').convert(); "                                \
    "open('" MODEL_NAME "', 'wb').write(m)\""

enum {
    MOST_LISTED = 3
};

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
    return (files->spec && (model_output_count(files->model) == 1 ||
                            find_output(files, 0, &files->advice, error))) ||
           FAIL_PREFIX(error, "cannot tell which output is the advice");
}

static bool parse_model(struct model_files *files, const char *name, const char *bytes, size_t size,
                        struct error *error)
{
    files->model = model_parse(bytes, size, error);
    return files->model || FAIL_PREFIX(error, "%s", name);
}

/* macOS packs a file's attributes as another, whose name starts with "._". */
static bool is_model_name(const char *name)
{
    return text_ends_with(name, ".tflite") && !text_starts_with(path_base(name), "._");
}

static bool is_greedy(const char *name)
{
    return path_end_matches(GREEDY_FOLDER "/" MODEL_NAME, name);
}

/* The only model, or the only one that the trainer saved for use and not for collecting. */
static const char *choose_model(const struct names *names, struct error *error)
{
    const char *any = NULL;
    const char *greedy = NULL;
    size_t count = 0;
    size_t greedy_count = 0;
    bool has_saved_model = false;
    struct buffer list = {0};
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i].text;
        has_saved_model |= text_starts_with(path_base(name), SAVED_NAME);
        if (!is_model_name(name))
            continue;
        any = name;
        if (count++ < MOST_LISTED)
            buffer_printf(&list, "%s%.200s", count > 1 ? ", " : "", name);
        if (is_greedy(name) && !greedy_count++)
            greedy = name;
    }
    const char *chosen = count == 1 ? any : greedy_count == 1 ? greedy : NULL;
    if (!count)
        error_set(error, "%s", has_saved_model ? CONVERSION : "it holds no .tflite file");
    else if (!chosen)
        error_set(error, "it holds %zu models (%s%s); unpack it and name one", count, list.data,
                  count > MOST_LISTED ? ", ..." : "");
    buffer_release(&list);
    return chosen;
}

static bool open_packed(struct model_files *files, const struct tarball *tarball,
                        struct error *error)
{
    const char *name = choose_model(&tarball->names, error);
    const struct tarball_file *model = name ? tarball_find(tarball, name) : NULL;
    if (model && !model->bytes)
        return FAIL(error, LINKED, name);
    if (!model || !parse_model(files, name, model->bytes, model->size, error))
        return false;
    char *path = string_format("%.*s" SPEC_NAME, (int)(path_base(name) - name), name);
    const struct tarball_file *spec = tarball_find(tarball, path);
    if (spec && !spec->bytes) {
        error_set(error, LINKED, path);
    } else if (spec) {
        size_t mark = spec->size > 3 ? text_mark_length(spec->bytes) : 0;
        json_error_t fault;
        files->spec = json_loadb(spec->bytes + mark, spec->size - mark, 0, &fault);
        if (!files->spec)
            error_set(error, "%s:%d: not valid JSON: %s", path, fault.line, fault.text);
    } else {
        error_set(error, "it holds no %s", path);
    }
    free(path);
    return (!spec && model_output_count(files->model) == 1) || find_advice(files, error);
}

/* Beside a bare file, the spec may be another model's, so it is read only if it is needed. */
static bool open_spec(struct model_files *files, const char *file, bool is_bare,
                      struct error *error)
{
    char *folder = path_folder(file);
    char *path = path_join(folder, SPEC_NAME);
    bool wanted = model_output_count(files->model) > 1 || (!is_bare && file_exists(path));
    files->spec = wanted ? json_file_read(path, error) : NULL;
    free(folder);
    free(path);
    return !wanted || find_advice(files, error);
}

static bool folder_has(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    bool found = file_exists(path);
    free(path);
    return found;
}

char *model_file_of(const char *path)
{
    if (!folder_exists(path))
        return string_copy(path);
    bool is_above = !folder_has(path, MODEL_NAME) && folder_has(path, GREEDY_FOLDER);
    return path_join(path, is_above ? GREEDY_FOLDER "/" MODEL_NAME : MODEL_NAME);
}

static bool read_model_file(const char *file, struct buffer *bytes, struct error *error)
{
    char *folder = path_folder(file);
    bool is_unconverted = !folder_has(folder, MODEL_NAME) &&
                          (strcmp(path_base(file), MODEL_NAME) == 0 ||
                           text_starts_with(path_base(file), SAVED_NAME)) &&
                          (folder_has(folder, SAVED_NAME) || folder_has(folder, SAVED_NAME "txt"));
    free(folder);
    return is_unconverted ? FAIL(error, CONVERSION)
                          : file_read(file, MODEL_MAX_SIZE, bytes, error) &&
                                tarball_decompress(bytes, MODEL_MAX_SIZE, error);
}

bool model_files_open(struct model_files *files, const char *path, struct error *error)
{
    *files = (struct model_files){0};
    char *file = model_file_of(path);
    struct buffer bytes = {0};
    struct tarball tarball = {0};
    bool opened = read_model_file(file, &bytes, error);
    if (opened && tarball_is_one(&bytes))
        opened = tarball_read(&tarball, &bytes, error) && open_packed(files, &tarball, error);
    else if (opened)
        opened = parse_model(files, path_base(file), buffer_text(&bytes), bytes.length, error) &&
                 open_spec(files, file, strcmp(file, path) == 0, error);
    tarball_release(&tarball);
    buffer_release(&bytes);
    free(file);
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
