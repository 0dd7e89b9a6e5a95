#include "sketch.h"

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

/* The edge nearest the origin, so that 0, 1 and other round values stand for themselves. */
double sketch_value(const struct sketch *sketch, size_t bucket)
{
    uint32_t bits = (uint32_t)bucket << sketch->shift;
    float distance;
    memcpy(&distance, &bits, sizeof distance);
    return sketch->origin + distance;
}

double sketch_round(const struct sketch *sketch, double value)
{
    float distance = (float)fmax(-FLT_MAX, fmin(value - sketch->origin, FLT_MAX));
    uint32_t bits;
    memcpy(&bits, &distance, sizeof bits);
    return sketch_value(sketch, bits >> sketch->shift);
}

double sketch_mean(const struct sketch *sketch, int64_t count)
{
    return (double)(sketch->origin + (sketch->near_sum + sketch->far_sum) / count);
}

int64_t sketch_distinct(const struct sketch *sketch)
{
    const double registers = 1 << SKETCH_REGISTER_BITS;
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
