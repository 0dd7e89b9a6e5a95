/* The IR behind an inlining decision, line by line, with what each instruction costs.
 *
 * It owns all that it points to. Its texts are not safe for a terminal. */
#ifndef MLGODB_TRACE_CALL_CODE_H
#define MLGODB_TRACE_CALL_CODE_H

#include "mlgodb/trace/subject.h"

enum line_role {
    LINE_PLAIN,     /* nothing is known of its cost, or it is no instruction */
    LINE_COSTED,    /* LLVM charged `cost`, which may be 0 */
    LINE_UNREACHED, /* its block cannot run, given the arguments of this call */
    LINE_CALL,      /* the one that the decision concerns */
};

struct ir_line {
    const char *text;
    enum line_role role;
    int64_t cost;
    const char *folds_to; /* a value, or NULL */
};

struct ir_function {
    struct ir_line *lines;
    size_t count;
};

/* These add up to the whole cost. */
enum cost_part {
    COST_INSTRUCTIONS,
    COST_CALL,
    COST_BONUS,
    COST_REST,
    COST_PARTS,
};

struct call_code {
    struct ir_function callee;
    struct ir_function caller;
    /* It comes from the plugin, and is as it was at the decision. Otherwise both functions are as
     * they stood when the inliner last came to the caller, and nothing below is known. */
    bool is_exact;
    size_t folded;
    size_t unreached;
    bool has_cost; /* the heuristic went by a cost, and not by a rule */
    int64_t cost;
    int64_t threshold;
    int64_t parts[COST_PARTS];
    struct subject_storage *storage;
};

/* Reads the JSON of the inliner's `instructions` record. */
struct call_code *call_code_parse(const char *text, size_t length, struct error *error);
/* From what the compiler printed without the plugin. */
struct call_code *call_code_from_dump(const char *callee, const char *caller);
/* Accepts NULL. */
void call_code_free(struct call_code *code);

/* A word, and a phrase. */
const char *cost_part_name(enum cost_part part);
const char *cost_part_meaning(enum cost_part part);

#endif
