/* A model's scores, as people read them. */
#include <math.h>
#include <stdlib.h>

#include "kinds.h"
#include "mlgodb/policy/model_policy.h"

void model_scores_release(struct model_scores *scores)
{
    free(scores->values);
    *scores = (struct model_scores){0};
}

/* False if the advice's type cannot hold that position. */
static bool as_advice(const struct schema *schema, size_t position, struct buffer *advice)
{
    advice_zero(schema, advice);
    return schema->advice && schema->advice->count == 1 &&
           advice_set(schema, advice, 0, number_from_integer((int64_t)position), NULL);
}

bool position_is_allowed(const struct decision *decision, size_t position, struct buffer *advice)
{
    const struct schema *schema = decision->schema;
    return !as_advice(schema, position, advice) ||
           schema->advisor->check(schema, decision->features, advice->data, NULL);
}

/* NaN comes last, and equals keep their order. */
static bool ranks_before(const struct model_scores *scores, size_t left, size_t right)
{
    double sign = scores->lowest_wins ? -1 : 1;
    double mine = isnan(scores->values[left]) ? -INFINITY : sign * scores->values[left];
    double theirs = isnan(scores->values[right]) ? -INFINITY : sign * scores->values[right];
    return mine != theirs ? mine > theirs : left < right;
}

ptrdiff_t model_scores_next(const struct model_scores *scores, const struct decision *decision,
                            ptrdiff_t after)
{
    struct buffer advice = {0};
    ptrdiff_t best = -1;
    for (size_t i = 0; i < scores->count; i++)
        if ((after < 0 || ranks_before(scores, (size_t)after, i)) &&
            (best < 0 || ranks_before(scores, i, (size_t)best)) &&
            position_is_allowed(decision, i, &advice))
            best = (ptrdiff_t)i;
    buffer_release(&advice);
    return best;
}

double model_scores_lead(const struct model_scores *scores, const struct decision *decision,
                         ptrdiff_t position)
{
    ptrdiff_t rival = model_scores_next(scores, decision, -1);
    if (rival == position)
        rival = model_scores_next(scores, decision, rival);
    if (rival < 0)
        return INFINITY;
    double lead = scores->values[position] - scores->values[rival];
    return scores->lowest_wins ? -lead : lead;
}

bool model_policy_margin(struct policy *policy, const struct decision *decision,
                         struct value *value, struct error *error)
{
    if (decision->overwritten && policy->reads_block_count)
        return true;
    struct model_scores scores = {0};
    bool scored = model_policy_scores(policy, decision, &scores, error);
    if (scored && scores.chosen >= 0)
        *value = (struct value){
            .kind = VALUE_NUMBER,
            .number = number_from_real(model_scores_lead(&scores, decision, scores.chosen))};
    model_scores_release(&scores);
    return scored;
}

static void format_score(const struct model_scores *scores, const struct decision *decision,
                         ptrdiff_t position, struct buffer *out)
{
    struct buffer advice = {0};
    if (position == scores->chosen && !scores->sampled)
        buffer_append_byte(out, '*');
    if (as_advice(decision->schema, (size_t)position, &advice))
        decision_label(decision, advice.data, out);
    else
        buffer_printf(out, "%td", position);
    buffer_printf(out, " %.4g", scores->values[position]);
    buffer_release(&advice);
}

void model_scores_format(const struct model_scores *scores, const struct decision *decision,
                         size_t most, struct buffer *out)
{
    if (scores->sampled)
        buffer_append_text(out, "(before sampling) ");
    if (scores->chosen < 0) {
        for (size_t i = 0; i < scores->count && i < most; i++)
            buffer_printf(out, "%s%.7g", i ? "  " : "", scores->values[i]);
        return;
    }
    /* The choice is shown even where it is illegal, since that is what needs explaining. */
    format_score(scores, decision, scores->chosen, out);
    size_t shown = 1;
    for (ptrdiff_t at = model_scores_next(scores, decision, -1); at >= 0 && shown < most;
         at = model_scores_next(scores, decision, at)) {
        if (at == scores->chosen)
            continue;
        buffer_append_text(out, "  ");
        format_score(scores, decision, at, out);
        shown++;
    }
}
