/* `tune --corpus`. */
#ifndef MLGODB_CLI_TUNE_CORPUS_H
#define MLGODB_CLI_TUNE_CORPUS_H

#include "corpus.h"

/* For cli_with_corpus. */
int tune_corpus(const struct arguments *arguments, struct corpus_run_options *options);

#endif
