/* The incremental reader of LLVM's YAML remarks, which pairs those of the inliner with decisions.
 *
 * It gives the same results however its input is split, and skips what it cannot read. Where it
 * cannot be certain of a decision's site, it gives none. */
#ifndef MLGODB_COMPILER_RUN_REMARKS_H
#define MLGODB_COMPILER_RUN_REMARKS_H

#include "mlgodb/compiler/run/fates.h"
#include "mlgodb/trace/outcome.h"

struct remarks;

struct remarks *remarks_new(void);
/* An independent reader in the same state, less the sites that wait to be taken. */
struct remarks *remarks_copy(const struct remarks *remarks);
/* Accepts NULL. */
void remarks_free(struct remarks *remarks);

/* From now on it adds every remark of an inliner to the list, which it borrows. A copy does not. */
void remarks_list_fates(struct remarks *remarks, struct fates *fates);

/* Announces an inlining decision just before its advice is sent. If the compiler writes remarks
 * without delay, all that it has written must have been fed first. */
void remarks_expect(struct remarks *remarks, int64_t index, const struct header *header,
                    const uint8_t *observation, bool inlined);
void remarks_feed(struct remarks *remarks, const char *bytes, size_t size);
/* Says that nothing more will come. */
void remarks_end(struct remarks *remarks);

/* Takes the next site, whose strings last until the next call. This is where YAML is parsed, so
 * a caller that has no use for sites drops them instead. */
bool remarks_take_site(struct remarks *remarks, int64_t *index, struct site *site);
void remarks_drop_sites(struct remarks *remarks);

/* The functions that LLVM's heuristic inlined into themselves. They belong to the reader. */
const struct names *remarks_self_inliners(const struct remarks *remarks);
/* Adds whether the size cap was reached, and each function's spills. */
void remarks_report(const struct remarks *remarks, struct outcome *outcome);

#endif
