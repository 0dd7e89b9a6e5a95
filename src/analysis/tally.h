/* The values of one feature. Each distinct value is counted exactly until there are too many, and
 * from then on a sketch of fixed size stands in for them. */
#ifndef MLGODB_SRC_ANALYSIS_TALLY_H
#define MLGODB_SRC_ANALYSIS_TALLY_H

#include "mlgodb/analysis/stats.h"

/* A key is the bits of an int64, a uint64 or a double, according to the tally's type. */
struct tally_slot {
    uint64_t key;
    int64_t count; /* 0 in a free slot */
};

enum {
    TALLY_BATCH = 128
};

struct tally {
    enum element_type type;
    struct tally_slot *slots; /* NULL once there is a sketch */
    unsigned bits;            /* there are 2^bits slots */
    unsigned most_bits;
    size_t distinct;
    struct sketch *sketch;
    int64_t nans;
    int64_t infinities;
    /* Keys wait here, so that a batch's slots can be fetched from memory together. */
    size_t waiting;
    uint64_t batch[TALLY_BATCH];
};

/* It takes less memory where it is one of many `peers`. */
void tally_start(struct tally *tally, enum element_type type, size_t peers);
void tally_release(struct tally *tally);
void tally_count_batch(struct tally *tally);

static inline void tally_add_key(struct tally *tally, uint64_t key)
{
    tally->batch[tally->waiting++] = key;
    if (tally->waiting == TALLY_BATCH)
        tally_count_batch(tally);
}

/* Adds the `count` elements at `positions` of a tensor, or for NULL its first `count`. */
void tally_add(struct tally *tally, const uint8_t *bytes, const uint32_t *positions, size_t count);
/* Fills in all but the advisor and the spec. */
void tally_summarise(struct tally *tally, struct feature_summary *summary);
struct frequency *tally_frequencies(struct tally *tally, size_t *count);
/* The summary must be up to date. */
void tally_histogram(const struct tally *tally, const struct feature_summary *summary,
                     int64_t *bins, size_t bin_count);

#endif
