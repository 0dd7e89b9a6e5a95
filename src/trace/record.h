/* Checksummed records, and the fields within them. */
#ifndef MLGODB_TRACE_RECORD_H
#define MLGODB_TRACE_RECORD_H

#include "mlgodb/base/strings.h"
#include "mlgodb/trace/format.h"
#include "storage.h"

enum {
    LONGEST_NUMBER = 10
};

/* The unread part of a payload. Reading past it, or a malformed field, sets `bad` and gives zero.
 */
struct fields {
    const uint8_t *at;
    size_t left;
    bool bad;
};

struct record {
    enum record_type type;
    uint64_t offset;
    uint64_t end;
    struct fields fields; /* points into the buffer that was read or built */
};

enum record_state {
    RECORD_WHOLE,
    RECORD_CUT_OFF,
    RECORD_DAMAGED,
    RECORD_UNREADABLE, /* the system's fault, not the file's */
};

/* Replaces the content of `bytes`. Any state but the first comes with an error. */
enum record_state record_read(struct storage *storage, uint64_t offset, struct buffer *bytes,
                              struct record *record, struct error *error);
/* Says that the record there is damaged, and returns false. */
bool record_refuse(const struct storage *storage, uint64_t offset, struct error *error);
/* Reads every record, and fails at the first that is not whole. */
bool record_check_all(struct storage *storage, uint64_t end, struct error *error);

/* Replaces the content of `bytes` with a head, for the fields to follow. */
void record_begin(struct buffer *bytes, enum record_type type);
/* Completes the record and appends it to the storage. */
bool record_append(struct storage *storage, struct buffer *bytes, struct record *record,
                   struct error *error);

void put_unsigned(struct buffer *out, uint64_t value);
void put_signed(struct buffer *out, int64_t value);
void put_real(struct buffer *out, double value);
void put_bytes(struct buffer *out, const void *bytes, size_t size);
/* Keeps NULL apart from "". */
void put_text(struct buffer *out, const char *text);
void put_strings(struct buffer *out, const struct strings *list);

/* These two are inline because an index holds millions of numbers. */
static inline uint64_t take_unsigned(struct fields *fields)
{
    const uint8_t *at = fields->at;
    size_t most = fields->left < LONGEST_NUMBER ? fields->left : LONGEST_NUMBER;
    uint64_t value = 0;
    for (size_t i = 0; i < most; i++) {
        value |= (uint64_t)(at[i] & 0x7f) << 7 * i;
        if (at[i] < 0x80) {
            fields->at += i + 1;
            fields->left -= i + 1;
            return value;
        }
    }
    fields->bad = true;
    return 0;
}

static inline int64_t take_signed(struct fields *fields)
{
    uint64_t value = take_unsigned(fields);
    return (int64_t)(value & 1 ? ~(value >> 1) : value >> 1);
}

/* An unsigned number, which is bad unless it is below the bound. */
int64_t take_below(struct fields *fields, int64_t bound);
double take_real(struct fields *fields);
/* Pointers lead into the payload. */
const uint8_t *take_bytes(struct fields *fields, size_t *size);
const char *take_optional_text(struct fields *fields);
NEVER_NULL const char *take_text(struct fields *fields);
void take_strings(struct fields *fields, struct strings *list);

#endif
