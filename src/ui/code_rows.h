/* The rows of a pane that shows assembly. */
#ifndef MLGODB_UI_CODE_ROWS_H
#define MLGODB_UI_CODE_ROWS_H

#include "mlgodb/session/code.h"
#include "pane.h"

/* Part of a pane's state. Zero-initialise it. */
struct code_rows {
    struct code code; /* as last composed */
    uint64_t shown;   /* identifies what the pane was scrolled for */
    int digits;       /* of the line numbers; 0 if there are none */
    int note_column;
};

/* Fills in the pane. `key` tells apart listings of one function. */
void code_rows_compose(struct code_rows *rows, struct pane *pane, const struct code *code,
                       uint64_t key);
void code_rows_draw(const struct code_rows *rows, struct pane *pane, int64_t number,
                    struct line *line);

#endif
