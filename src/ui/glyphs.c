#include "glyphs.h"

#include <langinfo.h>
#include <string.h>

#include "mlgodb/base/memory.h"

static const struct {
    uint32_t unicode;
    char ascii;
} glyphs[] = {
    {U'─', '-'}, {U'│', '|'}, {U'┌', '+'},  {U'┐', '+'}, {U'└', '+'}, {U'┘', '+'},
    {U'┃', '#'}, {U'▶', '>'}, {U'→', '>'},  {U'←', '<'}, {U'↑', '^'}, {U'↓', 'v'},
    {U'…', '~'}, {U'·', '.'}, {U'●', 'o'},  {U'◆', '@'}, {U'≠', '!'}, {U'▁', '_'},
    {U'▂', '.'}, {U'▃', ':'}, {U'▄', '-'},  {U'▅', '='}, {U'▆', '+'}, {U'▇', '*'},
    {U'█', '#'}, {U'▘', '-'}, {U'▝', '\\'}, {U'▗', '|'}, {U'▖', '/'}, {U'├', '+'},
};

bool glyphs_are_ascii(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") != 0;
}

static char find_ascii(uint32_t character)
{
    for (size_t i = 0; i < COUNT_OF(glyphs); i++)
        if (glyphs[i].unicode == character)
            return glyphs[i].ascii;
    return '?';
}

bool glyph_is_ours(uint32_t character)
{
    return find_ascii(character) != '?';
}

char glyph_to_ascii(uint32_t character)
{
    if (character && character < 0x80)
        return (char)character;
    return find_ascii(character);
}

const char *glyph_bar(double share)
{
    static const char *const bars[GLYPH_BAR_LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};

    return bars[share >= 1 ? GLYPH_BAR_LEVELS - 1 : (int)(share * GLYPH_BAR_LEVELS)];
}

const char *glyph_spinner(double seconds)
{
    static const char *const frames[] = {"▘", "▝", "▗", "▖"};
    return frames[(uint64_t)(seconds * 8) % COUNT_OF(frames)];
}
