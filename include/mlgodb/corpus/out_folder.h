/* The --out folder of a corpus run.
 *
 * Each module has NAME.trace and NAME.result there, and each shard a manifest that lists its
 * modules. For --link there are also NAME.plain.o, NAME.advised.o and a file with the command.
 * Every file appears atomically, so shards can share one folder. */
#ifndef MLGODB_CORPUS_OUT_FOLDER_H
#define MLGODB_CORPUS_OUT_FOLDER_H

#include "mlgodb/base/strings.h"
#include "mlgodb/corpus/results.h"
#include "mlgodb/trace/timeline.h"

/* Zero-initialise it; it owns what it points to. The text is safe for a terminal. */
struct module_listing {
    char *title; /* the totals, on one line */
    char *heading;
    struct strings lines;  /* ranked, the module that grew most first */
    struct strings traces; /* a path for each line; "" for a module that has no trace */
};

/* The ranked results so far, with the folder's link; `total` counts the corpus's modules. The
 * caller releases them, even on failure. */
bool out_folder_read(const char *path, struct results *results, size_t *total, struct error *error);
/* The same for the folder that a module's trace lies in, and that module's name, which is the
 * results'. Returns the folder, which the caller frees, or NULL for any other file. */
char *out_folder_find(const char *trace, struct results *results, size_t *total,
                      const char **module);
/* Keeps the results' link command and linked sizes, or that they have none. */
bool out_folder_keep_link(const char *folder, const struct results *results, struct error *error);

bool out_folder_list(const char *path, struct module_listing *listing, struct error *error);
void module_listing_release(struct module_listing *listing);
/* The path of a module's trace, which the caller frees. */
char *out_folder_trace(const char *path, const char *module);
/* Opens such a trace on the branch that its result describes; any other is a person's. A trace
 * appears in the folder only once it is whole, so one that is cut off is refused as damaged. */
struct timeline *out_trace_open(const char *path, struct error *error);

/* Gives the ranked results of the shards in those folders, which must together be one whole run.
 * With an `out` folder, it also copies them there. */
bool out_folder_merge(const struct strings *folders, const char *out, struct results *results,
                      struct error *error);

#endif
