/* A compile, restated so that it runs in a tree that holds copies of its inputs. In that tree each
 * file lies at its original path, and the compile starts in the copy of its folder. Checking and
 * restating both block while they ask clang. */
#ifndef MLGODB_COMPILER_DRIVER_PORTABLE_H
#define MLGODB_COMPILER_DRIVER_PORTABLE_H

#include "mlgodb/compiler/driver/plan.h"
#include "mlgodb/trace/packed.h"

/* The compiler is an input too, but whoever opens a pack brings their own. */
bool portable_leaves_out(const struct plan *plan, const char *input);
/* Fails, with the reason, for a compile that cannot be restated. */
bool portable_check(struct plan *plan, struct error *error);
/* After that check, gives the command for the files that `contents` holds, and adds any further
 * file that it needs. */
void portable_restate(struct plan *plan, struct pack_contents *contents);

#endif
