#include "figure.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include <string.h>

#include "glyphs.h"
#include "mlgodb/session/value.h"

enum {
    MOST_DIGITS = 7
};

struct figure figure_printf(const char *format, ...)
{
    struct figure figure;
    va_list values;
    va_start(values, format);
    vsnprintf(figure.text, sizeof figure.text, format, values);
    va_end(values);
    return figure;
}

static struct figure take(struct buffer *text)
{
    struct figure figure = figure_printf("%s", buffer_text(text));
    buffer_release(text);
    return figure;
}

struct figure figure_count(int64_t count)
{
    struct buffer text = {0};
    text_append_grouped(&text, count);
    return take(&text);
}

/* Writes 0.5 as .5 and 1e+06 as 1e6. */
static void squeeze(char *text)
{
    char *zero = text + (*text == '-');
    if (text_starts_with(zero, "0."))
        memmove(zero, zero + 1, strlen(zero));
    char *exponent = strchr(text, 'e');
    if (exponent) {
        exponent += exponent[1] == '-' ? 2 : 1;
        size_t padding = strspn(exponent, "+0");
        padding -= !exponent[padding];
        memmove(exponent, exponent + padding, strlen(exponent + padding) + 1);
    }
}

static bool fit(double real, const char *unit, int width, struct figure *figure)
{
    for (int digits = MOST_DIGITS; digits > 0; digits--) {
        *figure = figure_printf("%.*g%s", digits, real, unit);
        if ((int)strlen(figure->text) > width || width < 6)
            squeeze(figure->text);
        if ((int)strlen(figure->text) <= width)
            return true;
    }
    *figure = figure_printf("%.0e%s", real, unit);
    squeeze(figure->text);
    return false;
}

struct figure figure_real(double real, int width)
{
    static const char *const units[] = {"k", "M", "G"};
    struct figure figure = figure_printf("nan");
    if (isnan(real) || (fit(real, "", width, &figure) && !strchr(figure.text, 'e')))
        return figure;
    for (size_t i = 0; i < COUNT_OF(units) && fabs(real) >= 1000; i++) {
        struct figure scaled;
        real /= 1000;
        if (fabs(real) < 1000 && fit(real, units[i], width, &scaled) && !strchr(scaled.text, 'e'))
            return scaled;
    }
    return figure;
}

struct figure figure_number(struct number number, int width)
{
    struct figure exact = number.kind == NUMBER_LARGE ? figure_printf("%" PRIu64, number.large)
                                                      : figure_printf("%" PRId64, number.integer);
    if (number.kind != NUMBER_REAL && (int)strlen(exact.text) <= width)
        return exact;
    return figure_real(number_to_real(number), width);
}

struct figure figure_change(struct number from, struct number to, int width)
{
    struct number change = number_from_integer(0);
    if (from.kind != NUMBER_INTEGER || to.kind != NUMBER_INTEGER ||
        __builtin_sub_overflow(to.integer, from.integer, &change.integer))
        change = number_from_real(number_to_real(to) - number_to_real(from));
    double size = number_to_real(change);
    if (size == 0 || isnan(size))
        return (struct figure){{0}};
    return figure_printf("%s%s", size > 0 ? "+" : "",
                         figure_number(change, width - (size > 0)).text);
}

struct figure figure_feature(const struct tensor_spec *spec, const uint8_t *features, int width)
{
    if (spec->count != 1)
        return figure_printf("[%zu]", spec->count);
    return figure_number(tensor_get(spec, features + spec->offset, 0), width);
}

struct figure figure_advice(const struct schema *schema, const uint8_t *advice)
{
    struct buffer text = {0};
    if (advice && schema->advice)
        schema->advisor->label(schema, advice, &text);
    return take(&text);
}

struct figure figure_choice(const struct decision *decision, const struct decision_subject *subject,
                            const void *advice)
{
    struct buffer text = {0};
    if (advice && decision->schema->advice)
        choice_format(decision, subject, advice, &text);
    return take(&text);
}

struct figure figure_score(double score)
{
    return fabs(score) < 99999 ? figure_printf("%.1f", score) : figure_real(score, 7);
}

struct figure figure_outcome(const struct outcome *outcome)
{
    double cost = outcome_cost(outcome);
    if (!outcome_succeeded(outcome))
        return figure_printf(outcome->ending == ENDING_ABANDONED   ? "abandoned"
                             : outcome->ending == ENDING_TIMED_OUT ? "timed out"
                                                                   : "failed");
    if (isnan(cost))
        return figure_printf("no size");
    if (outcome_is_scored(outcome))
        return figure_real(cost, 10);
    return figure_printf("%s", text_size(outcome_bytes(outcome), false).text);
}

void line_add_difference(struct line *line, double difference, int width)
{
    bool whole = difference == trunc(difference) && fabs(difference) < 1e15;
    struct figure size = whole ? figure_printf("%.0f", difference) : figure_real(difference, 6);
    if (difference == 0)
        line_right(line, STYLE_DIM, "same", width);
    else
        line_right(line, difference < 0 ? STYLE_GREEN : STYLE_RED,
                   figure_printf("%s%s", difference > 0 ? "+" : "", size.text).text, width);
}

void line_add_score_difference(struct line *line, double difference, int width)
{
    line_add_difference(line,
                        fabs(difference) < 0.1 ? round(difference * 1000) / 1000
                                               : round(difference * 10) / 10,
                        width);
}

void line_add_outcome_difference(struct line *line, const struct outcome *outcome,
                                 const struct outcome *reference, int width)
{
    double difference = outcome_cost(outcome) - outcome_cost(reference);
    if (!isnan(difference))
        line_add_difference(line, difference, width);
    else
        line_pad(line, line->width + width);
}

void line_add_histogram(struct line *line, const struct spread *spread, double value, int width)
{
    if (!spread || spread->summary.distinct < 2 || width < 1 || width > SPREAD_BINS) {
        line_left(line, STYLE_DIM, "·", width);
        return;
    }
    int64_t bins[SPREAD_BINS] = {0};
    int64_t tallest = 1;
    for (int i = 0; i < SPREAD_BINS; i++) {
        int64_t *bin = &bins[i * width / SPREAD_BINS];
        *bin += spread->bins[i];
        tallest = *bin > tallest ? *bin : tallest;
    }
    int lit = isfinite(value)
                  ? (int)stats_bin(&spread->summary, value, SPREAD_BINS) * width / SPREAD_BINS
                  : -1;
    /* The root keeps rare values visible beside a common one; an empty bin is the lowest bar. */
    double lowest = 1.0 / GLYPH_BAR_LEVELS;
    for (int i = 0; i < width; i++) {
        double share = lowest + (1 - lowest) * sqrt((double)bins[i] / (double)tallest);
        line_add(line, i == lit ? STYLE_ACCENT : STYLE_DIM, glyph_bar(bins[i] ? share : 0));
    }
}

unsigned style_of_value(double value, double least, double most)
{
    if (!isfinite(value))
        return STYLE_ERROR;
    double share = (value - least) / (most - least);
    if (!(share > 0))
        return value == 0 ? STYLE_DIM : STYLE_PLAIN;
    return STYLE_SHADE * (unsigned)fmin(ceil(share * SHADE_LEVELS), SHADE_LEVELS);
}
