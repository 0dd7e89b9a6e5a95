/* The best compile so far, from which trials start, with its inlining decisions as a call graph.
 * It is shared by counting references, since a trial may outlast its turn as the best. */
#ifndef MLGODB_SEARCH_TUNE_BASE_H
#define MLGODB_SEARCH_TUNE_BASE_H

#include "mlgodb/compiler/tool/weights.h"
#include "mlgodb/policy/lookalikes.h"
#include "mlgodb/search/tune.h"

#define NO_CALL SIZE_MAX

/* An inlining decision that the search may change, or in an exportable search all that share a
 * replay key. Without a site, both functions are "". */
struct call_row {
    int64_t index;
    size_t caller;
    size_t callee;
    size_t next_to_callee; /* the next call of the same function, or NO_CALL */
    bool inlined;
    bool override;
    bool mixed; /* its decisions went both ways */
    bool has_cost;
    int64_t cost; /* the heuristic's, of a copy */
};

struct function_row {
    size_t first_call; /* of this function, or NO_CALL */
    size_t calls;
    size_t inlined_calls;
    size_t kept_calls; /* not inlined, and from a function that the object has */
    bool calls_others;
    int64_t weight; /* 0 if the object lacks it */
};

struct tune_base {
    struct timeline *timeline;
    double cost;
    int64_t overrides;
    int64_t weight; /* of all the object's functions */
    bool named;     /* every call has its site */
    bool weighed;   /* the functions have their weights */

    struct names keys; /* tune_call_key's, numbered as the calls are */
    struct call_row *calls;
    size_t call_capacity;
    struct lookalikes looks; /* each tag is a call's number */

    struct names symbols; /* numbered as the functions are */
    struct function_row *functions;
    unsigned references;
};

/* Copies a finished compile. The calls are its inlining decisions after the fixed ones. */
struct tune_base *tune_base_new(struct timeline *timeline, const struct weights *weights,
                                const struct tune_options *options, struct error *error);
struct tune_base *tune_base_hold(struct tune_base *base);
/* Accepts NULL. */
void tune_base_drop(struct tune_base *base);

int64_t tune_total_weight(const struct weights *weights);
/* By a compile that is cheaper, or as cheap with fewer overrides. */
bool tune_base_is_beaten(const struct tune_base *base, double cost, int64_t overrides);

/* Replaces `key` with what identifies the decision across trials. False for one that the search has
 * to leave to the default. */
bool tune_call_key(struct timeline *timeline, const struct decision *decision,
                   const struct tune_options *options, struct buffer *key);

#endif
