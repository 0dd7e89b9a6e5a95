/* The functions and other parts in which two compiles differ. */
#ifndef MLGODB_SESSION_CHANGES_H
#define MLGODB_SESSION_CHANGES_H

#include "mlgodb/session/whatif.h"

/* Largest first. The caller frees the array; the names belong to the outcomes. */
struct function_change *changes_between(const struct outcome *before, const struct outcome *after,
                                        size_t *count);
int64_t change_difference(const struct function_change *change);
/* Fills in the parts of an alternative that has its changes, from the files of both compiles. */
void changes_find_parts(struct alternative *alternative, const struct outcome *reference,
                        const struct strings *before, const struct strings *after);

#endif
