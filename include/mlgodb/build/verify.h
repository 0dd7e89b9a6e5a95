/* Repeats a recorded compile in scratch, with its advice, and compares all that was recorded. */
#ifndef MLGODB_BUILD_VERIFY_H
#define MLGODB_BUILD_VERIFY_H

#include "mlgodb/build/build.h"

/* It belongs to the verification. */
struct verdict {
    bool same;
    bool trouble;            /* the comparison could not be made; `report` says why */
    int64_t first;           /* the first decision that differs, or -1 */
    struct strings features; /* the names that differ there */
    int64_t compared;        /* decisions */
    struct buffer report;    /* whole lines, safe for a terminal */
};

struct verification;

/* The timeline and the plan, which may be of another command, must outlive it. */
struct verification *verification_start(struct loop *loop, struct timeline *recorded,
                                        struct plan *plan, double timeout, struct error *error);
/* NULL until there is one. */
const struct verdict *verification_verdict(const struct verification *verification);
/* Accepts NULL. */
void verification_free(struct verification *verification);

#endif
