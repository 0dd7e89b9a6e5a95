/* The IR pane's content while two recordings are open: the call's IR beside its partner's. */
#ifndef MLGODB_UI_IR_PAIR_H
#define MLGODB_UI_IR_PAIR_H

#include "mlgodb/base/line_diff.h"
#include "mlgodb/trace/call_code.h"
#include "pane.h"

/* Zero-initialise it. */
struct ir_pair {
    int64_t partner; /* the index in ui->second for which the rest holds */
    bool started;    /* its IR has been asked for */
    bool deferred;   /* and that waits for consent, or for a plan */
    struct error failure;
    uint64_t compared; /* identifies the texts in the diff, or 0 */
    struct line_diff diff;
    struct buffer rows; /* empty until the diff is in */
    bool beside;        /* they are for two columns */
    int64_t differing;

    /* As last composed */
    const struct call_code *sides[2];
    bool ready;
};

/* `ours` is NULL while it is on its way. */
void ir_pair_compose(struct ir_pair *pair, struct pane *pane, const struct call_code *ours);
void ir_pair_draw(const struct ir_pair *pair, const struct pane *pane, int64_t row,
                  struct line *line);
/* Scrolls on to the next run of lines that differ. */
void ir_pair_pick(const struct ir_pair *pair, struct pane *pane);
void ir_pair_release(struct ir_pair *pair, struct ui *ui);

#endif
