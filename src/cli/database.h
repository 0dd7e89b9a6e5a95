/* A compile's command from the build's compile_commands.json: `-p BUILD FILE`, or FILE alone. */
#ifndef MLGODB_CLI_DATABASE_H
#define MLGODB_CLI_DATABASE_H

#include "mlgodb/cli/corpus_options.h"

extern const struct option_spec option_database;

/* A subcommand with these takes a source file, after its own operands, in place of a command. */
#define DATABASE_OPTIONS &option_database, CORPUS_OPTIONS

/* Sets the recording's command and folder to those of the arguments' source file. */
bool database_command(const struct arguments *arguments, struct recording *recording,
                      struct error *error);
/* Appends the words that gave the command, for a command line that the user can repeat. */
void database_format_origin(const struct arguments *arguments, struct buffer *out);

#endif
