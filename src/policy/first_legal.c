/* `first-legal`: the lowest eviction position that the mask allows. */
#include "kinds.h"

static bool suit(struct policy *policy, unsigned *advisors, struct error *error)
{
    (void)policy;
    return policy_suit_only(advisors_with_candidates(), advisors, error);
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    (void)policy;
    const struct schema *schema = question->decision->schema;
    if (!decision_alternatives(question->decision, advice)) {
        error_set(error, "the mask allows no position");
        return POLICY_FAILED;
    }
    buffer_truncate(advice, schema->advice->size);
    return POLICY_ANSWERED;
}

static const struct policy_operations operations = {
    .name = "first-legal",
    .suit = suit,
    .ask = ask,
};

struct policy *first_legal_policy_new(const char *argument, const struct policy_options *options,
                                      struct error *error)
{
    (void)argument, (void)options, (void)error;
    return policy_allocate(sizeof(struct policy), &operations);
}
