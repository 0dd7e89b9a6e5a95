/* Rewords the inlining remarks that the user's own -Rpass has the real run print.
 *
 * Under an advisor, LLVM prints the callee's name and every feature's value run together, and no
 * caller. Only the observation tells where the name ends, and only the site names the caller. Sites
 * come late, so from the first such remark on, standard error is held back until the end. */
#ifndef MLGODB_COMPILER_DRIVER_REWORDING_H
#define MLGODB_COMPILER_DRIVER_REWORDING_H

#include "mlgodb/compiler/driver/plan.h"
#include "mlgodb/trace/decision.h"

struct rewording;

/* NULL if the command prints no remarks. */
struct rewording *rewording_new(const struct plan *plan);
/* These three accept NULL. */
void rewording_free(struct rewording *rewording);
void rewording_add_decision(struct rewording *rewording, int64_t index, const struct header *header,
                            const uint8_t *observation, bool inlined);
void rewording_add_site(struct rewording *rewording, int64_t index, const struct site *site);

/* Takes what the compiler printed, and appends what can be shown now. */
void rewording_feed(struct rewording *rewording, const char *bytes, size_t size,
                    struct buffer *out);
/* Appends all that was held back. */
void rewording_end(struct rewording *rewording, struct buffer *out);

#endif
