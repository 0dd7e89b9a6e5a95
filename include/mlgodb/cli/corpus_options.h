/* The options that choose a corpus and edit its commands. */
#ifndef MLGODB_CLI_CORPUS_OPTIONS_H
#define MLGODB_CLI_CORPUS_OPTIONS_H

#include "mlgodb/cli/subcommand.h"
#include "mlgodb/corpus/corpus.h"
#include "mlgodb/policy/policy.h"

extern const struct option_spec option_corpus, option_compiler, option_flags, option_add_flag,
    option_delete_flag, option_replace_flag;

/* For a subcommand's table: all of them but --corpus. */
#define CORPUS_OPTIONS                                                                             \
    &option_compiler, &option_flags, &option_add_flag, &option_delete_flag, &option_replace_flag

struct corpus *cli_corpus(const struct arguments *arguments, const char *path, struct error *error);
/* Sets the command and folder of a recording from cli_recording to those of a module. It blocks
 * while a source is compiled to bitcode. See corpus_prepare about its outputs. */
bool cli_prepare_module(const struct corpus *corpus, size_t module, struct recording *recording,
                        struct error *error);
/* The same for a module of --corpus. */
bool cli_corpus_module(const struct arguments *arguments, const char *name,
                       struct recording *recording, struct error *error);
/* The policies that the arguments name, anew for each compile. It borrows the arguments. */
struct policy_source cli_policy_source(const struct arguments *arguments);

#endif
