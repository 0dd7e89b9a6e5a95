/* The spills and reloads of the final or projected outcome, each with the decision after which its
 * value lost its register. */
#ifndef MLGODB_SESSION_SPILLS_H
#define MLGODB_SESSION_SPILLS_H

#include "mlgodb/session/session.h"

enum loss_kind {
    LOSS_UNASKED,   /* LLVM split or spilled it with no eviction to ask about */
    LOSS_EVICTED,   /* another value took its register */
    LOSS_REFUSED,   /* it needed one, and nothing was evicted for it */
    LOSS_UNADVISED, /* the compile has no eviction advisor */
    LOSS_UNOWNED,   /* it is not known whose slot this is */
    LOSS_AMBIGUOUS, /* several modules have a function of this name */
    LOSS_PENDING,   /* the decisions are still being read */
};

struct loss {
    enum loss_kind kind;
    int64_t index; /* of the decision, if it has one */
    bool of_piece; /* it befell a piece of the value, which had been split */
    bool doubtful; /* that piece may have found a free register afterwards */
};

static inline bool loss_has_decision(struct loss loss)
{
    return loss.kind == LOSS_EVICTED || loss.kind == LOSS_REFUSED;
}

/* A few words, such as "evicted", and then a sentence. */
const char *loss_label(struct loss loss);
void loss_explain(struct loss loss, struct buffer *out);

struct spill_entry {
    const char *function; /* mangled */
    const struct spill *spill;
    struct loss loss;
};

/* Its variables, or else its value's virtual register, or "?". */
void spill_format_value(const struct spill *spill, struct buffer *out);

/* It belongs to the session, and lasts until the loop's next turn. */
struct spill_list {
    const char *failure; /* why there is no list, or NULL */
    bool pending;        /* the outcome, or the losses, are still to come */
    bool projected;
    struct spill_entry *entries; /* hottest first */
    size_t count;
    struct allocation **functions; /* those that spill */
    size_t function_count;
};

/* Sets the work going where there is any; ask again after the loop's next turn while it pends. */
const struct spill_list *session_fetch_spills(struct session *session);

/* Adds one function's spill code to the counts, by kind. */
void spills_count(const struct allocation *allocation, int64_t counts[SPILL_KINDS]);

#endif
