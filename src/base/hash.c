#include "mlgodb/base/hash.h"

#include <sha1.h>
#include <stdio.h>
#include <string.h>

uint64_t hash_mix(uint64_t value)
{
    value += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    uint64_t hash = hash_mix(seed ^ size);
    for (size_t at = 0; at < size; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, (const char *)bytes + at, size - at < sizeof word ? size - at : sizeof word);
        hash = hash_mix(hash ^ word);
    }
    return hash;
}

struct digest digest_bytes(const void *bytes, size_t size)
{
    struct digest digest;
    SHA1Data(size ? bytes : "", size, digest.text);
    return digest;
}

/* Not SHA1File, so that the error can say which step failed. */
bool digest_file(const char *path, struct digest *digest, struct error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL_ERRNO(error, "cannot open %s", path);
    SHA1_CTX context;
    SHA1Init(&context);
    uint8_t block[1 << 16];
    while (!feof(file) && !ferror(file))
        SHA1Update(&context, block, fread(block, 1, sizeof block, file));
    bool read = !ferror(file) || FAIL_ERRNO(error, "cannot read %s", path);
    fclose(file);
    if (read)
        SHA1End(&context, digest->text);
    return read;
}
