/* Guesses the answer of a policy that reads the site, from the features alone. */
#ifndef MLGODB_POLICY_PREDICTOR_H
#define MLGODB_POLICY_PREDICTOR_H

#include "mlgodb/trace/decision.h"

struct predictor;

NEVER_NULL struct predictor *predictor_new(void);
void predictor_free(struct predictor *predictor);

/* Remembers a decision that has a site. */
void predictor_learn(struct predictor *predictor, const struct decision *decision);
/* Gives the decision a likely site, whose strings are the predictor's. False before any lesson. */
bool predictor_guess(const struct predictor *predictor, struct decision *decision);

/* A hash of the features, less those that count the whole module and so move with any change. */
uint64_t local_signature(const struct decision *decision);

#endif
