/* Decisions that had no legal answer, or were given an illegal one. */
#include <stdlib.h>

#include "lint_checks.h"

struct state {
    uint32_t *positions; /* room for the mask's; NULL without one */
    struct affected empty;
    struct affected illegal;
    struct error reason; /* for the first illegal advice */
};

static void *start(struct subject *subject)
{
    struct state *state = memory_allocate(1, sizeof *state);
    if (subject->schema->mask)
        state->positions = memory_allocate(subject->schema->mask->count, sizeof(uint32_t));
    return state;
}

static void add(void *data, const struct decision *decision)
{
    struct state *state = data;
    const struct schema *schema = decision->schema;
    if (schema->mask && schema_legal_positions(schema, decision->features, state->positions) == 0)
        affected_add(&state->empty, decision);
    if (decision->advice && !schema->advisor->check(schema, decision->features, decision->advice,
                                                    state->illegal.count ? NULL : &state->reason))
        affected_add(&state->illegal, decision);
}

static void finish(void *data, struct subject *subject)
{
    struct state *state = data;
    const struct schema *schema = subject->schema;
    if (schema->mask)
        subject_report(subject, "empty-mask", SEVERITY_ERROR, schema->mask->name, state->empty,
                       "no position is legal");
    if (schema->advice)
        subject_report(subject, "illegal-advice", SEVERITY_ERROR, schema->advice->name,
                       state->illegal, "%s", state->reason.message);
    free(state->positions);
    free(state);
}

const struct check_family check_advice = {.start = start, .add = add, .finish = finish};
