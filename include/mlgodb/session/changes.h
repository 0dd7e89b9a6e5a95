/* The functions in which two outcomes differ. */
#ifndef MLGODB_SESSION_CHANGES_H
#define MLGODB_SESSION_CHANGES_H

#include "mlgodb/session/whatif.h"

/* Largest first. The caller frees the array; the names belong to the outcomes. */
struct function_change *changes_between(const struct outcome *before, const struct outcome *after,
                                        size_t *count);

#endif
