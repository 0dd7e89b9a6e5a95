/* Text in aligned columns. Zero-initialise it; it owns copies of its cells. */
#ifndef MLGODB_BASE_TABLE_H
#define MLGODB_BASE_TABLE_H

#include "mlgodb/base/strings.h"

struct table {
    const char *layout; /* a letter for each column: 'l' or 'r' for the side that it keeps to */
    int width; /* unless it is 0, the last column wraps at spaces to keep lines within it */
    const char *indent;   /* goes before each line; may be NULL */
    struct strings cells; /* fixed titles can be split straight into it */
};

/* Adds the next cell, row by row. Its text is made safe for a terminal. */
void table_add(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);
/* Appends its lines, and empties it. */
void table_take(struct table *table, struct buffer *out);

#endif
