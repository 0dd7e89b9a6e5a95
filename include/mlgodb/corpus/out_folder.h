/* The --out folder of a corpus run.
 *
 * Each module has NAME.trace and NAME.result there, and each shard a manifest that lists its
 * modules. Every file appears atomically, so shards can share one folder. */
#ifndef MLGODB_CORPUS_OUT_FOLDER_H
#define MLGODB_CORPUS_OUT_FOLDER_H

#include "mlgodb/base/strings.h"
#include "mlgodb/corpus/results.h"

/* Zero-initialise it; it owns what it points to. The text is safe for a terminal. */
struct module_listing {
    char *title; /* the totals, on one line */
    char *heading;
    struct strings lines;  /* ranked, the module that grew most first */
    struct strings traces; /* a path for each line; "" for a module that has no trace */
};

bool out_folder_list(const char *path, struct module_listing *listing, struct error *error);
void module_listing_release(struct module_listing *listing);
/* The path of a module's trace, which the caller frees. */
char *out_folder_trace(const char *path, const char *module);

/* Gives the ranked results of the shards in those folders, which must together be one whole run.
 * With an `out` folder, it also copies them there. */
bool out_folder_merge(const struct strings *folders, const char *out, struct results *results,
                      struct error *error);

#endif
