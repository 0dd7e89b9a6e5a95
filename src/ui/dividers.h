/* The lines at which the layout divides the screen, and where the user has moved them.
 * Zero-initialise it; it owns nothing. */
#ifndef MLGODB_UI_DIVIDERS_H
#define MLGODB_UI_DIVIDERS_H

#include "grid.h"

/* An area is divided before its parts are. */
enum divider_id {
    DIVIDER_SIDE,
    DIVIDER_OUTCOME,
    DIVIDER_ROWS,
    DIVIDER_GUEST_ROWS,
    DIVIDER_VALUE_ROWS,
    DIVIDER_UPPER,
    DIVIDER_VALUE_UPPER,
    DIVIDER_UPPER_CONTEXTS,
    DIVIDER_LOWER,
    DIVIDER_VALUE_LOWER,
    DIVIDER_WHATIF,
    DIVIDERS,
};

struct divider {
    int share; /* the user's choice for the second part, in thousandths; or 0 */
    /* On the last frame: the left or upper part, and the other. Empty while it is not in use. */
    struct area parts[2];
    int needs[2]; /* the rows that each could use, or 0 for any number */
};

struct dividers {
    struct divider items[DIVIDERS];
    bool moved;           /* in this session */
    struct divider *held; /* by the mouse, or NULL */
    int held_at;
};

/* Takes the second part off the area, and `gap` cells before it. It has `cells` of them, unless the
 * user or the parts' needs say otherwise. */
struct area dividers_split(struct dividers *dividers, enum divider_id id, struct area *area,
                           int cells, int gap);
/* Grows or shrinks a pane's area by moving one of its edges. False if none can move that way. */
bool dividers_resize(struct dividers *dividers, struct area pane, bool rows, int cells);
void dividers_reset(struct dividers *dividers);
/* The mouse's button goes down, perhaps on a border, and comes up. */
void dividers_grab(struct dividers *dividers, int column, int row);
void dividers_drop(struct dividers *dividers, int column, int row);

/* The file is a convenience, so what cannot be read or written is passed over. */
void dividers_load(struct dividers *dividers, const char *path);
void dividers_save(const struct dividers *dividers, const char *path);

#endif
