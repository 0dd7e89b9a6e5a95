/* One use of `mlgodb blame`, for the files that make it up. */
#ifndef MLGODB_CLI_BLAMER_H
#define MLGODB_CLI_BLAMER_H

#include "mlgodb/search/blame.h"
#include "progress.h"
#include "trials.h"

struct blamer {
    const struct arguments *arguments;
    struct loop *loop;
    struct progress_line line;
    double budget;
    double start;
    int signal_number;

    struct blame_report report;
    const char *folder;     /* NULL for a lone trace */
    struct buffer troubles; /* a line for each module that could not be measured */
    struct buffer remarks;  /* further lines for the report */
    char *written;          /* the path of the trace that opens at the costliest, or NULL */
};

/* blame.c: plans a prepared rerun, and searches it for that long. A signal ends it early, with
 * success. `module` is for the line of progress, and may be NULL. */
bool blamer_search(struct blamer *blamer, struct timeline *trace, struct rerun *rerun,
                   double seconds, const char *module, struct blame_report *report,
                   struct error *error);

/* blame_folder.c */
bool blamer_search_folder(struct blamer *blamer, struct error *error);

/* blame_output.c */
void blamer_print_report(const struct blamer *blamer);
void blamer_print_json(const struct blamer *blamer);

#endif
