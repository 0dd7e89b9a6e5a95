/* The functions that differ between two outcomes. */
#ifndef MLGODB_SESSION_CHANGES_H
#define MLGODB_SESSION_CHANGES_H

#include "mlgodb/session/whatif.h"

/* Returns them, largest first. The caller frees the array; its names belong to the outcomes. */
struct function_change *changes_between(const struct outcome *before, const struct outcome *after,
                                        size_t *count);

#endif
