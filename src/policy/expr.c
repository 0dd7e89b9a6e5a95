/* `expr:EXPR`: the advice is the expression's value. */
#include <stdlib.h>

#include "kinds.h"
#include "mlgodb/policy/lookalikes.h"
#include "mlgodb/policy/model_policy.h"

/* So many decisions without a site mean that it will not come. */
enum {
    MOST_WAITED = 32
};

struct model_margins {
    struct margin_source source;
    struct policy *model; /* of the question in hand */
};

struct expression_policy {
    struct policy policy;
    struct expression *expression;
    struct model_margins margins;
    struct buffer suggested; /* by that model */

    /* The sites that it has seen, to guess from. */
    struct lookalikes seen; /* each tag is a place in `sites` */
    struct site *sites;
    size_t site_count;
    size_t site_capacity;
    struct names strings;
    int64_t unseen; /* the first decision that it has not looked at */
    struct decision row;
};

static bool read_margin(struct margin_source *source, const struct decision *decision,
                        struct value *value, struct error *error)
{
    struct policy *model = ((struct model_margins *)source)->model;
    return model
               ? model_policy_margin(model, decision, value, error)
               : FAIL(error, "'margin' needs a model; give model:PATH as a policy before this one");
}

/* With `margin` or `suggested`, it serves the advisors that have a model. */
static bool follow(struct policy *policy, const struct policies *policies, unsigned *advisors,
                   struct error *error)
{
    const struct expression *expression = ((const struct expression_policy *)policy)->expression;
    unsigned modelled = 0;
    for (int kind = 0; kind < ADVISOR_KINDS; kind++) {
        const struct policy *model = policies_model(policies, kind);
        if (!model || !(*advisors & ADVISOR_BIT(kind)) ||
            !(expression_uses(expression) & (USES_MARGIN | USES_SUGGESTED)))
            continue;
        modelled |= ADVISOR_BIT(kind);
        policy->reads_block_count |= model->reads_block_count;
        policy->keeps_size_cap |= model->keeps_size_cap;
    }
    if (modelled)
        *advisors = modelled;
    return expression_check_for_policy(expression, modelled, error);
}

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

static bool answer(struct expression_policy *self, const struct question *question,
                   struct buffer *advice, struct error *error)
{
    struct policy *model = self->margins.model = question->model;
    struct decision decision = *question->decision;
    if (expression_uses(self->expression) & USES_SUGGESTED) {
        if (model->operations->ask(model, question, &self->suggested, error) != POLICY_ANSWERED)
            return false;
        decision.suggested = (const uint8_t *)self->suggested.data;
    }
    return evaluate(self->expression, &decision, advice, error);
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    return answer((struct expression_policy *)policy, question, advice, error) ? POLICY_ANSWERED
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
    struct question supposed = *question;
    supposed.decision = &imagined;
    return answer(self, &supposed, advice, NULL);
}

static void release(struct policy *policy)
{
    struct expression_policy *self = (struct expression_policy *)policy;
    expression_free(self->expression);
    buffer_release(&self->suggested);
    lookalikes_release(&self->seen);
    free(self->sites);
    names_release(&self->strings);
    decision_release(&self->row);
}

static const struct policy_operations operations = {
    .name = "expr",
    .suit = suit,
    .follow = follow,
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
    if (!expression)
        return NULL;
    struct expression_policy *self = policy_allocate(sizeof *self, &operations);
    self->expression = expression;
    self->margins.source.read = read_margin;
    expression_set_margins(expression, &self->margins.source);
    self->policy.needs_site = expression_uses(expression) & USES_SITE;
    self->policy.reads_block_count = expression_uses(expression) & USES_BLOCK_COUNT;
    self->policy.reads_variables = expression_uses(expression) & USES_VARIABLES;
    return &self->policy;
}
