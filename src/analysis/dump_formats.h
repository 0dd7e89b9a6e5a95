/* One table of operations for each format of dump. */
#ifndef MLGODB_SRC_ANALYSIS_DUMP_FORMATS_H
#define MLGODB_SRC_ANALYSIS_DUMP_FORMATS_H

#include "mlgodb/analysis/dump.h"

struct dump_format {
    const char *name;
    size_t state_size; /* the state starts zeroed, for each file */
    /* Appends the heading, which several files must share. */
    bool (*start)(void *state, const struct dump_request *request, struct buffer *out,
                  struct error *error);
    void (*add)(void *state, const struct decision *decision, struct buffer *out);
    void (*release)(void *state); /* may be NULL */
};

extern const struct dump_format dump_text, dump_csv, dump_log;

#endif
