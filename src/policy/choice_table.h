/* The inside of a table of choices, for the policy that answers from one. */
#ifndef MLGODB_POLICY_CHOICE_TABLE_H
#define MLGODB_POLICY_CHOICE_TABLE_H

#include "mlgodb/policy/choices.h"
#include "mlgodb/policy/lookalikes.h"

struct choice {
    int64_t index; /* in the timeline that it came from */
    struct schema *schema;
    struct buffer advice;
    bool is_override;
    bool was_default;
    const char *context;
    int64_t observation;
    bool has_site;
    struct site site;
    uint64_t mark; /* of the site's line, or 0 */
    bool matched;
    bool was_illegal;
    bool became_override; /* it was the default, and the default is another now */
};

/* From keys to choices. */
struct choice_index {
    struct names keys;
    struct choice **choices;
};

/* The source files of which the recording has marks. */
struct ties {
    struct names names;
    struct edited_file *files;
};

struct choices {
    struct choice_index by_key; /* owns the choices */
    struct choice_index by_position;
    struct lookalikes by_looks; /* each tag is a place in `by_key` */
    struct ties ties;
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

void ties_release(struct ties *ties);
/* Call it for each choice, of a table that has all of the timeline's. */
void ties_add(struct choices *choices, struct choice *choice, const struct timeline *timeline);
/* For a site in a file that has been edited, sets its choice, or NULL. False for any other. */
bool ties_break(struct choices *choices, const struct question *question, struct choice **choice);

#endif
