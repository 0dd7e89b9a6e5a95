/* Hashes: quick ones for tables and seeds, and digests that identify a file's content. */
#ifndef MLGODB_BASE_HASH_H
#define MLGODB_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

#include "mlgodb/base/error.h"

/* SHA-1 in hexadecimal. It detects edits; it is not a defence against forgery. */
struct digest {
    char text[41];
};

/* These two never change, since `random:SEED` must give the same advice in every release. */
uint64_t hash_mix(uint64_t value);
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);

struct digest digest_bytes(const void *bytes, size_t size);
bool digest_file(const char *path, struct digest *digest, struct error *error);

#endif
