/* The terminal: the only code that uses curses. At most one is open at a time. It is restored on
 * terminal_close, on exit() and on a fatal signal. */
#ifndef MLGODB_UI_TERMINAL_H
#define MLGODB_UI_TERMINAL_H

#include "grid.h"
#include "keys.h"
#include "mlgodb/base/loop.h"

struct terminal;

enum event_kind {
    EVENT_KEY,
    EVENT_CLICK,
    EVENT_RELEASE,
    EVENT_WHEEL_UP,
    EVENT_WHEEL_DOWN,
    EVENT_REDRAW, /* it was resized, or the program was suspended */
    EVENT_END,    /* SIGTERM or SIGHUP came, or the terminal hung up */
};

struct event {
    enum event_kind kind;
    int key;
    int column;
    int row;
    int signal_number;
};

/* It uses the controlling terminal, since standard input may be the compiler's. */
struct terminal *terminal_open(struct loop *loop, struct error *error);
void terminal_close(struct terminal *terminal);

/* Takes the next event, if there is one. Ask after each turn of the loop, which events wake.
 * SIGINT comes as Ctrl-C. Ctrl-Z and Ctrl-L are handled here. */
bool terminal_event(struct terminal *terminal, struct event *event);
/* Blanks the grid at the terminal's size. */
void terminal_fit(const struct terminal *terminal, struct grid *grid);
void terminal_show(struct terminal *terminal, const struct grid *grid);

/* These three concern the terminal that is open. */

/* Restores it for another program, and returns its descriptor. Until terminal_reclaim, which is
 * harmless at other times, it is neither read nor drawn on, and Ctrl-C is that program's. */
int terminal_lend(void);
void terminal_reclaim(void);
/* Asks it to put the text on the clipboard, by OSC 52. */
void terminal_copy(const char *text);

#endif
