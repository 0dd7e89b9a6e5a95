/* Where a user points: NAME, CALLER -> CALLEE, or [FILE:]LINE[:COLUMN]. */
#ifndef MLGODB_SESSION_LOCATION_H
#define MLGODB_SESSION_LOCATION_H

#include "mlgodb/expr/symbols.h"
#include "mlgodb/trace/decision.h"

/* It owns all that it holds. Names are globs, and what was not given is NULL or 0. */
struct location {
    char *function; /* the caller, the callee or the context */
    char *caller;   /* these two come together */
    char *callee;
    char *file; /* with `line` */
    int64_t line;
    int64_t column;
    struct symbols *symbols;
};

/* An empty text gives a location that is everywhere. */
bool location_parse(struct location *location, const char *text, struct error *error);
void location_release(struct location *location);

bool location_is_everywhere(const struct location *location);
/* The site's callee may be NULL. */
bool location_has_site(const struct location *location, const struct site *site);
bool location_has_decision(const struct location *location, const struct decision *decision);

/* What the user may have meant by a location that matches nothing. Zero-initialise it. */
struct nearest {
    struct names names;
    size_t *distances;
};

/* For a function alone, give it as the caller. */
void nearest_add(struct nearest *nearest, const struct location *location, const struct site *site);
/* Adds its site, or else its function and the lines of its live range. */
void nearest_add_decision(struct nearest *nearest, const struct location *location,
                          const struct decision *decision);
/* Appends "; the nearest are a, b, c", safe for a terminal, unless nothing was added. */
void nearest_format(const struct nearest *nearest, struct buffer *out);
void nearest_release(struct nearest *nearest);

#endif
