/* The plugin says where each callee is defined. Any other function is found by the debug
 * information of its code, or of the code into which the census says that it was inlined. */
#include "mlgodb/session/definition.h"

#include <stdlib.h>
#include <string.h>

#include "code_view.h"
#include "mlgodb/expr/symbols.h"
#include "mlgodb/session/why.h"

enum {
    ROWS_IN_A_SLICE = 2000,
    MOST_HOLDERS = 32,
};

struct lookup {
    struct session *session;
    char *glob;
    struct symbols symbols;
    struct decision decision;
    int64_t next_row;
    bool read_rows;
    struct names holders; /* the glob, then the functions that may hold its code */
    size_t next_holder;
    bool asked_census;
    bool read_census;
    struct error failure; /* why the function's own code did not tell */
};

bool definition_of_callee(struct definition *definition, const struct site *site)
{
    if (site->callee_file)
        *definition = (struct definition){.function = string_copy(site->callee),
                                          .folder = string_copy(site->folder),
                                          .file = string_copy(site->callee_file),
                                          .line = site->callee_line};
    return site->callee_file != NULL;
}

void definition_release(struct definition *definition)
{
    free(definition->function);
    free(definition->folder);
    free(definition->file);
    *definition = (struct definition){0};
}

struct lookup *lookup_new(struct session *session, const char *glob)
{
    struct lookup *lookup = memory_allocate(1, sizeof *lookup);
    lookup->session = session;
    lookup->glob = string_copy(glob);
    names_intern(&lookup->holders, glob);
    return lookup;
}

void lookup_free(struct lookup *lookup)
{
    if (!lookup)
        return;
    symbols_release(&lookup->symbols);
    decision_release(&lookup->decision);
    names_release(&lookup->holders);
    free(lookup->glob);
    free(lookup);
}

static enum lookup_state search_rows(struct lookup *lookup, struct definition *found,
                                     struct error *error)
{
    struct session_status status = session_status(lookup->session);
    struct decision *row = &lookup->decision;
    for (int left = ROWS_IN_A_SLICE; lookup->next_row < status.rows; lookup->next_row++) {
        if (!left--)
            return LOOKUP_GOES_ON;
        if (!session_row(lookup->session, lookup->next_row, row, error))
            return LOOKUP_FAILED;
        if (decision_lacks_site(row) && status.background)
            return LOOKUP_WAITS;
        if (row->has_site && symbols_match(&lookup->symbols, lookup->glob, row->site.callee) &&
            definition_of_callee(found, &row->site))
            return LOOKUP_FOUND;
    }
    lookup->read_rows = !status.background;
    return lookup->read_rows ? LOOKUP_GOES_ON : LOOKUP_WAITS;
}

/* Where debug information lacks a function's own line, that of its first code stands in. */
static void consider(struct definition *found, const char *function,
                     const struct assembly_frame *frame)
{
    int64_t line = frame->start ? frame->start : frame->line;
    if (!line || (found->file && (line >= found->line || strcmp(function, found->function) != 0)))
        return;
    if (!found->function)
        found->function = string_copy(function);
    free(found->file);
    found->file = string_copy(frame->file);
    found->line = line;
}

static void read_frames(struct lookup *lookup, const struct code *code, struct definition *found)
{
    for (size_t i = 0; i < code->count; i++) {
        const struct assembly_row *row = code->lines[i].row;
        if (row->frame_count && !lookup->next_holder)
            consider(found, code->function, &row->frames[row->frame_count - 1]);
        for (size_t j = 0; lookup->next_holder && j + 1 < row->frame_count; j++)
            if (symbols_match(&lookup->symbols, lookup->glob, row->frames[j].function))
                consider(found, row->frames[j].function, &row->frames[j]);
    }
}

static enum lookup_state search_holder(struct lookup *lookup, struct definition *found,
                                       struct error *error)
{
    const char *holder = lookup->holders.items[lookup->next_holder].text;
    /* A pane may have turned the disassembly to another function since the last time. */
    if (!disassembly_start(lookup->session, holder, NOTES_DEFINITIONS, error))
        return LOOKUP_FAILED;
    const struct code *code = session_fetch_disassembly(lookup->session);
    if (code && !code->finished)
        return LOOKUP_WAITS;
    if (code)
        read_frames(lookup, code, found);
    if (!lookup->next_holder)
        error_set(&lookup->failure, "%s",
                  code && code->failure ? code->failure : "its code has no source lines");
    lookup->next_holder++;
    return found->file ? LOOKUP_FOUND : LOOKUP_GOES_ON;
}

static enum lookup_state list_holders(struct lookup *lookup)
{
    struct error ignored;
    if (!lookup->asked_census)
        session_start_census(lookup->session, &ignored);
    lookup->asked_census = true;
    const struct census_result *census = session_census(lookup->session);
    if (census && !census->finished)
        return LOOKUP_WAITS;
    for (size_t i = 0; census && i < census->calls.count && lookup->holders.count < MOST_HOLDERS;
         i++) {
        const struct fate *fate = &census->calls.items[i];
        const char *callee = fate->site.callee;
        if (fate->inlined && callee &&
            (names_find(&lookup->holders, callee, strlen(callee)) >= 0 ||
             symbols_match(&lookup->symbols, lookup->glob, callee)))
            names_intern(&lookup->holders, fate->site.caller);
    }
    lookup->read_census = true;
    return LOOKUP_GOES_ON;
}

enum lookup_state lookup_advance(struct lookup *lookup, struct definition *found,
                                 struct error *error)
{
    if (!lookup->read_rows)
        return search_rows(lookup, found, error);
    if (lookup->next_holder < lookup->holders.count)
        return search_holder(lookup, found, error);
    if (!lookup->read_census)
        return list_holders(lookup);
    error_set(error, "cannot tell where that is defined: %s",
              lookup->holders.count > 1 ? "it was inlined, and left no code with a source line"
                                        : lookup->failure.message);
    return LOOKUP_FAILED;
}
