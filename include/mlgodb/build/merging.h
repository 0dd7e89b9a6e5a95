/* How much of a change in an object's size may not reach the program, because it lies in functions
 * of which the linker keeps one copy or none. */
#ifndef MLGODB_BUILD_MERGING_H
#define MLGODB_BUILD_MERGING_H

#include "mlgodb/base/buffer.h"
#include "mlgodb/trace/outcome.h"

/* In bytes. Those of several modules add up. Zero-initialise it. */
struct merging {
    int64_t change; /* of the whole size */
    int64_t gains;  /* of the mergeable part: what shrank, and what grew; neither is negative */
    int64_t losses;
};

/* Zeroed unless both outcomes succeeded, know what is mergeable, and have their size as the cost.
 */
struct merging merging_between(const struct outcome *outcome, const struct outcome *baseline);
/* Whether the linker could leave a change of another sign, or none. */
bool merging_could_turn(struct merging merging);
/* Appends whole lines, or nothing where no mergeable function has changed. */
void merging_report(struct merging merging, struct buffer *out);

#endif
