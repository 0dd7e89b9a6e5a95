/* LLVM 17 to 20 write the inliner's default over callee_basic_block_count, and leave
 * inlining_default at 0. A trace says so. A raw stream has to show it, and a healthy one can look
 * much the same: one-block callees, all refused. So it takes a decision that cannot be true. */
#include <stdlib.h>

#include "lint_checks.h"
#include "mlgodb/advisor/glossary.h"

struct state {
    const struct tensor_spec *branch_targets; /* each may be NULL */
    const struct tensor_spec *cost;
    const struct tensor_spec *last_call;
    bool ruled_out;
    const char *proof;
    bool suspicious;
    struct affected lost;
    struct affected corrected;
};

static void *start(struct subject *subject)
{
    const struct schema *schema = subject->schema;
    if (!schema->default_feature || !schema->block_count)
        return NULL;
    struct state *state = memory_allocate(1, sizeof *state);
    state->branch_targets = header_find(&schema->header, "callee_conditionally_executed_blocks");
    state->cost = header_find(&schema->header, "cost_estimate");
    state->last_call = header_find(&schema->header, "last_call_to_static_bonus");
    return state;
}

static double value_of(const struct decision *decision, const struct tensor_spec *spec)
{
    return spec ? number_to_real(tensor_get(spec, decision->raw + spec->offset, 0)) : 0;
}

/* Whether the callee's instructions cost less than the call. The estimate alone does not say, for
 * it ends with bonuses that the heuristic may have given up before reaching. */
static bool body_is_cheaper(const struct decision *decision)
{
    static const char *const summands[] = {
        "callsite_cost",       "unsimplified_common_instructions", "call_penalty",
        "call_argument_setup", "lowered_call_arg_setup",           "sroa_losses",
    };
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(summands); i++)
        sum += value_of(decision, header_find(&decision->schema->header, summands[i]));
    return sum < 0;
}

/* Why a callee of at most one block, refused by LLVM, cannot be what it seems; or NULL. */
static const char *contradiction(const struct state *state, const struct decision *decision)
{
    if (value_of(decision, decision->schema->block_count) == 0)
        return "a callee has no blocks";
    if (value_of(decision, state->branch_targets) > 0)
        return "a callee of one block has branches";
    /* The heuristic withholds the bonus from a cold call, which the estimate does not know. */
    double bonus = value_of(decision, state->last_call) != 0 ? LAST_CALL_BONUS : 0;
    if (value_of(decision, state->cost) + bonus < 0 && body_is_cheaper(decision))
        return "a call of negative cost is refused";
    return NULL;
}

static void add(void *data, const struct decision *decision)
{
    struct state *state = data;
    if (decision->default_misplaced) {
        affected_add(decision->overwritten ? &state->lost : &state->corrected, decision);
        return;
    }
    if (state->ruled_out)
        return;
    double blocks = value_of(decision, decision->schema->block_count);
    state->ruled_out =
        value_of(decision, decision->schema->default_feature) != 0 || blocks < 0 || blocks > 1;
    if (!state->proof)
        state->proof = contradiction(state, decision);
    if (!state->proof && state->cost && value_of(decision, state->cost) <= 0)
        state->suspicious = true;
}

#define CHECK "default-overwritten"
#define FAULT "the inliner's default was written over it, as LLVM 17 to 20 do"

static void finish(void *data, struct subject *subject)
{
    struct state *state = data;
    const char *feature = subject->schema->block_count->name;
    bool proven = state->proof && !state->ruled_out;
    subject_report(subject, CHECK, SEVERITY_ERROR, feature, state->lost,
                   FAULT ", and its value is lost");
    subject_report(subject, CHECK, SEVERITY_WARNING, feature, state->corrected,
                   FAULT "; the trace also holds the true value, from a twin run");
    if (proven)
        subject_report(subject, CHECK, SEVERITY_ERROR, feature, subject->all,
                       FAULT ": it is only ever 0 or 1, inlining_default is always 0, and %s",
                       state->proof);
    else if (state->suspicious && !state->ruled_out)
        subject_report(subject, CHECK, SEVERITY_NOTE, feature, subject->all,
                       "it may be that " FAULT ", but these few decisions do not prove it");
    subject->default_is_misplaced = proven || state->lost.count > 0;
    free(state);
}

const struct check_family check_default = {
    .per_file = true, .start = start, .add = add, .finish = finish};
