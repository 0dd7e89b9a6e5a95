/* The machine instructions that define and use the selected decision's value. */
#include <inttypes.h>
#include <string.h>

#include "../ranges.h"
#include "../screen.h"
#include "mlgodb/session/inspection.h"

struct mir_view {
    struct demand demand;
    int64_t index; /* of the decision for which the pane was scrolled */
};

static int location_width(const struct pane *pane)
{
    return pane->width >= 120 ? 22 : 6;
}

static void compose(struct pane *pane)
{
    struct mir_view *state = pane->state;
    struct ui *ui = pane->ui;
    const char *failure = view_demand(ui, &state->demand, session_start_mir);
    const struct inspection *result =
        failure || !ui->view.allocating ? NULL : session_inspection(ui->session);
    if (state->index != ui->view.index)
        pane->top = pane->shift = 0;
    state->index = ui->view.index;
    if (ui->view.subject) {
        line_add(&pane->title, STYLE_PLAIN, " of ");
        line_add_identity(&pane->title, STYLE_PLAIN, &ui->view.subject->range, pane->width / 4);
    }
    if (failure || (result && result->failure)) {
        pane_explain(pane, failure ? failure : result->failure);
    } else if (!result) {
        ui_offer(pane, "fetch the instructions that define and use the value");
    } else if (!result->instructions) {
        pane_explain(pane, "Compiling up to this decision…");
    } else {
        struct line *line = page_add(&pane->heading);
        line_add_block(line, NULL);
        line_right(line, STYLE_DIM, "bb", 5);
        line_right(line, STYLE_DIM, "line", location_width(pane));
        pane->more_rows = (int64_t)result->instructions->count;
    }
}

/* Lights each mention of the register, but not of one whose number merely starts the same. */
static void add_instruction(struct line *line, const char *text, uint32_t number)
{
    struct figure name = figure_printf("%%%" PRIu32, number);
    size_t length = strlen(name.text);
    for (const char *found; (found = strstr(text, name.text)); text = found + length) {
        bool longer = found[length] >= '0' && found[length] <= '9';
        line_add_bytes(line, STYLE_PLAIN, text, (size_t)(found - text));
        line_add(line, longer ? STYLE_PLAIN : STYLE_ACCENT, name.text);
    }
    line_add(line, STYLE_PLAIN, text);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct range_instructions *all = session_inspection(pane->ui->session)->instructions;
    const struct range_instruction *instruction = &all->items[number];
    line_add_block(line, &instruction->place);
    line_right(line, STYLE_DIM, figure_printf("%" PRIu32, instruction->place.block).text, 5);
    line_add_location(line, instruction->place.file, instruction->place.line, location_width(pane));
    line_add(line, instruction->defines ? STYLE_MAGENTA : STYLE_DIM,
             instruction->defines ? " def " : " use ");
    add_instruction(line, instruction->text, all->number);
}

static void open_pane(struct pane *pane)
{
    struct mir_view *state = pane->state;
    state->demand.wanted = true;
}

const struct pane_type pane_mir = {
    .name = "mir",
    .title = "Instructions",
    .summary = "The machine instructions that define and use the value, fetched on demand.",
    .state_size = sizeof(struct mir_view),
    .compose = compose,
    .row = row,
    .open = open_pane,
};
