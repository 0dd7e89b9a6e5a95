#include "mlgodb/analysis/selection.h"

bool selection_has_schema(const struct selection *selection, const struct schema *schema)
{
    return !selection->advisors || (selection->advisors & ADVISOR_BIT(schema->advisor->kind));
}

static bool test(const struct selection *selection, const struct decision *decision, bool *selected,
                 struct error *error)
{
    *selected = selection_has_schema(selection, decision->schema) &&
                (!selection->one_module || decision->module == selection->module);
    return !*selected || !selection->where ||
           expression_test(selection->where, decision, selected, error) ||
           decision_blame(decision, error);
}

bool selection_visit_range(const struct selection *selection, int64_t start, int64_t end,
                           decision_visitor *visit, void *data, struct error *error)
{
    struct decision decision = {0};
    bool fine = true;
    for (int64_t index = start; fine && index < end; index++) {
        bool selected = false;
        fine = timeline_get(selection->timeline, index, &decision, error) &&
               test(selection, &decision, &selected, error) &&
               (!selected || visit(data, &decision, error));
    }
    decision_release(&decision);
    return fine;
}

bool selection_visit(const struct selection *selection, decision_visitor *visit, void *data,
                     struct error *error)
{
    return selection_visit_range(selection, 0, timeline_count(selection->timeline), visit, data,
                                 error);
}
