/* What the pane that compares two recordings knows. */
#ifndef MLGODB_UI_PANE_DIFF_H
#define MLGODB_UI_PANE_DIFF_H

#include "../screen.h"

/* The decision of the compared recording that goes with that one. It is NULL if there is none, or
 * while the timeline is still growing, and lasts until the next call. */
const struct decision *diff_partner(struct ui *ui, int64_t index);

#endif
