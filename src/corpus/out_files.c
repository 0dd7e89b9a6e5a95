#include "out_files.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/trace/timeline.h"
#include "mlgodb/wire/json_file.h"

enum {
    MANIFEST_FORMAT = 1,
    LONGEST_PART = 150, /* leaves room in a file name for a digest and the extensions */
};

void manifest_find_all(const char *folder, struct strings *paths)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        char *path = path_join(folder, entry->d_name);
        if (fnmatch("mlgodb-shard-*-of-*.json", entry->d_name, 0) == 0)
            strings_add(paths, path);
        free(path);
    }
    closedir(listing);
    strings_sort(paths);
}

static void read_digest(const json_t *object, const char *key, struct digest *digest)
{
    const char *text = json_string_value(json_object_get(object, key));
    snprintf(digest->text, sizeof digest->text, "%s", text ? text : "");
}

bool manifest_read(struct manifest *manifest, const char *path, struct error *error)
{
    *manifest = (struct manifest){0};
    json_t *object = json_file_read(path, error);
    if (!object)
        return false;
    int format = 0;
    int shard = 0;
    int shards = 0;
    int total = 0;
    json_t *settings = NULL;
    json_t *modules = NULL;
    bool sound =
        json_unpack(object, "{si si si si so so}", "format", &format, "shard", &shard, "shards",
                    &shards, "total", &total, "settings", &settings, "modules", &modules) == 0 &&
        format == MANIFEST_FORMAT && shard >= 1 && shard <= shards && total >= 0 &&
        json_is_object(settings) && json_to_strings(modules, &manifest->modules);
    manifest->settings = json_incref(settings);
    read_digest(object, "corpus", &manifest->corpus);
    manifest->shard = (size_t)shard;
    manifest->shards = (size_t)shards;
    manifest->total = (size_t)total;
    json_decref(object);
    if (!sound)
        manifest_release(manifest);
    return sound || FAIL(error, "%s is damaged, or from another version of mlgodb", path);
}

static bool remove_other_manifests(const struct manifest *manifest, const char *folder,
                                   bool *replacing)
{
    struct strings paths = {0};
    manifest_find_all(folder, &paths);
    bool allowed = true;
    for (size_t i = 0; allowed && i < paths.count; i++) {
        struct manifest other;
        bool alike = manifest_read(&other, paths.items[i], NULL) &&
                     json_equal(other.settings, manifest->settings);
        allowed =
            json_object_get(manifest->settings, "tune") || !json_object_get(other.settings, "tune");
        if (allowed && (!alike || strcmp(other.corpus.text, manifest->corpus.text) != 0))
            unlink(paths.items[i]);
        *replacing = *replacing || !alike;
        manifest_release(&other);
    }
    strings_release(&paths);
    return allowed;
}

bool manifest_write(const struct manifest *manifest, const char *folder, bool *replacing,
                    struct error *error)
{
    if (!folder_make(folder, 0777, error))
        return false;
    if (!remove_other_manifests(manifest, folder, replacing))
        return FAIL(error,
                    "%s holds what 'mlgodb tune' has found; name another folder, or remove it",
                    folder);
    char *path =
        string_format("%s/mlgodb-shard-%zu-of-%zu.json", folder, manifest->shard, manifest->shards);
    json_t *object =
        json_pack("{si ss sI sI sI sO so}", "format", MANIFEST_FORMAT, "corpus",
                  manifest->corpus.text, "shard", (json_int_t)manifest->shard, "shards",
                  (json_int_t)manifest->shards, "total", (json_int_t)manifest->total, "settings",
                  manifest->settings, "modules", json_from_strings(&manifest->modules));
    bool written = json_file_write(path, object, error);
    free(path);
    return written;
}

void manifest_release(struct manifest *manifest)
{
    json_decref(manifest->settings);
    strings_release(&manifest->modules);
    *manifest = (struct manifest){0};
}

struct digest settings_digest(const json_t *settings)
{
    char *text = json_dumps(settings, JSON_COMPACT | JSON_SORT_KEYS);
    struct digest digest = digest_bytes(text, text ? strlen(text) : 0);
    free(text);
    return digest;
}

void settings_compare(json_t *left, json_t *right, struct buffer *out)
{
    const char *key = NULL;
    const json_t *value = NULL;
    /* Either may have keys that the other lacks. */
    json_t *all = json_copy(left);
    json_object_update_missing(all, right);
    json_object_foreach(all, key, value)
    {
        if (!json_equal(value, json_object_get(right, key)) || !json_object_get(left, key))
            buffer_printf(out, "%s%s", out->length ? ", " : "", key);
    }
    json_decref(all);
}

