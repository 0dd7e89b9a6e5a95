/* Decisions are paired by sorting hashes of their keys, which takes 24 bytes for each. Equal keys
 * pair off in their order of arrival. */
#include <stdlib.h>

#include "mlgodb/analysis/diff.h"

struct alignment {
    int64_t *partners[DIFF_SIDES];
    int64_t counts[DIFF_SIDES];
    int64_t by_site;
};

struct keyed {
    uint64_t hash;
    int64_t index;
    bool has_site;
};

struct keys {
    struct keyed *items;
    size_t count;
    size_t capacity;
};

static void add_key(struct keys *keys, const struct buffer *key, const struct decision *decision)
{
    keys->items = memory_grow(keys->items, &keys->capacity, keys->count + 1, sizeof *keys->items);
    keys->items[keys->count++] = (struct keyed){.hash = hash_bytes(0, key->data, key->length),
                                                .index = decision->index,
                                                .has_site = decision->has_site};
}

static int compare_keys(const void *left, const void *right)
{
    const struct keyed *one = left;
    const struct keyed *other = right;
    if (one->hash != other->hash)
        return one->hash < other->hash ? -1 : 1;
    return (one->index > other->index) - (one->index < other->index);
}

static bool read_keys(struct timeline *timeline, struct keys *sites, struct keys *positions,
                      struct error *error)
{
    struct decision decision = {0};
    struct buffer key = {0};
    bool fine = true;
    for (int64_t index = 0; fine && index < timeline_count(timeline); index++) {
        fine = timeline_get(timeline, index, &decision, error);
        if (!fine)
            break;
        timeline_position_key(timeline, &decision, &key);
        add_key(positions, &key, &decision);
        if (decision.has_site && timeline_key(timeline, index, &key))
            add_key(sites, &key, &decision);
    }
    decision_release(&decision);
    buffer_release(&key);
    return fine;
}

/* Pairs decisions that are still single. Two whose sites are known to differ stay so. */
static int64_t pair_off(struct alignment *alignment, struct keys keys[DIFF_SIDES], bool by_site)
{
    if (keys[DIFF_LEFT].count == 0 || keys[DIFF_RIGHT].count == 0)
        return 0;
    for (size_t side = 0; side < DIFF_SIDES; side++)
        qsort(keys[side].items, keys[side].count, sizeof(struct keyed), compare_keys);

    int64_t pairs = 0;
    for (size_t i = 0, j = 0; i < keys[DIFF_LEFT].count && j < keys[DIFF_RIGHT].count;) {
        const struct keyed *left = &keys[DIFF_LEFT].items[i];
        const struct keyed *right = &keys[DIFF_RIGHT].items[j];
        i += left->hash <= right->hash;
        j += left->hash >= right->hash;
        int64_t *of_left = &alignment->partners[DIFF_LEFT][left->index];
        int64_t *of_right = &alignment->partners[DIFF_RIGHT][right->index];
        if (left->hash != right->hash || *of_left >= 0 || *of_right >= 0)
            continue;
        if (by_site || !left->has_site || !right->has_site) {
            *of_left = right->index;
            *of_right = left->index;
            pairs++;
        }
    }
    return pairs;
}

struct alignment *alignment_new(struct timeline *left, struct timeline *right, struct error *error)
{
    struct alignment *alignment = memory_allocate(1, sizeof *alignment);
    struct timeline *timelines[DIFF_SIDES] = {left, right};
    struct keys sites[DIFF_SIDES] = {0};
    struct keys positions[DIFF_SIDES] = {0};
    bool fine = true;
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        int64_t count = alignment->counts[side] = timeline_count(timelines[side]);
        alignment->partners[side] = memory_allocate((size_t)count + 1, sizeof(int64_t));
        for (int64_t index = 0; index < count; index++)
            alignment->partners[side][index] = -1;
        fine = fine && read_keys(timelines[side], &sites[side], &positions[side], error);
    }
    if (fine) {
        alignment->by_site = pair_off(alignment, sites, true);
        pair_off(alignment, positions, false);
    }
    for (size_t side = 0; side < DIFF_SIDES; side++) {
        free(sites[side].items);
        free(positions[side].items);
    }
    if (fine)
        return alignment;
    alignment_free(alignment);
    return NULL;
}

void alignment_free(struct alignment *alignment)
{
    if (!alignment)
        return;
    free(alignment->partners[DIFF_LEFT]);
    free(alignment->partners[DIFF_RIGHT]);
    free(alignment);
}

int64_t alignment_partner(const struct alignment *alignment, enum diff_side side, int64_t index)
{
    return index >= 0 && index < alignment->counts[side] ? alignment->partners[side][index] : -1;
}

int64_t alignment_by_site(const struct alignment *alignment)
{
    return alignment->by_site;
}
