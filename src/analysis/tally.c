#include "tally.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sketch.h"

#define SIGN (UINT64_C(1) << 63)

enum {
    FIRST_BITS = 4,
    CACHED_BITS = 8, /* a table up to this size stays in the cache */
    FEWEST_MOST_BITS = 10,
    MOST_BITS = 16,
    SLOTS_OF_ALL_PEERS = 1 << 22, /* 64 MiB */
};

/* Keys */

static inline uint64_t key_of_real(double real)
{
    uint64_t key;
    real += 0.0; /* -0.0 becomes 0.0 */
    memcpy(&key, &real, sizeof key);
    return key;
}

static inline struct number number_of(enum element_type type, uint64_t key)
{
    struct number number = {.kind = NUMBER_INTEGER, .large = key};
    if (type == ELEMENT_FLOAT || type == ELEMENT_DOUBLE)
        number.kind = NUMBER_REAL;
    else if (type == ELEMENT_UINT64 && key > INT64_MAX)
        number.kind = NUMBER_LARGE;
    return number;
}

static inline double real_of(enum element_type type, uint64_t key)
{
    struct number number = number_of(type, key);
    if (number.kind == NUMBER_REAL)
        return number.real;
    return number.kind == NUMBER_LARGE ? (double)key : (double)number.integer;
}

/* Ranks sort as their values do. */
static inline uint64_t rank_of(enum element_type type, uint64_t key)
{
    if ((type == ELEMENT_FLOAT || type == ELEMENT_DOUBLE) && (key & SIGN))
        return ~key;
    return type == ELEMENT_UINT64 ? key : key ^ SIGN;
}

static uint64_t key_of_rank(enum element_type type, uint64_t rank)
{
    if (element_type_is_real(type) && !(rank & SIGN))
        return ~rank;
    return type == ELEMENT_UINT64 ? rank : rank ^ SIGN;
}

/* Counting */

void tally_start(struct tally *tally, enum element_type type, size_t peers)
{
    *tally = (struct tally){.type = type, .bits = FIRST_BITS, .most_bits = MOST_BITS};
    while (tally->most_bits > FEWEST_MOST_BITS && peers << tally->most_bits > SLOTS_OF_ALL_PEERS)
        tally->most_bits--;
    tally->slots = memory_allocate((size_t)1 << tally->bits, sizeof *tally->slots);
}

void tally_release(struct tally *tally)
{
    free(tally->slots);
    free(tally->sketch);
}

static inline size_t home_of(const struct tally *tally, uint64_t key)
{
    /* A widened float's low bits are all zero, so the high ones are folded onto them. */
    return (size_t)(((key ^ key >> 29) * 0x9e3779b97f4a7c15U) >> (64 - tally->bits));
}

static inline struct tally_slot *find_slot(const struct tally *tally, uint64_t key)
{
    size_t at = home_of(tally, key);
    while (tally->slots[at].key != key && tally->slots[at].count)
        at = (at + 1) & (((size_t)1 << tally->bits) - 1);
    return &tally->slots[at];
}

static void grow(struct tally *tally)
{
    struct tally_slot *old = tally->slots;
    size_t old_count = (size_t)1 << tally->bits++;
    tally->slots = memory_allocate(2 * old_count, sizeof *old);
    for (size_t i = 0; i < old_count; i++)
        if (old[i].count)
            *find_slot(tally, old[i].key) = old[i];
    free(old);
}

static inline void add_to_sketch(struct sketch *sketch, enum element_type type, uint64_t key,
                                 int64_t count)
{
    sketch_add(sketch, rank_of(type, key), real_of(type, key), count);
}

/* Zero, unless the values so far lie in a narrow band away from it. */
static double choose_origin(const struct tally *tally)
{
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < (size_t)1 << tally->bits; i++) {
        if (tally->slots[i].count) {
            least = fmin(least, real_of(tally->type, tally->slots[i].key));
            most = fmax(most, real_of(tally->type, tally->slots[i].key));
        }
    }
    return most - least < fmin(fabs(least), fabs(most)) ? least : 0;
}