/* Parts that would lead elsewhere, as "..", "." and "" do, get a "%" in front. So do those that
 * start with one, which keeps different names apart. */
static void append_part(struct buffer *out, const char *part, size_t length)
{
    if (!length || *part == '.' || *part == '%')
        buffer_append_byte(out, '%');
    buffer_append(out, part, length < LONGEST_PART ? length : LONGEST_PART);
    if (length > LONGEST_PART)
        buffer_printf(out, "-%s", digest_bytes(part, length).text);
}

char *out_file_path(const char *folder, const char *name, const char *extension)
{
    struct buffer relative = {0};
    for (const char *part = name;; part++) {
        size_t length = strcspn(part, "/");
        append_part(&relative, part, length);
        part += length;
        if (!*part)
            break;
        buffer_append_byte(&relative, '/');
    }
    buffer_append_text(&relative, extension);
    char *path = path_join(folder, relative.data);
    buffer_release(&relative);
    return path;
}

char *out_object_path(const char *folder, const char *name, enum kept_object kind)
{
    char *path = out_file_path(folder, name, kind == KEPT_PLAIN ? ".plain.o" : ".advised.o");
    char *absolute = path_absolute(path);
    free(path);
    return absolute;
}

static bool was_worked_on(const char *path)
{
    struct timeline *trace = file_exists(path) ? timeline_open(path, NULL) : NULL;
    bool worked_on = trace && (timeline_branch_count(trace) > 1 || timeline_note_count(trace));
    timeline_close(trace, NULL);
    return worked_on;
}

static char *backup_path(const char *path)
{
    char *backup = NULL;
    for (int number = 1; !backup || file_exists(backup); number++) {
        free(backup);
        backup = string_format("%s.~%d~", path, number);
    }
    return backup;
}

bool out_trace_back_up(const char *path, struct error *error)
{
    char *backup = backup_path(path);
    bool safe = !was_worked_on(path) || file_copy(path, backup, error);
    free(backup);
    return safe;
}

static bool set_aside(const char *path, struct error *error)
{
    char *backup = backup_path(path);
    bool moved = rename(path, backup) == 0 || FAIL_ERRNO(error, "cannot rename %s", path);
    free(backup);
    return moved;
}

static bool remove_if_there(const char *path, struct error *error)
{
    return unlink(path) == 0 || errno == ENOENT || FAIL_ERRNO(error, "cannot replace %s", path);
}

bool out_files_clear(const char *folder, const char *name, bool valued, struct error *error)
{
    char *result = out_file_path(folder, name, ".result");
    char *trace = out_file_path(folder, name, ".trace");
    char *parent = path_folder(trace);
    /* The result goes first and comes back last, so it never describes another trace. */
    bool cleared = folder_make(parent, 0777, error) && remove_if_there(result, error) &&
                   (valued || was_worked_on(trace) ? set_aside : remove_if_there)(trace, error);
    for (enum kept_object kind = KEPT_PLAIN; cleared && kind <= KEPT_ADVISED; kind++) {
        char *object = out_object_path(folder, name, kind);
        cleared = remove_if_there(object, error);
        free(object);
    }
    free(parent);
    free(trace);
    free(result);
    return cleared;
}

bool result_file_read(const char *folder, const char *name, struct module_result *result,
                      struct provenance *provenance)
{
    char *path = out_file_path(folder, name, ".result");
    json_t *object = json_file_read(path, NULL);
    const char *own_name = json_string_value(json_object_get(object, "name"));
    bool sound = own_name && strcmp(own_name, name) == 0 && module_result_parse(result, object);
    read_digest(object, "settings", &provenance->settings);
    read_digest(object, "module", &provenance->module);
    json_decref(object);
    free(path);
    if (sound) {
        char *trace = out_file_path(folder, name, ".trace");
        result->trace = file_exists(trace) ? string_copy(trace) : NULL;
        result->home = string_copy(folder);
        free(trace);
    }
    return sound;
}

bool result_file_write(const char *folder, const struct module_result *result,
                       const struct provenance *provenance, struct error *error)
{
    json_t *object = module_result_json(result);
    json_object_set_new(object, "settings", json_string(provenance->settings.text));
    json_object_set_new(object, "module", json_string(provenance->module.text));
    char *path = out_file_path(folder, result->name, ".result");
    bool written = json_file_write(path, object, error);
    free(path);
    return written;
}
