/* The screen's symbols. The code writes them in UTF-8; each has an ASCII stand-in of one cell. */
#ifndef MLGODB_UI_GLYPHS_H
#define MLGODB_UI_GLYPHS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    GLYPH_BAR_LEVELS = 8
};

/* Whether the locale's character set is anything but UTF-8. */
bool glyphs_are_ascii(void);
bool glyph_is_ours(uint32_t character);
/* A question mark for a character that is neither ASCII nor ours. */
char glyph_to_ascii(uint32_t character);
/* A bar for a share from 0 to 1. */
const char *glyph_bar(double share);
const char *glyph_spinner(double seconds);

#endif
