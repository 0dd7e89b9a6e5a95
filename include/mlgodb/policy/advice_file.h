/* Advice files: inlining overrides as text that a person keeps. mlgodb-policies(7) has the format.
 */
#ifndef MLGODB_POLICY_ADVICE_FILE_H
#define MLGODB_POLICY_ADVICE_FILE_H

#include "mlgodb/policy/policy.h"

/* The inliner can run several times over one source, and its questions are counted apart. */
enum inlining_stage {
    INLINING_COMPILE,
    INLINING_EARLY,
    INLINING_LINK,
    INLINING_STAGES,
};

enum inlining_stage inlining_stage_of(const struct site *site);
/* What goes before a place: "", "early:" or "link:". */
const char *inlining_stage_prefix(enum inlining_stage stage);

/* The four patterns are globs, and belong to the file. */
struct advice_rule {
    size_t line; /* of the file, from 1 */
    const char *source;
    const char *caller;
    const char *callee;
    /* The place is the `nth` of `total` questions about such a call, or is in `file`. What it does
     * not say is 0 or NULL. */
    int64_t nth;
    enum inlining_stage stage; /* with `nth` */
    int64_t total;
    const char *file;
    int64_t file_line;
    int64_t column;
    bool inlines;
};

/* Zero-initialise it. It owns all that it holds. */
struct advice_file {
    struct advice_rule *rules;
    size_t count;
    size_t capacity;
    struct names strings;
};

/* An error starts with the number of the line. The caller releases the file, even on failure. */
bool advice_file_parse(struct advice_file *file, const char *text, size_t length,
                       struct error *error);
void advice_file_release(struct advice_file *file);

/* Appends the comment that opens a file. */
void advice_file_start(struct buffer *out);
/* Appends a line for each override of the current branch that has a call site. */
bool advice_file_add(struct timeline *timeline, struct buffer *out, struct error *error);
/* The `advice:` policy on the text of a file, with a name for its messages. */
struct policy *advice_policy_from_text(const char *name, const struct buffer *text,
                                       struct error *error);

/* Which question about its caller and callee a decision with a site is, from 1. It leaves in `key`
 * a text that all those questions share. */
int64_t advice_count_question(struct timeline *timeline, int64_t index, struct buffer *key);

#endif
