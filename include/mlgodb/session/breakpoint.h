/* Breakpoints and watches. Zero-initialise the list; it owns all that its entries point to. */
#ifndef MLGODB_SESSION_BREAKPOINT_H
#define MLGODB_SESSION_BREAKPOINT_H

#include "mlgodb/expr/expression.h"
#include "mlgodb/session/location.h"

enum breakpoint_kind {
    BREAKPOINT_LASTING,
    BREAKPOINT_TEMPORARY,
    BREAKPOINT_WATCH,
};

/* The search for a decision, past or predicted, at which a new breakpoint would stop. */
struct breakpoint_trial {
    bool begun;
    bool over;
    int64_t next;
    uint64_t path; /* the hash of the advice before `next` */
    bool located;  /* some decision is at its location, so only the condition fails */
    struct nearest nearest;
};

struct breakpoint {
    int number;
    enum breakpoint_kind kind;
    char *text; /* as the user gave it */
    struct location location;
    struct expression *expression; /* the condition, or what is watched; or NULL */
    char *watched;                 /* a watch's last value, or NULL */
    int64_t hits;
    struct breakpoint_trial trial;
    char *doubt; /* why it was not expected to stop, until it does; or NULL */
};

struct breakpoints {
    struct breakpoint *items;
    size_t count;
    size_t capacity;
    int last_number;
};

void breakpoints_release(struct breakpoints *list);
/* Takes "[LOCATION] [if EXPR]", or for a watch "EXPR". The entry lasts until the next change.
 */
struct breakpoint *breakpoints_add(struct breakpoints *list, enum breakpoint_kind kind,
                                   const char *text, struct error *error);
bool breakpoints_delete(struct breakpoints *list, int64_t number, struct error *error);
/* A mask of enum expression_use over all entries. */
unsigned breakpoints_uses(const struct breakpoints *list);

/* For a breakpoint, not a watch. It fails if the condition does. */
bool breakpoint_applies(const struct breakpoint *entry, const struct decision *decision,
                        bool *holds, struct error *error);
/* Whether a breakpoint, not a watch, applies to the decision. For marking rows. */
bool breakpoints_mark(const struct breakpoints *list, const struct decision *decision);
/* Takes the watches' values from the decision at which a motion starts, which may be NULL. */
void breakpoints_prime(struct breakpoints *list, const struct decision *decision);
/* Appends a line to `hits` for each entry that stops here, and deletes temporary ones that do. */
bool breakpoints_check(struct breakpoints *list, const struct decision *decision,
                       struct buffer *hits, struct error *error);

#endif
