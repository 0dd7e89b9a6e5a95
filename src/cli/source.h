/* The file that dump, stats and lint read, and the options that choose among its decisions. */
#ifndef MLGODB_SRC_CLI_SOURCE_H
#define MLGODB_SRC_CLI_SOURCE_H

#include "mlgodb/analysis/selection.h"
#include "mlgodb/analysis/vocabulary.h"
#include "mlgodb/cli/common.h"

extern const struct option_spec option_branch, option_module, option_only_advisor;

/* It owns what these point to. */
struct source {
    struct selection selection;
    struct vocabulary *vocabulary; /* NULL without --vocab */
};

/* From the first operand or the latest trace, with --branch, --advisor, --module, --where and
 * --vocab. The caller closes it, even on failure. */
bool source_open(struct source *source, const struct arguments *arguments, struct error *error);
/* Returns the status, as cli_close does. */
int source_close(struct source *source, int status);
/* As --branch says. */
bool source_select_branch(struct timeline *timeline, const struct arguments *arguments,
                          struct error *error);

#endif
