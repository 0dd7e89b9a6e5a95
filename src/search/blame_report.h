/* How a search fills in its report. */
#ifndef MLGODB_SEARCH_BLAME_REPORT_H
#define MLGODB_SEARCH_BLAME_REPORT_H

#include "mlgodb/search/blame.h"

/* Adds an unmeasured override, and counts it for its callee, whose number among `groups` it
 * returns. Nothing may have been measured yet. */
size_t blame_report_add_override(struct blame_report *report, const struct decision *decision,
                                 struct names *groups);
/* Measures the charge that has that index, and ranks it. */
void charges_measure(struct charges *charges, int64_t index, double change);

#endif
