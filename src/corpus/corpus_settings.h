/* What decides a corpus run's results, in a form that is the same on every machine. Results are
 * reused, and shards merged, only where it is equal. */
#ifndef MLGODB_CORPUS_CORPUS_SETTINGS_H
#define MLGODB_CORPUS_CORPUS_SETTINGS_H

#include "mlgodb/corpus/corpus_run.h"

/* The caller owns the object. It blocks briefly, to ask the compiler for its version. */
json_t *corpus_settings(const struct corpus_run_options *options);

#endif
