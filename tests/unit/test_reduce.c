#include "support/test.h"

#include "mlgodb/base/hash.h"
#include "mlgodb/search/reduce.h"

enum {
    MOST_MEMBERS = 60
};

/* Sets are bit masks here. A set is faulty if it holds all of `needed`, or by the hash of `seed`.
 */
struct oracle {
    uint64_t needed;
    uint64_t seed;
    uint64_t whole;
    size_t asked;
    size_t fails_after;
};

static uint64_t mask_of(const struct candidate *set)
{
    uint64_t mask = 0;
    for (size_t i = 0; i < set->count; i++)
        mask |= UINT64_C(1) << set->members[i];
    return mask;
}

static bool is_faulty(const struct oracle *oracle, uint64_t mask)
{
    if (!oracle->seed)
        return (mask & oracle->needed) == oracle->needed;
    return mask == oracle->whole ||
           (__builtin_popcountll(mask) > 2 && hash_mix(mask ^ hash_mix(oracle->seed)) % 4 == 0);
}

static bool judge(void *data, struct candidate *candidates, size_t count, struct error *error)
{
    struct oracle *oracle = data;
    for (size_t i = 0; i < count; i++) {
        assert_true(candidates[i].count > 0);
        candidates[i].faulty = is_faulty(oracle, mask_of(&candidates[i]));
    }
    oracle->asked += count;
    return !oracle->fails_after || oracle->asked <= oracle->fails_after || FAIL(error, "stopped");
}

static struct candidate whole_set(size_t count)
{
    struct candidate set = {.members = memory_allocate(count, sizeof(int64_t)), .count = count};
    for (size_t i = 0; i < count; i++)
        set.members[i] = (int64_t)i;
    return set;
}

static uint64_t reduced(struct reducer reducer, size_t count)
{
    struct candidate set = whole_set(count);
    assert_true(reduce(&set, &reducer, NULL));
    uint64_t mask = mask_of(&set);
    free(set.members);
    return mask;
}

static void one_culprit_takes_logarithmic_work(void **state)
{
    (void)state;
    for (int culprit = 0; culprit < MOST_MEMBERS; culprit++) {
        struct oracle oracle = {.needed = UINT64_C(1) << culprit};
        assert_int_equal(reduced((struct reducer){judge, &oracle, 1}, MOST_MEMBERS), oracle.needed);
        assert_true(oracle.asked <= 12);
    }
}

static void members_that_only_fail_together_are_all_found(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        size_t count = 2 + hash_mix(seed) % (MOST_MEMBERS - 1);
        struct oracle oracle = {0};
        for (uint64_t i = 0; i < 2 + seed % 3; i++)
            oracle.needed |= UINT64_C(1) << hash_mix(seed * 8 + i) % count;
        assert_int_equal(reduced((struct reducer){judge, &oracle, 3}, count), oracle.needed);
    }
}

static void an_erratic_fault_gives_one_minimal_set_at_any_width(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        size_t count = 1 + hash_mix(seed) % MOST_MEMBERS;
        struct oracle oracle = {.seed = seed, .whole = (UINT64_C(1) << count) - 1};
        uint64_t found = reduced((struct reducer){judge, &oracle, 1}, count);
        assert_true(is_faulty(&oracle, found));
        for (size_t member = 0; member < count; member++)
            if (found >> member & 1)
                assert_false(is_faulty(&oracle, found & ~(UINT64_C(1) << member)));
        assert_int_equal(reduced((struct reducer){judge, &oracle, 7}, count), found);
    }
}

/* Member 5 is faulty alone but masked by 4, and 0 and 1 are faulty together. */
static bool judge_masked(void *data, struct candidate *candidates, size_t count,
                         struct error *error)
{
    (void)data, (void)error;
    for (size_t i = 0; i < count; i++) {
        uint64_t mask = mask_of(&candidates[i]);
        candidates[i].faulty = (mask & 3) == 3 || (mask & 0x30) == 0x20;
    }
    return true;
}

static void a_lone_culprit_beats_a_pair(void **state)
{
    (void)state;
    assert_int_equal(reduced((struct reducer){judge_masked, NULL, 2}, 8), 0x20);
}

static bool judge_by_weight(void *data, struct candidate *candidates, size_t count,
                            struct error *error)
{
    (void)data, (void)error;
    for (size_t i = 0; i < count; i++) {
        candidates[i].faulty = true;
        candidates[i].severity = mask_of(&candidates[i]) >> 11 & 1 ? 100 : 1;
    }
    return true;
}

static void the_more_severe_half_is_followed(void **state)
{
    (void)state;
    assert_int_equal(reduced((struct reducer){judge_by_weight, NULL, 1}, 20), 1 << 11);
}

static void a_failed_judge_leaves_a_faulty_set(void **state)
{
    (void)state;
    struct oracle oracle = {.needed = 1 << 9, .fails_after = 2};
    struct candidate set = whole_set(16);
    struct error error;
    assert_false(reduce(&set, &(struct reducer){judge, &oracle, 2}, &error));
    assert_string_equal(error.message, "stopped");
    assert_int_equal(mask_of(&set), 0xff00);
    free(set.members);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_culprit_takes_logarithmic_work),
        cmocka_unit_test(members_that_only_fail_together_are_all_found),
        cmocka_unit_test(an_erratic_fault_gives_one_minimal_set_at_any_width),
        cmocka_unit_test(a_lone_culprit_beats_a_pair),
        cmocka_unit_test(the_more_severe_half_is_followed),
        cmocka_unit_test(a_failed_judge_leaves_a_faulty_set),
    };
    return RUN_TESTS(tests);
}
