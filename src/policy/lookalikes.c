#include "mlgodb/policy/lookalikes.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/hash.h"
#include "mlgodb/base/text.h"

struct lookalike_group {
    struct lookalike *items; /* by ascending index */
    size_t count;
    size_t capacity;
};

static enum likeness level_of(const char *feature)
{
    if (strcmp(feature, "node_count") == 0 || strcmp(feature, "edge_count") == 0)
        return LIKE_MODULE;
    if (text_starts_with(feature, "caller_") || strcmp(feature, "callsite_height") == 0)
        return LIKE_CALLER;
    return strcmp(feature, "callee_users") == 0 ? LIKE_USERS : LIKE_CALLEE;
}

static void sign(const struct decision *decision, uint64_t signatures[LIKE_MODULE + 1])
{
    memset(signatures, 0, (LIKE_MODULE + 1) * sizeof *signatures);
    for (size_t i = 0; i < decision->schema->feature_count; i++) {
        const struct tensor_spec *spec = &decision->schema->header.features[i];
        uint64_t *signature = &signatures[level_of(spec->name)];
        /* The count is left out because a twin run may or may not have corrected it yet. */
        if (spec != decision->schema->block_count)
            *signature = hash_bytes(*signature, decision->features + spec->offset, spec->size);
    }
    for (int level = LIKE_CALLEE; level <= LIKE_MODULE; level++)
        signatures[level] ^= hash_mix(signatures[level - 1] + 1);
}

void lookalikes_release(struct lookalikes *known)
{
    for (size_t i = 0; i < known->signatures.count; i++)
        free(known->groups[i].items);
    free(known->groups);
    names_release(&known->signatures);
    *known = (struct lookalikes){0};
}

static size_t count_before(const struct lookalike_group *group, int64_t index)
{
    return memory_count_below(group->items, group->count, sizeof *group->items, index);
}

void lookalikes_add(struct lookalikes *known, const struct decision *decision, size_t tag)
{
    uint64_t signatures[LIKE_MODULE + 1];
    sign(decision, signatures);
    for (enum likeness level = LIKE_NOTHING; level <= LIKE_MODULE; level++) {
        struct lookalike_group *group =
            NAMES_ENTRY(&known->signatures, known->groups, &signatures[level], sizeof *signatures);
        size_t at = count_before(group, decision->index);
        if (at == group->count || group->items[at].index != decision->index) {
            group->items =
                memory_grow(group->items, &group->capacity, group->count + 1, sizeof *group->items);
            memmove(group->items + at + 1, group->items + at,
                    (group->count++ - at) * sizeof *group->items);
        }
        group->items[at] =
            (struct lookalike){.tag = (ptrdiff_t)tag, .index = decision->index, .likeness = level};
    }
}

struct lookalike lookalikes_find(const struct lookalikes *known, const struct decision *decision,
                                 int64_t expected)
{
    uint64_t signatures[LIKE_MODULE + 1];
    sign(decision, signatures);
    for (int level = LIKE_MODULE; level >= LIKE_NOTHING; level--) {
        ptrdiff_t number = names_find(&known->signatures, &signatures[level], sizeof *signatures);
        if (number < 0)
            continue;
        const struct lookalike *items = known->groups[number].items;
        size_t at = count_before(&known->groups[number], expected);
        bool earlier = at == known->groups[number].count ||
                       (at && expected - items[at - 1].index < items[at].index - expected);
        return items[at - earlier];
    }
    return (struct lookalike){.tag = -1};
}
