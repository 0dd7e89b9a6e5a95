/* One table of operations for each format of dump. */
#ifndef MLGODB_SRC_ANALYSIS_DUMP_FORMATS_H
#define MLGODB_SRC_ANALYSIS_DUMP_FORMATS_H

#include "mlgodb/analysis/dump.h"

struct dump_format {
    const char *name;
    size_t state_size; /* the state starts zeroed */
    /* Appends what precedes the decisions. It and `release` may be NULL. */
    bool (*start)(void *state, const struct dump_request *request, struct buffer *out,
                  struct error *error);
    void (*add)(void *state, const struct decision *decision, struct buffer *out);
    void (*release)(void *state);
};

extern const struct dump_format dump_text, dump_csv, dump_log;

#endif
