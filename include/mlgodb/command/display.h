/* The expressions that `display` shows at every stop. */
#ifndef MLGODB_COMMAND_DISPLAY_H
#define MLGODB_COMMAND_DISPLAY_H

#include "mlgodb/command/command.h"

struct display {
    int number;
    struct expression *expression;
};

/* Zero-initialise it; it owns the expressions. */
struct displays {
    struct display *items;
    size_t count;
    size_t capacity;
    int last_number;
    int64_t shown_cursor; /* where they were last printed */
    int shown_branch;
};

/* Adds `display` and `undisplay`. The list must outlive the interpreter's commands. */
void displays_add_commands(struct displays *displays, struct interpreter *interpreter);
void displays_release(struct displays *displays);
/* Whether a script has moved to another decision since they were printed. The screen has a line for
 * them instead. */
bool displays_are_due(const struct displays *displays, struct session *session);
/* Appends its value, or why it has none; not yet safe for a terminal. */
void display_format_value(const struct display *display, const struct decision *decision,
                          struct buffer *out);

/* The interpreter's own. */
const struct displays *interpreter_displays(const struct interpreter *interpreter);

#endif
