#include "mlgodb/expr/symbols.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "mlgodb/expr/expression.h"

void symbols_release(struct symbols *symbols)
{
    for (size_t i = 0; i < symbols->names.count; i++)
        strings_release(&symbols->spellings[i]);
    free(symbols->spellings);
    names_release(&symbols->names);
    *symbols = (struct symbols){0};
}

static struct strings spell(const char *symbol)
{
    char *stem = string_copy_part(symbol, text_stem_length(symbol));
    /* The name of a C++ or Rust function also matches its clones. */
    char *original = string_copy_part(stem, (size_t)(text_symbol_suffix(stem) - stem));
    char *bare = text_demangle(original, false);
    char *others[] = {stem, text_demangle(stem, false), text_demangle(stem, true),
                      strcmp(bare, original) != 0 ? string_copy(bare) : string_copy(stem)};
    free(original);
    free(bare);
    struct strings spellings = {0};
    strings_add(&spellings, symbol);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (!strings_contain(&spellings, others[i]))
            strings_add(&spellings, others[i]);
        free(others[i]);
    }
    return spellings;
}

static const struct strings *spellings_of(struct symbols *symbols, const char *symbol)
{
    struct strings *spellings =
        NAMES_ENTRY(&symbols->names, symbols->spellings, symbol, strlen(symbol));
    if (!spellings->count)
        *spellings = spell(symbol);
    return spellings;
}

bool symbols_equal(struct symbols *symbols, const char *text, const char *symbol)
{
    return strings_contain(spellings_of(symbols, symbol), text);
}

bool symbols_match(struct symbols *symbols, const char *glob, const char *symbol)
{
    const struct strings *spellings = spellings_of(symbols, symbol);
    for (size_t i = 0; i < spellings->count; i++)
        if (fnmatch(glob, spellings->items[i], 0) == 0)
            return true;
    return strings_contain(spellings, glob);
}

bool symbol_matches(const char *glob, const char *symbol)
{
    struct symbols symbols = {0};
    bool matches = symbols_match(&symbols, glob, symbol);
    symbols_release(&symbols);
    return matches;
}
