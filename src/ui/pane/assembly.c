/* The assembly diff of the function that is selected in the what-if. */
#include "../code_rows.h"
#include "../screen.h"
#include "mlgodb/session/whatif.h"

static bool knows_functions(const struct whatif_result *result)
{
    for (size_t i = 0; i < result->count; i++)
        if (!outcome_succeeded(result->alternatives[i].outcome))
            return false;
    const struct outcome *reference = result->count ? result->alternatives[0].outcome : NULL;
    for (size_t i = 0; reference && i < reference->names.count; i++)
        if (reference->measures[i].size >= 0)
            return true;
    return false;
}

static void compose(struct pane *pane)
{
    size_t alternative = 0;
    const char *function = NULL;
    if (!whatif_selected(pane->ui, &alternative, &function)) {
        const struct whatif_result *result = session_whatif(pane->ui->session);
        if (result && result->finished && !pane->ui->view.ahead)
            pane_explain(pane, knows_functions(result) ? "No function changes."
                                                       : "There is no ELF code to compare.");
        return;
    }
    code_rows_compose(pane->state, pane,
                      session_fetch_whatif_code(pane->ui->session, alternative, function),
                      hash_mix((uint64_t)pane->ui->view.index) + alternative);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    code_rows_draw(pane->state, pane, number, line);
}

const struct pane_type pane_assembly = {
    .name = "assembly",
    .title = "Assembly",
    .summary = "How the what-if's selected function would change.",
    .state_size = sizeof(struct code_rows),
    .compose = compose,
    .row = row,
};
