/* The features pane of an eviction: a column for each legal candidate, a row for each feature. */
#ifndef MLGODB_UI_CANDIDATES_H
#define MLGODB_UI_CANDIDATES_H

#include "mlgodb/policy/model_policy.h"
#include "pane.h"

/* Zero-initialise it; it owns its buffers. */
struct candidates {
    struct buffer advices; /* the legal ones, end to end */
    int count;
    int chosen;
    int first; /* on show */
    int visible;
    int name_width;
    int cell_width;
    uint64_t decision; /* identifies what `chosen` belongs to */
    struct model_scores scores;
};

void candidates_release(struct candidates *table);
/* Follows the decision on show. A new one starts at its advice, or else its suggestion. */
void candidates_update(struct candidates *table, const struct decision *decision);
void candidates_add_heading(struct candidates *table, struct pane *pane, int longest_name);
void candidates_add_row(const struct candidates *table, const struct decision *decision,
                        const struct tensor_spec *spec, struct line *line);
/* The chosen candidate as advice, or NULL if there is none. */
const uint8_t *candidates_advice(const struct candidates *table, const struct decision *decision);
/* The chosen candidate's element of a feature, or else its first. */
size_t candidates_element(const struct candidates *table, const struct decision *decision,
                          const struct tensor_spec *spec);
void candidates_click(struct candidates *table, int column);

#endif
