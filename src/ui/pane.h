/* A pane: a list of rows between a heading and a footer. Each kind is one file with one table of
 * operations; scrolling, selection, search and the mouse are common to all. */
#ifndef MLGODB_UI_PANE_H
#define MLGODB_UI_PANE_H

#include "grid.h"
#include "mlgodb/base/error.h"

struct ui;
struct pane;

/* Only `compose` is required. */
struct pane_type {
    const char *name;
    const char *title;
    const char *summary;
    const char *pick_label; /* what Enter does, for the bar of keys */
    size_t state_size;
    bool selects; /* it has a selected row; the others only scroll */
    bool whole;   /* it covers the other panes while it has the focus */

    /* Fills in the pane's content for ui->view. It runs for every frame, so what may be long goes
     * through `more_rows`. */
    void (*compose)(struct pane *pane);
    /* One of the `more_rows`, which follow the body. */
    void (*row)(struct pane *pane, int64_t row, struct line *line);
    /* Whether a search finds the row; by default, whether it shows the text. */
    bool (*matches)(struct pane *pane, int64_t row, const char *text);
    /* The user asked for the pane. */
    void (*open)(struct pane *pane);
    /* These three act on the decision at the cursor, so their keys wait for earlier commands. */
    void (*select)(struct pane *pane, int64_t row);
    void (*sideways)(struct pane *pane, int step);
    void (*pick)(struct pane *pane);
    void (*click)(struct pane *pane, int column);
    void (*release)(struct pane *pane);
};

struct pane {
    const struct pane_type *type;
    struct ui *ui;
    void *state; /* the type's own, zeroed at first */

    struct area area; /* on the last frame; empty while it is hidden */
    bool bare;        /* it has no border */
    int width;        /* inside the border */
    int height;
    int need; /* the layout's memory of its wishes; 0 until it has had one */

    /* Set by `compose` */
    struct line title;  /* starts as the type's */
    struct line legend; /* at the right of the top border */
    struct page heading;
    struct page body;
    struct page footer;
    int64_t more_rows;
    int64_t landmark; /* where a move to the end stops first, or -1 */
    int gutter;       /* cells at the start of each of the `more_rows` that never scroll away */
    int wish; /* the rows that it could use, or 0 if it cannot tell yet; by default all it has */
    bool has_selection;

    int64_t selected;
    int64_t top;
    int64_t found; /* by the last search, or -1 */
    int shift;     /* columns scrolled off to the left */
};

enum move {
    MOVE_UP,
    MOVE_DOWN,
    MOVE_LEFT,
    MOVE_RIGHT,
    MOVE_PAGE_UP,
    MOVE_PAGE_DOWN,
    MOVE_FIRST,
    MOVE_LAST,
    MOVES,
};

enum {
    WHEEL_ROWS = 3
};

extern const char *const move_names[MOVES];

void pane_set_up(struct pane *pane, const struct pane_type *type, struct ui *ui);
void pane_release(struct pane *pane);
void pane_place(struct pane *pane, struct area area, bool bare);
void pane_compose(struct pane *pane);
void pane_draw(struct pane *pane, struct grid *grid, bool focused);

/* The rest need a composed pane. */
int64_t pane_rows(const struct pane *pane);
void pane_move(struct pane *pane, enum move move);
void pane_move_by(struct pane *pane, int64_t rows);
/* Selects the row, or in a pane that only scrolls, brings it into view. */
void pane_go_to(struct pane *pane, int64_t row);
void pane_click(struct pane *pane, int column, int row);
bool pane_row_matches(struct pane *pane, int64_t row, const char *text);
/* For `compose`: a dim sentence in place of content. */
void pane_explain(struct pane *pane, const char *text);

/* Ignores case unless the text has a capital. */
bool search_matches(const char *within, const char *text);

#endif
