#include "keys.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "line.h"

/* The first name of a key is the one that is shown. */
static const struct {
    const char *name;
    int key;
} named[] = {
    {"Space", ' '},
    {"Enter", PRESS_ENTER},
    {"Tab", PRESS_TAB},
    {"Shift-Tab", PRESS_BACK_TAB},
    {"Esc", PRESS_ESCAPE},
    {"Backspace", PRESS_BACKSPACE},
    {"Delete", PRESS_DELETE},
    {"Up", PRESS_UP},
    {"Down", PRESS_DOWN},
    {"Left", PRESS_LEFT},
    {"Right", PRESS_RIGHT},
    {"PgUp", PRESS_PAGE_UP},
    {"PgDn", PRESS_PAGE_DOWN},
    {"Home", PRESS_HOME},
    {"End", PRESS_END},
    {"Escape", PRESS_ESCAPE},
    {"Return", PRESS_ENTER},
    {"PageUp", PRESS_PAGE_UP},
    {"PageDown", PRESS_PAGE_DOWN},
};

static bool parse_control(const char *name, int *key)
{
    static const char *const prefixes[] = {"Ctrl-", "C-", "^"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        size_t length = strlen(prefixes[i]);
        if (strlen(name) == length + 1 && strncasecmp(name, prefixes[i], length) == 0 &&
            isalpha((unsigned char)name[length])) {
            *key = CONTROL(tolower((unsigned char)name[length]));
            return true;
        }
    }
    return false;
}

bool key_parse(const char *name, int *key, struct error *error)
{
    uint32_t character = 0;
    if (*name && text_decode(name, strlen(name), &character) == strlen(name)) {
        *key = (int)character;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (strcasecmp(name, named[i].name) == 0) {
            *key = named[i].key;
            return true;
        }
    int64_t number = 0;
    if (toupper((unsigned char)*name) == 'F' && text_parse_integer(name + 1, &number) &&
        number >= 1 && number <= FUNCTION_KEYS) {
        *key = PRESS_FUNCTION + (int)number;
        return true;
    }
    return parse_control(name, key) ||
           FAIL(error,
                "no key is named \"%s\"; give one character, or a name such as Space, Enter, Up, "
                "PgDn, F5 or Ctrl-X",
                name);
}

void key_format(int key, struct buffer *out)
{
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (named[i].key == key) {
            buffer_append_text(out, named[i].name);
            return;
        }
    if (key > PRESS_FUNCTION)
        buffer_printf(out, "F%d", key - PRESS_FUNCTION);
    else if (key < ' ')
        buffer_printf(out, "Ctrl-%c", key + '@');
    else
        cells_format(&(struct cell){.character = (uint32_t)key}, 1, false, out);
}

void key_add_names(struct strings *names)
{
    for (size_t i = 0; i < COUNT_OF(named); i++)
        strings_add(names, named[i].name);
}

bool key_is_text(int key)
{
    return key >= ' ' && key < PRESS_UP && (key < 0x7f || key >= 0xa0);
}
