/* Reads a FlatBuffer that nobody has verified.
 *
 * A read outside the file gives zero, an empty vector or an absent table, and marks the file as
 * damaged. Callers can thus read on, and ask once. Nothing here owns memory. */
#ifndef MLGODB_MODEL_FLATBUFFER_H
#define MLGODB_MODEL_FLATBUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct flat_file {
    const uint8_t *bytes;
    size_t size;
    bool damaged;
    uint64_t damage; /* the first offset that was out of bounds */
};

struct flat_table {
    struct flat_file *file;
    uint64_t start; /* 0 if the table is absent; all its fields then are too */
    uint64_t vtable;
};

struct flat_vector {
    struct flat_file *file;
    uint64_t start;
    size_t count;
    size_t width; /* of an element */
};

/* The bytes, or NULL if they do not all lie in the file. */
const uint8_t *flat_bytes(struct flat_file *file, uint64_t offset, uint64_t size);
/* A little-endian integer of 1 to 8 bytes, with its sign extended; and a float. */
int64_t flat_decode(const uint8_t *bytes, size_t width);
float flat_decode_real(const uint8_t *bytes);

struct flat_table flat_root(struct flat_file *file);
/* Fields are numbered from 0 in the schema's order; a union takes two numbers. */
int64_t flat_integer(struct flat_table table, int field, size_t width);
float flat_real(struct flat_table table, int field);
struct flat_table flat_child(struct flat_table table, int field);
struct flat_vector flat_vector(struct flat_table table, int field, size_t width);

/* An index past the end counts as damage. */
int64_t flat_integer_at(struct flat_vector vector, uint64_t index);
struct flat_table flat_table_at(struct flat_vector vector, uint64_t index);

#endif
