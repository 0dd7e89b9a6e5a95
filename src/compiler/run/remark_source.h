/* Where a run's remarks come from: one FIFO, or regular files that appear as it goes. */
#ifndef MLGODB_COMPILER_RUN_REMARK_SOURCE_H
#define MLGODB_COMPILER_RUN_REMARK_SOURCE_H

#include <sys/types.h>

#include "mlgodb/compiler/driver/invocation.h"
#include "mlgodb/compiler/run/remarks.h"

struct remark_source {
    int pipe;      /* or -1 */
    char *pattern; /* or NULL */
    struct names files;
    off_t *offsets; /* for each file, how much has been read */
    size_t offset_capacity;
    size_t first_growing; /* the files before this one belong to finished modules */
    struct buffer chunk;
};

/* It must be closed even if this fails. */
bool remark_source_open(struct remark_source *source, const struct invocation *invocation,
                        const char *scratch, struct error *error);
void remark_source_close(struct remark_source *source);
/* Feeds the reader all that has been written. `new_module` also looks for new files. */
void remark_source_read(struct remark_source *source, bool new_module, struct remarks *remarks);

/* Appends a pattern that matches only that text. */
void glob_append_literal(struct buffer *pattern, const char *text);

#endif
