#include "mlgodb/corpus/out_folder.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/names.h"
#include "out_files.h"

enum {
    MOST_SHARDS_NAMED = 20
};

/* The shards read so far, as if they were one. */
struct gathering {
    struct manifest whole;
    char *first_path;
    struct digest settings;
    struct names done;   /* modules that have a result */
    struct names shards; /* "I/N" for each shard that has all of its results */
    size_t shard_count;  /* the first manifest's */
    struct results *results;
};

static void gathering_release(struct gathering *gathering)
{
    manifest_release(&gathering->whole);
    free(gathering->first_path);
    names_release(&gathering->done);
    names_release(&gathering->shards);
}

static bool check_settings(struct gathering *gathering, const struct manifest *manifest,
                           const char *path, struct error *error)
{
    if (!gathering->first_path) {
        gathering->first_path = string_copy(path);
        gathering->whole = (struct manifest){.settings = json_incref(manifest->settings),
                                             .corpus = manifest->corpus,
                                             .shard = 1,
                                             .shards = 1,
                                             .total = manifest->total};
        gathering->settings = settings_digest(manifest->settings);
        gathering->shard_count = manifest->shards;
        const char *objective = json_string_value(json_object_get(manifest->settings, "objective"));
        gathering->results->scored =
            json_is_string(json_object_get(manifest->settings, "score")) || objective;
        gathering->results->by_frame =
            objective && strcmp(objective, objective_name(OBJECTIVE_FRAME)) == 0;
    }
    struct buffer differences = {0};
    if (strcmp(manifest->corpus.text, gathering->whole.corpus.text) != 0)
        buffer_append_text(&differences, "the corpus's modules");
    settings_compare(gathering->whole.settings, manifest->settings, &differences);
    bool same =
        !differences.length || FAIL(error, "%s and %s are not shards of one run: they differ in %s",
                                    gathering->first_path, path, differences.data);
    buffer_release(&differences);
    return same;
}

static bool gather_module(struct gathering *gathering, const char *folder, const char *name,
                          size_t place)
{
    if (names_find(&gathering->done, name, strlen(name)) >= 0)
        return true;
    struct module_result result = {0};
    struct provenance provenance;
    bool found = result_file_read(folder, name, &result, &provenance) &&
                 strcmp(provenance.settings.text, gathering->settings.text) == 0;
    if (found) {
        names_intern(&gathering->done, name);
        result.place = place;
        results_add(gathering->results, &result);
    } else {
        strings_add(&gathering->results->unfinished, name);
    }
    module_result_release(&result);
    return found;
}

static void gather_shard(struct gathering *gathering, const struct manifest *manifest,
                         const char *folder)
{
    bool whole = true;
    for (size_t i = 0; i < manifest->modules.count; i++)
        whole = gather_module(gathering, folder, manifest->modules.items[i],
                              manifest->shard - 1 + i * manifest->shards) &&
                whole;
    char *shard = string_format("%zu/%zu", manifest->shard, manifest->shards);
    if (whole)
        names_intern(&gathering->shards, shard);
    free(shard);
}

static bool gather(struct gathering *gathering, const char *folder, struct error *error)
{
    struct strings paths = {0};
    manifest_find_all(folder, &paths);
    bool read = paths.count || FAIL(error, "%s is not the --out folder of a corpus run", folder);
    for (size_t i = 0; read && i < paths.count; i++) {
        struct manifest manifest;
        read = manifest_read(&manifest, paths.items[i], error) &&
               check_settings(gathering, &manifest, paths.items[i], error);
        if (read)
            gather_shard(gathering, &manifest, folder);
        manifest_release(&manifest);
    }
    strings_release(&paths);
    return read;
}

static bool check_complete(const struct gathering *gathering, struct error *error)
{
    if (gathering->done.count >= gathering->whole.total)
        return true;
    struct buffer missing = {0};
    size_t named = 0;
    for (size_t i = 1; i <= gathering->shard_count && named <= MOST_SHARDS_NAMED; i++) {
        char *shard = string_format("%zu/%zu", i, gathering->shard_count);
        if (names_find(&gathering->shards, shard, strlen(shard)) < 0)
            buffer_printf(&missing, " %s", named++ < MOST_SHARDS_NAMED ? shard : "...");
        free(shard);
    }
    error_set(error, "only %zu of %zu modules have results; missing or unfinished shards:%s",
              gathering->done.count, gathering->whole.total, buffer_text(&missing));
    buffer_release(&missing);
    return false;
}

/* Copies one of a module's files, and returns the copy's path or NULL. */
static char *copy_out_file(const char *home, const char *out, const char *name,
                           const char *extension, struct error *error)
{
    char *from = out_file_path(home, name, extension);
    char *to = out_file_path(out, name, extension);
    bool copied = file_copy(from, to, error);
    free(from);
    if (copied)
        return to;
    free(to);
    return NULL;
}

