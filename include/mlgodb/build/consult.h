/* The guards between a policy and the compiler, shared by builds and the debugger. */
#ifndef MLGODB_BUILD_CONSULT_H
#define MLGODB_BUILD_CONSULT_H

#include "mlgodb/compiler/driver/plan.h"
#include "mlgodb/policy/policy.h"

/* Asks the policies, and gives only legal advice. An error names the decision. The plan may be
 * NULL. */
enum policy_result consult(struct policies *policies, const struct plan *plan,
                           const struct question *question, struct buffer *advice, bool *saturated,
                           struct error *error);
/* Whether the policy cannot answer the decision before its site is known. */
bool consult_needs_site(const struct policies *policies, const struct decision *decision,
                        bool side);
/* Fails on the first decision past the limit for one allocator context; 0 is the default limit. */
bool consult_check_loop(const struct decision *decision, int64_t limit, struct error *error);
/* Fails for want of the decision's site. The reason may be NULL. */
bool consult_lack_site(const struct decision *decision, const char *reason, struct error *error);

#endif
