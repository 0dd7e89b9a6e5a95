/* The rows under the panes that show the values of `display` at the selected decision. */
#ifndef MLGODB_UI_DISPLAYS_H
#define MLGODB_UI_DISPLAYS_H

#include "screen.h"

/* How many rows they take from the panes. */
int displays_rows(const struct ui *ui);
void displays_draw(struct ui *ui);

#endif
