/* An ml-compiler-opt vocabulary: a folder of FEATURE.buckets files, each holding the quantiles of
 * one feature in a model's training data. */
#ifndef MLGODB_ANALYSIS_VOCABULARY_H
#define MLGODB_ANALYSIS_VOCABULARY_H

#include "mlgodb/base/error.h"

/* Ascending and never empty. They are floats because a model compares them as floats. */
struct buckets {
    float *boundaries;
    size_t count;
};

struct vocabulary;

/* Reads every bucket file in the folder, or in its `vocab` folder if it has none itself. */
struct vocabulary *vocabulary_load(const char *folder, struct error *error);
void vocabulary_free(struct vocabulary *vocabulary);
/* NULL if the feature has no file, or the vocabulary is NULL. They belong to the vocabulary. */
const struct buckets *vocabulary_find(const struct vocabulary *vocabulary, const char *feature);
/* From 0 to 1: the share of the boundaries that are not above the value. NaN for NaN. */
double buckets_quantile(const struct buckets *buckets, double value);

#endif
