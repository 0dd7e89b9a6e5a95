/* Symbols as the screen shows them, demangled once. Zero-initialise it; it owns the results. */
#ifndef MLGODB_UI_SPELLINGS_H
#define MLGODB_UI_SPELLINGS_H

#include "line.h"
#include "mlgodb/base/names.h"

struct spelling {
    char *full;
    char *compact; /* with its template arguments folded */
    char *brief;   /* without them, or its parameters */
};

struct spellings {
    struct names mangled;
    struct spelling *items;
};

void spellings_release(struct spellings *spellings);
struct spelling spellings_get(struct spellings *spellings, const char *mangled);
/* Both add a name in at most `width` cells, shedding its outer scopes first. */
void line_add_scoped(struct line *line, unsigned style, const char *name, int width);
void spellings_add_brief(struct spellings *spellings, struct line *line, unsigned style,
                         const char *mangled, int width);
/* Adds the fullest form that fits. */
void spellings_add_fullest(struct spellings *spellings, struct line *line, unsigned style,
                           const char *mangled, int width);

#endif
