/* The files that dump, stats, lint, eval and explain read, and the options that choose among their
 * decisions. */
#ifndef MLGODB_SRC_CLI_SOURCE_H
#define MLGODB_SRC_CLI_SOURCE_H

#include "collection.h"
#include "mlgodb/analysis/selection.h"
#include "mlgodb/analysis/vocabulary.h"

extern const struct option_spec option_branch, option_module, option_only_advisor;

/* It owns what these point to. */
struct source {
    struct collection collection;
    struct selection selection;    /* it has a timeline only during a visit */
    struct member *member;         /* the one being visited */
    const struct policies *models; /* borrowed: the last from source_models, or NULL */
    struct vocabulary *vocabulary; /* NULL without --vocab */
};

/* From the operands or the latest trace, with --branch, --advisor, --module, --where and --vocab.
 * The caller closes it, even on failure. */
bool source_open(struct source *source, const struct arguments *arguments, struct error *error);
/* Opens each member in turn, until the visitor fails. The error then names the member. */
typedef bool member_visitor(void *data, struct source *source, struct error *error);
bool source_each(struct source *source, member_visitor *visit, void *data, struct error *error);
/* The same for each selected decision. */
bool source_visit(struct source *source, decision_visitor *visit, void *data, struct error *error);
/* From --policy, which must name a model for some advisor of the files. `purpose` starts the error
 * that says so: "lint checks". */
struct policies *source_models(struct source *source, const struct arguments *arguments,
                               struct loop *loop, const char *purpose, struct error *error);
/* Returns the status, as collection_close does. */
int source_close(struct source *source, int status);
/* As --branch says. */
bool source_select_branch(struct timeline *timeline, const struct arguments *arguments,
                          struct error *error);

#endif
