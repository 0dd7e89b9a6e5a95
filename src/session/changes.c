#include "mlgodb/session/changes.h"

#include <stdlib.h>
#include <string.h>

static const struct measure *find_function(const struct outcome *outcome, const char *name)
{
    const struct measure *measure = outcome_find(outcome, name);
    return measure && measure->size >= 0 ? measure : NULL;
}

static int64_t magnitude(const struct function_change *change)
{
    return llabs((change->after < 0 ? 0 : change->after) -
                 (change->before < 0 ? 0 : change->before));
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
