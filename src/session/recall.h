/* Choices that were made by hand after the point where a branch left, which come back as
 * suggestions wherever the same site recurs; and the bans. Zero-initialise it. */
#ifndef MLGODB_SESSION_RECALL_H
#define MLGODB_SESSION_RECALL_H

#include "mlgodb/policy/policy.h"

struct recall {
    struct policies *inner; /* borrowed */
    struct policies *own;   /* the choices in front of `inner`; NULL if there are none */
    struct names keys;
    struct policies *banning; /* the bans in front of both; NULL if there are none */
    struct names bans;
};

/* Gathers them from the branches that that one descends from, and from itself past
 * decision `after`. */
void recall_load(struct recall *recall, struct timeline *timeline, int branch, int64_t after,
                 struct policies *inner);
/* Adds a ban, for a decision that can have one. The recall must stay where it is. */
void recall_ban(struct recall *recall, const struct decision *decision);
void recall_release(struct recall *recall);

/* What to ask for a suggestion. */
struct policies *recall_policies(const struct recall *recall);
/* Whether the suggestion for that decision is a recalled choice. */
bool recall_has(const struct recall *recall, struct timeline *timeline, int64_t index);

#endif
