#include "mlgodb/base/hash.h"

#include <stdio.h>
#include <string.h>

/* libiberty has these, but its installed headers leave out sha1.h. */
void *sha1_buffer(const char *bytes, size_t size, void *sum);
int sha1_stream(FILE *stream, void *sum);

enum {
    SHA1_WORDS = 5
};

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

static struct digest spell(const uint32_t sum[SHA1_WORDS])
{
    struct digest digest;
    for (size_t i = 0; i < SHA1_WORDS * sizeof *sum; i++)
        snprintf(digest.text + 2 * i, 3, "%02x", ((const unsigned char *)sum)[i]);
    return digest;
}

struct digest digest_bytes(const void *bytes, size_t size)
{
    uint32_t sum[SHA1_WORDS];
    sha1_buffer(bytes, size, sum);
    return spell(sum);
}

bool digest_file(const char *path, struct digest *digest, struct error *error)
{
    uint32_t sum[SHA1_WORDS];
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FAIL_ERRNO(error, "cannot open %s", path);
    bool read = sha1_stream(file, sum) == 0 || FAIL_ERRNO(error, "cannot read %s", path);
    fclose(file);
    if (read)
        *digest = spell(sum);
    return read;
}
