/* --link: finding the other modules' objects, and linking a corpus's results. */
#ifndef MLGODB_CLI_LINKED_H
#define MLGODB_CLI_LINKED_H

#include "mlgodb/cli/subcommand.h"
#include "mlgodb/corpus/corpus.h"
#include "mlgodb/corpus/results.h"

/* Replaces the recipe's command with that of --link, if it is given. */
bool linked_take_option(const struct arguments *arguments, struct link_recipe *link,
                        struct error *error);
/* For a trace in a results folder: adds the other modules' objects to the recipe, and with
 * `inherit`, gives one without a command the folder's. For any other, at most says so. */
bool linked_join_folder(const struct arguments *arguments, const char *trace, bool inherit,
                        struct link_recipe *link, struct error *error);
/* Adds the objects of a corpus's other modules, which are kept in the user's cache. With SIZE_MAX
 * for the module, it adds all. Without a link command it does nothing. */
bool linked_join_corpus(const struct arguments *arguments, const struct corpus *corpus,
                        size_t module, struct recording *recording, struct error *error);
/* Says so if a link has no other module. */
void linked_say_if_alone(const struct link_recipe *link);
/* Links the ranked results of a whole corpus, if they have a link command, and keeps what it finds
 * in `out` unless that is NULL. Returns an exit status, having printed any error. */
int linked_measure(const struct arguments *arguments, struct results *results, size_t top,
                   const char *out);

#endif
