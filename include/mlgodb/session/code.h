/* A function's assembly, to be read: that of the current branch, or a what-if's diff. The bare code
 * comes first, and its source lines and marks follow from a second compile. */
#ifndef MLGODB_SESSION_CODE_H
#define MLGODB_SESSION_CODE_H

#include "mlgodb/compiler/driver/assembly.h"
#include "mlgodb/session/session.h"

/* It belongs to the session, and lasts until it is next fetched or the loop turns. */
struct code {
    const char *function; /* mangled; NULL until it is known */
    const char *failure;  /* why there are no lines, or NULL */
    const char *caveat;   /* what the lines lack, and why; or NULL */
    const struct assembly_line *lines;
    size_t count;
    size_t renamed; /* instructions that differ only in registers */
    enum assembly_extent extent;
    bool ready;     /* it has its lines, or a failure */
    bool finished;  /* and nothing more will come */
    bool projected; /* decisions that have no advice yet were taken as suggested */
};

/* Finishes the current branch in the background, unless that is done or under way, and turns to the
 * function that a glob names. With "" it is that of the decision at the cursor. */
bool session_start_disassembly(struct session *session, const char *glob, struct error *error);
/* NULL unless one was started, and the branch's advice has not parted from it since. */
const struct code *session_fetch_disassembly(struct session *session);

/* Whether diffs pass over the instructions that differ only in registers. */
bool session_hides_renaming(const struct session *session);
void session_hide_renaming(struct session *session, bool hides);

/* Whether the instruction comes from the body that was inlined at that site. */
bool code_is_from_call(const struct assembly_row *row, const struct site *site);
/* Whether debug information's name for a function, which may lack its scope, fits the symbol. */
bool code_name_fits(const char *name, const char *symbol);
/* The symbol that an instruction names, which the caller frees, and its offset in the text; or
 * NULL. */
char *code_symbol(const struct assembly_row *row, size_t *offset);
/* "spill", "reload", "spill and reload", or NULL. */
const char *code_traffic(const struct assembly_row *row);
/* Where a line's code was written; NULL if that is unknown, or the same as for the line above. */
const struct assembly_frame *code_new_place(const struct code *code, size_t number);
/* Appends ": " and the source there, if it is at hand. */
void code_append_quote(struct session *session, const struct assembly_frame *place,
                       struct buffer *out);
/* Appends the lines with their notes, then any caveat. The call at the cursor is marked. */
void code_append_text(struct session *session, const struct code *code, struct buffer *out);

#endif
