/* The debugger's screen. */
#ifndef MLGODB_UI_UI_H
#define MLGODB_UI_UI_H

#include "mlgodb/command/command.h"

struct ui;

/* The interpreter, the session and these must outlive the screen. */
struct ui_options {
    struct session *session;
    struct interpreter *interpreter;
    const char *vocabulary;    /* the folder from --vocab, or NULL */
    struct timeline *compared; /* a second recording to show beside the first, or NULL */
};

/* Adds the screen's commands to the interpreter, such as `screenshot` and `bind`. It needs no
 * terminal, so --batch has them too. */
struct ui *ui_new(const struct ui_options *options, struct error *error);
void ui_free(struct ui *ui);

/* Takes the terminal and drives the loop until the user quits, or SIGTERM or SIGHUP comes, whose
 * number it then stores. The terminal is restored when it returns. */
bool ui_run(struct ui *ui, int *signal_number, struct error *error);

/* Lets the user pick a line from a list, starting at `*chosen`. It is -1 if they quit, or if
 * a signal came, whose number it then stores. */
bool ui_choose(struct loop *loop, const char *title, const char *heading,
               const struct strings *lines, ptrdiff_t *chosen, int *signal_number,
               struct error *error);

#endif
