/* Keys and their names. A key is a Unicode character, a control code or one of these. */
#ifndef MLGODB_UI_KEYS_H
#define MLGODB_UI_KEYS_H

#include "mlgodb/base/strings.h"

#define CONTROL(letter) ((letter) - 'a' + 1)

enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1b,
    PRESS_BACKSPACE = 0x7f,
    PRESS_UP = 0x110000,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
    PRESS_HOME,
    PRESS_END,
    PRESS_DELETE,
    PRESS_BACK_TAB,
    PRESS_FUNCTION, /* plus its number */
    FUNCTION_KEYS = 24,
};

/* Reads one character or a name: Space, PgUp, F3, Ctrl-X (also C-x and ^X). */
bool key_parse(const char *name, int *key, struct error *error);
void key_format(int key, struct buffer *out);
void key_add_names(struct strings *names);
/* Whether it stands for a character that can be typed into a line. */
bool key_is_text(int key);

#endif
