#include "mlgodb/trace/place.h"

#include <string.h>

#include "mlgodb/base/text.h"

static bool cut_number(char *text, int64_t *number)
{
    char *colon = strrchr(text, ':');
    int64_t value = 0;
    if (!colon || colon == text || !text_parse_integer(colon + 1, &value) || value < 0)
        return false;
    *colon = '\0';
    *number = value;
    return true;
}

bool place_cut(char *text, int64_t *line, int64_t *column)
{
    if (!cut_number(text, line))
        return false;
    int64_t last = *line;
    *column = cut_number(text, line) ? last : 0;
    return true;
}
