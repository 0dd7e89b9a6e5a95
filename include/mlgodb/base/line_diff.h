/* Which lines two texts have in common, according to diff(1). */
#ifndef MLGODB_BASE_LINE_DIFF_H
#define MLGODB_BASE_LINE_DIFF_H

#include "mlgodb/base/capture.h"

/* The caller owns it, zero-initialises it, and ends it with capture_release. */
struct line_diff {
    struct capture capture;
    size_t counts[2];
};

/* Every line must end in a newline. The callback may be NULL. */
bool line_diff_start(struct line_diff *diff, struct loop *loop, const struct buffer texts[2],
                     loop_callback *callback, void *data, struct error *error);
/* Once the capture has finished, appends a sign for each line in order: ' ' for one of both texts,
 * '-' for one of the first alone, and '+' for one of the second. */
bool line_diff_signs(const struct line_diff *diff, struct buffer *signs, struct error *error);

#endif
