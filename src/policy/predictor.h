/* Guesses an inlining decision's site before LLVM has named it, from the sites of decisions that
 * looked the same. Every wrong answer that follows from a guess costs a fork of the compiler. */
#ifndef MLGODB_POLICY_PREDICTOR_H
#define MLGODB_POLICY_PREDICTOR_H

#include "mlgodb/policy/policy.h"

struct predictor;

NEVER_NULL struct predictor *predictor_new(void);
void predictor_free(struct predictor *predictor);

/* It learns from the question's timeline as it goes. The strings are the predictor's. */
struct site predictor_guess(struct predictor *predictor, const struct question *question);

/* A hash of the features, less those that count the whole module and so move with any change. */
uint64_t local_signature(const struct decision *decision);

#endif