static bool copy_objects(const struct module_result *result, const char *out, struct error *error)
{
    bool copied = true;
    for (enum kept_object kind = KEPT_PLAIN; copied && kind <= KEPT_ADVISED; kind++) {
        char *from = out_object_path(result->home, result->name, kind);
        char *to = out_object_path(out, result->name, kind);
        copied = !file_exists(from) || file_copy(from, to, error);
        free(from);
        free(to);
    }
    return copied;
}

static bool copy_module(struct module_result *result, const char *out, struct error *error)
{
    const char *home = result->home;
    if (file_is_same(home, out))
        return true;
    if (!out_files_clear(out, result->name, false, error) || !copy_objects(result, out, error))
        return false;
    if (result->trace) {
        free(result->trace);
        result->trace = copy_out_file(home, out, result->name, ".trace", error);
        if (!result->trace)
            return false;
    }
    char *copy = copy_out_file(home, out, result->name, ".result", error);
    bool copied = copy != NULL;
    free(copy);
    free(result->home);
    result->home = string_copy(out);
    return copied;
}

bool out_folder_merge(const struct strings *folders, const char *out, struct results *results,
                      struct error *error)
{
    struct gathering gathering = {.results = results};
    bool replacing = false;
    bool merged = true;
    for (size_t i = 0; merged && i < folders->count; i++)
        merged = gather(&gathering, folders->items[i], error);
    for (size_t i = 0; merged && !results->link.command && i < folders->count; i++)
        out_link_read(folders->items[i], results);
    results_forget_links(results);
    struct strings objects = {0};
    program_list(results, KEPT_PLAIN, NULL, &objects, &gathering.whole.modules);
    strings_release(&objects);
    merged = merged && check_complete(&gathering, error) &&
             (!out || (manifest_write(&gathering.whole, out, &replacing, error) &&
                       out_folder_keep_link(out, results, error)));
    for (size_t i = 0; merged && out && i < results->count; i++)
        merged = copy_module(&results->items[i], out, error);
    gathering_release(&gathering);
    return merged;
}

char *out_folder_trace(const char *path, const char *module)
{
    return out_file_path(path, module, ".trace");
}

struct timeline *out_trace_open(const char *path, struct error *error)
{
    struct timeline *trace = timeline_open(path, error);
    if (!trace)
        return NULL;
    timeline_select_branch(trace, 0);
    if (!timeline_is_damaged(trace) && (timeline_outcome(trace) || !timeline_warning(trace)))
        return trace;
    error_set(error, "%s", timeline_warning(trace));
    timeline_close(trace, NULL);
    return NULL;
}

static void fill_listing(struct module_listing *listing, const struct results *results,
                         size_t total)
{
    struct buffer text = {0};
    if (results->count < total)
        buffer_printf(&text, "%zu of %zu modules: ", results->count, total);
    results_format_totals(results, &text);
    listing->title = buffer_take(&text);
    results_format_modules(results, SIZE_MAX, &text);
    char *lines = text.data;
    listing->heading = string_copy(strsep(&lines, "\n"));
    for (size_t i = 0; i < results->count; i++) {
        const struct module_result *result = &results->items[i];
        strings_add(&listing->lines, strsep(&lines, "\n"));
        strings_add(&listing->traces, result->trace ? result->trace : "");
    }
    buffer_release(&text);
}

bool out_folder_read(const char *path, struct results *results, size_t *total, struct error *error)
{
    struct gathering gathering = {.results = results};
    bool read = gather(&gathering, path, error) &&
                (results->count || FAIL(error, "%s has no finished module yet", path));
    *total = gathering.whole.total;
    if (read)
        out_link_read(path, results);
    results_rank(results);
    gathering_release(&gathering);
    return read;
}

char *out_folder_find(const char *trace, struct results *results, size_t *total,
                      const char **module)
{
    char *folder = realpath(trace, NULL);
    for (char *slash; folder && (slash = strrchr(folder, '/')) && slash != folder;) {
        *slash = '\0';
        bool read = out_folder_read(folder, results, total, NULL);
        for (size_t i = 0; read && i < results->count; i++) {
            *module = results->items[i].name;
            if (results->items[i].trace && file_is_same(results->items[i].trace, trace))
                return folder;
        }
        results_release(results);
    }
    free(folder);
    *module = NULL;
    return NULL;
}

bool out_folder_list(const char *path, struct module_listing *listing, struct error *error)
{
    struct results results = {0};
    size_t total = 0;
    bool read = out_folder_read(path, &results, &total, error);
    if (read)
        fill_listing(listing, &results, total);
    results_release(&results);
    return read;
}

void module_listing_release(struct module_listing *listing)
{
    free(listing->title);
    free(listing->heading);
    strings_release(&listing->lines);
    strings_release(&listing->traces);
    *listing = (struct module_listing){0};
}
