/* An outcome in a few characters: its cost, or why it has none. */
#ifndef MLGODB_BUILD_SUMMARY_H
#define MLGODB_BUILD_SUMMARY_H

#include <jansson.h>

#include "mlgodb/base/buffer.h"
#include "mlgodb/trace/outcome.h"

/* Append 41230 for a size and 12.5 for a score; the second always has a sign. */
void summary_cost(double cost, struct buffer *out);
void summary_change(double change, struct buffer *out);
/* Appends "41642 B against 41230 B (+412)". A score has no unit. */
void summary_comparison(double cost, double reference, bool scored, struct buffer *out);
/* An integer where the cost is whole, and null for NaN. The caller owns it. */
json_t *summary_cost_json(double cost);

/* One short line on why the outcome has no cost, from what the compiler printed if that tells. */
void summary_failure(const struct outcome *outcome, const char *output, struct error *error);

#endif
