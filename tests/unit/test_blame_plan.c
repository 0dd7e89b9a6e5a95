#include <math.h>

#include "../../src/search/blame_plan.h"
#include "mlgodb/base/hash.h"
#include "support/test.h"

static void set_up(struct blame_plan *plan, size_t count, size_t groups, uint64_t seed)
{
    struct suspect *suspects = memory_allocate(count, sizeof *suspects);
    for (size_t i = 0; i < count; i++)
        suspects[i] =
            (struct suspect){.index = (int64_t)i,
                             .group = i % groups,
                             .weight = seed ? pow(10, (double)(hash_mix(seed + i) % 5)) : 1};
    blame_plan_set_up(plan, suspects, count);
}

static void each_suspect_and_group_is_measured_once_even_if_trials_fail(void **state)
{
    (void)state;
    for (size_t count = 1; count <= 120; count++) {
        struct blame_plan plan;
        size_t groups = 1 + hash_mix(count) % count;
        int alone[120] = {0};
        int together[120] = {0};
        set_up(&plan, count, groups, count % 3 * count);
        for (ptrdiff_t next; (next = blame_plan_next(&plan)) >= 0;) {
            const struct batch *batch = &plan.batches[next];
            const struct suspect *first = &plan.suspects[batch->start];
            alone[first->index] += batch->end - batch->start == 1;
            together[first->group] += blame_plan_is_group(&plan, batch);
            blame_plan_enter(&plan, (size_t)next,
                             next % 5 ? (double)(hash_mix((uint64_t)next) % 9) - 4 : NAN);
        }
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(alone[i], 1);
            assert_int_equal(together[i], i < groups);
        }
        assert_true(plan.batch_count < 2 * count);
        blame_plan_release(&plan);
    }
}

static void a_costly_one_of_thousands_is_reached_in_few_trials(void **state)
{
    (void)state;
    for (int64_t costly = 0; costly < 4000; costly += 397) {
        struct blame_plan plan;
        set_up(&plan, 4000, 250, 0);
        int trials = 0;
        for (bool found = false; !found; trials++) {
            ptrdiff_t next = blame_plan_next(&plan);
            assert_true(next >= 0);
            const struct batch *batch = &plan.batches[next];
            double saving = 0;
            for (size_t i = batch->start; i < batch->end; i++)
                saving += plan.suspects[i].index == costly ? 500 : 0.25;
            found = saving == 500;
            blame_plan_enter(&plan, (size_t)next, saving);
        }
        assert_in_range(trials, 1, 30);
        blame_plan_release(&plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_suspect_and_group_is_measured_once_even_if_trials_fail),
        cmocka_unit_test(a_costly_one_of_thousands_is_reached_in_few_trials),
    };
    return RUN_TESTS(tests);
}
