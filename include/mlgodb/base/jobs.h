/* How many compiles to run at a time. */
#ifndef MLGODB_BASE_JOBS_H
#define MLGODB_BASE_JOBS_H

#include <stddef.h>

/* `asked`, or for 0 one on each processor that mlgodb may use; but no more than the limit on open
 * files allows. */
size_t jobs_at_once(size_t asked);

#endif
