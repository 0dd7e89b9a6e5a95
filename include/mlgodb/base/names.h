/* A set of byte strings, numbered from 0 in order of arrival. With an array beside it, it is a
 * map. Zero-initialise it. It owns NUL-terminated copies, which stay put until it is released. */
#ifndef MLGODB_BASE_NAMES_H
#define MLGODB_BASE_NAMES_H

#include <stddef.h>
#include <stdint.h>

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
/* Returns -1 for a name that is absent. */
ptrdiff_t names_find(const struct names *names, const void *bytes, size_t length);
/* The set's own copy of a string; NULL for NULL. */
const char *names_intern(struct names *names, const char *text);

#endif
