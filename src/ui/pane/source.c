/* The source around the selected call, or the lines that define and use the selected value. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../document.h"
#include "../ranges.h"
#include "../screen.h"
#include "mlgodb/base/file.h"

struct source {
    char *file;
    struct buffer text;
    struct document document;
    struct error failure; /* empty if the file was read */
    int64_t line;
    int64_t column;
    const struct live_range *range; /* NULL for a call */
    int height;                     /* for which the line was centred */
    int digits;
    int skip; /* cells of indentation that every row on show can spare */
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

static int count_indentation(const struct line *line)
{
    int count = 0;
    while (count < line->width && line->cells[count].character == ' ')
        count++;
    return count;
}

/* In a narrow pane, indentation that the lines share would push the call out of sight. */
static void choose_skip(struct pane *pane)
{
    struct source *state = pane->state;
    state->skip = pane->width < 80 ? pane->width : 0;
    for (int64_t row = pane->top; row < pane->top + pane->height && row < pane->more_rows; row++) {
        struct line text = {0};
        document_draw(&state->document, &state->text, row, STYLE_PLAIN, &text);
        int indentation = count_indentation(&text);
        if (indentation < text.width && indentation < state->skip)
            state->skip = indentation;
        line_release(&text);
    }
}

static void show(struct pane *pane, const char *file, int64_t line)
{
    struct source *state = pane->state;
    load(pane, file);
    if (*state->failure.message) {
        pane_explain(pane, state->failure.message);
        return;
    }
    pane->more_rows = (int64_t)state->document.count;
    if (state->line != line || state->height != pane->height) {
        pane->top = line - 1 - (pane->height - 1) / 2;
        pane->shift = 0;
    }
    pane->top = clamp(pane->top, 0, pane->more_rows - pane->height);
    state->line = line;
    state->height = pane->height;
    state->digits = cells_needed(figure_printf("%" PRId64, pane->top + pane->height).text);
    choose_skip(pane);
}

/* The line to put in the middle so that most of the range's are in sight. Of equals it is the one
 * nearest the middle of the list, since the first and last tend to be set-up and result. */
static int64_t choose_centre(const struct live_range *range, int height)
{
    size_t best = 0;
    size_t most = 0;
    for (size_t first = 0, end = 0; first < range->line_count; first++) {
        while (end < range->line_count &&
               range->lines[end] - range->lines[first] < (uint32_t)height)
            end++;
        if (end - first > most ||
            (end - first == most && first + most / 2 <= range->line_count / 2)) {
            best = first;
            most = end - first;
        }
    }
    return ((int64_t)range->lines[best] + range->lines[best + most - 1]) / 2;
}

static void show_value(struct pane *pane, const struct live_range *range)
{
    if (!range->line_count) {
        pane_explain(pane, "No instruction of this value has a source line.");
        return;
    }
    line_release(&pane->title);
    line_printf(&pane->title, STYLE_PLAIN, "%s:", path_base(range->file));
    line_add_range(&pane->title, STYLE_PLAIN, value_format_lines, range);
    show(pane, range->file, choose_centre(range, pane->height));
}

static void compose(struct pane *pane)
{
    struct source *state = pane->state;
    const struct decision *decision = pane->ui->view.decision;
    state->range = pane->ui->view.subject ? &pane->ui->view.subject->range : NULL;
    if (state->range) {
        show_value(pane, state->range);
        return;
    }
    if (!decision || !decision->has_site || !decision->site.file) {
        if (decision && pane->ui->view.status.state != SESSION_WORKING)
            pane_explain(pane, decision->has_site ? "This call has no debug location."
                                                  : "This decision names no call site.");
        return;
    }
    const struct site *site = &decision->site;
    line_release(&pane->title);
    line_printf(&pane->title, STYLE_PLAIN, "%s:%" PRId64 ":%" PRId64,
                cells_needed(site->file) + 16 < pane->width ? site->file : path_base(site->file),
                site->line, site->column);
    state->column = site->column;
    show(pane, site->file, site->line);
}

static bool is_in_name(uint32_t character)
{
    return character >= 0x80 || !character || !strchr(" ()[]{}<>,;.-+*&=!", (int)character);
}

/* Lights the call, and returns the cell from which it is in sight with that much room. */
static int light_call(const struct source *state, struct line *text, int room)
{
    size_t size = 0;
    const char *bytes = document_row(&state->document, &state->text, state->line - 1, &size);
    struct line before = {0};
    line_add_bytes(&before, STYLE_PLAIN, bytes, (size_t)clamp(state->column - 1, 0, (int64_t)size));
    int call = clamp_cells(before.width, 0, text->width);
    line_release(&before);
    int end = call;
    while (end < text->width && (end == call || is_in_name(text->cells[end].character)))
        text->cells[end++].style = STYLE_ACCENT;
    int start =
        end + 2 - state->skip > room ? call - clamp_cells(room - (end - call), 2, room) / 2 : 0;
    start = clamp_cells(start, state->skip, call);
    return start < text->width && !text->cells[start].character ? start + 1 : start;
}

static bool is_marked(const struct source *state, int64_t line)
{
    for (size_t i = 0; state->range && i < state->range->line_count; i++)
        if (state->range->lines[i] == line)
            return true;
    return !state->range && line == state->line;
}

static void row(struct pane *pane, int64_t number, struct line *line)
{
    const struct source *state = pane->state;
    bool current = is_marked(state, number + 1);
    line_right(line, current ? STYLE_ACCENT : STYLE_DIM, figure_printf("%" PRId64, number + 1).text,
               state->digits);
    line_add(line, STYLE_ACCENT, current ? "▶" : " ");
    struct line text = {0};
    document_draw(&state->document, &state->text, number, STYLE_PLAIN, &text);
    int indentation = count_indentation(&text);
    int start = clamp_cells(state->skip, 0, indentation);
    if (current)
        line_restyle(&text, 0, STYLE_BOLD);
    int sighted =
        current && !state->range ? light_call(state, &text, pane->width - line->width) : 0;
    if (sighted > state->skip && !pane->shift) {
        start = sighted;
        line_add(line, STYLE_DIM, start > indentation ? "…" : "");
    }
    if (start < text.width)
        line_add_line(line,
                      &(struct line){.cells = text.cells + start, .width = text.width - start});
    line_release(&text);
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
    .summary = "The source around the call, or the lines of the value.",
    .state_size = sizeof(struct source),
    .compose = compose,
    .row = row,
    .release = release,
};
