/* The two panes of text that grows: the compiler's output, and mlgodb's own messages. */
#include <string.h>

#include "../document.h"
#include "../screen.h"

struct log {
    struct document document;
    const struct buffer *text;
    int branch;
    bool rewinding; /* to the start of the last message */
};

/* A log that is scrolled to its end stays there as it grows. */
static void follow(struct pane *pane, const struct buffer *text, const char *if_empty)
{
    struct log *log = pane->state;
    bool at_end = pane->top + pane->height >= (int64_t)log->document.count;
    log->text = text;
    document_update(&log->document, text, pane->width);
    pane->more_rows = (int64_t)log->document.count;
    if (at_end)
        pane->top = pane->more_rows;
    if (!pane->more_rows)
        pane_explain(pane, if_empty);
}

static void compose_output(struct pane *pane)
{
    struct log *log = pane->state;
    struct timeline *timeline = ui_timeline(pane->ui);
    if (log->branch != timeline_current_branch(timeline))
        document_release(&log->document);
    log->branch = timeline_current_branch(timeline);
    follow(pane, timeline_output(timeline), "The compiler has printed nothing.");
}

static void compose_messages(struct pane *pane)
{
    struct log *log = pane->state;
    follow(pane, &pane->ui->messages, "There are no messages.");
    if (log->rewinding && pane->more_rows)
        for (pane->top = pane->more_rows - 1;
             pane->top && log->document.starts[pane->top] > pane->ui->last_message;)
            pane->top--;
    log->rewinding = false;
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct log *log = pane->state;
    size_t size = 0;
    const char *text = document_row(&log->document, log->text, number, &size);
    unsigned style = memmem(text, size, "error:", 6)     ? STYLE_RED
                     : memmem(text, size, "warning:", 8) ? STYLE_YELLOW
                     : *text == ':'                      ? STYLE_ACCENT
                                                         : STYLE_PLAIN;
    line_add_bytes(line, style, text, size);
}

static void open_messages(struct pane *pane)
{
    struct log *log = pane->state;
    log->rewinding = true;
}

static void release(struct pane *pane)
{
    struct log *log = pane->state;
    document_release(&log->document);
}

const struct pane_type pane_output = {
    .name = "output",
    .title = "Compiler output",
    .summary = "What the compiler printed.",
    .state_size = sizeof(struct log),
    .compose = compose_output,
    .row = row,
    .release = release,
};

const struct pane_type pane_messages = {
    .name = "messages",
    .title = "Messages",
    .summary = "All that commands have printed.",
    .state_size = sizeof(struct log),
    .whole = true,
    .compose = compose_messages,
    .row = row,
    .open = open_messages,
    .release = release,
};
