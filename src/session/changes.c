#include "mlgodb/session/changes.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/compiler/tool/object.h"

static const struct measure *find_function(const struct outcome *outcome, const char *name)
{
    const struct measure *measure = outcome_find(outcome, name);
    return measure && measure->size >= 0 ? measure : NULL;
}

int64_t change_difference(const struct function_change *change)
{
    return (change->after < 0 ? 0 : change->after) - (change->before < 0 ? 0 : change->before);
}

static int64_t magnitude(const struct function_change *change)
{
    return llabs(change_difference(change));
}

static int compare_changes(const void *left, const void *right)
{
    const struct function_change *first = left;
    const struct function_change *second = right;
    if (magnitude(first) != magnitude(second))
        return magnitude(first) > magnitude(second) ? -1 : 1;
    return strcmp(first->name, second->name);
}

struct function_change *changes_between(const struct outcome *before, const struct outcome *after,
                                        size_t *count)
{
    struct function_change *changes =
        memory_allocate(before->names.count + after->names.count, sizeof *changes);
    *count = 0;
    for (size_t i = 0; i < before->names.count; i++) {
        const char *name = before->names.items[i].text;
        const struct measure *old = &before->measures[i];
        const struct measure *now = find_function(after, name);
        if (old->size >= 0 && (!now || now->size != old->size || now->hash != old->hash))
            changes[(*count)++] = (struct function_change){
                .name = name, .before = old->size, .after = now ? now->size : -1};
    }
    for (size_t i = 0; i < after->names.count; i++) {
        const char *name = after->names.items[i].text;
        if (after->measures[i].size >= 0 && !find_function(before, name))
            changes[(*count)++] = (struct function_change){
                .name = name, .before = -1, .after = after->measures[i].size};
    }
    qsort(changes, *count, sizeof *changes, compare_changes);
    return changes;
}

static struct object_parts measure_parts(const struct strings *files)
{
    struct object_parts parts = {0};
    for (size_t i = 0; i < files->count; i++)
        object_add_parts(files->items[i], &parts);
    return parts;
}

void changes_find_parts(struct alternative *alternative, const struct outcome *reference,
                        const struct strings *before, const struct strings *after)
{
    if (reference->size < 0 || alternative->outcome->size < 0)
        return;
    struct object_parts old = measure_parts(before);
    struct object_parts now = measure_parts(after);
    int64_t listed = 0;
    for (size_t i = 0; i < alternative->change_count; i++)
        listed += change_difference(&alternative->changes[i]);
    int64_t functions = now.functions - old.functions;
    int64_t code = now.code - old.code;
    int64_t data = now.data - old.data;
    int64_t unwinding = now.unwinding - old.unwinding;
    const struct part_change parts[MOST_PARTS] = {
        {.name = "aliases counted twice", .difference = functions - listed},
        /* A linker also adds stubs, and may strip the names of functions. */
        {.name = "padding, unnamed code", .difference = code - functions},
        {.name = "read-only data", .difference = data},
        {.name = "unwind tables", .difference = unwinding},
        {.name = old.code || now.code ? "other sections" : "not broken down",
         .difference = alternative->outcome->size - reference->size - code - data - unwinding},
    };
    for (size_t i = 0; i < MOST_PARTS; i++)
        if (parts[i].difference)
            alternative->parts[alternative->part_count++] = parts[i];
}
