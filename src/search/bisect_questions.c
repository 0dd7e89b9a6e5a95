#include "bisect_questions.h"

#include <stdlib.h>

#include "question.h"

struct questions_policy {
    struct policy policy;
    struct timeline *source;
    struct names wanted; /* keys */
    int64_t *indexes;    /* of each in the source */
    struct names asked;
    int64_t last_index; /* a pending question is asked again */
    uint64_t last_key;
    struct decision recorded;
};

bool keyed_timeline_read(struct keyed_timeline *keyed, struct timeline *timeline,
                         struct error *error)
{
    keyed->timeline = timeline;
    keyed->keys = memory_allocate((size_t)timeline_count(timeline) + 1, sizeof *keyed->keys);
    struct names asked = {0};
    struct decision decision = {0};
    bool read = true;
    for (int64_t index = 0; read && index < timeline_count(timeline); index++) {
        read = timeline_get(timeline, index, &decision, error);
        if (read && decision.schema->advisor->stage == STAGE_ALLOCATOR)
            keyed->keys[index] = question_key(&decision, &asked);
    }
    decision_release(&decision);
    names_release(&asked);
    return read;
}

int64_t keyed_timeline_find(const struct keyed_timeline *keyed, uint64_t key)
{
    int64_t index = timeline_count(keyed->timeline) - 1;
    while (index >= 0 && keyed->keys[index] != key)
        index--;
    return index;
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    struct questions_policy *self = (struct questions_policy *)policy;
    const struct decision *decision = question->decision;
    const struct schema *schema = decision->schema;
    if (decision->index != self->last_index)
        self->last_key = question_key(decision, &self->asked);
    self->last_index = decision->index;
    ptrdiff_t found = names_find(&self->wanted, &self->last_key, sizeof self->last_key);
    if (found >= 0 && !timeline_get(self->source, self->indexes[found], &self->recorded, error))
        return POLICY_FAILED;
    if (found < 0 ||
        !schema->advisor->check(schema, decision->features, self->recorded.advice, NULL))
        return policies_ask(policy->fallback, question, advice, error);
    buffer_assign(advice, self->recorded.advice, schema->advice->size);
    return POLICY_ANSWERED;
}

static void release(struct policy *policy)
{
    struct questions_policy *self = (struct questions_policy *)policy;
    names_release(&self->wanted);
    names_release(&self->asked);
    decision_release(&self->recorded);
    free(self->indexes);
}

struct policy *questions_policy(const struct keyed_timeline *source, const int64_t *indexes,
                                size_t count, struct policies *fallback)
{
    static const struct policy_operations operations = {
        .name = "trace", .ask = ask, .free = release};
    struct questions_policy *self = policy_allocate(sizeof *self, &operations);
    self->policy.keeps_state = true;
    policy_fall_back(&self->policy, fallback);
    self->source = source->timeline;
    self->last_index = -1;
    for (size_t i = 0; i < count; i++)
        *NAMES_ENTRY(&self->wanted, self->indexes, &source->keys[indexes[i]],
                     sizeof *source->keys) = indexes[i];
    return &self->policy;
}
