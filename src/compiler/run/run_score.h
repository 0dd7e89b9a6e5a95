/* The user's --score command, which prints a line of CONTEXT VALUE for each thing that it scores.
 */
#ifndef MLGODB_COMPILER_RUN_RUN_SCORE_H
#define MLGODB_COMPILER_RUN_RUN_SCORE_H

#include "mlgodb/base/capture.h"
#include "mlgodb/trace/outcome.h"

/* Adds the scores that the finished command printed to the outcome. */
bool run_score_read(const struct capture *capture, struct outcome *outcome, struct error *error);

#endif