static void turn_into_sketch(struct tally *tally)
{
    tally->sketch = sketch_new(tally->most_bits, choose_origin(tally));
    for (size_t i = 0; i < (size_t)1 << tally->bits; i++)
        if (tally->slots[i].count)
            add_to_sketch(tally->sketch, tally->type, tally->slots[i].key, tally->slots[i].count);
    free(tally->slots);
    tally->slots = NULL;
}

/* The table stays sparse while it may, because a collision costs a mispredicted branch. */
static void count_new_value(struct tally *tally)
{
    size_t slot_count = (size_t)1 << tally->bits;
    tally->distinct++;
    if (tally->bits < tally->most_bits && tally->distinct > slot_count / 4)
        grow(tally);
    else if (tally->distinct > slot_count / 2)
        turn_into_sketch(tally);
}

void tally_count_batch(struct tally *tally)
{
    size_t count = tally->waiting;
    size_t done = 0;
    tally->waiting = 0;
    if (!tally->sketch && tally->bits > CACHED_BITS)
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(&tally->slots[home_of(tally, tally->batch[i])]);
    for (; done < count && !tally->sketch; done++) {
        struct tally_slot *slot = find_slot(tally, tally->batch[done]);
        if (slot->count++ == 0) {
            slot->key = tally->batch[done];
            count_new_value(tally);
        }
    }
    struct sketch *sketch = tally->sketch;
    enum element_type type = tally->type;
    for (; done < count; done++)
        add_to_sketch(sketch, type, tally->batch[done], 1);
}

static inline void add_real(struct tally *tally, double real)
{
    if (isfinite(real))
        tally_add_key(tally, key_of_real(real));
    else if (isnan(real))
        tally->nans++;
    else
        tally->infinities++;
}

/* LLVM's two types have loops of their own, since this is where large logs spend their time. */
void tally_add(struct tally *tally, const uint8_t *bytes, const uint32_t *positions, size_t count)
{
    if (tally->type == ELEMENT_INT64) {
        for (size_t i = 0; i < count; i++) {
            uint64_t key;
            memcpy(&key, bytes + (positions ? positions[i] : i) * sizeof key, sizeof key);
            tally_add_key(tally, key);
        }
    } else if (tally->type == ELEMENT_FLOAT) {
        for (size_t i = 0; i < count; i++) {
            float real;
            memcpy(&real, bytes + (positions ? positions[i] : i) * sizeof real, sizeof real);
            add_real(tally, real);
        }
    } else {
        struct tensor_spec spec = {.type = tally->type};
        for (size_t i = 0; i < count; i++) {
            struct number number = tensor_get(&spec, bytes, positions ? positions[i] : i);
            if (number.kind == NUMBER_REAL)
                add_real(tally, number.real);
            else
                tally_add_key(tally, number.large);
        }
    }
}

/* Reading */

/* A bucket's value as a rank, kept within the range that was really seen. */
static uint64_t rank_of_bucket(const struct tally *tally, size_t bucket)
{
    const struct sketch *sketch = tally->sketch;
    enum element_type type = tally->type;
    double value = sketch_value(sketch, bucket);
    if (value <= real_of(type, key_of_rank(type, sketch->least_rank)))
        return sketch->least_rank;
    if (value >= real_of(type, key_of_rank(type, sketch->most_rank)))
        return sketch->most_rank;
    if (element_type_is_real(type))
        return rank_of(type, key_of_real(value));
    return rank_of(type, value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value);
}

/* The values with their counts, as ranks in place of keys. The caller frees the list. */
static struct tally_slot *list_ranks(const struct tally *tally, size_t *count)
{
    size_t places = tally->sketch ? tally->sketch->bucket_count : (size_t)1 << tally->bits;
    struct tally_slot *list = memory_resize(NULL, places, sizeof *list);
    *count = 0;
    for (size_t i = 0; i < places; i++) {
        int64_t times = tally->sketch ? tally->sketch->buckets[i] : tally->slots[i].count;
        if (!times)
            continue;
        list[*count].key =
            tally->sketch ? rank_of_bucket(tally, i) : rank_of(tally->type, tally->slots[i].key);
        list[(*count)++].count = times;
    }
    return list;
}

