/* The census: what became of every call in a compile, also where the advisor was not asked.
 *
 * The advisor refuses calls without a remark. So a side build gives its remarks and its IR after
 * inlining, in which such calls remain, and the plain build's remarks give LLVM's reasons. */
#ifndef MLGODB_BUILD_CENSUS_H
#define MLGODB_BUILD_CENSUS_H

#include "mlgodb/build/build.h"
#include "mlgodb/compiler/run/fates.h"

struct census;

/* It belongs to the census. */
struct census_result {
    bool finished;       /* the calls are valid only then */
    const char *failure; /* or NULL */
    struct fates calls;  /* in the order of the compile; each site's reason is ready to be shown */
    struct timeline *timeline; /* with the advice that was given */
};

bool census_is_possible(const struct plan *plan, struct error *error);
/* It repeats the advice of the options' timeline, and then asks their policies. `done` comes from
 * the loop, and may be NULL. */
struct census *census_start(const struct build_options *options, loop_callback *done, void *data,
                            struct error *error);
const struct census_result *census_result(const struct census *census);
/* Cancels it if it is still at work. Accepts NULL. */
void census_free(struct census *census);

/* Safe for a terminal, and without a newline: "f -> g at a.c:3:9: not inlined, ...". */
void fate_describe(const struct fate *fate, struct buffer *out);

#endif
