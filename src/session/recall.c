#include "recall.h"

#include "mlgodb/policy/choices.h"

/* A nearer branch comes first, and its choice for a site stands. */
static void gather(struct recall *recall, struct choices *choices, struct timeline *trace,
                   int branch, int64_t after)
{
    struct timeline *timeline = timeline_view(trace, branch);
    struct decision decision = {0};
    struct buffer key = {0};
    for (int64_t i = timeline_answered(timeline) - 1; i > after; i--) {
        if (!timeline_get(timeline, i, &decision, NULL) || !decision_is_by_hand(&decision) ||
            !timeline_key(timeline, i, &key) ||
            names_find(&recall->keys, key.data, key.length) >= 0)
            continue;
        if (choices_add(choices, timeline, i, NULL, NULL))
            names_add(&recall->keys, key.data, key.length);
    }
    decision_release(&decision);
    buffer_release(&key);
    timeline_close(timeline, NULL);
}

void recall_load(struct recall *recall, struct timeline *timeline, int branch, int64_t after,
                 struct policies *inner)
{
    recall_release(recall);
    recall->inner = inner;
    if (timeline_kind(timeline) != TIMELINE_TRACE)
        return;
    struct choices *choices = choices_new();
    for (; branch >= 0; branch = timeline_branch(timeline, branch).parent) {
        gather(recall, choices, timeline, branch, after);
        after = timeline_branch(timeline, branch).start;
    }

    if (!recall->keys.count) {
        choices_free(choices);
        return;
    }
    recall->own = policies_new(NULL);
    policies_adopt(recall->own, ADVISOR_BIT(ADVISOR_KINDS) - 1, choices_policy(choices, inner));
}

void recall_release(struct recall *recall)
{
    policies_free(recall->own);
    names_release(&recall->keys);
    *recall = (struct recall){0};
}

struct policies *recall_policies(const struct recall *recall)
{
    return recall->own ? recall->own : recall->inner;
}

bool recall_has(const struct recall *recall, struct timeline *timeline, int64_t index)
{
    struct buffer key = {0};
    bool found = recall->own && timeline_key(timeline, index, &key) &&
                 names_find(&recall->keys, key.data, key.length) >= 0;
    buffer_release(&key);
    return found;
}
