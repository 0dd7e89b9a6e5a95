/* Copying decisions from one timeline to the end of another. */
#ifndef MLGODB_TRACE_TRANSCRIBE_H
#define MLGODB_TRACE_TRANSCRIBE_H

#include "mlgodb/trace/timeline.h"

/* Adds the decision, with its site and correction, unanswered. */
bool transcribe_observation(struct timeline *to, const struct decision *decision,
                            struct error *error);
/* Brings `to` level with `from`, which must have the same decisions as far as `to` goes. */
bool transcribe_rest(struct timeline *to, struct timeline *from, struct error *error);

#endif
