/* What is said beside an instruction, on the screen and in a command's output. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/session/code.h"
#include "mlgodb/trace/sources.h"

enum {
    NOTE_COLUMN = 40,
    LONGEST_QUOTE = 100,
};

static bool is_in_name(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

bool code_name_fits(const char *name, const char *symbol)
{
    if (text_starts_with(symbol, name) && strchr(".", symbol[strlen(name)]))
        return true;
    char *spelt = text_demangle(symbol, false);
    char *stem = string_copy_part(name, strcspn(name, "<"));
    size_t length = strlen(stem);
    bool fits = false;
    for (const char *at = spelt; length && !fits && (at = strstr(at, stem)); at++)
        fits = (at == spelt || !is_in_name(at[-1])) && !is_in_name(at[length]);
    free(stem);
    free(spelt);
    return fits;
}

static bool is_at(const struct assembly_frame *frame, const char *file, int64_t line,
                  int64_t column)
{
    return frame->line == line && frame->column == column && file &&
           strcmp(path_base(frame->file), path_base(file)) == 0;
}

/* A call in a body that was inlined twice is two sites, which only their stacks tell apart. */
static bool has_stack(const struct assembly_row *row, size_t first, const struct site *site)
{
    for (size_t i = 1; i < site->depth; i++)
        if (first + i >= row->frame_count || !is_at(&row->frames[first + i], site->stack[i].file,
                                                    site->stack[i].line, site->stack[i].column))
            return false;
    return true;
}

/* One macro can hold several calls, which share its place, so the callee must fit as well. */
bool code_is_from_call(const struct assembly_row *row, const struct site *site)
{
    for (size_t i = 1; site && i < row->frame_count; i++)
        if (is_at(&row->frames[i], site->file, site->line, site->column) &&
            has_stack(row, i, site) && code_name_fits(row->frames[i - 1].function, site->callee))
            return true;
    return false;
}

char *code_symbol(const struct assembly_row *row, size_t *offset)
{
    const char *start = text_ends_with(row->text, ">") ? strrchr(row->text, '<') : NULL;
    if (!start)
        return NULL;
    *offset = (size_t)(++start - row->text);
    return string_copy_part(start, strcspn(start, "@+>"));
}

const char *code_traffic(const struct assembly_row *row)
{
    static const char *const names[] = {[ASSEMBLY_SPILL] = "spill",
                                        [ASSEMBLY_RELOAD] = "reload",
                                        [ASSEMBLY_SPILL | ASSEMBLY_RELOAD] = "spill and reload"};
    return names[row->traffic];
}

static const struct assembly_frame *place_of(const struct assembly_line *line)
{
    return line->row && line->row->frame_count && line->row->frames->line ? line->row->frames
                                                                          : NULL;
}

const struct assembly_frame *code_new_place(const struct code *code, size_t number)
{
    const struct assembly_frame *place = place_of(&code->lines[number]);
    const struct assembly_frame *above = number ? place_of(&code->lines[number - 1]) : NULL;
    bool repeats =
        place && above && above->line == place->line && strcmp(above->file, place->file) == 0;
    return repeats ? NULL : place;
}

void code_append_quote(struct session *session, const struct assembly_frame *place,
                       struct buffer *out)
{
    size_t size = 0;
    const char *text = source_line(timeline_source(session_timeline(session), NULL, place->file),
                                   place->line, &size);
    for (; size && isspace((unsigned char)*text); size--)
        text++;
    size_t shown = size < LONGEST_QUOTE ? size : LONGEST_QUOTE;
    while (shown && shown < size && (text[shown] & 0xc0) == 0x80)
        shown--;
    if (size)
        buffer_printf(out, ": %.*s%s", (int)shown, text, shown < size ? "…" : "");
}

/* Template arguments could fill a page. An operator's brackets are none, so they end the folding.
 */
static void append_folded(const char *symbol, struct buffer *out)
{
    char *name = text_demangle(symbol, false);
    const char *at = name;
    for (int depth = 0; *at && (depth || !text_starts_with(at, "operator")); at++) {
        if (*at == '<' && at != name && !depth++)
            buffer_append_text(out, "<…>");
        if (!depth)
            buffer_append_byte(out, *at);
        depth -= depth && *at == '>' && at[-1] != '-';
    }
    buffer_append_text(out, at);
    free(name);
}

static void append_notes(struct session *session, const struct code *code, size_t number,
                         const struct site *site, struct buffer *out)
{
    const struct assembly_row *row = code->lines[number].row;
    if (row->loop_depth)
        buffer_printf(out, "[loop, depth %d] ", row->loop_depth);
    if (row->traffic)
        buffer_printf(out, "[%s] ", code_traffic(row));
    if (code_is_from_call(row, site))
        buffer_append_text(out, "[inlined] ");
    const struct assembly_frame *place = code_new_place(code, number);
    if (!place)
        return;
    buffer_printf(out, "%s:%" PRId64, path_base(place->file), place->line);
    if (row->frame_count > 1) {
        buffer_append_text(out, " in ");
        append_folded(place->function, out);
    }
    code_append_quote(session, place, out);
}

static void append_row(const struct assembly_row *row, struct buffer *out)
{
    size_t offset = 0;
    char *symbol = code_symbol(row, &offset);
    char *name = symbol ? text_demangle(symbol, true) : NULL;
    buffer_printf(out, "%.*s%s%s", (int)offset, row->text, name ? name : "",
                  row->text + offset + (symbol ? strlen(symbol) : 0));
    free(name);
    free(symbol);
}

void code_append_text(struct session *session, const struct code *code, struct buffer *out)
{
    struct buffer notes = {0};
    struct decision decision = {0};
    bool has_site = session_current(session, &decision, NULL) && decision.has_site;
    for (size_t i = 0; i < code->count; i++) {
        const struct assembly_line *line = &code->lines[i];
        size_t start = out->length;
        buffer_clear(&notes);
        if (line->row) {
            if (code->extent != ASSEMBLY_ALL)
                buffer_append_byte(out, line->sign);
            else if (!line->row->is_label)
                buffer_append_text(out, "    ");
            append_row(line->row, out);
            append_notes(session, code, i, has_site ? &decision.site : NULL, &notes);
        } else {
            assembly_format_hunk(line, out);
        }
        size_t width = out->length - start;
        if (notes.length)
            buffer_printf(out, "%*s ; %s", width < NOTE_COLUMN ? NOTE_COLUMN - (int)width : 0, "",
                          text_trim(notes.data));
        buffer_append_byte(out, '\n');
    }
    if (code->renamed && code->extent == ASSEMBLY_CHANGES_BUT_REGISTERS)
        buffer_printf(out,
                      "Left out, or marked ~: %zu that differ only in registers or spill slots.\n",
                      code->renamed);
    if (code->failure || code->caveat)
        buffer_printf(out, "%s\n", code->failure ? code->failure : code->caveat);
    decision_release(&decision);
    buffer_release(&notes);
}
