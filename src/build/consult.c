#include "mlgodb/build/consult.h"

#include <inttypes.h>

#include "mlgodb/build/build.h"

enum policy_result consult(struct policies *policies, const struct plan *plan,
                           const struct question *question, struct buffer *advice, bool *saturated,
                           struct error *error)
{
    const struct decision *decision = question->decision;
    const struct schema *schema = decision->schema;
    enum policy_result result = policies_ask(policies, question, advice, error);
    *saturated = false;
    if (result == POLICY_ANSWERED) {
        /* A test of LLVM through --channel may mean to send a priority that wraps. */
        if (!plan || !plan_recording(plan)->channel)
            *saturated = schema->advisor->saturate(schema, advice->data);
        if (!schema->advisor->check(schema, decision->features, advice->data, error)) {
            error_prefix(error, "policy %s gave illegal advice",
                         policies_get(policies, schema->advisor->kind, question->side)->spec);
            result = POLICY_FAILED;
        }
    }
    if (result == POLICY_FAILED)
        decision_blame(decision, error);
    return result;
}

bool consult_needs_site(const struct policies *policies, const struct decision *decision, bool side)
{
    return decision->schema->advisor->has_sites && policies_for_sites(policies, side)->needs_site;
}

bool consult_lack_site(const struct decision *decision, const char *reason, struct error *error)
{
    error_set(error, "its call site is needed, and cannot be had: %s",
              reason ? reason : "the compiler did not name it");
    return decision_blame(decision, error);
}

bool consult_check_loop(const struct decision *decision, int64_t limit, struct error *error)
{
    if (!limit)
        limit = BUILD_DEFAULT_MAX_DECISIONS;
    if (decision->schema->advisor->stage != STAGE_ALLOCATOR || decision->observation != limit)
        return true;
    error_set(error,
              "this function has passed %" PRId64
              " decisions, which is likely an eviction loop; --max-decisions sets the limit",
              limit);
    return decision_blame(decision, error);
}
