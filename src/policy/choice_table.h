/* The inside of a table of choices, for the policy that answers from one. */
#ifndef MLGODB_POLICY_CHOICE_TABLE_H
#define MLGODB_POLICY_CHOICE_TABLE_H

#include "mlgodb/policy/choices.h"

struct choice {
    int64_t index; /* in the timeline that it came from */
    struct schema *schema;
    struct buffer advice;
    bool is_override;
    const char *context;
    int64_t observation;
    bool has_site;
    struct site site;
    bool matched;
    bool was_illegal;
    struct choice *next_alike; /* the one added before it with the same local signature */
};

/* From keys to choices. */
struct choice_index {
    struct names keys;
    struct choice **choices;
    size_t capacity;
};

struct choices {
    struct choice_index by_key; /* owns the choices */
    struct choice_index by_place;
    struct choice_index by_observation;
    struct choice_index by_signature;
    struct names strings;
    bool has_sites;
    struct decision scratch;
    struct buffer key;
};

/* The choice that was made for the same decision, or NULL. */
struct choice *choices_find(struct choices *choices, const struct question *question);
/* For an inlining decision whose site is still unknown, the choice that is likely to be its own,
 * or NULL. `drift` is by how much indexes have lately been ahead of the recorded ones. */
const struct choice *choices_find_alike(const struct choices *choices,
                                        const struct decision *decision, int64_t drift);

#endif
