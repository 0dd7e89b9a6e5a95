#include "mlgodb/build/summary.h"

#include <math.h>
#include <string.h>

#include "mlgodb/base/text.h"

enum {
    MOST_QUOTED = 300
};

static bool is_whole(double cost)
{
    return fabs(cost) < 1e15 && cost == trunc(cost);
}

void summary_cost(double cost, struct buffer *out)
{
    buffer_printf(out, is_whole(cost) ? "%.0f" : "%.6g", cost);
}

void summary_change(double change, struct buffer *out)
{
    if (change > 0)
        buffer_append_byte(out, '+');
    summary_cost(change, out);
}

static void append_figure(double cost, bool scored, struct buffer *out)
{
    if (scored)
        summary_cost(cost, out);
    else
        buffer_append_text(out, text_size((int64_t)cost, false).text);
}

void summary_comparison(double cost, double reference, bool scored, struct buffer *out)
{
    buffer_append_text(out, scored ? "score " : "");
    append_figure(cost, scored, out);
    buffer_append_text(out, " against ");
    append_figure(reference, scored, out);
    buffer_append_text(out, " (");
    summary_change(cost - reference, out);
    buffer_append_byte(out, ')');
}

json_t *summary_cost_json(double cost)
{
    if (!isfinite(cost))
        return json_null();
    return is_whole(cost) ? json_integer((json_int_t)cost) : json_real(cost);
}

/* The first line that reports an error, or else the last one. */
static const char *telling_line(const char *text)
{
    const char *at = strcasestr(text, "error:");
    if (!at) {
        at = text + strlen(text);
        while (at > text && at[-1] == '\n')
            at--;
    }
    while (at > text && at[-1] != '\n')
        at--;
    return at;
}

static void append_shortened(struct buffer *out, const char *line)
{
    size_t length = strcspn(line, "\r\n");
    size_t kept = length < MOST_QUOTED ? length : MOST_QUOTED;
    while (kept && ((unsigned char)line[kept] & 0xc0) == 0x80)
        kept--;
    text_append_safe_lines(out, line, kept);
    if (kept < length)
        buffer_append_text(out, "...");
}

void summary_failure(const struct outcome *outcome, const char *output, struct error *error)
{
    struct buffer text = {0};
    const char *line = telling_line(output);
    if (outcome->ending == ENDING_TIMED_OUT)
        buffer_append_text(&text, "timed out");
    else if (outcome->message && !outcome_succeeded(outcome))
        append_shortened(&text, outcome->message);
    else if (outcome_succeeded(outcome) && outcome->size >= 0)
        buffer_append_text(&text,
                           "it has no allocation score or frame, since it does not optimise");
    else if (outcome_succeeded(outcome))
        buffer_append_text(&text, "its output has no size; is it an object? If not, use --score");
    else if (*line)
        append_shortened(&text, line);
    else
        buffer_printf(&text, "the compiler ended with status %d", outcome->status);
    error_set(error, "%s", buffer_text(&text));
    buffer_release(&text);
}
