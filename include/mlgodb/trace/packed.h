/* Packed traces, which hold the files that they need. */
#ifndef MLGODB_TRACE_PACKED_H
#define MLGODB_TRACE_PACKED_H

#include "mlgodb/trace/timeline.h"

bool timeline_is_packed(const struct timeline *timeline);

#endif
