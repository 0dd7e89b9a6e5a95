/* Decisions as text, in the form of LLVM's interactive_host.py and log_reader.py. */
#ifndef MLGODB_ANALYSIS_PRINT_H
#define MLGODB_ANALYSIS_PRINT_H

#include "mlgodb/analysis/vocabulary.h"
#include "mlgodb/trace/decision.h"

/* Zero-initialise it, set any options, and release it after the last decision. */
struct printer {
    bool raw;                            /* the features as they were sent, without corrections */
    const struct vocabulary *vocabulary; /* borrowed; adds quantiles to the features that it has */

    /* What was printed last */
    char *context;
    struct schema *schema;
    struct strings labels;
};

/* Appends "context: NAME" if that changed, "observation: N", and a line "name: v,v" for each of the
 * header's features and then the score. Control codes in names are made safe. */
void print_observation(struct printer *printer, const struct decision *decision,
                       struct buffer *out);
void printer_release(struct printer *printer);

#endif
