/* A function's code on the current branch: the one that was named, or else the decision's. */
#include <stdlib.h>
#include <string.h>

#include "../code_rows.h"
#include "../reading.h"
#include "../screen.h"

struct disassembly_view {
    struct code_rows rows;
    char *glob;      /* from `disassemble`; NULL to follow the decision */
    char *asked;     /* the glob that the session has, or NULL */
    uint64_t path;   /* of the advice at that time */
    bool wanted;     /* the user asked, so it may even raise the question of consent */
    bool seeks_call; /* the pane is yet to be scrolled to the decision's inlined body */
    struct error failure;
};

void disassembly_show(struct pane *pane, const char *glob)
{
    struct disassembly_view *state = pane->state;
    free(state->glob);
    state->glob = *glob ? string_copy(glob) : NULL;
    state->wanted = true;
}

void disassembly_ask_again(struct pane *pane)
{
    struct disassembly_view *state = pane->state;
    free(state->asked);
    state->asked = NULL;
}

/* Starts it again for another function or other advice, but not after an interrupt. */
static void ask(struct pane *pane, const char *glob)
{
    struct disassembly_view *state = pane->state;
    struct ui *ui = pane->ui;
    uint64_t path = timeline_path_hash(ui_timeline(ui), timeline_answered(ui_timeline(ui))) +
                    ui->view.status.revision;
    bool allowed = session_plan(ui->session) || session_has_consent(ui->session);
    bool changed = !state->asked || strcmp(state->asked, glob) != 0 || state->path != path;
    if (ui->view.status.deferring || session_is_busy(ui->session) ||
        !(state->wanted || (allowed && changed)))
        return;
    free(state->asked);
    state->asked = string_copy(glob);
    state->path = path;
    state->wanted = false;
    state->seeks_call = true;
    *state->failure.message = '\0';
    if (!session_start_disassembly(ui->session, glob, &state->failure) &&
        session_status(ui->session).deferring) {
        disassembly_ask_again(pane);
        *state->failure.message = '\0';
    }
}

static void seek_call(struct pane *pane, const struct code *code)
{
    const struct decision *decision = pane->ui->view.decision;
    for (size_t i = 0; !pane->top && decision && decision->has_site && i < code->count; i++) {
        if (code_is_from_call(code->lines[i].row, &decision->site)) {
            pane->top = (int64_t)i - 2;
            return;
        }
    }
}

static void compose(struct pane *pane)
{
    struct disassembly_view *state = pane->state;
    const struct decision *decision = pane->ui->view.decision;
    const char *glob = state->glob ? state->glob : decision ? decision_function(decision) : "";
    if (*glob || state->wanted)
        ask(pane, glob);
    const struct code *code = session_fetch_disassembly(pane->ui->session);
    if (*state->failure.message) {
        pane_explain(pane, state->failure.message);
    } else if (!code) {
        ui_offer(pane, "compile and disassemble the function");
    } else {
        code_rows_compose(&state->rows, pane, code, 0);
        if (code->projected)
            line_add(&pane->legend, STYLE_DIM, " with the rest as suggested ");
        if (code->finished && state->seeks_call)
            seek_call(pane, code);
        state->seeks_call &= !code->finished;
    }
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct disassembly_view *state = pane->state;
    code_rows_draw(&state->rows, pane, number, line);
}

static void open_pane(struct pane *pane)
{
    disassembly_show(pane, "");
}

static void release(struct pane *pane)
{
    struct disassembly_view *state = pane->state;
    free(state->glob);
    free(state->asked);
}

const struct pane_type pane_disassembly = {
    .name = "disassembly",
    .title = "Code",
    .summary = "The assembly of a function as this branch builds it.",
    .state_size = sizeof(struct disassembly_view),
    .compose = compose,
    .row = row,
    .open = open_pane,
    .release = release,
};
