/* What `info decision` says of the allocator's value, its candidates and its priority. */
#ifndef MLGODB_COMMAND_SUBJECT_H
#define MLGODB_COMMAND_SUBJECT_H

#include "mlgodb/trace/decision.h"

void describe_subject(const struct decision *decision, const struct decision_subject *subject,
                      struct buffer *out);

#endif
