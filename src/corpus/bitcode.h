/* The cache of unoptimised bitcode, in $XDG_CACHE_HOME/mlgodb/bitcode.
 *
 * A file's name is a digest of the compiler, the flags, the source and its preprocessed text, which
 * covers every header. So a file never changes, and processes that race write the same bytes. */
#ifndef MLGODB_CORPUS_BITCODE_H
#define MLGODB_CORPUS_BITCODE_H

#include "mlgodb/base/capture.h"

struct bitcode;

/* All that it points to is copied, but for the loop and the data. */
struct bitcode_request {
    struct loop *loop;
    const struct strings *launcher;
    const struct strings *command; /* the compiler and its flags */
    const char *source;
    double timeout;
    /* Comes from the loop, with either a path or a failure, and may call bitcode_free. */
    void (*done)(void *data, const char *path, const struct error *failure);
    void *data;
};

struct bitcode *bitcode_start(const struct bitcode_request *request, struct error *error);
/* Accepts NULL. */
void bitcode_free(struct bitcode *bitcode);

#endif
