/* A decision: one observation, its site, its default and its advice. */
#ifndef MLGODB_TRACE_DECISION_H
#define MLGODB_TRACE_DECISION_H

#include "mlgodb/advisor/advisor.h"

/* An inlining call site. Symbols are mangled. Whoever hands one out owns its strings. */
struct site {
    const char *caller;
    const char *callee;
    const char *file; /* NULL without debug locations */
    int64_t line;
    int64_t column;
    const char *reason; /* LLVM's for its default, such as "cost 45, threshold 5"; or NULL */
};

/* What a compiler sent. Whoever hands one out owns its pointers. */
struct observation {
    const struct schema *schema;
    int64_t module;
    const char *context;
    int64_t number; /* within the context */
    const uint8_t *bytes;
    /* The compiler wrote its default over callee_basic_block_count, as LLVM 17 to 20 do. */
    bool default_misplaced;
};

/* Zero-initialise it, fill it any number of times with timeline_get, then release it. The schema
 * and strings belong to the timeline and last until it closes; the rest lives in `storage`. */
struct decision {
    int64_t index;
    const struct schema *schema;
    int64_t module;
    const char *context;
    int64_t observation;
    const uint8_t *raw;      /* exactly as sent */
    const uint8_t *features; /* with a misplaced default put right, and the true count if known */
    bool default_misplaced;
    const struct tensor_spec *overwritten; /* a feature whose value is lost, or NULL */

    bool has_site;
    struct site site;

    /* Each is NULL where it is unknown. */
    const uint8_t *default_advice;
    const uint8_t *suggested; /* what was proposed when the advice was given */
    const uint8_t *advice;
    const uint8_t *score;
    const char *by; /* DECISION_BY_HAND, or the kind of policy: "default", "model" */

    struct buffer storage; /* must be last */
};

#define DECISION_BY_HAND "hand"

void decision_release(struct decision *decision);
/* Whether it has advice that differs from its default. */
bool decision_is_override(const struct decision *decision);
bool decision_is_by_hand(const struct decision *decision);
/* Whether its advisor has sites, and its own is not known. */
bool decision_lacks_site(const struct decision *decision);
/* The symbol of the function that it concerns: the caller, or else the context, which may be "". */
const char *decision_function(const struct decision *decision);
/* For messages, safe and demangled: "decision 212 (f -> g at a.c:3:9)", or its advisor and
 * context where it has no site. */
void decision_describe(const struct decision *decision, struct buffer *out);
/* Puts that description in front of the message. Returns false. */
bool decision_blame(const struct decision *decision, struct error *error);
/* One line of JSON, without the newline. */
void decision_format_json(const struct decision *decision, struct buffer *out);
/* Its "features" object alone. */
void decision_format_features(const struct decision *decision, struct buffer *out);

#endif
