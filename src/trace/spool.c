#include "spool.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum {
    PART_SIZE = 128 << 10,
    GUESSED_REST = 64 << 20,
};

struct spool {
    gzFile input;        /* which passes plain data through */
    uint64_t input_size; /* 0 for a pipe */
    bool ended;
    bool cut_off;
    char part[PART_SIZE];
};

struct spool *spool_new(int descriptor)
{
    struct spool *spool = memory_allocate(1, sizeof *spool);
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        spool->input_size = (uint64_t)status.st_size;
    spool->input = gzdopen(descriptor, "rb");
    gzbuffer(spool->input, PART_SIZE / 2);
    return spool;
}

void spool_free(struct spool *spool)
{
    if (spool)
        gzclose(spool->input);
    free(spool);
}

bool spool_more(struct spool *spool, struct storage *storage, struct error *error)
{
    if (spool->ended)
        return true;
    int got = gzread(spool->input, spool->part, PART_SIZE);
    int code = Z_OK;
    const char *message = gzerror(spool->input, &code);
    spool->ended = got < PART_SIZE;
    spool->cut_off = code == Z_BUF_ERROR;
    if (got < 0 || (code != Z_OK && !spool->cut_off)) {
        /* zlib puts the descriptor's number in front. */
        const char *cause =
            message && strchr(message, ' ') ? strchr(message, ' ') + 1 : "no memory";
        if (code != Z_DATA_ERROR)
            return FAIL(error, "cannot read %s: %s", storage->name, cause);
        return FAIL(error, "%s is damaged after byte %" PRIu64 " of its content: gzip: %s",
                    storage->name, storage->size, cause);
    }
    storage_append(storage, spool->part, (size_t)got);
    return storage_relieve(storage, error);
}

bool spool_has_ended(const struct spool *spool)
{
    return spool->ended;
}

bool spool_is_cut_off(const struct spool *spool)
{
    return spool->cut_off;
}

double spool_progress(const struct spool *spool)
{
    if (spool->input_size)
        return (double)gzoffset(spool->input) / (double)spool->input_size;
    double copied = (double)gztell(spool->input);
    return copied / (copied + GUESSED_REST);
}
