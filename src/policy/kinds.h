/* The constructor of each kind of policy, and what the kinds share. */
#ifndef MLGODB_POLICY_KINDS_H
#define MLGODB_POLICY_KINDS_H

#include "mlgodb/policy/policy.h"

/* `argument` is what follows the colon, or NULL for a kind that takes none. */
typedef struct policy *
policy_constructor(const char *argument, const struct policy_options *options, struct error *error);

policy_constructor default_policy_new, always_policy_new, never_policy_new, first_legal_policy_new,
    lightest_policy_new, random_policy_new, expression_policy_new, model_policy_new,
    exec_policy_new, trace_policy_new, advice_policy_new;

/* For `suit`: narrows `advisors` to those of `served`, or fails if that leaves none. */
bool policy_suit_only(unsigned served, unsigned *advisors, struct error *error);

/* A copy without the reason, whose strings belong to the set. */
struct site site_intern(const struct site *site, struct names *strings);

/* These replace the content of `advice`. The second gives zeros, and false, without a default. */
void advice_zero(const struct schema *schema, struct buffer *advice);
bool advice_default(const struct decision *decision, struct buffer *advice);
/* Whether the advisor accepts that position as the advice, or it is no advice at all. */
bool position_is_allowed(const struct decision *decision, size_t position, struct buffer *advice);
/* Sets one element. A real type takes the nearest value; any other must hold it exactly. */
bool advice_set(const struct schema *schema, struct buffer *advice, size_t element,
                struct number number, struct error *error);

#endif
