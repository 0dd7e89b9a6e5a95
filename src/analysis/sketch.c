#include "sketch.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "mlgodb/base/hash.h"
#include "mlgodb/base/memory.h"

struct sketch *sketch_new(unsigned bits, double origin)
{
    size_t bucket_count = (size_t)1 << bits;
    struct sketch *sketch = memory_allocate(1, sizeof *sketch + bucket_count * sizeof(int64_t));
    sketch->least_rank = UINT64_MAX;
    sketch->origin = origin;
    sketch->bucket_count = bucket_count;
    sketch->shift = 32 - bits;
    return sketch;
}

/* A value's bucket is the leading bits of its distance from the origin, as a float. */
static size_t bucket_of(const struct sketch *sketch, double value)
{
    double distance = value - sketch->origin;
    float narrow = fabs(distance) <= FLT_MAX ? (float)distance : distance < 0 ? -FLT_MAX : FLT_MAX;
    uint32_t bits;
    memcpy(&bits, &narrow, sizeof bits);
    return bits >> sketch->shift;
}

/* The edge nearest the origin, so that 0, 1 and other round values stand for themselves. */
double sketch_value(const struct sketch *sketch, size_t bucket)
{
    uint32_t bits = (uint32_t)bucket << sketch->shift;
    float distance;
    memcpy(&distance, &bits, sizeof distance);
    return sketch->origin + distance;
}

void sketch_add(struct sketch *sketch, uint64_t rank, double value, int64_t count)
{
    if (rank < sketch->least_rank)
        sketch->least_rank = rank;
    if (rank > sketch->most_rank)
        sketch->most_rank = rank;
    sketch->zeros += (value == 0) * count;
    sketch->sum += (long double)value * count;
    sketch->buckets[bucket_of(sketch, value)] += count;

    uint64_t hash = hash_mix(rank);
    uint8_t *longest = &sketch->registers[hash % COUNT_OF(sketch->registers)];
    uint8_t run = (uint8_t)(__builtin_clzll(hash | 1) + 1);
    if (run > *longest)
        *longest = run;
}

int64_t sketch_distinct(const struct sketch *sketch)
{
    const double registers = COUNT_OF(sketch->registers);
    double harmonic = 0;
    double empty = 0;
    for (size_t i = 0; i < COUNT_OF(sketch->registers); i++) {
        harmonic += ldexp(1, -sketch->registers[i]);
        empty += sketch->registers[i] == 0;
    }
    double estimate = 0.7213 * registers * registers / harmonic;
    /* For few values, the share of empty registers says more. */
    if (estimate < 2.5 * registers && empty > 0)
        estimate = registers * log(registers / empty);
    return llround(estimate);
}
