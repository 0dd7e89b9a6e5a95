/* The assembly diff of the function that is selected in the what-if. */
#include "../document.h"
#include "../screen.h"
#include "mlgodb/session/whatif.h"

static void compose(struct pane *pane)
{
    struct kept_text *kept = pane->state;
    size_t alternative = 0;
    const char *function = NULL;
    if (!whatif_selected(pane->ui, &alternative, &function)) {
        const struct whatif_result *result = session_whatif(pane->ui->session);
        if (result && result->finished && !pane->ui->view.ahead)
            pane_explain(pane, "No function changes.");
        return;
    }
    line_add(&pane->title, STYLE_PLAIN, " of ");
    spellings_add_brief(&pane->ui->spellings, &pane->title, STYLE_PLAIN, function,
                        pane->width - pane->title.width - 2);
    const char *diff = session_fetch_whatif_diff(pane->ui->session, alternative, function);
    if (!diff) {
        pane->ui->awaiting = true;
        pane_explain(pane, "Disassembling…");
        return;
    }
    if (kept_text_update(kept, diff))
        pane->top = 0;
    if (kept->document.count == 1)
        pane_explain(pane, diff);
    else
        pane->more_rows = (int64_t)kept->document.count;
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct kept_text *kept = pane->state;
    size_t size = 0;
    char mark = *document_row(&kept->document, &kept->text, number, &size);
    unsigned style = mark == '+'   ? STYLE_GREEN
                     : mark == '-' ? STYLE_RED
                     : mark == '@' ? STYLE_CYAN
                                   : STYLE_PLAIN;
    document_draw(&kept->document, &kept->text, number, style, line);
}

static void release(struct pane *pane)
{
    kept_text_release(pane->state);
}

const struct pane_type pane_assembly = {
    .name = "assembly",
    .title = "Assembly",
    .summary = "How the what-if's selected function would change.",
    .state_size = sizeof(struct kept_text),
    .compose = compose,
    .row = row,
    .release = release,
};
