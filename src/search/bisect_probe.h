/* One build of a bisection, and the user's test on its output. */
#ifndef MLGODB_SEARCH_BISECT_PROBE_H
#define MLGODB_SEARCH_BISECT_PROBE_H

#include "mlgodb/base/capture.h"
#include "mlgodb/build/build.h"
#include "mlgodb/build/plain_build.h"
#include "mlgodb/search/bisect.h"

/* The caller owns it, zero-initialises it, and reads it once `finished` is set. */
struct probe {
    bool finished;
    const struct outcome *outcome;
    struct timeline *timeline; /* NULL for the plain build; the caller may take it */
    struct capture test;       /* finished only if there is a test and the compile succeeded */
    char *trouble;             /* why the test could not be started, or NULL */

    const struct bisect_options *options; /* NULL while it is idle */
    struct plain_build plain;
    struct policies *reference;
    struct policies *policies;
    struct build *build;
};

bool probe_start_plain(struct probe *probe, const struct bisect_options *options,
                       struct error *error);
/* With the trace's advice at those indexes. One `to_keep` records all that a trace should have. */
bool probe_start(struct probe *probe, const struct bisect_options *options, const int64_t *indexes,
                 size_t count, bool to_keep, struct error *error);
/* What the compiler printed. */
const char *probe_output(const struct probe *probe);
/* Leaves it zeroed. */
void probe_release(struct probe *probe);

#endif
