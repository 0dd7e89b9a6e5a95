/* The source around the selected call, a function's, or the lines that define and use the selected
 * value. */
#include <inttypes.h>
#include <string.h>

#include "../ranges.h"
#include "../reading.h"
#include "../screen.h"
#include "../syntax.h"
#include "mlgodb/base/file.h"

struct source {
    struct syntax syntax; /* of the text on show */
    int64_t line;
    int64_t column;                 /* of a call, or else 0 */
    const struct live_range *range; /* NULL but for a value */
    int height;                     /* for which the line was placed */
    int digits;
    int skip; /* cells of indentation that every row on show can spare */

    bool shows_callee;
    struct definition listed; /* by `list FUNCTION`, until another decision is selected */
    int64_t listed_at;
};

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
        syntax_draw(&state->syntax, row + 1, &text);
        int indentation = count_indentation(&text);
        if (indentation < text.width && indentation < state->skip)
            state->skip = indentation;
        line_release(&text);
    }
}

/* Puts the line `above` rows from the top. */
static void show(struct pane *pane, const char *folder, const char *file, int64_t line, int above)
{
    struct source *state = pane->state;
    const struct source_text *text = timeline_source(ui_timeline(pane->ui), folder, file);
    if (*text->failure.message) {
        pane_explain(pane, text->failure.message);
        pane_explain(pane, "Say where it is with :directory FOLDER.");
        return;
    }
    if (state->syntax.text != text)
        state->line = -1;
    syntax_choose(&state->syntax, text, file);
    pane->more_rows = (int64_t)text->count;
    if (state->line != line || state->height != pane->height) {
        pane->top = line - 1 - above;
        pane->shift = 0;
    }
    pane->top = clamp(pane->top, 0, pane->more_rows - pane->height);
    state->line = line;
    state->height = pane->height;
    state->digits = cells_needed(figure_printf("%" PRId64, pane->top + pane->height).text);
    pane->gutter = state->digits + 1;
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
    show(pane, NULL, range->file, choose_centre(range, pane->height), (pane->height - 1) / 2);
}

static void show_definition(struct pane *pane, const struct definition *definition)
{
    struct figure line = figure_printf(":%" PRId64, definition->line);
    const char *file = path_base(definition->file);
    line_release(&pane->title);
    spellings_add_brief(&pane->ui->spellings, &pane->title, STYLE_PLAIN, definition->function,
                        clamp_cells(pane->width - cells_needed(file) - cells_needed(line.text) - 4,
                                    pane->width / 2, pane->width));
    line_printf(&pane->title, STYLE_PLAIN, ", %s%s", file, line.text);
    show(pane, definition->folder, definition->file, definition->line, pane->height / 8);
}

static void show_callee(struct pane *pane, const struct site *site)
{
    struct definition definition = {0};
    if (definition_of_callee(&definition, site))
        show_definition(pane, &definition);
    else
        pane_explain(pane, "It takes the plugin and debug locations to know the callee's place. "
                           ":list looks for it in the compiled code.");
    definition_release(&definition);
}

static void offer_flip(struct pane *pane, const char *other)
{
    line_printf(&pane->legend, STYLE_DIM, " %s %s ", keymap_way(&pane->ui->keymap, "flip").text,
                other);
}

void source_show_definition(struct pane *pane, struct definition *definition)
{
    struct source *state = pane->state;
    definition_release(&state->listed);
    state->listed = *definition;
    state->listed_at = pane->ui->view.index;
    state->line = -1;
    *definition = (struct definition){0};
}

void source_show_callee(struct pane *pane, bool flips)
{
    struct source *state = pane->state;
    state->shows_callee = !flips || !(state->shows_callee || state->listed.file);
    state->line = -1;
    definition_release(&state->listed);
}

static void compose(struct pane *pane)
{
    struct source *state = pane->state;
    const struct decision *decision = pane->ui->view.decision;
    state->range = NULL;
    state->column = 0;
    if (state->listed_at != pane->ui->view.index)
        definition_release(&state->listed);
    if (state->listed.file) {
        offer_flip(pane, "back");
        show_definition(pane, &state->listed);
        return;
    }
    if (pane->ui->view.subject) {
        state->range = &pane->ui->view.subject->range;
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
    offer_flip(pane, state->shows_callee ? "call" : "callee");
    if (state->shows_callee) {
        show_callee(pane, site);
        return;
    }
    line_release(&pane->title);
    line_printf(&pane->title, STYLE_PLAIN, "%s:%" PRId64 ":%" PRId64,
                cells_needed(site->file) + 16 < pane->width ? site->file : path_base(site->file),
                site->line, site->column);
    state->column = site->column;
    show(pane, site->folder, site->file, site->line, (pane->height - 1) / 2);
}

static bool is_in_name(uint32_t character)
{
    return character >= 0x80 || !character || !strchr(" ()[]{}<>,;.-+*&=!", (int)character);
}

/* Lights the call, and returns the cell from which it is in sight with that much room. */
static int light_call(const struct source *state, struct line *text, int room)
{
    size_t size = 0;
    const char *bytes = source_line(state->syntax.text, state->line, &size);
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
    struct source *state = pane->state;
    bool current = is_marked(state, number + 1);
    line_right(line, current ? STYLE_ACCENT : STYLE_DIM, figure_printf("%" PRId64, number + 1).text,
               state->digits);
    line_add(line, STYLE_ACCENT, current ? "▶" : " ");
    struct line text = {0};
    syntax_draw(&state->syntax, number + 1, &text);
    int indentation = count_indentation(&text);
    int start = clamp_cells(state->skip, 0, indentation);
    if (current)
        line_restyle(&text, 0, STYLE_BOLD);
    int sighted =
        current && state->column ? light_call(state, &text, pane->width - line->width) : 0;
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
    syntax_release(&state->syntax);
    definition_release(&state->listed);
}

const struct pane_type pane_source = {
    .name = "source",
    .title = "Source",
    .summary = "The source of the call or its callee, or the lines of the value.",
    .state_size = sizeof(struct source),
    .compose = compose,
    .row = row,
    .release = release,
};
