/* Prints one set of statistics on standard output. The vocabulary may be NULL. */
#ifndef MLGODB_SRC_CLI_STATS_REPORT_H
#define MLGODB_SRC_CLI_STATS_REPORT_H

#include "mlgodb/analysis/stats.h"
#include "mlgodb/analysis/vocabulary.h"

/* A table for each advisor. Either name may be NULL, and both are for the whole. */
void stats_print_tables(struct stats *stats, const char *module, const char *context,
                        const struct vocabulary *vocabulary);
/* The members "decisions" and "features" of a JSON object. */
void stats_print_json(struct stats *stats, const struct vocabulary *vocabulary);

#endif
