/* Edits to a module's flags, which match by prefix as ml-compiler-opt's do. */
#ifndef MLGODB_CORPUS_FLAGS_H
#define MLGODB_CORPUS_FLAGS_H

#include "mlgodb/base/strings.h"

/* Zero-initialise it; it owns its lists. */
struct flag_edits {
    struct strings deleted;  /* prefixes */
    struct strings replaced; /* FLAG=VALUE */
    struct strings added;
};

void flag_edits_copy(struct flag_edits *to, const struct flag_edits *from);
void flag_edits_release(struct flag_edits *edits);
/* Applies all three lists. A flag to be replaced must be there.
 *
 * A flag without "=" has the next word for its value, unless that is another flag or names the file
 * `input`, which may be NULL. */
bool flag_edits_apply(const struct flag_edits *edits, struct strings *flags, const char *input,
                      struct error *error);
/* Deletes each flag that starts with the prefix, with its value. */
void flags_delete(struct strings *flags, const char *prefix, const char *input);

#endif
