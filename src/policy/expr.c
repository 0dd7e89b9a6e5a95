/* `expr:EXPR`: the advice is the expression's value. */
#include <stdlib.h>

#include "kinds.h"
#include "mlgodb/expr/expression.h"
#include "mlgodb/policy/lookalikes.h"

/* So many decisions without a site mean that it will not come. */
enum {
    MOST_WAITED = 32
};

struct expression_policy {
    struct policy policy;
    struct expression *expression;

    /* The sites that it has seen, to guess from. */
    struct lookalikes seen; /* each tag is a place in `sites` */
    struct site *sites;
    size_t site_count;
    size_t site_capacity;
    struct names strings;
    int64_t unseen; /* the first decision that it has not looked at */
    struct decision row;
};

/* Among several advisors, it serves those that have the features that it names. */
static bool suit(struct policy *policy, unsigned *advisors, struct error *error)
{
    const struct expression_policy *self = (const struct expression_policy *)policy;
    unsigned unknown = *advisors & ADVISOR_BIT(ADVISOR_UNKNOWN);
    unsigned known = *advisors & ~unknown;
    unsigned suited = expression_advisors(self->expression, known);
    if (policy->needs_site && suited & advisors_with_sites())
        suited &= advisors_with_sites();
    if (policy->reads_variables && suited & advisors_at(STAGE_ALLOCATOR))
        suited &= advisors_at(STAGE_ALLOCATOR);
    if (suited)
        *advisors = suited | unknown;
    return suited || unknown || expression_check_spelling(self->expression, known, error);
}

static bool prepare(struct policy *policy, const struct schema *schema, struct error *error)
{
    const struct expression_policy *self = (const struct expression_policy *)policy;
    return expression_check(self->expression, &schema, 1, 0, error);
}

static bool evaluate(struct expression *expression, const struct decision *decision,
                     struct buffer *advice, struct error *error)
{
    struct value value;
    if (!expression_evaluate(expression, decision, &value, error))
        return false;
    if (value.kind == VALUE_UNKNOWN)
        return FAIL(error, "'%s' is not known for this decision%s",
                    expression_unknown_name(expression),
                    expression_uses(expression) & USES_RECOUNT && !decision->recount
                        ? "; recount() needs --audit"
                        : "");
    if (value.kind == VALUE_TEXT)
        return FAIL(error, "its value is text, but advice is a number");
    size_t count = decision->schema->advice->count;
    if (value.kind == VALUE_TENSOR && value_count(&value) != count)
        return FAIL(error, "its value has %zu elements, but the advice has %zu%s",
                    value_count(&value), count,
                    count == 1 ? "; argmin or argmax picks a position" : "");
    advice_zero(decision->schema, advice);
    for (size_t i = 0; i < count; i++)
        if (!advice_set(decision->schema, advice, i, value_element(&value, i), error))
            return false;
    return true;
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    const struct expression_policy *self = (const struct expression_policy *)policy;
    return evaluate(self->expression, question->decision, advice, error) ? POLICY_ANSWERED
                                                                         : POLICY_FAILED;
}

static void look_back(struct expression_policy *self, struct timeline *timeline, int64_t end)
{
    /* The timeline has gone back, to correct the answer just before this decision. */
    if (self->unseen >= end)
        self->unseen = end > 0 ? end - 1 : 0;
    for (; self->unseen < end && timeline_get(timeline, self->unseen, &self->row, NULL);
         self->unseen++) {
        if (decision_lacks_site(&self->row) && end - self->unseen < MOST_WAITED)
            return;
        if (!self->row.has_site)
            continue;
        self->sites = memory_grow(self->sites, &self->site_capacity, self->site_count + 1,
                                  sizeof *self->sites);
        self->sites[self->site_count] = site_intern(&self->row.site, &self->strings);
        lookalikes_add(&self->seen, &self->row, self->site_count++);
    }
}

/* Guessing the site, not the answer, keeps what the expression makes of the features exact. */
static bool guess(struct policy *policy, const struct question *question, struct buffer *advice)
{
    struct expression_policy *self = (struct expression_policy *)policy;
    struct decision imagined = *question->decision;
    look_back(self, question->timeline, imagined.index);
    struct lookalike found = lookalikes_find(&self->seen, &imagined, imagined.index);
    if (found.tag < 0)
        return false;
    /* After a wrong guess the same sites come again. Otherwise only the callee is news. */
    imagined.site =
        self->sites[found.index == imagined.index ? (size_t)found.tag : self->site_count - 1];
    imagined.site.callee = self->sites[found.tag].callee;
    imagined.has_site = true;
    return evaluate(self->expression, &imagined, advice, NULL);
}

static void release(struct policy *policy)
{
    struct expression_policy *self = (struct expression_policy *)policy;
    expression_free(self->expression);
    lookalikes_release(&self->seen);
    free(self->sites);
    names_release(&self->strings);
    decision_release(&self->row);
}

static const struct policy_operations operations = {
    .name = "expr",
    .suit = suit,
    .prepare = prepare,
    .ask = ask,
    .guess = guess,
    .free = release,
};

struct policy *expression_policy_new(const char *argument, const struct policy_options *options,
                                     struct error *error)
{
    (void)options;
    struct expression *expression = expression_parse(argument, error);
    if (!expression || !expression_check_for_policy(expression, error)) {
        expression_free(expression);
        return NULL;
    }
    struct expression_policy *self = policy_allocate(sizeof *self, &operations);
    self->expression = expression;
    self->policy.needs_site = expression_uses(expression) & USES_SITE;
    self->policy.reads_block_count = expression_uses(expression) & USES_BLOCK_COUNT;
    self->policy.reads_variables = expression_uses(expression) & USES_VARIABLES;
    return &self->policy;
}
