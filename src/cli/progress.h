/* A line of progress on stderr, drawn only where that is a terminal. */
#ifndef MLGODB_CLI_PROGRESS_H
#define MLGODB_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

#include "mlgodb/base/buffer.h"

/* Zero-initialise it, and end it before printing anything else. */
struct progress_line {
    struct buffer shown;
};

/* A bar that is `share` full, unless that is negative, and then the text. */
void progress_show(struct progress_line *line, double share, const char *format, ...)
    PRINTF_LIKE(3, 4);

struct search_status {
    double budget; /* seconds */
    double seconds;
    int64_t trials;
    double best; /* either cost may be NaN */
    double reference;
    bool scored;
    const char *label; /* of the best cost, or NULL */
};

void progress_show_search(struct progress_line *line, const struct search_status *status);
void progress_end(struct progress_line *line);

#endif
