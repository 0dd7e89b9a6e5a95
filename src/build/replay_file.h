/* The file that a stock LLVM reads with -cgscc-inline-replay. It knows a call by its callee and its
 * location alone, in every module, so it cannot tell all decisions apart. */
#ifndef MLGODB_BUILD_REPLAY_FILE_H
#define MLGODB_BUILD_REPLAY_FILE_H

#include "mlgodb/build/export.h"

/* Zero-initialise it. It owns all that it holds. */
struct replay_file {
    struct names keys;
    struct replay_key *entries; /* one for each */
    struct replay_override *overrides;
    size_t count;
    size_t capacity;
};

/* Takes in every decision of the current branch. `trace` names it in the result, and may be NULL.
 */
bool replay_file_add(struct replay_file *file, struct timeline *timeline, const char *trace,
                     struct export_result *result, struct error *error);
/* Appends the lines, and adds to the result the overrides that have none. */
void replay_file_format(const struct replay_file *file, struct buffer *out,
                        struct export_result *result);
void replay_file_release(struct replay_file *file);

/* Adds the words with which the plan's compiler reads the file at that absolute path. */
void replay_file_flags(const struct plan *plan, const char *path, struct strings *flags);

#endif
