/* Numbers and advice, short enough for a column. They are returned by value. */
#ifndef MLGODB_UI_FIGURE_H
#define MLGODB_UI_FIGURE_H

#include "line.h"
#include "scan.h"

enum {
    OUTCOME_CELLS = 11,
    DIFFERENCE_CELLS = 8,
};

struct figure {
    char text[48];
};

struct figure figure_printf(const char *format, ...) PRINTF_LIKE(1, 2);
/* As 41,230. */
struct figure figure_count(int64_t count);
/* Both lose digits, never magnitude, to fit the width. */
struct figure figure_real(double real, int width);
struct figure figure_number(struct number number, int width);
/* With its sign; empty if the two are equal. */
struct figure figure_change(struct number from, struct number to, int width);
/* A scalar's value, or a larger tensor's shape. */
struct figure figure_feature(const struct tensor_spec *spec, const uint8_t *features, int width);
/* Empty for NULL advice. */
struct figure figure_advice(const struct schema *schema, const uint8_t *advice);
/* The same, with the names that the decision's subject gives; that may be NULL. */
struct figure figure_choice(const struct decision *decision, const struct decision_subject *subject,
                            const void *advice);
/* An allocation score, in at most 7 cells. */
struct figure figure_score(double score);
/* Its size, or its score, or else what became of it. */
struct figure figure_outcome(const struct outcome *outcome);

/* Shades a value by its place in a range. */
unsigned style_of_value(double value, double least, double most);
/* Adds a difference in a column, green if it is a gain. */
void line_add_difference(struct line *line, double difference, int width);
/* The same for two allocation scores, in which digits beyond those shown are noise. */
void line_add_score_difference(struct line *line, double difference, int width);
/* The same for two outcomes, blank unless both have a cost. Either may be NULL. */
void line_add_outcome_difference(struct line *line, const struct outcome *outcome,
                                 const struct outcome *reference, int width);
/* Adds a feature's histogram, lighting the bar of `value` unless that is NaN. */
void line_add_histogram(struct line *line, const struct spread *spread, double value, int width);

#endif
