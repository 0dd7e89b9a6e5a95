/* Says where a trace's growth lies, and what undoing its overrides would save.
 *
 * Overrides are undone as `bisect` drops them: the others stay, and the reference policy answers
 * the rest. Many are undone at once, and the set that saves most is split first, down to the calls
 * of one callee and then to single ones. So the costly are found long before all have been tried.
 */
#ifndef MLGODB_SEARCH_BLAME_H
#define MLGODB_SEARCH_BLAME_H

#include "mlgodb/build/merging.h"
#include "mlgodb/search/bisect.h"
#include "mlgodb/search/ledger.h"

#define BLAME_DEFAULT_BUDGET 60.0

/* One override, or all those of one callee. */
struct charge {
    double change;      /* what undoing it alone saves; NaN where that was not measured */
    const char *module; /* NULL for a lone trace */
    /* The symbol of the callee; for the allocator, of the function; "" if it is not known. */
    const char *name;
    bool is_callee;
    size_t overrides;
    int64_t index; /* in the trace; of a callee, that of its first override */

    /* Of an override */
    const char *function; /* the symbol of the one that it changes */
    const char *place;    /* as in "a.c:3:9", or "" */
    const char *advice;
};

/* The measured ones come first, from the one that saves most. */
struct charges {
    struct charge *items;
    size_t count;
    size_t capacity;
    size_t measured;
};

/* It owns all that it points to. Costs are NaN where they are unknown. */
struct blame_report {
    bool has_ledger;       /* and the two costs */
    bool linked;           /* those are of the linked program */
    bool against_baseline; /* the reference is the plain build, not the reference policy's */
    bool capped;           /* the trace's compile reaches the inliner's size cap */
    bool lacks_shares; /* a change is of one module's largest frame, and no part of the whole's */
    double cost[SIDES];
    double recorded_cost; /* which the first of those should equal */
    double bare_cost;     /* without any override */
    struct ledger ledger;
    struct merging merging;
    struct charges callees;
    struct charges overrides;
    size_t unlisted; /* further overrides, in modules that were not searched */
    size_t trials;
    size_t failed; /* of the trials */
    struct names strings;
};

/* Starts an empty one, for a compile that is measured as that recording says. */
void blame_report_set_up(struct blame_report *report, const struct recording *recording);
/* Leaves it zeroed. */
void blame_report_release(struct blame_report *report);
/* Replaces the ledger and the costs with those of two outcomes that have costs. */
void blame_report_compare(struct blame_report *report, const struct outcome *outcome,
                          const struct outcome *reference);
/* The same from the trace's own outcome and plain build, where it has all that this takes. */
void blame_report_recall(struct blame_report *report, const struct timeline *trace);
/* Adds a module's ledger and costs, or its charges and trials. */
void blame_report_add_ledger(struct blame_report *report, const struct blame_report *part,
                             const char *module);
void blame_report_add_charges(struct blame_report *report, const struct blame_report *part,
                              const char *module);
/* The part of the whole growth that a change is, or NaN. */
double blame_share(const struct blame_report *report, double change);
/* As "12%", or "0.3%" for a small one; empty for NaN. */
struct share_text {
    char text[16];
};
struct share_text blame_format_share(double share);
/* The override whose undoing saves most; where none is known to save anything, the callee; or else
 * NULL. */
const struct charge *blame_costliest(const struct blame_report *report);
/* Appends the two costs, and what they are of, without a newline. */
void blame_describe_total(const struct blame_report *report, struct buffer *out);
/* Appends whole lines on what was not measured, and on what no override explains. */
void blame_describe_limits(const struct blame_report *report, struct buffer *out);

struct blame;

struct blame_options {
    struct bisect_options trials; /* without a test or `proceed` */
    bool against_policy;          /* compare with the reference policy's build, not the plain one */
    double budget;                /* seconds; the ledger is finished even if it takes longer */
};

/* The loop carries it on, and fills in the report as it goes. All that it is given must outlive it,
 * and the trace must not change. The report must be set up, and have no charges yet. */
struct blame *blame_start(const struct blame_options *options, struct blame_report *report);
bool blame_is_running(const struct blame *blame);
/* Why it ended early, or NULL. */
const char *blame_failure(const struct blame *blame);
/* Stops it, and leaves the report as far as it has come. Accepts NULL. */
void blame_free(struct blame *blame);

#endif
