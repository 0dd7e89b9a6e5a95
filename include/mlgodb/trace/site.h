/* An inlining call site. Symbols are mangled. Whoever hands one out owns all that it points to. */
#ifndef MLGODB_TRACE_SITE_H
#define MLGODB_TRACE_SITE_H

#include "mlgodb/trace/subject.h"

struct frame {
    const char *function; /* of one that was inlined, the symbol needs -g; else it is its name */
    const char *file;
    int64_t line;
    int64_t column;
};

struct site {
    const char *caller;
    const char *callee;
    const char *file; /* NULL without debug locations */
    int64_t line;
    int64_t column;
    const char *reason; /* why LLVM's default is no, such as "cost 45, threshold 5"; or NULL */

    /* The heuristic's. The cost is the whole one. Without the plugin, only a refusal has them. */
    bool has_cost;
    bool has_threshold;
    int64_t cost;
    int64_t threshold;

    /* The rest is known only with the plugin, and but for the last three, with debug locations. */
    const struct frame *stack; /* where the call was written, and so on out to the caller */
    size_t depth;
    const char *folder;   /* from which the debug information's paths lead */
    const char *location; /* the stack as LLVM's replay file spells it */
    const char *callee_file;
    int64_t callee_line;
    const char *inliner; /* "early" or "full LTO", say, where stock LLVM would not have asked */
    const char *source;  /* from which the module was compiled */
    bool at_link;
};

/* Reads the JSON of the plugin's `inline` record. The caller frees the storage that it returns,
 * which is NULL on failure, with subject_storage_free. */
struct subject_storage *site_parse(const char *text, size_t length, bool by_default,
                                   struct site *site, struct error *error);
/* Replaces `key` with all that LLVM's replay file knows a call by, so that calls with one key get
 * one advice from it. False for a call that it cannot name. */
bool site_replay_key(const struct site *site, struct buffer *key);
/* Appends the value of a decision's JSON key "site". */
void site_format_json(const struct site *site, struct buffer *out);

#endif
