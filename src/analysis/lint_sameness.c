/* Features that tell a model nothing: those that never change, and those that repeat another. */
#include <stdlib.h>
#include <string.h>

#include "lint_checks.h"

/* Features that have always been equal form a class, led by the earliest in the header. */
struct member {
    size_t leader;
    size_t former_leader;
    int64_t left_at; /* the index of the decision at which it left that one */
};

struct state {
    struct member *members;
    uint8_t *first;   /* observation */
    uint8_t *changed; /* the bits that have ever differed from it */
};

static void *start(struct subject *subject)
{
    const struct schema *schema = subject->schema;
    if (schema->feature_count == 0)
        return NULL;
    struct state *state = memory_allocate(1, sizeof *state);
    state->members = memory_allocate(schema->feature_count, sizeof *state->members);
    state->changed = memory_allocate(schema->header.observation_size, 1);
    return state;
}

static void note_changes(struct state *state, const uint8_t *features, size_t size)
{
    size_t at = 0;
    for (uint64_t now, first, changed; at + sizeof now <= size; at += sizeof now) {
        memcpy(&now, features + at, sizeof now);
        memcpy(&first, state->first + at, sizeof now);
        memcpy(&changed, state->changed + at, sizeof now);
        changed |= now ^ first;
        memcpy(state->changed + at, &changed, sizeof now);
    }
    for (; at < size; at++)
        state->changed[at] |= features[at] ^ state->first[at];
}

static bool are_equal(const struct decision *decision, size_t one, size_t other)
{
    const struct tensor_spec *left = &decision->schema->header.features[one];
    const struct tensor_spec *right = &decision->schema->header.features[other];
    const uint8_t *features = decision->features;
    return left->type == right->type && left->count == right->count &&
           memcmp(features + left->offset, features + right->offset, left->size) == 0;
}

/* It joins any feature that has just left the same class with the same value. */
static void leave_class(struct member *members, size_t leaver, const struct decision *decision)
{
    size_t former = members[leaver].leader;
    size_t leader = former + 1;
    while (leader < leaver &&
           !(members[leader].leader == leader && members[leader].former_leader == former &&
             members[leader].left_at == decision->index && are_equal(decision, leader, leaver)))
        leader++;
    members[leaver] =
        (struct member){.leader = leader, .former_leader = former, .left_at = decision->index};
}

static void add(void *data, const struct decision *decision)
{
    struct state *state = data;
    size_t size = decision->schema->header.observation_size;
    if (!state->first)
        state->first = memory_copy(decision->features, size);
    note_changes(state, decision->features, size);
    for (size_t i = 0; i < decision->schema->feature_count; i++)
        if (state->members[i].leader != i && !are_equal(decision, state->members[i].leader, i))
            leave_class(state->members, i, decision);
}

static bool is_constant(const struct state *state, const struct tensor_spec *spec)
{
    for (size_t at = 0; at < spec->size; at++)
        if (state->changed[spec->offset + at])
            return false;
    return true;
}

static void report_constant(const struct state *state, struct subject *subject,
                            const struct tensor_spec *spec)
{
    const uint8_t *bytes = state->first + spec->offset;
    size_t step = element_type_size(spec->type);
    struct buffer value = {0};
    if (memcmp(bytes, bytes + step, spec->size - step) == 0)
        number_format(tensor_get(spec, bytes, 0), &value);
    else
        buffer_append_text(&value, "the same");
    subject_report(subject, "constant", SEVERITY_NOTE, spec->name, subject->all, "always %s",
                   value.data);
    buffer_release(&value);
}

static void finish(void *data, struct subject *subject)
{
    struct state *state = data;
    const struct tensor_spec *specs = subject->schema->header.features;
    for (size_t i = 0; i < subject->schema->feature_count && subject->all.count > 1; i++) {
        if (is_constant(state, &specs[i]))
            report_constant(state, subject, &specs[i]);
        else if (state->members[i].leader != i)
            subject_report(subject, "duplicate", SEVERITY_NOTE, specs[i].name, subject->all,
                           "always equal to %s", specs[state->members[i].leader].name);
    }
    free(state->members);
    free(state->first);
    free(state->changed);
    free(state);
}

const struct check_family check_sameness = {.start = start, .add = add, .finish = finish};
