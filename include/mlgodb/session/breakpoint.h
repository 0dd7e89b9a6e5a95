/* Breakpoints and watches. Zero-initialise the list; it owns all that its entries point to. */
#ifndef MLGODB_SESSION_BREAKPOINT_H
#define MLGODB_SESSION_BREAKPOINT_H

#include "mlgodb/expr/expression.h"

enum breakpoint_kind {
    BREAKPOINT_LASTING,
    BREAKPOINT_TEMPORARY,
    BREAKPOINT_WATCH,
};

struct breakpoint {
    int number;
    enum breakpoint_kind kind;
    char *text;     /* as the user gave it */
    char *function; /* a glob for the caller, callee or context; or NULL */
    char *file;     /* with `line`; or NULL */
    int64_t line;
    int64_t column;                /* 0 for any */
    struct expression *expression; /* the condition, or what is watched; or NULL */
    char *watched;                 /* a watch's last value, or NULL */
    int64_t hits;
};

struct breakpoints {
    struct breakpoint *items;
    size_t count;
    size_t capacity;
    int last_number;
};

void breakpoints_release(struct breakpoints *list);
/* Takes "[NAME|FILE:LINE] [if EXPR]", or for a watch "EXPR". The entry lasts until the next change.
 */
struct breakpoint *breakpoints_add(struct breakpoints *list, enum breakpoint_kind kind,
                                   const char *text, struct error *error);
bool breakpoints_delete(struct breakpoints *list, int64_t number, struct error *error);
/* A mask of enum expression_use over all entries. */
unsigned breakpoints_uses(const struct breakpoints *list);

/* Whether a breakpoint, not a watch, applies to the decision. For marking rows. */
bool breakpoints_mark(const struct breakpoints *list, const struct decision *decision);
/* Takes the watches' values from the decision at which a motion starts, which may be NULL. */
void breakpoints_prime(struct breakpoints *list, const struct decision *decision);
/* Appends a line to `hits` for each entry that stops here, and deletes temporary ones that do. */
bool breakpoints_check(struct breakpoints *list, const struct decision *decision,
                       struct buffer *hits, struct error *error);

#endif
