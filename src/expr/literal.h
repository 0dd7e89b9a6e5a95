/* Reads the words of an expression. Each function starts at `*cursor` and moves it past the word;
 * on failure it leaves it there. */
#ifndef MLGODB_EXPR_LITERAL_H
#define MLGODB_EXPR_LITERAL_H

#include "mlgodb/wire/tensor.h"

bool literal_starts_number(const char *cursor);
bool literal_starts_name(const char *cursor);

bool literal_read_number(const char **cursor, struct number *number, struct error *error);
/* The caller frees these. The second ends at the same quote with which it starts. */
NEVER_NULL char *literal_read_name(const char **cursor);
char *literal_read_quoted(const char **cursor, struct error *error);

#endif
