#include "mlgodb/base/names.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/hash.h"

void names_release(struct names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i].text);
    free(names->items);
    free(names->slots);
    *names = (struct names){0};
}

/* The slot that holds the name, or the free one where it belongs. */
static size_t *locate(const struct names *names, const void *bytes, size_t length, uint64_t hash)
{
    for (size_t at = hash;; at++) {
        size_t *slot = &names->slots[at & (names->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct name *name = &names->items[*slot - 1];
        if (name->hash == hash && name->length == length &&
            (!length || memcmp(name->text, bytes, length) == 0))
            return slot;
    }
}

static void enlarge(struct names *names)
{
    free(names->slots);
    names->slot_count = names->slot_count ? names->slot_count * 2 : 16;
    names->slots = memory_allocate(names->slot_count, sizeof *names->slots);
    for (size_t i = 0; i < names->count; i++) {
        const struct name *name = &names->items[i];
        *locate(names, name->text, name->length, name->hash) = i + 1;
    }
}

size_t names_add(struct names *names, const void *bytes, size_t length)
{
    if (names->count * 2 >= names->slot_count)
        enlarge(names);
    uint64_t hash = hash_bytes(0, bytes, length);
    size_t *slot = locate(names, bytes, length, hash);
    if (!*slot) {
        names->items =
            memory_grow(names->items, &names->capacity, names->count + 1, sizeof *names->items);
        names->items[names->count] =
            (struct name){.text = string_copy_part(bytes, length), .length = length, .hash = hash};
        *slot = ++names->count;
    }
    return *slot - 1;
}

void *names_entry(struct names *names, void *array_address, size_t size, const void *bytes,
                  size_t length)
{
    char *array;
    memcpy(&array, array_address, sizeof array);
    size_t had = names->capacity;
    size_t number = names_add(names, bytes, length);
    if (names->capacity > had) {
        array = memory_resize(array, names->capacity, size);
        memset(array + had * size, 0, (names->capacity - had) * size);
        memcpy(array_address, &array, sizeof array);
    }
    return array + number * size;
}

ptrdiff_t names_find(const struct names *names, const void *bytes, size_t length)
{
    if (!names->count)
        return -1;
    return (ptrdiff_t)*locate(names, bytes, length, hash_bytes(0, bytes, length)) - 1;
}

const char *names_intern(struct names *names, const char *text)
{
    if (!text)
        return NULL;
    size_t number = names_add(names, text, strlen(text));
    return names->items[number].text;
}
