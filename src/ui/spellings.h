/* Symbols as the screen shows them, demangled once. Zero-initialise it; it owns the results.
 *
 * An ellipsis stands for whatever a name loses besides its parameters. Where a shortened name would
 * look like another symbol's, it gets a number, as in "write<…>#2", which it then keeps. */
#ifndef MLGODB_UI_SPELLINGS_H
#define MLGODB_UI_SPELLINGS_H

#include "line.h"
#include "mlgodb/base/names.h"

struct spelling {
    char *full;
    char *compact; /* with its template arguments folded */
    char *scoped;  /* also without its parameters */
    char *brief;   /* also with at most one scope */
    int number;    /* or 0 */
};

struct spellings {
    struct names mangled;
    struct spelling *items;
    struct names shown; /* each shortened text that was given out without a number */
    size_t *owners;     /* for each of those, the item that it stands for, plus 1 */
    int numbered;
};

void spellings_release(struct spellings *spellings);
struct spelling spellings_get(struct spellings *spellings, const char *mangled);

/* Both add a name in at most `width` cells: the form for lists, or the fullest that fits. */
void spellings_add_brief(struct spellings *spellings, struct line *line, unsigned style,
                         const char *mangled, int width);
void spellings_add_fullest(struct spellings *spellings, struct line *line, unsigned style,
                           const char *mangled, int width);
/* The cells that the form for lists takes where it has room. */
int spellings_brief_width(struct spellings *spellings, const char *mangled);

#endif
