/* Allocation that does not fail.
 *
 * Every size that comes from input is checked against a limit first, so running out of memory is
 * a fault of the machine. It ends the program with status 125, through exit(), which restores the
 * terminal. Traces are written ahead of each answer, so nothing is lost. Free results with free().
 */
#ifndef MLGODB_BASE_MEMORY_H
#define MLGODB_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))
#define NEVER_NULL __attribute__((returns_nonnull))

/* The memory is zeroed. */
NEVER_NULL void *memory_allocate(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *memory, size_t count, size_t size);
NEVER_NULL void *memory_copy(const void *bytes, size_t size);

/* Returns `array` with room for `needed` elements, updating `*capacity`. New room is not zeroed. */
NEVER_NULL void *memory_grow(void *array, size_t *capacity, size_t needed, size_t size);
/* Of elements that each start with an int64_t, in ascending order: how many lie below the key. */
size_t memory_count_below(const void *array, size_t count, size_t size, int64_t key);

/* A copy of NULL is NULL. */
char *string_copy(const char *text);
NEVER_NULL char *string_copy_part(const char *text, size_t length);
NEVER_NULL char *string_format(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
