/* One function's machine code, and how it differs between two object files. */
#ifndef MLGODB_COMPILER_DRIVER_ASSEMBLY_H
#define MLGODB_COMPILER_DRIVER_ASSEMBLY_H

#include "mlgodb/base/loop.h"
#include "mlgodb/compiler/driver/plan.h"

struct assembly_diff;

/* What a second compile gave, which explains the code where it has the same. */
struct assembly_notes {
    const char *object;   /* with line tables; may be NULL */
    struct strings texts; /* the files of the compiler's own assembly, with its comments */
};

struct assembly_request {
    const char *function; /* mangled; either file may lack it */
    const char *before;   /* NULL for a listing of `after` alone; all files must last */
    const char *after;
    const struct assembly_notes *before_notes; /* both may be NULL */
    const struct assembly_notes *after_notes;
};

/* A place in the source. A function has its name there, which is not always its symbol. */
struct assembly_frame {
    const char *function;
    const char *file;
    int64_t line; /* 0 for code that belongs to no one line */
    int64_t column;
    int64_t start; /* the line at which the function is defined, or 0 */
};

enum {
    ASSEMBLY_SPILL = 1,
    ASSEMBLY_RELOAD = 2,
};

/* An instruction or a label. Its strings are not yet safe for a terminal. */
struct assembly_row {
    char sign;    /* '-' if only `before` has it, '+' if only `after` has, or else ' ' */
    bool renamed; /* it and its neighbouring '-' or '+' differ only in registers or spill slots */
    bool is_label;
    const char *text;
    unsigned traffic;                    /* ASSEMBLY_SPILL and ASSEMBLY_RELOAD, where known */
    int loop_depth;                      /* of the loop that starts at this label, or 0 */
    const struct assembly_frame *frames; /* the innermost first, then the calls that led to it */
    size_t frame_count;
};

struct assembly_result {
    const char *failure; /* why there are no rows, or NULL */
    const struct assembly_row *rows;
    size_t count;
    bool notes_differ; /* a second compile gave other code, so its notes were not used */
    bool lacks_lines;
    bool lacks_spills;
};

/* Uses the llvm-objdump and llvm-symbolizer beside the plan's compiler, and copies the request. */
struct assembly_diff *assembly_diff_start(struct loop *loop, const struct plan *plan,
                                          const struct assembly_request *request,
                                          struct error *error);
/* NULL while it is at work. The result belongs to the diff. */
const struct assembly_result *assembly_diff_result(const struct assembly_diff *diff);
/* Cancels it if it is still at work. Accepts NULL. */
void assembly_diff_free(struct assembly_diff *diff);

/* A line to show: a row, or the heading of a hunk. */
struct assembly_line {
    char sign; /* the row's; '~' for a renamed one that stands for its pair; '@' for a heading */
    const struct assembly_row *row; /* NULL for a heading */
    size_t starts[2];               /* of a hunk, before and after, as a unified diff has them */
    size_t lengths[2];
};

enum assembly_extent {
    ASSEMBLY_ALL,     /* every row, with no heading */
    ASSEMBLY_CHANGES, /* the hunks of a unified diff */
    ASSEMBLY_CHANGES_BUT_REGISTERS,
};

/* The caller frees the lines, which point into the result. */
struct assembly_line *assembly_lines(const struct assembly_result *result,
                                     enum assembly_extent extent, size_t *count);
/* Appends a heading as in a unified diff, without the end of the line. */
void assembly_format_hunk(const struct assembly_line *line, struct buffer *out);

enum notes_detail {
    NOTES_LINES,
    NOTES_DEFINITIONS, /* frames also have their function's symbol and start */
};

/* Fills in the recording of a second compile that gives notes, which the caller releases. False if
 * the plan's kind of command has none. */
bool assembly_notes_recording(const struct plan *plan, enum notes_detail detail,
                              struct recording *recording);
/* Finds the notes of such a compile from its main output, which must outlive them. The caller
 * releases `texts`. */
void assembly_notes_find(const struct plan *plan, const char *output, struct assembly_notes *notes);

#endif
