/* Source files for showing, read once and kept by the timeline until it closes. */
#ifndef MLGODB_TRACE_SOURCES_H
#define MLGODB_TRACE_SOURCES_H

#include "mlgodb/trace/timeline.h"

struct source_text {
    struct buffer bytes;
    size_t *starts; /* of each line */
    size_t count;
    struct error failure; /* empty if the file was read */
    size_t edition;       /* of the folders in which it was sought */
};

/* The name by which timeline_find_source best finds a file that the debug information places in
 * `folder`, which may be NULL. The caller frees it. */
NEVER_NULL char *timeline_name_source(const struct timeline *timeline, const char *folder,
                                      const char *file);
/* The path of the file that timeline_source reads, which the caller frees; or NULL. That of a
 * packed file need not be on the disk. */
char *timeline_locate_source(struct timeline *timeline, const char *folder, const char *file);
NEVER_NULL const struct source_text *timeline_source(struct timeline *timeline, const char *folder,
                                                     const char *file);
/* A line's bytes without its end, counting from 1. It is empty if there is no such line. */
NEVER_NULL const char *source_line(const struct source_text *text, int64_t line, size_t *size);
/* Where timeline_source looks for what is not in its recorded place. It may only be added to. */
struct strings *timeline_source_folders(struct timeline *timeline);

#endif
