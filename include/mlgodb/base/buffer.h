/* A growing run of bytes. Zero-initialise it; buffer_release frees it and leaves it empty. */
#ifndef MLGODB_BASE_BUFFER_H
#define MLGODB_BASE_BUFFER_H

#include <stdarg.h>
#include <stddef.h>

#include "mlgodb/base/memory.h"

struct buffer {
    char *data; /* NULL until first used; then always followed by a NUL */
    size_t length;
    size_t capacity;
};

void buffer_release(struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
void buffer_truncate(struct buffer *buffer, size_t length);
/* Drops the first `length` bytes. */
void buffer_consume(struct buffer *buffer, size_t length);

/* Makes room for `size` more bytes and returns it; buffer_commit keeps those that were written. */
NEVER_NULL char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_commit(struct buffer *buffer, size_t size);

void buffer_assign(struct buffer *buffer, const void *bytes, size_t size);
void buffer_append(struct buffer *buffer, const void *bytes, size_t size);
void buffer_append_text(struct buffer *buffer, const char *text);
void buffer_append_byte(struct buffer *buffer, char byte);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vprintf(struct buffer *buffer, const char *format, va_list values) PRINTF_LIKE(2, 0);

NEVER_NULL const char *buffer_text(const struct buffer *buffer);
/* Hands the text to the caller, who frees it, and leaves the buffer empty. */
NEVER_NULL char *buffer_take(struct buffer *buffer);

#endif
