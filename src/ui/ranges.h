/* The allocator's live ranges and machine places, as the cells of a row. */
#ifndef MLGODB_UI_RANGES_H
#define MLGODB_UI_RANGES_H

#include "line.h"
#include "mlgodb/session/value.h"

enum {
    BLOCK_CELLS = 13
};

/* Adds what one of the value_format functions gives. */
void line_add_range(struct line *line, unsigned style,
                    void (*format)(const struct live_range *range, struct buffer *out),
                    const struct live_range *range);
/* Adds its identity, with at most `width` cells for the variables, of which there may be dozens. */
void line_add_identity(struct line *line, unsigned style, const struct live_range *range,
                       int width);
/* Adds a bar of where the ranges are live, lit where that meets the mask `wanted`. Neighbours in
 * the list differ in height. */
void line_add_liveness(struct line *line, const struct live_range *ranges, size_t count,
                       uint64_t wanted, int width);
/* Adds a frequency and a depth of loops in BLOCK_CELLS, or for NULL their headings. */
void line_add_block(struct line *line, const struct machine_place *place);
/* Adds a space and a source line in that width, with its file if there is room. */
void line_add_location(struct line *line, const char *file, uint32_t number, int width);
/* Cuts or pads the line to end at that cell. */
void line_end_at(struct line *line, int end);

/* Adds as many of its source lines as fit; cut elsewhere, the list would count as one number. */
void line_add_lines(struct line *line, unsigned style, const struct live_range *range, int width);

#endif
