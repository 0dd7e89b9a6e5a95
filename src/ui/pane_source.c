/* The source around the selected call. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "document.h"
#include "mlgodb/base/file.h"
#include "screen.h"

struct source {
    char *file;
    struct buffer text;
    struct document document;
    struct error failure; /* empty if the file was read */
    int64_t line;
    int64_t column;
    int height; /* for which the line was centred */
    int digits;
    size_t skip; /* bytes of indentation that every row on show can spare */
};

static void load(struct pane *pane, const char *file)
{
    struct source *state = pane->state;
    if (state->file && strcmp(state->file, file) == 0)
        return;
    free(state->file);
    state->file = string_copy(file);
    state->failure.message[0] = '\0';
    state->line = -1;
    buffer_clear(&state->text);
    document_release(&state->document);
    if (timeline_read_source(ui_timeline(pane->ui), file, &state->text, &state->failure))
        document_update(&state->document, &state->text, 0);
}

static size_t count_indentation(const char *bytes, size_t size)
{
    size_t count = 0;
    while (count < size && (bytes[count] == ' ' || bytes[count] == '\t'))
        count++;
    return count;
}

/* In a narrow pane, indentation that the lines share would push the call out of sight. */
static void choose_skip(struct pane *pane)
{
    struct source *state = pane->state;
    state->skip = pane->width < 80 ? SIZE_MAX : 0;
    for (int64_t row = pane->top; row < pane->top + pane->height && row < pane->more_rows; row++) {
        size_t size = 0;
        const char *bytes = document_row(&state->document, &state->text, row, &size);
        size_t indentation = count_indentation(bytes, size);
        if (indentation < size && indentation < state->skip)
            state->skip = indentation;
    }
}

static void compose(struct pane *pane)
{
    struct source *state = pane->state;
    const struct decision *decision = pane->ui->view.decision;
    if (!decision || !decision->has_site || !decision->site.file) {
        if (decision)
            pane_explain(pane, decision->has_site ? "This call has no debug location."
                                                  : "This decision names no call site.");
        return;
    }
    const struct site *site = &decision->site;
    line_release(&pane->title);
    line_printf(&pane->title, STYLE_PLAIN, "%s:%" PRId64 ":%" PRId64,
                cells_needed(site->file) + 16 < pane->width ? site->file : path_base(site->file),
                site->line, site->column);
    load(pane, site->file);
    if (*state->failure.message) {
        pane_explain(pane, state->failure.message);
        return;
    }
    pane->more_rows = (int64_t)state->document.count;
    if (state->line != site->line || state->height != pane->height) {
        pane->top = site->line - 1 - (pane->height - 1) / 2;
        pane->shift = 0;
    }
    pane->top = clamp(pane->top, 0, pane->more_rows - pane->height);
    state->line = site->line;
    state->column = site->column;
    state->height = pane->height;
    state->digits = cells_needed(figure_printf("%" PRId64, pane->top + pane->height).text);
    choose_skip(pane);
}

static size_t count_name(const char *bytes, size_t size)
{
    size_t count = 0;
    while (count < size && !strchr(" \t()[]{}<>,;.-+*&=!", bytes[count]))
        count++;
    return count || !size ? count : 1;
}

/* The call is lit, and kept in sight at the cost of the line's start. */
static void add_call_line(const struct pane *pane, const char *bytes, size_t size, size_t call,
                          struct line *line)
{
    size_t name = count_name(bytes + call, size - call);
    size_t room = (size_t)clamp(pane->width - line->width - (int64_t)name - 3, 2, pane->width + 2);
    size_t start = call > room ? call - room / 2 : 0;
    while (start < call && (bytes[start] & 0xc0) == 0x80)
        start++;
    line_add(line, STYLE_DIM, start ? "…" : "");
    line_add_bytes(line, STYLE_BOLD, bytes + start, call - start);
    line_add_bytes(line, STYLE_ACCENT, bytes + call, name);
    line_add_bytes(line, STYLE_BOLD, bytes + call + name, size - call - name);
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct source *state = pane->state;
    bool current = number + 1 == state->line;
    size_t size = 0;
    const char *bytes = document_row(&state->document, &state->text, number, &size);
    size_t skip = count_indentation(bytes, size < state->skip ? size : state->skip);
    line_right(line, current ? STYLE_ACCENT : STYLE_DIM, figure_printf("%" PRId64, number + 1).text,
               state->digits);
    line_add(line, STYLE_ACCENT, current ? "▶" : " ");
    if (current)
        add_call_line(pane, bytes + skip, size - skip,
                      (size_t)clamp(state->column - 1, (int64_t)skip, (int64_t)size) - skip, line);
    else
        line_add_bytes(line, STYLE_PLAIN, bytes + skip, size - skip);
}

static void release(struct pane *pane)
{
    struct source *state = pane->state;
    free(state->file);
    buffer_release(&state->text);
    document_release(&state->document);
}

const struct pane_type pane_source = {
    .name = "source",
    .title = "Source",
    .summary = "The source around the call.",
    .state_size = sizeof(struct source),
    .compose = compose,
    .row = row,
    .release = release,
};
