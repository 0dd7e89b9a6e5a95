#include "mlgodb/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Builds the message aside, since an argument may be the old message itself. */
PRINTF_LIKE(2, 0)
static void compose(struct error *error, const char *format, va_list values, const char *cause)
{
    struct error next;
    vsnprintf(next.message, sizeof next.message, format, values);
    size_t used = strlen(next.message);
    size_t room = sizeof next.message - used;
    if (cause && room > 3)
        snprintf(next.message + used, room, ": %.*s", (int)(room - 3), cause);
    *error = next;
}

void error_set(struct error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list values;
    va_start(values, format);
    compose(error, format, values, NULL);
    va_end(values);
}

void error_set_errno(struct error *error, const char *format, ...)
{
    if (!error)
        return;
    int number = errno;
    va_list values;
    va_start(values, format);
    compose(error, format, values, strerror(number));
    va_end(values);
    errno = number;
}

void error_prefix(struct error *error, const char *format, ...)
{
    if (!error)
        return;
    va_list values;
    va_start(values, format);
    compose(error, format, values, error->message);
    va_end(values);
}
