#include "mlgodb/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void exhausted(void)
{
    fputs("mlgodb: out of memory\n", stderr);
    exit(125);
}

static void *checked(void *memory)
{
    if (!memory)
        exhausted();
    return memory;
}

void *memory_allocate(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size ? size : 1));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size ? size : 1));
}

void *memory_copy(const void *bytes, size_t size)
{
    return string_copy_part(bytes, size);
}

void *memory_grow(void *array, size_t *capacity, size_t needed, size_t size)
{
    if (array && needed <= *capacity)
        return array;
    size_t doubled = *capacity < 4 ? 8 : *capacity * 2;
    *capacity = needed > doubled ? needed : doubled;
    return memory_resize(array, *capacity, size);
}

size_t memory_count_below(const void *array, size_t count, size_t size, int64_t key)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (*(const int64_t *)((const char *)array + middle * size) < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

char *string_copy(const char *text)
{
    return text ? string_copy_part(text, strlen(text)) : NULL;
}

char *string_copy_part(const char *text, size_t length)
{
    char *copy = checked(malloc(length + 1));
    if (length)
        memcpy(copy, text, length);
    copy[length] = '\0';
    return copy;
}

char *string_format(const char *format, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&text, format, values);
    va_end(values);
    return checked(length < 0 ? NULL : text);
}
