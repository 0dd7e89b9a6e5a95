/* A decision: one observation, its site, its default and its advice. */
#ifndef MLGODB_TRACE_DECISION_H
#define MLGODB_TRACE_DECISION_H

#include "mlgodb/advisor/advisor.h"
#include "mlgodb/trace/site.h"

/* What a compiler sent. Whoever hands one out owns its pointers. */
struct observation {
    const struct schema *schema;
    int64_t module;
    const char *context;
    int64_t number; /* within the context */
    const uint8_t *bytes;
    /* The compiler wrote its default over callee_basic_block_count, as LLVM 17 to 20 do. */
    bool default_misplaced;
    /* From the plugin; each may be NULL. timeline_observe records only the first. */
    const uint8_t *own_advice; /* what LLVM's heuristic would do */
    const char *subject;
    const char *recount;
    const struct site *site;
};

/* Zero-initialise it, fill it any number of times with timeline_get, then release it. The schema
 * and strings belong to the timeline and last until it closes; the rest lives in its storage. */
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

    bool subject_is_nameless; /* a run with debug information could add its variables */
    bool default_is_stand_in; /* it is mlgodb's, since LLVM's own choice is not known */
    bool has_site;
    struct site site;
    const char *subject; /* of the allocator, as decision_subject reads it; or NULL */
    const char *recount; /* as decision_recount reads it; or NULL */

    /* Each is NULL where it is unknown. */
    const uint8_t *default_advice;
    const uint8_t *suggested; /* what was proposed when the advice was given */
    const uint8_t *advice;
    const uint8_t *score;
    const char *by; /* DECISION_BY_HAND, or the kind of policy: "default", "model" */

    struct buffer storage; /* these must be last */
    struct buffer subject_storage;
    struct buffer recount_storage;
};

#define DECISION_BY_HAND "hand"

void decision_release(struct decision *decision);
/* Whether it has advice that differs from its default. */
bool decision_is_override(const struct decision *decision);
bool decision_is_by_hand(const struct decision *decision);
/* Whether it concerns a call, and that advice, which may be NULL, or its own says yes. */
bool advice_inlines(const struct decision *decision, const void *advice);
bool decision_inlines(const struct decision *decision);
/* Whether its advisor has sites, and its own is not known. */
bool decision_lacks_site(const struct decision *decision);
/* The symbol of the function that it concerns: the caller, or else the context, which may be "". */
const char *decision_function(const struct decision *decision);
/* Parses its subject, which the caller frees. NULL if it has none, or one that makes no sense. */
struct decision_subject *decision_subject(const struct decision *decision);
/* The same with only its range, which is many times quicker for an eviction. */
struct decision_subject *decision_range(const struct decision *decision);

/* These three do as the advisor's operations, but know the decision's default and the names of its
 * registers. A label is a register's name where that is known, and is safe for a terminal. */
void decision_label(const struct decision *decision, const void *advice, struct buffer *out);
size_t decision_alternatives(const struct decision *decision, struct buffer *advices);
/* It also checks the advice. */
bool decision_parse_advice(const struct decision *decision, const char *text, struct buffer *advice,
                           struct error *error);
/* For lines of text, which scripts read: the advisor's label, then any name, as in "3 (rsi)". */
void decision_spell(const struct decision *decision, const void *advice, struct buffer *out);

/* For messages, safe and demangled: "decision 212 (f -> g at a.c:3:9)", or its advisor and
 * context where it has no site. */
void decision_describe(const struct decision *decision, struct buffer *out);
/* Puts that description in front of the message. Returns false. */
bool decision_blame(const struct decision *decision, struct error *error);
/* One line of JSON, without the newline. */
void decision_format_json(const struct decision *decision, struct buffer *out);
/* The keys that only the allocator's have, each after a comma. */
void decision_format_subject(const struct decision *decision, struct buffer *out);
/* Its "features" object alone. */
void decision_format_features(const struct decision *decision, struct buffer *out);

#endif
