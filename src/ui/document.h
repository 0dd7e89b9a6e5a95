/* The rows of a long text, found once so that drawing any of them is quick. Zero-initialise it.
 * The text is the caller's, and may grow at its end between calls. */
#ifndef MLGODB_UI_DOCUMENT_H
#define MLGODB_UI_DOCUMENT_H

#include "mlgodb/base/buffer.h"

struct document {
    size_t *starts;
    size_t count;
    size_t capacity;
    size_t length; /* of the text that was indexed */
    int width;
};

/* Also readies it for another text. */
void document_release(struct document *document);
/* Takes in what was added to the text. Lines wrap at `width`, unless that is 0. */
void document_update(struct document *document, const struct buffer *text, int width);
/* A row's bytes, without the end of the line. */
const char *document_row(const struct document *document, const struct buffer *text, int64_t row,
                         size_t *size);

#endif
