/* Commands that look for a row, a slice at a time. */
#include <stdlib.h>

#include "screen.h"

struct hunt {
    enum pane_id pane;
    int64_t start;
    int64_t tried;
    struct decision decision;
};

typedef bool row_test(struct hunt *hunt, struct pane *pane, int64_t row);

static enum command_result end_hunt(struct call *call, enum command_result result)
{
    struct ui *ui = call->data;
    struct hunt *hunt = call->state;
    decision_release(&hunt->decision);
    free(hunt);
    call->state = NULL;
    ui->search_percent = -1;
    return result;
}

/* It goes round once from the row after the selection, and fails without a message. */
static enum command_result hunt_rows(struct call *call, enum pane_id id, row_test *test)
{
    struct ui *ui = call->data;
    if (call->first) {
        call->state = memory_allocate(1, sizeof(struct hunt));
        ((struct hunt *)call->state)->pane = id;
    }
    struct hunt *hunt = call->state;
    if (call->cancelled)
        return end_hunt(call, COMMAND_DONE);
    if (!hunt->tried && ui_script_must_wait(ui))
        return COMMAND_WAITING;
    struct pane *pane = frame_ready(ui, hunt->pane);
    if (timeline_progress(ui_timeline(ui)) < 1 || scan_percent(&ui->sieve.scan) >= 0)
        return COMMAND_WAITING;
    int64_t rows = pane_rows(pane);
    if (!hunt->tried)
        hunt->start = pane->has_selection ? pane->selected + 1
                      : pane->found >= 0  ? pane->found + 1
                                          : pane->top;
    for (double deadline = clock_now() + SLICE_SECONDS; hunt->tried < rows;) {
        int64_t row = (hunt->start + hunt->tried++) % rows;
        if (test(hunt, pane, row)) {
            if (row < hunt->start)
                buffer_append_text(call->out, "Went round to the top.\n");
            pane->found = row;
            pane_go_to(pane, row);
            return end_hunt(call, COMMAND_DONE);
        }
        if (clock_now() > deadline) {
            ui->search_percent = (int)(hunt->tried * 100 / rows);
            ui_wake(ui);
            return COMMAND_WAITING;
        }
    }
    return end_hunt(call, COMMAND_FAILED);
}

static bool holds_text(struct hunt *hunt, struct pane *pane, int64_t row)
{
    (void)hunt;
    return pane_row_matches(pane, row, pane->ui->sought);
}

enum command_result command_search(struct call *call)
{
    struct ui *ui = call->data;
    if (call->first && *call->argument) {
        free(ui->sought);
        ui->sought = string_copy(call->argument);
    }
    if (!ui->sought)
        return command_result_of(FAIL(call->error, "search needs a text to look for"));
    enum command_result result = hunt_rows(call, ui->focus, holds_text);
    if (result == COMMAND_FAILED)
        error_set(call->error, "no row of this pane holds \"%s\"", ui->sought);
    return result;
}

static bool differs(struct hunt *hunt, struct pane *pane, int64_t row)
{
    struct ui *ui = pane->ui;
    int64_t index = decisions_index(ui, row);
    if (index >= ui->view.count || !timeline_get(ui_timeline(ui), index, &hunt->decision, NULL))
        return false;
    return ui->compared ? diff_marks(ui, &hunt->decision)
                        : audit_find_stale(ui_timeline(ui), &hunt->decision) != NULL;
}

enum command_result command_difference(struct call *call)
{
    struct ui *ui = call->data;
    if (!ui->compared && !timeline_is_audited(ui_timeline(ui)))
        return command_result_of(FAIL(call->error,
                                      "only one recording is open; `mlgodb diff` compares two, and "
                                      "--audit compares each feature with a recount"));
    enum command_result result = hunt_rows(call, PANE_DECISIONS, differs);
    if (result == COMMAND_FAILED)
        error_set(call->error, "no decision here differs from its %s",
                  ui->compared ? "partner" : "recount");
    if (result == COMMAND_DONE && !ui->compared && ui->view.decision)
        features_select(ui, audit_find_stale(ui_timeline(ui), ui->view.decision));
    return result;
}
