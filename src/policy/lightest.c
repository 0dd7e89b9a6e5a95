/* `lightest`: the stand-in for the allocator's default, which goes by the features alone. */
#include "kinds.h"

static bool suit(struct policy *policy, unsigned *advisors, struct error *error)
{
    (void)policy;
    return policy_suit_only(advisors_at(STAGE_ALLOCATOR), advisors, error);
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    (void)policy, (void)error;
    const struct schema *schema = question->decision->schema;
    if (!schema->advisor->default_advice(schema, question->decision->features, advice))
        advice_zero(schema, advice);
    return POLICY_ANSWERED;
}

static const struct policy_operations operations = {.name = "lightest", .suit = suit, .ask = ask};

struct policy *lightest_policy_new(const char *argument, const struct policy_options *options,
                                   struct error *error)
{
    (void)argument, (void)options, (void)error;
    return policy_allocate(sizeof(struct policy), &operations);
}
