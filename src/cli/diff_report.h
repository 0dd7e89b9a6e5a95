/* Prints a diff on standard output. */
#ifndef MLGODB_SRC_CLI_DIFF_REPORT_H
#define MLGODB_SRC_CLI_DIFF_REPORT_H

#include "mlgodb/analysis/diff.h"

/* Everything is borrowed. */
struct diff_report {
    const struct diff *diff;
    const char *names[DIFF_SIDES];
    struct timeline *timelines[DIFF_SIDES];
    double tolerance;
};

void diff_print_text(const struct diff_report *report);

#endif
