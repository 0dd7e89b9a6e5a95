/* Text that changes when a named file does, for the keys of kept results. Each
 * function appends to `out`. */
#ifndef MLGODB_CORPUS_FINGERPRINT_H
#define MLGODB_CORPUS_FINGERPRINT_H

#include "mlgodb/base/hash.h"
#include "mlgodb/base/strings.h"

/* By content: each file or model folder that a word names, alone or after "=". */
void fingerprint_words(const struct strings *words, struct buffer *out);
/* The same for a command line, with the program that it runs if that is a script. */
void fingerprint_command(const char *line, struct buffer *out);
/* The same for "[ADVISOR=]SPEC". */
void fingerprint_policy(const char *spec, struct buffer *out);

/* For a preprocessor whose output is to be hashed, which must not change with the clock. */
#define FINGERPRINT_FLAGS                                                                          \
    "-E -w -D__DATE__='\"Jan  1 1970\"' -D__TIME__='\"00:00:00\"' -D__TIMESTAMP__='\"Thu Jan  1 "  \
    "00:00:00 1970\"'"

#endif
