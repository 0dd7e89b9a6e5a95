/* A table of advice by site, which survives edits to the source and changes to earlier advice.
 *
 * Decisions are matched by timeline_key; in a table of a whole trace, the marks of an edited file's
 * lines break ties between calls. An inlining decision without a site, on either side, is
 * matched by module, context and number. The table copies all that it is given. */
#ifndef MLGODB_POLICY_CHOICES_H
#define MLGODB_POLICY_CHOICES_H

#include "mlgodb/policy/policy.h"

struct choices;

struct choices *choices_new(void);
/* The advice of the `count` decisions in `indexes`, or for NULL of every answered decision. */
struct choices *choices_from_timeline(struct timeline *timeline, const int64_t *indexes,
                                      size_t count, struct error *error);
/* Accepts NULL. */
void choices_free(struct choices *choices);
size_t choices_count(const struct choices *choices);

/* Adds or replaces the choice for a decision of the timeline. NULL advice means its own. */
bool choices_add(struct choices *choices, struct timeline *timeline, int64_t index,
                 const void *advice, struct error *error);

/* A policy, named "trace", that takes ownership of the table; add nothing to it afterwards. It
 * borrows `fallback`, which must not be the set that holds the new policy; NULL means the default.
 * The fallback answers where the table has no choice, or one that is now illegal. */
struct policy *choices_policy(struct choices *choices, struct policies *fallback);

#endif
