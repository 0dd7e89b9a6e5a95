/* Matches a set of the allocator's overrides by their questions, as the inliner's are by site. */
#ifndef MLGODB_SEARCH_BISECT_QUESTIONS_H
#define MLGODB_SEARCH_BISECT_QUESTIONS_H

#include "mlgodb/policy/policy.h"

/* A finished compile with the key of each decision. Zero-initialise it. */
struct keyed_timeline {
    struct timeline *timeline; /* borrowed */
    uint64_t *keys;            /* 0 for the inliner's; the owner frees them */
};

bool keyed_timeline_read(struct keyed_timeline *keyed, struct timeline *timeline,
                         struct error *error);
/* The index of the decision with that key, or -1. */
int64_t keyed_timeline_find(const struct keyed_timeline *keyed, uint64_t key);

/* Gives the advice at those indexes where it is legal, and leaves the rest to the fallback. It has
 * to be asked every question of the allocator. All three must outlive it. */
struct policy *questions_policy(const struct keyed_timeline *source, const int64_t *indexes,
                                size_t count, struct policies *fallback);

#endif
