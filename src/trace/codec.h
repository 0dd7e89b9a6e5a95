/* The larger structures, to and from the fields of a record. */
#ifndef MLGODB_TRACE_CODEC_H
#define MLGODB_TRACE_CODEC_H

#include "mlgodb/trace/timeline.h"
#include "record.h"

void put_recording(struct buffer *out, const struct recording *recording);
void put_outcome(struct buffer *out, const struct outcome *outcome);
void put_site(struct buffer *out, const struct site *site);

/* The caller owns these results, even if the fields are bad. */
void take_recording(struct fields *fields, struct recording *recording);
struct outcome *take_outcome(struct fields *fields);
/* The strings point into the payload. */
struct site take_site(struct fields *fields);

#endif
