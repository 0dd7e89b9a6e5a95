/* The rows of the decisions pane that are no decisions: calls that the advisor is not asked about.
 */
#ifndef MLGODB_UI_UNASKED_H
#define MLGODB_UI_UNASKED_H

#include "mlgodb/session/why.h"

struct ui;

struct unasked_row {
    int64_t row;
    const struct fate *fate; /* the session's, until the loop's next turn */
};

/* Zero-initialise it. */
struct unasked {
    struct unasked_row *rows;
    size_t count;
    size_t capacity;
    /* The selection rests on one of them until the session's cursor moves. */
    bool has_selection;
    int64_t selected_row;
    int64_t cursor;
};

/* It has no rows while they are hidden, or not known yet. */
void unasked_refresh(struct unasked *unasked, struct session *session);
void unasked_release(struct unasked *unasked);

/* The call in a row, or NULL if that is a decision's. */
const struct fate *unasked_at(const struct unasked *unasked, int64_t row);
/* The decision in a row, or the next below it. */
int64_t unasked_decision(const struct unasked *unasked, int64_t row);
int64_t unasked_row_of(const struct unasked *unasked, int64_t index);

/* -1 gives the selection back to the decisions. */
void unasked_select(struct unasked *unasked, struct session *session, int64_t row);
/* It refreshes the rows. NULL if none of them is selected. */
const struct fate *unasked_selected(struct unasked *unasked, struct session *session);
/* The same for the screen's decisions pane. */
const struct fate *decisions_unasked(struct ui *ui);

/* A word for a narrow column. */
const char *unasked_label(const struct fate *fate);

#endif
