/* Marks tell the lines of a source file apart, wherever an edit moves them. A line's mark is a hash
 * of its text, less white space, and of how many lines of the file have that text. 0 is no mark. */
#ifndef MLGODB_TRACE_MARKS_H
#define MLGODB_TRACE_MARKS_H

#include "mlgodb/trace/timeline.h"

/* Those of one file. marks_release frees it. */
struct marks {
    struct digest digest; /* of the whole file */
    uint64_t *lines;
    size_t count;
};

/* Reads a site's file as it is now. One that cannot be read has no lines. */
void marks_read(struct marks *marks, struct timeline *timeline, const char *file);
void marks_release(struct marks *marks);
/* Lines count from 1. */
uint64_t marks_of_line(const struct marks *marks, int64_t line);

/* What a closed trace remembers of a site's file: its digest, or NULL; and its line's mark. */
const char *timeline_marked_digest(const struct timeline *timeline, const char *file);
uint64_t timeline_mark(const struct timeline *timeline, const struct site *site);

#endif
