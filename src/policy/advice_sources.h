/* The source file to which a line of advice belongs: that of the module, and never a header. */
#ifndef MLGODB_POLICY_ADVICE_SOURCES_H
#define MLGODB_POLICY_ADVICE_SOURCES_H

#include "mlgodb/trace/decision.h"
#include "mlgodb/trace/recording.h"

/* Adds the absolute path of each source that the command names. */
void sources_of_command(const struct recording *recording, struct strings *paths);
/* An absolute path, or "" if it is not known; the caller frees it. `named` is from the above, and
 * the recording may be NULL. */
NEVER_NULL char *source_of_site(const struct recording *recording, const struct strings *named,
                                const struct site *site);
/* A name that holds in any copy of the tree, which the caller frees. */
NEVER_NULL char *source_shorten(const struct recording *recording, const char *path);
bool source_matches(const char *glob, const char *path);

#endif
