/* The spills and reloads, hottest first, each with the decision that led to it. */
#include "mlgodb/session/spills.h"

#include <inttypes.h>

#include "../ranges.h"
#include "../screen.h"
#include "mlgodb/session/follow.h"

enum {
    KIND_CELLS = 15,
    CAUSE_CELLS = 20,
};

struct spills_view {
    const struct spill_list *list; /* as last composed */
    /* Widths of the columns; 0 for one that is left out */
    int location;
    int value;
    int function;
};

static void add_heading(struct pane *pane)
{
    struct spills_view *state = pane->state;
    state->location = pane->width >= 130 ? 20 : 6;
    int rest = pane->width - BLOCK_CELLS - 2 * state->location - KIND_CELLS - CAUSE_CELLS;
    state->function =
        state->list->function_count > 1 && rest >= 30 ? clamp_cells(rest / 2, 0, 40) : 0;
    state->value = clamp_cells(rest - state->function, 8, 32);
    struct line *line = page_add(&pane->heading);
    line_add_block(line, NULL);
    line_right(line, STYLE_DIM, "loop", state->location);
    line_right(line, STYLE_DIM, "line", state->location);
    line_pad(line, line->width + KIND_CELLS);
    line_left(line, STYLE_DIM, "value", state->value);
    line_left(line, STYLE_DIM, "after decision", CAUSE_CELLS);
    line_add(line, STYLE_DIM, state->function ? "function" : "");
}

static void add_legend(struct pane *pane, const struct spill_list *list)
{
    int64_t counts[SPILL_KINDS] = {0};
    for (size_t i = 0; i < list->function_count; i++)
        spills_count(list->functions[i], counts);
    line_printf(&pane->legend, STYLE_DIM, " spills %" PRId64 ", reloads %" PRId64 " ",
                counts[SPILL_STORE] + counts[SPILL_FOLDED_STORE],
                counts[SPILL_RELOAD] + counts[SPILL_FOLDED_RELOAD]);
}

static void compose(struct pane *pane)
{
    struct spills_view *state = pane->state;
    const struct spill_list *list = state->list = session_fetch_spills(pane->ui->session);
    pane->ui->awaiting |= list->pending;
    if (list->failure || !list->count) {
        pane_explain(pane, list->failure   ? list->failure
                           : list->pending ? "Compiling to the end…"
                                           : "Nothing is spilled.");
        return;
    }
    line_add(&pane->title, STYLE_PLAIN, list->projected ? ", with the rest as suggested" : "");
    add_legend(pane, list);
    add_heading(pane);
    pane->more_rows = (int64_t)list->count;
    const struct spill_entry *entry = &list->entries[clamp(pane->selected, 0, pane->more_rows - 1)];
    struct buffer text = {0};
    struct line *line = page_add(&pane->footer);
    spill_format_value(entry->spill, &text);
    line_add_name(line, STYLE_CYAN, buffer_text(&text), pane->width / 4);
    line_add(line, STYLE_DIM, " in ");
    buffer_clear(&text);
    loss_explain(entry->loss, &text);
    spellings_add_brief(&pane->ui->spellings, line, STYLE_CYAN, entry->function, pane->width / 3);
    line_printf(line, STYLE_DIM, ": %s", text.data);
    page_wrap(&pane->footer, pane->width, 0);
    buffer_release(&text);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct spills_view *state = pane->state;
    const struct spill_entry *entry = &state->list->entries[number];
    const struct machine_place *place = &entry->spill->place;
    struct buffer value = {0};
    spill_format_value(entry->spill, &value);
    line_add_block(line, place);
    line_add_location(line, place->loop_file, place->loop_line, state->location);
    line_add_location(line, place->file, place->line, state->location);
    line_left(line, STYLE_PLAIN, figure_printf(" %s", spill_kind_name(entry->spill->kind)).text,
              KIND_CELLS);
    line_left(line, STYLE_BOLD, buffer_text(&value), state->value - 1);
    buffer_release(&value);
    int end = line->width + 1 + CAUSE_CELLS;
    if (loss_has_decision(entry->loss))
        line_printf(line, STYLE_ACCENT, " %" PRId64, entry->loss.index);
    line_printf(line, STYLE_DIM, " %s",
                entry->loss.kind == LOSS_PENDING ? "…" : loss_label(entry->loss));
    line_end_at(line, end);
    if (state->function)
        spellings_add_brief(&pane->ui->spellings, line, STYLE_PLAIN, entry->function,
                            state->function);
}

static bool matches(struct pane *pane, int64_t number, const char *text)
{
    const struct spills_view *state = pane->state;
    const struct spill_entry *entry = &state->list->entries[number];
    struct buffer words = {0};
    spill_format_value(entry->spill, &words);
    buffer_printf(&words, " %s %s", spill_kind_name(entry->spill->kind),
                  spellings_get(&pane->ui->spellings, entry->function).full);
    bool found = search_matches(words.data, text);
    buffer_release(&words);
    return found;
}

static void open_pane(struct pane *pane)
{
    session_fetch_spills(pane->ui->session);
}

static void pick(struct pane *pane)
{
    const struct spills_view *state = pane->state;
    struct ui *ui = pane->ui;
    const struct spill_entry *entry = &state->list->entries[pane->selected];
    struct buffer text = {0};
    spill_format_value(entry->spill, &text);
    if (loss_has_decision(entry->loss))
        session_set_followed(ui->session, entry->loss.index, entry->spill->original, text.data);
    buffer_append_text(&text, ": ");
    loss_explain(entry->loss, &text);
    ui_say(ui, false, "%s", text.data);
    buffer_release(&text);
    if (loss_has_decision(entry->loss))
        ui_go_to(ui, entry->loss.index);
}

const struct pane_type pane_spills = {
    .name = "spills",
    .title = "Spills",
    .summary = "The spills and reloads, hottest first, with the decision behind each.",
    .pick_label = "go to its cause",
    .state_size = sizeof(struct spills_view),
    .selects = true,
    .compose = compose,
    .row = row,
    .matches = matches,
    .open = open_pane,
    .pick = pick,
};
