/* A summary in fixed memory of any number of finite values. Its buckets widen with the magnitude,
 * as floats do, so a quantile's error is relative: under 1% with 16 bits. */
#ifndef MLGODB_SRC_ANALYSIS_SKETCH_H
#define MLGODB_SRC_ANALYSIS_SKETCH_H

#include <stddef.h>
#include <stdint.h>

enum {
    SKETCH_REGISTER_BITS = 13 /* of HyperLogLog, whose standard error is then 1.1% */
};

struct sketch {
    /* These are exact. Ranks are whatever the caller uses to order values without rounding. */
    uint64_t least_rank;
    uint64_t most_rank;
    int64_t zeros;
    long double sum;

    double origin;
    size_t bucket_count;
    unsigned shift;
    uint8_t registers[1 << SKETCH_REGISTER_BITS];
    int64_t buckets[];
};

/* It has 2^bits buckets, which are finest around `origin`. Free it with free(). */
struct sketch *sketch_new(unsigned bits, double origin);
void sketch_add(struct sketch *sketch, uint64_t rank, double value, int64_t count);
/* The value that stands for all in a bucket. */
double sketch_value(const struct sketch *sketch, size_t bucket);
int64_t sketch_distinct(const struct sketch *sketch);

#endif
