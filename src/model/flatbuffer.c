#include "flatbuffer.h"

#include <string.h>

enum {
    OFFSET_SIZE = 4,
    SLOT_SIZE = 2,
    VTABLE_HEAD = 4,
};

static void mark_damage(struct flat_file *file, uint64_t offset)
{
    if (!file->damaged)
        file->damage = offset;
    file->damaged = true;
}

const uint8_t *flat_bytes(struct flat_file *file, uint64_t offset, uint64_t size)
{
    if (offset <= file->size && size <= file->size - offset)
        return file->bytes + offset;
    mark_damage(file, offset);
    return NULL;
}

static uint64_t decode_unsigned(const uint8_t *bytes, size_t width)
{
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < width; i++)
        value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

int64_t flat_decode(const uint8_t *bytes, size_t width)
{
    uint64_t sign = (uint64_t)1 << (8 * width - 1);
    return (int64_t)((decode_unsigned(bytes, width) ^ sign) - sign);
}

float flat_decode_real(const uint8_t *bytes)
{
    uint32_t bits = (uint32_t)decode_unsigned(bytes, sizeof bits);
    float real = 0;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static uint64_t read_unsigned(struct flat_file *file, uint64_t offset, size_t width)
{
    return decode_unsigned(flat_bytes(file, offset, width), width);
}

static uint64_t follow(struct flat_file *file, uint64_t offset)
{
    return offset + read_unsigned(file, offset, OFFSET_SIZE);
}

static struct flat_table table_from(struct flat_file *file, uint64_t reference)
{
    uint64_t start = follow(file, reference);
    int64_t back = flat_decode(flat_bytes(file, start, OFFSET_SIZE), OFFSET_SIZE);
    uint64_t vtable = start - (uint64_t)back;
    bool whole = flat_bytes(file, vtable, read_unsigned(file, vtable, SLOT_SIZE));
    return (struct flat_table){.file = file, .start = whole ? start : 0, .vtable = vtable};
}

/* 0 for a field that is absent. */
static uint64_t locate(struct flat_table table, int field)
{
    uint64_t slot = VTABLE_HEAD + SLOT_SIZE * (uint64_t)field;
    if (!table.start || slot + SLOT_SIZE > read_unsigned(table.file, table.vtable, SLOT_SIZE))
        return 0;
    uint64_t offset = read_unsigned(table.file, table.vtable + slot, SLOT_SIZE);
    return offset ? table.start + offset : 0;
}

struct flat_table flat_root(struct flat_file *file)
{
    return table_from(file, 0);
}

int64_t flat_integer(struct flat_table table, int field, size_t width)
{
    uint64_t offset = locate(table, field);
    return offset ? flat_decode(flat_bytes(table.file, offset, width), width) : 0;
}

float flat_real(struct flat_table table, int field)
{
    uint64_t offset = locate(table, field);
    return offset ? flat_decode_real(flat_bytes(table.file, offset, sizeof(float))) : 0;
}

struct flat_table flat_child(struct flat_table table, int field)
{
    uint64_t offset = locate(table, field);
    return offset ? table_from(table.file, offset) : (struct flat_table){.file = table.file};
}

struct flat_vector flat_vector(struct flat_table table, int field, size_t width)
{
    struct flat_vector vector = {.file = table.file, .width = width};
    uint64_t offset = locate(table, field);
    if (!offset)
        return vector;
    uint64_t head = follow(table.file, offset);
    uint64_t count = read_unsigned(table.file, head, OFFSET_SIZE);
    if (flat_bytes(table.file, head + OFFSET_SIZE, count * width)) {
        vector.start = head + OFFSET_SIZE;
        vector.count = count;
    }
    return vector;
}

static bool has_index(struct flat_vector vector, uint64_t index)
{
    if (index >= vector.count)
        mark_damage(vector.file, vector.start);
    return index < vector.count;
}

int64_t flat_integer_at(struct flat_vector vector, uint64_t index)
{
    return has_index(vector, index)
               ? flat_decode(vector.file->bytes + vector.start + index * vector.width, vector.width)
               : 0;
}

struct flat_table flat_table_at(struct flat_vector vector, uint64_t index)
{
    return has_index(vector, index) ? table_from(vector.file, vector.start + index * OFFSET_SIZE)
                                    : (struct flat_table){.file = vector.file};
}
