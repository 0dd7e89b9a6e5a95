#include "mlgodb/analysis/margins.h"

#include <stdlib.h>

#include "mlgodb/analysis/recorded_model.h"

#define REMEDY "--policy model:PATH, in eval, explain or the debugger"

struct recorded {
    bool tried;
    struct policies *policies;
    struct error failure;
};

struct margins {
    struct margin_source source;
    const struct policies *given;
    struct timeline *const *timeline;
    struct recorded recorded[ADVISOR_KINDS];
};

static bool has_model(const struct policies *policies)
{
    for (int kind = 0; policies && kind < ADVISOR_KINDS; kind++)
        if (policies_model(policies, kind))
            return true;
    return false;
}

/* Where only other advisors have a model, the margin is unknown, as their features would be. */
static bool read_margin(struct margin_source *source, const struct decision *decision,
                        struct value *value, struct error *error)
{
    struct margins *margins = (struct margins *)source;
    enum advisor_kind kind = decision->schema->advisor->kind;
    if (margins->given && policies_model(margins->given, kind))
        return model_policy_margin(policies_model(margins->given, kind), decision, value, error);
    if (!recorded_model_is_named(*margins->timeline))
        return has_model(margins->given) ||
               FAIL(error,
                    "'margin' needs a model, and none was recorded; choose one with " REMEDY);
    struct recorded *recorded = &margins->recorded[kind];
    if (!recorded->tried)
        recorded->policies =
            recorded_model_open(*margins->timeline, decision, REMEDY, &recorded->failure);
    recorded->tried = true;
    if (recorded->policies)
        return model_policy_margin(policies_model(recorded->policies, kind), decision, value,
                                   error);
    return !recorded_model_answered(*margins->timeline, decision) ||
           FAIL(error, "%s", recorded->failure.message);
}

static void free_margins(struct margin_source *source)
{
    struct margins *margins = (struct margins *)source;
    for (int kind = 0; kind < ADVISOR_KINDS; kind++)
        policies_free(margins->recorded[kind].policies);
    free(margins);
}

void margins_supply(struct expression *expression, const struct policies *policies,
                    struct timeline *const *timeline)
{
    if (!expression || !(expression_uses(expression) & USES_MARGIN))
        return;
    struct margins *margins = memory_allocate(1, sizeof *margins);
    margins->source = (struct margin_source){.read = read_margin, .free = free_margins};
    margins->given = policies;
    margins->timeline = timeline;
    expression_set_margins(expression, &margins->source);
}
