/* The IR of the callee and the caller, with the count of blocks that checks the feature. */
#include <inttypes.h>
#include <stdlib.h>

#include "../document.h"
#include "../screen.h"

struct ir_view {
    struct demand demand;
    struct kept_text kept;
};

static void add_counts(struct pane *pane, const struct ir_result *inspection)
{
    struct line *line = page_add(&pane->heading);
    line_add(line, STYLE_PLAIN, "callee_basic_block_count ");
    if (inspection->claimed_blocks < 0)
        line_add(line, STYLE_OVERRIDE, "overwritten");
    else
        line_printf(line, STYLE_BOLD, "%" PRId64, inspection->claimed_blocks);
    line_add(line, STYLE_PLAIN, ", counted in the IR ");
    line_printf(line, STYLE_BOLD, "%" PRId64, inspection->counted_blocks);
    if (inspection->claimed_blocks == inspection->counted_blocks)
        line_add(line, STYLE_GREEN, "  they agree");
    else if (inspection->claimed_blocks >= 0)
        line_add(line, STYLE_ERROR, "  ≠ MISMATCH");
    page_wrap(&pane->heading, pane->width, 0);
}

static void compose(struct pane *pane)
{
    struct ir_view *state = pane->state;
    const char *failure = view_demand(pane->ui, &state->demand, session_start_inspection);
    const struct ir_result *inspection = failure ? NULL : session_inspection(pane->ui->session);
    if (inspection && inspection->failure)
        failure = inspection->failure;
    if (failure) {
        pane_explain(pane, failure);
    } else if (!inspection) {
        ui_offer(pane, "fetch the IR of the callee and the caller");
    } else if (!inspection->finished) {
        pane_explain(pane, "Compiling up to this call…");
    } else {
        add_counts(pane, inspection);
        char *text = string_format("; The callee\n%s\n; The caller, as the inliner entered it\n%s",
                                   inspection->callee, inspection->caller);
        if (kept_text_update(&state->kept, text))
            pane->top = 0;
        free(text);
        pane->more_rows = (int64_t)state->kept.document.count;
    }
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct kept_text *kept = &((const struct ir_view *)pane->state)->kept;
    size_t size = 0;
    const char *text = document_row(&kept->document, &kept->text, number, &size);
    unsigned style = text_starts_with(text, "; The ")    ? STYLE_ACCENT
                     : *text == ';'                      ? STYLE_DIM
                     : text_starts_with(text, "define ") ? STYLE_BOLD
                     : *text == ' ' || *text == '}'      ? STYLE_PLAIN
                                                         : STYLE_MAGENTA;
    line_add_bytes(line, style, text, size);
}

static void open_pane(struct pane *pane)
{
    struct ir_view *state = pane->state;
    state->demand.wanted = true;
}

static void release(struct pane *pane)
{
    struct ir_view *state = pane->state;
    kept_text_release(&state->kept);
}

const struct pane_type pane_ir = {
    .name = "ir",
    .title = "IR",
    .summary = "The callee's and the caller's IR, fetched on demand.",
    .state_size = sizeof(struct ir_view),
    .compose = compose,
    .row = row,
    .open = open_pane,
    .release = release,
};
