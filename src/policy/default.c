/* `default`: LLVM's own choice, or the advisor's stand-in for it, or else zeros. */
#include <inttypes.h>

#include "kinds.h"

struct default_policy {
    struct policy policy;
    int64_t without_default; /* inlining decisions */
};

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    (void)error;
    struct default_policy *self = (struct default_policy *)policy;
    const struct decision *decision = question->decision;
    if (!advice_default(decision, advice) && !question->side &&
        decision->schema->advisor->stage == STAGE_INLINER)
        self->without_default++;
    return POLICY_ANSWERED;
}

static void report(struct policy *policy, struct buffer *out)
{
    const struct default_policy *self = (const struct default_policy *)policy;
    if (self->without_default)
        buffer_printf(out,
                      "inlining decisions without a default, answered no: %" PRId64
                      " (LLVM sends one under -inliner-interactive-include-default)\n",
                      self->without_default);
}

static const struct policy_operations operations = {
    .name = "default",
    .ask = ask,
    .report = report,
};

struct policy *default_policy_new(const char *argument, const struct policy_options *options,
                                  struct error *error)
{
    (void)argument, (void)options, (void)error;
    return policy_allocate(sizeof(struct default_policy), &operations);
}
