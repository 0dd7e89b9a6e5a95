/* Walks through those decisions of a timeline that the user asked for. */
#ifndef MLGODB_ANALYSIS_SELECTION_H
#define MLGODB_ANALYSIS_SELECTION_H

#include "mlgodb/expr/expression.h"
#include "mlgodb/trace/timeline.h"

/* It borrows its pointers. With only the timeline set, it selects everything. */
struct selection {
    struct timeline *timeline;
    struct expression *where;
    unsigned advisors; /* a mask of ADVISOR_BIT, or 0 for all */
    bool one_module;
    int64_t module;
};

/* Returns false, with the error set, to stop the walk. */
typedef bool decision_visitor(void *data, const struct decision *decision, struct error *error);

/* Visits, in order, the selected decisions from `start` up to but not including `end`. */
bool selection_visit_range(const struct selection *selection, int64_t start, int64_t end,
                           decision_visitor *visit, void *data, struct error *error);
bool selection_visit(const struct selection *selection, decision_visitor *visit, void *data,
                     struct error *error);
/* Whether decisions with that header can be selected. */
bool selection_has_schema(const struct selection *selection, const struct schema *schema);

#endif