static int compare_ranks(const void *left, const void *right)
{
    uint64_t one = ((const struct tally_slot *)left)->key;
    uint64_t other = ((const struct tally_slot *)right)->key;
    return (one > other) - (one < other);
}

static struct number number_of_rank(const struct tally *tally, uint64_t rank)
{
    return number_of(tally->type, key_of_rank(tally->type, rank));
}

static void find_quantiles(const struct tally *tally, const struct tally_slot *sorted, size_t count,
                           struct feature_summary *summary)
{
    int64_t passed = 0;
    enum quantile next = QUANTILE_5;
    for (size_t i = 0; i < count; i++) {
        passed += sorted[i].count;
        while (next < QUANTILES && passed * 100 >= summary->finite * quantile_percent(next))
            summary->quantiles[next++] = number_of_rank(tally, sorted[i].key);
    }
}

static void take_from_sketch(const struct tally *tally, struct feature_summary *summary)
{
    const struct sketch *sketch = tally->sketch;
    summary->estimated = true;
    summary->least = number_of_rank(tally, sketch->least_rank);
    summary->most = number_of_rank(tally, sketch->most_rank);
    summary->zeros = sketch->zeros;
    summary->mean = sketch_mean(sketch, summary->finite);
    int64_t estimate = sketch_distinct(sketch);
    if (estimate < (int64_t)tally->distinct)
        estimate = (int64_t)tally->distinct;
    summary->distinct = estimate < summary->finite ? estimate : summary->finite;
}

static void take_from_list(const struct tally *tally, const struct tally_slot *sorted, size_t count,
                           struct feature_summary *summary)
{
    long double sum = 0;
    for (size_t i = 0; i < count; i++) {
        double value = number_to_real(number_of_rank(tally, sorted[i].key));
        sum += (long double)value * sorted[i].count;
        if (value == 0)
            summary->zeros = sorted[i].count;
    }
    summary->least = number_of_rank(tally, sorted[0].key);
    summary->most = number_of_rank(tally, sorted[count - 1].key);
    summary->mean = (double)(sum / summary->finite);
    summary->distinct = (int64_t)count;
}

void tally_summarise(struct tally *tally, struct feature_summary *summary)
{
    tally_count_batch(tally);
    *summary = (struct feature_summary){.nans = tally->nans, .infinities = tally->infinities};
    size_t count;
    struct tally_slot *list = list_ranks(tally, &count);
    qsort(list, count, sizeof *list, compare_ranks);
    for (size_t i = 0; i < count; i++)
        summary->finite += list[i].count;
    summary->count = summary->finite + summary->nans + summary->infinities;
    find_quantiles(tally, list, count, summary);
    if (tally->sketch)
        take_from_sketch(tally, summary);
    else if (count > 0)
        take_from_list(tally, list, count, summary);
    free(list);
}

struct frequency *tally_frequencies(struct tally *tally, size_t *count)
{
    tally_count_batch(tally);
    struct tally_slot *list = list_ranks(tally, count);
    qsort(list, *count, sizeof *list, compare_ranks);
    struct frequency *frequencies = memory_allocate(*count + 1, sizeof *frequencies);
    for (size_t i = 0; i < *count; i++)
        frequencies[i] = (struct frequency){
            .value = number_to_real(number_of_rank(tally, list[i].key)), .count = list[i].count};
    free(list);
    return frequencies;
}

void tally_histogram(const struct tally *tally, const struct feature_summary *summary,
                     int64_t *bins, size_t bin_count)
{
    size_t count;
    struct tally_slot *list = list_ranks(tally, &count);
    memset(bins, 0, bin_count * sizeof *bins);
    for (size_t i = 0; i < count && bin_count > 0; i++) {
        double value = number_to_real(number_of_rank(tally, list[i].key));
        bins[stats_bin(summary, value, bin_count)] += list[i].count;
    }
    free(list);
}
