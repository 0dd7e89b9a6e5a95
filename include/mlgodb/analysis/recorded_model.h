/* The model that a trace was recorded with. A model is only read, never run as a program, so a
 * stranger's trace may name one; no other kind of recorded policy is taken up. */
#ifndef MLGODB_ANALYSIS_RECORDED_MODEL_H
#define MLGODB_ANALYSIS_RECORDED_MODEL_H

#include "mlgodb/policy/policy.h"

/* Fills in `models` from `policies`. */
void recorded_model_add_digests(struct recording *recording);
/* Whether the recording names a model. */
bool recorded_model_is_named(const struct timeline *timeline);
/* Whether a model gave its advice, or an expression over one. */
bool recorded_model_answered(const struct timeline *timeline, const struct decision *decision);
/* A set, which the caller frees, in which that model serves the decision's advisor. The file may
 * have been replaced since, so it must have the recorded digest, and give the recorded advice at
 * the decisions around that one. An error ends with the `remedy`, which says how to name a model.
 */
struct policies *recorded_model_open(struct timeline *timeline, const struct decision *decision,
                                     const char *remedy, struct error *error);

#endif
