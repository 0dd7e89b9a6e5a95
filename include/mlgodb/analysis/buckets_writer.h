/* Makes a vocabulary, as ml-compiler-opt's generate_vocab.py does. */
#ifndef MLGODB_ANALYSIS_BUCKETS_WRITER_H
#define MLGODB_ANALYSIS_BUCKETS_WRITER_H

#include "mlgodb/analysis/stats.h"

/* Writes FEATURE.buckets in the folder, which it makes, for each feature that has a finite value.
 * The warnings say what the files leave out or only estimate. */
bool buckets_write(struct stats *stats, const char *folder, struct strings *warnings,
                   struct error *error);

#endif
