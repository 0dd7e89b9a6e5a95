/* JSON text written straight into a buffer, where jansson would be too slow or too strict. */
#ifndef MLGODB_WIRE_JSON_H
#define MLGODB_WIRE_JSON_H

#include <jansson.h>

#include "mlgodb/base/buffer.h"

/* Appends a quoted string, or null for NULL. Each byte that is not UTF-8 becomes U+FFFD. Control
 * codes are escaped, so the result is also safe for a terminal. */
void json_append_string(struct buffer *out, const char *text);
/* The same as a jansson value, which the caller owns. Unlike json_string, it cannot fail. */
json_t *json_from_text(const char *text);

#endif
