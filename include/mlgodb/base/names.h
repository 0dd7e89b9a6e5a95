/* A set of byte strings, numbered from 0 in order of arrival. With an array beside it, it is a
 * map: see NAMES_ENTRY. Zero-initialise it. It owns NUL-terminated copies, which stay put until it
 * is released. */
#ifndef MLGODB_BASE_NAMES_H
#define MLGODB_BASE_NAMES_H

#include <stddef.h>
#include <stdint.h>

#include "mlgodb/base/memory.h"

struct name {
    char *text;
    size_t length;
    uint64_t hash;
};

struct names {
    struct name *items;
    size_t count;
    size_t capacity;
    size_t *slots; /* an item's number plus one, or 0 for a free slot */
    size_t slot_count;
};

void names_release(struct names *names);
/* Returns the name's number, which equals the count before the call if the name is new. */
size_t names_add(struct names *names, const void *bytes, size_t length);
/* Adds the name, and gives the address of its element in `array`, which is zeroed for a new name
 * and lasts until the next. Every name of the set must be added this way. The caller frees the
 * array. */
#define NAMES_ENTRY(names, array, bytes, length)                                                   \
    ((__typeof__(array))names_entry(names, &(array), sizeof *(array), bytes, length))
NEVER_NULL void *names_entry(struct names *names, void *array_address, size_t size,
                             const void *bytes, size_t length);
/* Returns -1 for a name that is absent. */
ptrdiff_t names_find(const struct names *names, const void *bytes, size_t length);
/* The set's own copy of a string; NULL for NULL. */
const char *names_intern(struct names *names, const char *text);

#endif
