#include "support/test.h"

#include <math.h>

#include "mlgodb/analysis/vocabulary.h"

static void quantiles_count_the_boundaries_not_above(void **state)
{
    shell(*state, 0, "mkdir -p model/vocab");
    write_text("model/vocab/x.buckets", "0\n0\n0.7\n5\n");
    write_text("model/vocab/._x.buckets", "an archiver's litter");
    struct vocabulary *vocabulary = vocabulary_load("model", NULL);
    assert_non_null(vocabulary);
    assert_null(vocabulary_find(vocabulary, "y"));
    const struct buckets *buckets = vocabulary_find(vocabulary, "x");
    assert_true(buckets_quantile(buckets, -1) == 0);
    assert_true(buckets_quantile(buckets, 0) == 0.5);
    assert_true(buckets_quantile(buckets, 0.7F) == 0.75);
    assert_true(buckets_quantile(buckets, 5) == 1);
    assert_true(isnan(buckets_quantile(buckets, NAN)));
    vocabulary_free(vocabulary);
}

static void edited_files_read_the_same(void **state)
{
    (void)state;
    static const char *const forms[] = {"-1\n2.5\n30\n", "\xef\xbb\xbf-1\r\n2.5\r\n30",
                                        "-1\r2.5\r30\r", "\n -1.0\t\n\n+2.5 \n3e1\n\n"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        write_text("x.buckets", forms[i]);
        struct vocabulary *vocabulary = vocabulary_load(".", NULL);
        assert_non_null(vocabulary);
        const struct buckets *buckets = vocabulary_find(vocabulary, "x");
        assert_int_equal(buckets->count, 3);
        assert_memory_equal(buckets->boundaries, ((float[]){-1, 2.5F, 30}), 3 * sizeof(float));
        vocabulary_free(vocabulary);
    }
}

static void assert_refused(const char *folder, const char *cause)
{
    struct error error;
    assert_null(vocabulary_load(folder, &error));
    assert_contains(error.message, cause);
}

static void faults_name_the_file_and_line(void **state)
{
    static const char *const cases[][2] = {
        {"1\r\n\r\n2,5\r\n", "x.buckets:3: expected one number, not '2,5'"},
        {"1\nnan\n", "x.buckets:2: expected one number"},
        {"3\n2\n", "x.buckets:2: 2 is less than the number before it"},
        {"\n", "x.buckets holds no numbers"},
        {"", "x.buckets holds no numbers"},
    };
    assert_refused("absent", "cannot read the vocabulary folder absent");
    assert_refused(".", "holds no FEATURE.buckets files");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_text("x.buckets", cases[i][0]);
        assert_refused(".", cases[i][1]);
    }
    shell(*state, 0, "printf '1\\0\\n\\0002\\0' > x.buckets");
    assert_refused(".", "UTF-16");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(quantiles_count_the_boundaries_not_above),
        sandbox_test(edited_files_read_the_same),
        sandbox_test(faults_name_the_file_and_line),
    };
    return RUN_TESTS(tests);
}
