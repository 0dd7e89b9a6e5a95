#include "record.h"

#include <inttypes.h>
#include <string.h>
#include <zlib.h>

enum {
    SIZE_BYTES = 4,
    TYPE_BYTES = 2,
    HEAD_CHECK_AT = SIZE_BYTES + TYPE_BYTES,
    HEAD_CHECK_BYTES = 2,
    CHECKSUM_BYTES = 4,
};

uint64_t fixed_load(const void *bytes, size_t size)
{
    uint64_t value = 0;
    while (size--)
        value = value << 8 | ((const uint8_t *)bytes)[size];
    return value;
}

void fixed_store(void *bytes, size_t size, uint64_t value)
{
    for (size_t i = 0; i < size; i++, value >>= 8)
        ((uint8_t *)bytes)[i] = (uint8_t)value;
}

static uint32_t checksum(const void *record, size_t size, uint64_t offset)
{
    return (uint32_t)crc32_z((uint32_t)offset, record, size);
}

void record_seal(void *record, uint64_t offset)
{
    char *bytes = record;
    size_t checked = RECORD_HEAD_SIZE + fixed_load(bytes, SIZE_BYTES);
    fixed_store(bytes + HEAD_CHECK_AT, HEAD_CHECK_BYTES, checksum(bytes, HEAD_CHECK_AT, offset));
    fixed_store(bytes + checked, CHECKSUM_BYTES, checksum(bytes, checked, offset));
}

static struct record describe(const struct buffer *bytes, uint64_t offset)
{
    return (struct record){
        .type = (enum record_type)fixed_load(bytes->data + SIZE_BYTES, TYPE_BYTES),
        .offset = offset,
        .end = offset + bytes->length,
        .fields = {.at = (const uint8_t *)bytes->data + RECORD_HEAD_SIZE,
                   .left = bytes->length - RECORD_OVERHEAD},
    };
}

bool record_refuse(const struct storage *storage, uint64_t offset, struct error *error)
{
    return FAIL(error, "%s is damaged in the record at byte %" PRIu64, storage->name, offset);
}

static enum record_state read_checked(struct storage *storage, uint64_t offset,
                                      struct buffer *bytes, struct error *error)
{
    if (offset > storage->size || storage->size - offset < RECORD_HEAD_SIZE)
        return RECORD_CUT_OFF;
    if (!storage_read(storage, offset, RECORD_HEAD_SIZE, bytes, error))
        return RECORD_UNREADABLE;
    size_t size = fixed_load(bytes->data, SIZE_BYTES);
    if (size > RECORD_MAX_PAYLOAD || fixed_load(bytes->data + HEAD_CHECK_AT, HEAD_CHECK_BYTES) !=
                                         (uint16_t)checksum(bytes->data, HEAD_CHECK_AT, offset))
        return RECORD_DAMAGED;
    if (storage->size - offset < size + RECORD_OVERHEAD)
        return RECORD_CUT_OFF;
    if (!storage_read(storage, offset + RECORD_HEAD_SIZE, size + CHECKSUM_BYTES, bytes, error))
        return RECORD_UNREADABLE;
    size_t checked = RECORD_HEAD_SIZE + size;
    bool sound =
        fixed_load(bytes->data + checked, CHECKSUM_BYTES) == checksum(bytes->data, checked, offset);
    return sound ? RECORD_WHOLE : RECORD_DAMAGED;
}

enum record_state record_read(struct storage *storage, uint64_t offset, struct buffer *bytes,
                              struct record *record, struct error *error)
{
    buffer_clear(bytes);
    enum record_state state = read_checked(storage, offset, bytes, error);
    if (state == RECORD_WHOLE)
        *record = describe(bytes, offset);
    else if (state == RECORD_DAMAGED)
        record_refuse(storage, offset, error);
    else if (state == RECORD_CUT_OFF)
        error_set(error, "%s is cut off in the record at byte %" PRIu64, storage->name, offset);
    return state;
}

bool record_check_all(struct storage *storage, uint64_t end, struct error *error)
{
    struct buffer bytes = {0};
    struct record record = {.end = TRACE_PREAMBLE_SIZE};
    bool whole = true;
    while (whole && record.end < end)
        whole = record_read(storage, record.end, &bytes, &record, error) == RECORD_WHOLE;
    buffer_release(&bytes);
    return whole;
}

void record_begin(struct buffer *bytes, enum record_type type)
{
    char head[RECORD_HEAD_SIZE] = {0};
    fixed_store(head + SIZE_BYTES, TYPE_BYTES, type);
    buffer_assign(bytes, head, sizeof head);
}

bool record_append(struct storage *storage, struct buffer *bytes, struct record *record,
                   struct error *error)
{
    size_t size = bytes->length - RECORD_HEAD_SIZE;
    if (size > RECORD_MAX_PAYLOAD)
        return FAIL(error, "cannot write %s: a record is over the limit of 1 GiB", storage->name);
    fixed_store(bytes->data, SIZE_BYTES, size);
    buffer_reserve(bytes, CHECKSUM_BYTES);
    record_seal(bytes->data, storage->size);
    buffer_commit(bytes, CHECKSUM_BYTES);
    *record = describe(bytes, storage->size);
    storage_append(storage, bytes->data, bytes->length);
    return true;
}

void put_unsigned(struct buffer *out, uint64_t value)
{
    char *room = buffer_reserve(out, LONGEST_NUMBER);
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        room[size++] = (char)(value | 0x80);
    room[size++] = (char)value;
    buffer_commit(out, size);
}

void put_signed(struct buffer *out, int64_t value)
{
    uint64_t doubled = (uint64_t)value << 1;
    put_unsigned(out, value < 0 ? ~doubled : doubled);
}

void put_real(struct buffer *out, double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    put_unsigned(out, bits);
}

void put_bytes(struct buffer *out, const void *bytes, size_t size)
{
    put_unsigned(out, size);
    buffer_append(out, bytes, size);
}

void put_text(struct buffer *out, const char *text)
{
    put_bytes(out, text, text ? strlen(text) + 1 : 0);
}

void put_strings(struct buffer *out, const struct strings *list)
{
    put_unsigned(out, list->count);
    for (size_t i = 0; i < list->count; i++)
        put_text(out, list->items[i]);
}

int64_t take_below(struct fields *fields, int64_t bound)
{
    uint64_t value = take_unsigned(fields);
    if (value < (uint64_t)bound)
        return (int64_t)value;
    fields->bad = true;
    return 0;
}

double take_real(struct fields *fields)
{
    uint64_t bits = take_unsigned(fields);
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

const uint8_t *take_bytes(struct fields *fields, size_t *size)
{
    *size = take_unsigned(fields);
    if (*size > fields->left) {
        fields->bad = true;
        *size = 0;
    }
    const uint8_t *bytes = fields->at;
    fields->at += *size;
    fields->left -= *size;
    return bytes;
}

const char *take_optional_text(struct fields *fields)
{
    size_t size = 0;
    const char *text = (const char *)take_bytes(fields, &size);
    if (size && !text[size - 1])
        return text;
    fields->bad |= size > 0;
    return NULL;
}

const char *take_text(struct fields *fields)
{
    const char *text = take_optional_text(fields);
    fields->bad |= !text;
    return text ? text : "";
}

void take_strings(struct fields *fields, struct strings *list)
{
    for (uint64_t count = take_unsigned(fields); count && !fields->bad; count--)
        strings_add(list, take_text(fields));
}
