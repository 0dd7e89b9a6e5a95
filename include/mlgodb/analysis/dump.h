/* Writes decisions out as text, JSON lines, CSV or a training log. */
#ifndef MLGODB_ANALYSIS_DUMP_H
#define MLGODB_ANALYSIS_DUMP_H

#include "mlgodb/analysis/selection.h"
#include "mlgodb/analysis/vocabulary.h"

struct dump_format;

/* Everything is borrowed. */
struct dump_request {
    const struct dump_format *format;
    /* The file in hand, and its name if it is one of several; else NULL. */
    const struct selection *selection;
    const char *module;
    const struct schema *const *schemas; /* of all the files */
    size_t schema_count;
    const struct vocabulary *vocabulary; /* for text; may be NULL */
    /* Takes the output, a large piece at a time. It is first called once the request has proved
     * possible, and at least once. */
    bool (*write)(void *data, const void *bytes, size_t size, struct error *error);
    void *data;
    struct strings *warnings; /* for the user, about what the output could not hold */
};

/* NULL for a name that no format has. */
const struct dump_format *dump_format_find(const char *name);

struct dump;

/* The request must outlive it. */
struct dump *dump_new(const struct dump_request *request);
void dump_free(struct dump *dump);
/* Writes the file that the request has in hand. It sets `misfit`, and fails before writing
 * anything, if that file cannot go under the heading of those before. */
bool dump_write(struct dump *dump, bool *misfit, struct error *error);

#endif
