#include "progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "mlgodb/build/summary.h"

enum {
    BAR_WIDTH = 20,
    USUAL_COLUMNS = 80
};

/* Zero unless stderr is a terminal that can redraw a line. */
static size_t terminal_columns(void)
{
    struct winsize size;
    const char *kind = getenv("TERM");
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || (kind && strcmp(kind, "dumb") == 0))
        return 0;
    return size.ws_col ? size.ws_col : USUAL_COLUMNS;
}

void progress_show(struct progress_line *line, double share, const char *format, ...)
{
    size_t columns = terminal_columns();
    if (!columns)
        return;
    struct buffer text = {0};
    if (share >= 0) {
        buffer_append_byte(&text, '[');
        for (int i = 1; i <= BAR_WIDTH; i++)
            buffer_append_byte(&text, i <= share * BAR_WIDTH ? '#' : '.');
        buffer_append_text(&text, "] ");
    }
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    /* A line that wrapped could not be drawn over. */
    if (text.length >= columns)
        buffer_truncate(&text, columns - 1);
    if (strcmp(buffer_text(&text), buffer_text(&line->shown)) != 0)
        fprintf(stderr, "\r%s\033[K", buffer_text(&text));
    buffer_release(&line->shown);
    line->shown = text;
}

void progress_show_search(struct progress_line *line, const struct search_status *status)
{
    struct buffer best = {0};
    if (!isnan(status->best)) {
        buffer_printf(&best, ", %s ", status->label ? status->label : "best");
        summary_cost(status->best, &best);
        buffer_append_text(&best, status->scored ? "" : " B");
        if (status->reference > 0)
            buffer_printf(&best, " (%+.2f%%)", 100 * (status->best / status->reference - 1));
    }
    double left = ceil(fmax(status->budget - status->seconds, 0));
    progress_show(line, status->budget > 0 ? status->seconds / status->budget : 1,
                  "%" PRId64 " trial%s%s, %.0f:%02.0f left", status->trials,
                  status->trials == 1 ? "" : "s", buffer_text(&best), floor(left / 60),
                  fmod(left, 60));
    buffer_release(&best);
}

void progress_end(struct progress_line *line)
{
    if (line->shown.length)
        fputs("\r\033[K", stderr);
    buffer_release(&line->shown);
}
