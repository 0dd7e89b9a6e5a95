/* The commands for reading code, and what they ask of the Source and Code panes. */
#ifndef MLGODB_UI_READING_H
#define MLGODB_UI_READING_H

#include "mlgodb/session/definition.h"
#include "pane.h"

void reading_add_commands(struct ui *ui);

/* Takes over the definition. */
void source_show_definition(struct pane *pane, struct definition *definition);
/* With `flips`, it shows the call instead if it was showing any function. */
void source_show_callee(struct pane *pane, bool flips);
/* With "" it follows the selected decision. */
void disassembly_show(struct pane *pane, const char *glob);
/* For when something else has used the session's disassembly. */
void disassembly_ask_again(struct pane *pane);

#endif
