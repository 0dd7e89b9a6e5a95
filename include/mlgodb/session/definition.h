/* Where a function is defined. */
#ifndef MLGODB_SESSION_DEFINITION_H
#define MLGODB_SESSION_DEFINITION_H

#include "mlgodb/session/session.h"

/* Zero-initialise it; it owns its strings. */
struct definition {
    char *function; /* mangled */
    char *folder;   /* may be NULL */
    char *file;
    int64_t line;
};

/* False if the compiler did not say. */
bool definition_of_callee(struct definition *definition, const struct site *site);
void definition_release(struct definition *definition);

/* A search for the function that a glob names. It may take over the session's disassembly. */
struct lookup;

enum lookup_state {
    LOOKUP_FOUND,
    LOOKUP_FAILED,
    LOOKUP_GOES_ON, /* it has done a slice of its work */
    LOOKUP_WAITS,   /* for the loop's next turn */
};

NEVER_NULL struct lookup *lookup_new(struct session *session, const char *glob);
enum lookup_state lookup_advance(struct lookup *lookup, struct definition *found,
                                 struct error *error);
/* Accepts NULL. */
void lookup_free(struct lookup *lookup);

#endif
