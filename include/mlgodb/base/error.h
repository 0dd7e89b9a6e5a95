/* Error messages. A function that can fail returns false or NULL and fills the caller's struct.
 * A message names what failed and where, starts in lower case and has no final newline. */
#ifndef MLGODB_BASE_ERROR_H
#define MLGODB_BASE_ERROR_H

#include <stdbool.h>

#include "mlgodb/base/memory.h"

struct error {
    char message[2048];
};

/* All three accept a NULL error, for callers that only need to know that something failed. */
void error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends ": " and the description of errno. */
void error_set_errno(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
/* Puts the text and ": " in front of the present message. */
void error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* For `return FAIL(error, ...)`. Macros, so that static analysis sees the false. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_ERRNO(...) (error_set_errno(__VA_ARGS__), false)
#define FAIL_PREFIX(...) (error_prefix(__VA_ARGS__), false)

#endif
