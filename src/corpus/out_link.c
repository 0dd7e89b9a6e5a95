/* The file in which an --out folder keeps its link command, and what that last measured. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/corpus/out_folder.h"
#include "mlgodb/wire/json.h"
#include "mlgodb/wire/json_file.h"
#include "out_files.h"

#define LINK_FILE "mlgodb-link.json"

static json_t *link_json(const struct results *results)
{
    json_t *object = json_pack("{so so}", "command", json_from_text(results->link.command),
                               "folder", json_from_text(results->link.folder));
    if (!results->is_linked)
        return object;
    json_t *changes = json_object();
    for (size_t i = 0; i < results->count; i++)
        if (results->items[i].is_linked)
            json_object_set_new(changes, results->items[i].name,
                                json_integer(results->items[i].linked_change));
    json_object_update_new(object,
                           json_pack("{sI sI so}", "linked_size", (json_int_t)results->linked,
                                     "linked_baseline_size", (json_int_t)results->linked_baseline,
                                     "linked_changes", changes));
    return object;
}

bool out_folder_keep_link(const char *folder, const struct results *results, struct error *error)
{
    char *path = path_join(folder, LINK_FILE);
    bool kept = results->link.command ? json_file_write(path, link_json(results), error)
                                      : unlink(path) == 0 || errno == ENOENT ||
                                            FAIL_ERRNO(error, "cannot remove %s", path);
    free(path);
    return kept;
}

void out_link_read(const char *folder, struct results *results)
{
    char *path = path_join(folder, LINK_FILE);
    json_t *object = json_file_read(path, NULL);
    const char *place = json_string_value(json_object_get(object, "folder"));
    const json_t *size = json_object_get(object, "linked_size");
    const json_t *baseline = json_object_get(object, "linked_baseline_size");
    const json_t *changes = json_object_get(object, "linked_changes");
    link_release(&results->link);
    results->link.command = string_copy(json_string_value(json_object_get(object, "command")));
    /* The results may have come from another machine. */
    results->link.folder = place && folder_exists(place) ? string_copy(place) : NULL;
    results->is_linked = results->link.command && json_is_integer(size) &&
                         json_is_integer(baseline) && json_integer_value(size) >= 0 &&
                         json_integer_value(baseline) >= 0;
    results->linked = json_integer_value(size);
    results->linked_baseline = json_integer_value(baseline);
    for (size_t i = 0; i < results->count; i++) {
        const json_t *change = json_object_get(changes, results->items[i].name);
        results->items[i].is_linked = results->is_linked && json_is_integer(change);
        results->items[i].linked_change = json_integer_value(change);
    }
    json_decref(object);
    free(path);
}
