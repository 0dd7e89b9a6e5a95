/* Finds, for an inlining decision that LLVM has not named yet, the known one that looks most like
 * it. Only speed depends on it: each wrong answer that follows costs a return to a checkpoint. */
#ifndef MLGODB_POLICY_LOOKALIKES_H
#define MLGODB_POLICY_LOOKALIKES_H

#include "mlgodb/base/names.h"
#include "mlgodb/trace/decision.h"

/* How much of two observations agrees. Each level includes those before it. */
enum likeness {
    LIKE_NOTHING,
    LIKE_CALLEE,
    LIKE_USERS, /* the callee's, which fall as its calls are inlined */
    LIKE_CALLER,
    LIKE_MODULE, /* the counts over the whole module, which move with any change */
};

struct lookalike {
    int64_t index;
    ptrdiff_t tag; /* as it was added; -1 if nothing was */
    enum likeness likeness;
};

/* Zero-initialise it; it owns all that it holds. */
struct lookalikes {
    struct names signatures;
    struct lookalike_group *groups; /* one for each signature */
};

void lookalikes_release(struct lookalikes *known);
/* It replaces one of the same index wherever the two look alike. */
void lookalikes_add(struct lookalikes *known, const struct decision *decision, size_t tag);
/* Of those that are most alike, the one whose index is nearest to `expected`. */
struct lookalike lookalikes_find(const struct lookalikes *known, const struct decision *decision,
                                 int64_t expected);

#endif
