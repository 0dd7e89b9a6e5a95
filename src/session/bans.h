/* "Never, for this call": inlining a caller copies its calls, and LLVM asks about each copy anew.
 * A ban is no for all that were written at one place. The trace keeps it as a note. */
#ifndef MLGODB_SESSION_BANS_H
#define MLGODB_SESSION_BANS_H

#include "mlgodb/policy/policy.h"

#define NOTE_BAN "never, for this call"

/* Whether the decision has a site with a place, without which copies cannot be told. */
bool ban_is_possible(const struct decision *decision);
void bans_add(struct names *bans, const struct decision *decision);
bool bans_hold(const struct names *bans, const struct decision *decision);
/* Answers no where the bans hold, and asks `others` elsewhere. It borrows both. */
struct policy *bans_policy(const struct names *bans, struct policies *others);

/* The first later decision that inlines a copy of that one's call, or -1. */
int64_t find_inlined_copy(struct timeline *timeline, const struct decision *decision);

#endif
