/* Matches symbols by any of their spellings, demangling each only once. Zero-initialise it; it
 * owns all that it holds. */
#ifndef MLGODB_EXPR_SYMBOLS_H
#define MLGODB_EXPR_SYMBOLS_H

#include <stdbool.h>

#include "mlgodb/base/names.h"
#include "mlgodb/base/strings.h"

struct symbols {
    struct names names;
    struct strings *spellings; /* one list for each name */
};

void symbols_release(struct symbols *symbols);
/* Whether the text is the symbol: mangled, less any .llvm.N, or demangled with or without its
 * parameters. */
bool symbols_equal(struct symbols *symbols, const char *text, const char *symbol);
/* The same for a glob. A spelling also matches itself, so that `operator[]` needs no escapes. */
bool symbols_match(struct symbols *symbols, const char *glob, const char *symbol);

#endif
