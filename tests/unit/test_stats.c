#include "support/test.h"

#include <float.h>
#include <math.h>

#include "mlgodb/analysis/stats.h"
#include "mlgodb/base/hash.h"

/* The stats of one feature, with each value in a decision of its own. */
static struct stats *gather(const char *type, const void *values, size_t count)
{
    char *header = string_format(
        "{\"features\":[{\"name\":\"x\",\"type\":\"%s\",\"port\":0,\"shape\":[1]}]}", type);
    struct schema *schema = schema_new(header, strlen(header), NULL);
    assert_non_null(schema);
    struct stats *stats = stats_new();
    for (size_t i = 0; i < count; i++) {
        const uint8_t *bytes = (const uint8_t *)values + i * schema->header.observation_size;
        stats_add(stats, &(struct decision){.schema = schema, .features = bytes, .advice = bytes});
        if (i == 0)
            assert_int_equal(stats_summary(stats, 0)->count, 1);
    }
    assert_int_equal(stats_feature_count(stats), 1);
    assert_int_equal(stats_find(stats, ADVISOR_UNKNOWN, "x"), 0);
    assert_int_equal(stats_find(stats, ADVISOR_INLINE, "x"), -1);
    schema_drop(schema);
    free(header);
    return stats;
}

static void integers_stay_exact(void **state)
{
    (void)state;
    int64_t values[] = {INT64_MAX, INT64_MAX - 1, INT64_MIN, INT64_MAX - 2, 0};
    struct stats *stats = gather("int64_t", values, COUNT_OF(values));
    const struct feature_summary *summary = stats_summary(stats, 0);
    assert_int_equal(summary->distinct, 5);
    assert_int_equal(summary->least.integer, INT64_MIN);
    assert_int_equal(summary->most.integer, INT64_MAX);
    assert_int_equal(summary->quantiles[QUANTILE_50].integer, INT64_MAX - 2);
    assert_int_equal(summary->zeros, 1);
    stats_free(stats);

    uint64_t large[] = {UINT64_MAX, 1};
    stats = gather("uint64_t", large, COUNT_OF(large));
    assert_int_equal(stats_summary(stats, 0)->least.integer, 1);
    assert_int_equal(stats_summary(stats, 0)->most.kind, NUMBER_LARGE);
    assert_int_equal(stats_summary(stats, 0)->most.large, UINT64_MAX);
    stats_free(stats);
}

static void non_finite_values_are_counted_apart(void **state)
{
    (void)state;
    double values[] = {NAN, -0.0, 0.0, -DBL_MAX, DBL_MAX, INFINITY, -INFINITY};
    struct stats *stats = gather("double", values, COUNT_OF(values));
    const struct feature_summary *summary = stats_summary(stats, 0);
    assert_int_equal(summary->count, 7);
    assert_int_equal(summary->nans, 1);
    assert_int_equal(summary->infinities, 2);
    assert_int_equal(summary->zeros, 2);
    assert_int_equal(summary->distinct, 3);
    assert_true(summary->mean == 0 && summary->least.real == -DBL_MAX);
    int64_t bins[3];
    stats_histogram(stats, 0, bins, COUNT_OF(bins));
    assert_memory_equal(bins, ((int64_t[]){1, 2, 1}), sizeof bins);
    stats_free(stats);
}

static int compare_integers(const void *left, const void *right)
{
    int64_t one = *(const int64_t *)left;
    int64_t other = *(const int64_t *)right;
    return (one > other) - (one < other);
}

static void assert_near(double value, double expected, double room)
{
    if (!(fabs(value - expected) <= room))
        fail_msg("%.17g is not within %g of %.17g", value, room, expected);
}

/* Errors are relative to the distance from `base`, from which all values lie within `spread`. */
static void compare_with_sorting(size_t count, int64_t base, uint64_t spread, bool estimated)
{
    int64_t *values = memory_allocate(count, sizeof *values);
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i] = base + (int64_t)(hash_mix(i) % spread) * (base || i % 3 ? 1 : -1);
    struct stats *stats = gather("int64_t", values, count);
    const struct feature_summary *summary = stats_summary(stats, 0);
    qsort(values, count, sizeof *values, compare_integers);
    double distinct = 1;
    for (size_t i = 1; i < count; i++)
        distinct += values[i] != values[i - 1];

    assert_int_equal(summary->estimated, estimated);
    assert_int_equal(summary->count, count);
    assert_int_equal(summary->least.integer, values[0]);
    assert_int_equal(summary->most.integer, values[count - 1]);
    assert_near(summary->mean, (double)(sum / count), 1e-3);
    assert_near((double)summary->distinct, distinct, estimated * 0.04 * distinct);
    for (enum quantile quantile = 0; quantile < QUANTILES; quantile++) {
        int64_t expected = values[(count * (size_t)quantile_percent(quantile) + 99) / 100 - 1];
        assert_near((double)summary->quantiles[quantile].integer, (double)expected,
                    estimated * 0.01 * fabs((double)(expected - base)));
    }
    stats_free(stats);
    free(values);
}

static void few_distinct_values_give_exact_figures(void **state)
{
    (void)state;
    for (size_t count = 1; count < 40; count++)
        compare_with_sorting(count, 0, 7, false);
    compare_with_sorting(100000, 0, 1000, false);
    compare_with_sorting(32768, 0, UINT32_MAX, false);
}

static void many_give_close_estimates(void **state)
{
    (void)state;
    compare_with_sorting(40000, 0, UINT32_MAX, true);
    compare_with_sorting(200000, 0, 100000, true);
    compare_with_sorting(200000, 1000000000000, 100000, true);
}

static void estimates_cover_floats(void **state)
{
    (void)state;
    enum {
        COUNT = 100000
    };
    float *values = memory_allocate(COUNT, sizeof *values);
    for (size_t i = 0; i < COUNT; i++)
        values[i] = (float)i / COUNT - 0.25F;
    struct stats *stats = gather("float", values, COUNT);
    const struct feature_summary *summary = stats_summary(stats, 0);
    assert_true(summary->estimated && summary->least.real == -0.25);
    assert_int_equal(summary->zeros, 1);
    assert_near(summary->quantiles[QUANTILE_5].real, -0.2, 0.002);
    assert_near(summary->quantiles[QUANTILE_75].real, 0.5, 0.005);
    int64_t bins[2];
    stats_histogram(stats, 0, bins, COUNT_OF(bins));
    assert_int_equal(bins[0] + bins[1], COUNT);
    assert_near((double)bins[0], COUNT / 2.0, COUNT / 100.0);
    stats_free(stats);
    free(values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_stay_exact),
        cmocka_unit_test(non_finite_values_are_counted_apart),
        cmocka_unit_test(few_distinct_values_give_exact_figures),
        cmocka_unit_test(many_give_close_estimates),
        cmocka_unit_test(estimates_cover_floats),
    };
    return RUN_TESTS(tests);
}
