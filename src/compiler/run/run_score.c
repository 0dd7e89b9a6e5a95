#include "run_score.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

enum {
    LINES_SHOWN = 5
};

/* The value is the last word, since a context may hold spaces. */
static bool read_line(char *line, struct outcome *outcome, struct error *error)
{
    size_t start = strlen(line);
    while (start && !strchr(" \t", line[start - 1]))
        start--;
    double score = 0;
    if (!start || !text_parse_real(line + start, &score) || !isfinite(score)) {
        struct buffer shown = {0};
        text_append_safe(&shown, line);
        error_set(error, "it printed \"%.200s\", which is not a context and a finite number",
                  buffer_text(&shown));
        buffer_release(&shown);
        return false;
    }
    line[start] = '\0';
    struct measure *measure = outcome_measure(outcome, text_trim(line));
    measure->score = measure->has_score ? measure->score + score : score;
    measure->has_score = true;
    return true;
}

static bool check_status(const struct capture *capture, struct error *error)
{
    if (capture->timed_out)
        return FAIL(error, "it ran out of time");
    if (capture->status == 0)
        return true;
    struct buffer last = {0};
    text_append_last_lines(&last, buffer_text(&capture->err), capture->err.length, LINES_SHOWN);
    error_set(error, "it ended with status %d%s%s", capture->status, last.length ? ": " : "",
              last.length ? text_trim(last.data) : "");
    buffer_release(&last);
    return false;
}

bool run_score_read(const struct capture *capture, struct outcome *outcome, struct error *error)
{
    bool valid = check_status(capture, error);
    size_t scores = 0;
    char *text = string_copy(buffer_text(&capture->out));
    for (char *rest = text; valid && rest;) {
        char *line = text_trim(strsep(&rest, "\n"));
        valid = !*line || read_line(line, outcome, error);
        scores += *line != '\0';
    }
    free(text);
    return valid && (scores || FAIL(error, "it printed no line of CONTEXT VALUE"));
}
