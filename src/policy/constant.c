/* `always` and `never`: one answer for every inlining decision. */
#include "kinds.h"

struct constant_policy {
    struct policy policy;
    bool inlines;
};

static bool suit(struct policy *policy, unsigned *advisors, struct error *error)
{
    (void)policy;
    return policy_suit_only(advisors_at(STAGE_INLINER), advisors, error);
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    const struct constant_policy *self = (const struct constant_policy *)policy;
    const struct schema *schema = question->decision->schema;
    advice_zero(schema, advice);
    return advice_set(schema, advice, 0, number_from_integer(self->inlines), error)
               ? POLICY_ANSWERED
               : POLICY_FAILED;
}

static const struct policy_operations always = {.name = "always", .suit = suit, .ask = ask};
static const struct policy_operations never = {.name = "never", .suit = suit, .ask = ask};

struct policy *always_policy_new(const char *argument, const struct policy_options *options,
                                 struct error *error)
{
    (void)argument, (void)options, (void)error;
    struct constant_policy *self = policy_allocate(sizeof *self, &always);
    self->inlines = true;
    self->policy.keeps_size_cap = true;
    return &self->policy;
}

struct policy *never_policy_new(const char *argument, const struct policy_options *options,
                                struct error *error)
{
    (void)argument, (void)options, (void)error;
    return policy_allocate(sizeof(struct constant_policy), &never);
}
