/* A summary in fixed memory of any number of finite values. Its buckets widen with the magnitude,
 * as floats do, so a quantile's error is relative: under 1% with 16 bits. */
#ifndef MLGODB_SRC_ANALYSIS_SKETCH_H
#define MLGODB_SRC_ANALYSIS_SKETCH_H

#include <float.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum {
    SKETCH_REGISTER_BITS = 13 /* of HyperLogLog, whose standard error is then 1.1% */
};

struct sketch {
    /* These are exact. Ranks are whatever the caller uses to order values without rounding. */
    uint64_t least_rank;
    uint64_t most_rank;
    int64_t zeros;

    /* Of distances from the origin. The wider type is slow, so it takes only the huge ones. */
    double near_sum;
    long double far_sum;

    double origin;
    size_t bucket_count;
    unsigned shift;
    uint8_t registers[1 << SKETCH_REGISTER_BITS];
    int64_t buckets[];
};

/* It has 2^bits buckets, which are finest around `origin`. Free it with free(). */
struct sketch *sketch_new(unsigned bits, double origin);
/* The value that stands for all in a bucket. */
double sketch_value(const struct sketch *sketch, size_t bucket);
/* That of the bucket in which a value would fall. */
double sketch_round(const struct sketch *sketch, double value);
double sketch_mean(const struct sketch *sketch, int64_t count);
int64_t sketch_distinct(const struct sketch *sketch);

/* A value's bucket is the leading bits of its distance from the origin, as a float. It is inline
 * because it runs for every value of a large log. */
static inline void sketch_add(struct sketch *sketch, uint64_t rank, double value, int64_t count)
{
    if (rank < sketch->least_rank)
        sketch->least_rank = rank;
    if (rank > sketch->most_rank)
        sketch->most_rank = rank;
    sketch->zeros += (value == 0) * count;

    double distance = value - sketch->origin;
    if (fabs(distance) <= FLT_MAX) {
        sketch->near_sum += distance * (double)count;
    } else {
        sketch->far_sum += ((long double)value - sketch->origin) * count;
        distance = copysign(FLT_MAX, distance);
    }
    uint32_t bits;
    memcpy(&bits, &(float){(float)distance}, sizeof bits);
    sketch->buckets[bits >> sketch->shift] += count;

    uint64_t hash = (rank ^ rank >> 29) * 0xbf58476d1ce4e5b9U;
    hash = (hash ^ hash >> 32) * 0x94d049bb133111ebU;
    uint8_t *longest = &sketch->registers[hash >> (64 - SKETCH_REGISTER_BITS)];
    uint8_t run = (uint8_t)(__builtin_clzll(hash << SKETCH_REGISTER_BITS | 1) + 1);
    if (run > *longest)
        *longest = run;
}

#endif
