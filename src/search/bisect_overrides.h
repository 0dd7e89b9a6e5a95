/* Finds the decisions of a trace whose advice differs from the reference policy's. */
#ifndef MLGODB_SEARCH_BISECT_OVERRIDES_H
#define MLGODB_SEARCH_BISECT_OVERRIDES_H

#include "mlgodb/search/bisect.h"

/* Zero-initialise it, and set the first three. `wake` comes from the loop when it can go on. */
struct override_scan {
    const struct bisect_options *options;
    loop_callback *wake;
    void *data;

    bool reference_is_plain; /* the reference gives LLVM's own choices, as a plain build has */
    int64_t *indexes;        /* ascending; the caller may take them */
    size_t count;

    struct policies *reference;
    int64_t next;
    struct timer pause;
};

/* Does a few milliseconds' work. It is answered once every decision has been seen. */
enum policy_result override_scan_advance(struct override_scan *scan, struct error *error);
void override_scan_release(struct override_scan *scan);

/* What the trace's own compile cost. NaN where it was measured in another way than trials are. */
double bisect_recorded_cost(const struct bisect_options *options);

#endif
