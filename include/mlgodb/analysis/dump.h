/* Writes decisions out as text, JSON lines, CSV or a training log. */
#ifndef MLGODB_ANALYSIS_DUMP_H
#define MLGODB_ANALYSIS_DUMP_H

#include "mlgodb/analysis/selection.h"
#include "mlgodb/analysis/vocabulary.h"

struct dump_format;

/* Everything is borrowed. */
struct dump_request {
    const struct dump_format *format;
    const struct selection *selection;
    const struct vocabulary *vocabulary; /* for text; may be NULL */
    /* Takes the output, a large piece at a time. It is first called once the request has proved
     * possible, and at least once. */
    bool (*write)(void *data, const void *bytes, size_t size, struct error *error);
    void *data;
    struct strings *warnings; /* for the user, about what the output could not hold */
};

/* NULL for a name that no format has. */
const struct dump_format *dump_format_find(const char *name);
bool dump_write(const struct dump_request *request, struct error *error);

#endif
