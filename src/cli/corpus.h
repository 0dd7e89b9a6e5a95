/* What `corpus` and `tune --corpus` share. Each function returns the exit status. */
#ifndef MLGODB_CLI_CORPUS_H
#define MLGODB_CLI_CORPUS_H

#include "mlgodb/cli/subcommand.h"
#include "mlgodb/corpus/corpus_run.h"

extern const struct option_spec option_out, option_shard, option_top;

typedef int corpus_work(const struct arguments *arguments, struct corpus_run_options *options);

/* Opens the corpus, and hands the work the options of a run over it. */
int cli_with_corpus(const struct arguments *arguments, const char *path, corpus_work *work);
/* Runs over the corpus, showing its progress. The caller frees the run, even on failure. */
int cli_build_corpus(const struct corpus_run_options *options, struct corpus_run **run);
/* Links the results if they ask for it, and prints them. With --json, `more` adds its keys; it may
 * be NULL, and stays the caller's. */
int cli_report_corpus(const struct arguments *arguments, const struct corpus_run_options *options,
                      struct results *results, json_t *more);

#endif
