/* Observation numbers count up by one. They may start again from 0, as in a new context or module,
 * and a context that comes back may go on from where it was. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lint_checks.h"

struct state {
    struct names contexts;
    int64_t *last; /* number, in each */
    size_t capacity;
    const char *context; /* the timeline's own string, which is the same for all its decisions */
    size_t current;
    struct affected gaps;
    int64_t before; /* the numbers around the first gap */
    int64_t after;
};

static void *start(struct subject *subject)
{
    (void)subject;
    return memory_allocate(1, sizeof(struct state));
}

static void enter_context(struct state *state, const char *context)
{
    if (context == state->context)
        return;
    state->context = context;
    size_t known = state->contexts.count;
    state->current = names_add(&state->contexts, context, strlen(context));
    if (state->current == known) {
        state->last = memory_grow(state->last, &state->capacity, known + 1, sizeof *state->last);
        state->last[known] = -1;
    }
}

static void add(void *data, const struct decision *decision)
{
    struct state *state = data;
    enter_context(state, decision->context);
    int64_t *last = &state->last[state->current];
    int64_t number = decision->observation;
    bool follows = number == 0 || (number > 0 && number - 1 == *last);
    if (!follows && affected_add(&state->gaps, decision)) {
        state->before = *last;
        state->after = number;
    }
    *last = number;
}

static void finish(void *data, struct subject *subject)
{
    struct state *state = data;
    char *place = state->before < 0 ? string_copy("starts its context")
                                    : string_format("follows %" PRId64, state->before);
    subject_report(subject, "observation-gap", SEVERITY_WARNING, NULL, state->gaps,
                   "observation %" PRId64 " %s", state->after, place);
    free(place);
    names_release(&state->contexts);
    free(state->last);
    free(state);
}

const struct check_family check_numbering = {
    .per_file = true, .start = start, .add = add, .finish = finish};
