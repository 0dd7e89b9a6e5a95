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
/* What it points to is kept in `strings`. */
struct site take_site(struct fields *fields, struct names *strings);
/* Whether it has more than remarks give as they come. */
bool site_has_details(const struct site *site);

struct details {
    /* A call's true block count, or 0; for the allocator, whether the subject lacks its names. */
    int64_t number;
    const char *subject; /* both may be NULL */
    const char *recount;
};

void put_details(struct buffer *out, const struct details *details);
/* Its texts lead into the payload. */
struct details take_details(struct fields *fields);

#endif
