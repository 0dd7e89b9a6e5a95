/* Models that sample. tests/tools/make_sampling_models.py says what each draws. */
#include "support/log_script.h"
#include "support/script.h"

#define MODEL(name) "--policy model:$TESTS/models/sampling/" name " "
#define ALL_MODELS MODEL("inline") MODEL("evict") MODEL("priority")
#define ALL_ADVISORS "--advisor inline,evict,priority "
#define COMPILE "clang-22 -Oz -c reader.c"

/* A log of 10,000 decisions that all look the same. */
static void write_log(struct sandbox *box, const char *specs, const char *advice,
                      const char *values)
{
    char *text =
        string_format("specs = [%s]\n"
                      "advice = %s\n"
                      "values = dict(zip((s['name'] for s in specs + [advice]), [%s, 0]))\n"
                      "write('log', {'features': specs + [advice]},\n"
                      "      [Record('f', i, values, None) for i in range(10000)])",
                      specs, advice, values);
    log_script(box, text);
    free(text);
}

static void write_evictions(struct sandbox *box, const char *densities)
{
    char *values = string_format("[0, 1, 0, 1] + [0] * 28 + [1], %s", densities);
    write_log(box, "spec('mask', 'int64_t', 1, 33), spec('use_def_density', 'float', 1, 33)",
              "spec('index_to_evict')", values);
    free(values);
}

/* Each allows four standard deviations. */
#define SHARE                                                                                      \
    "from math import exp, log, sqrt\n"                                                            \
    "drawn = [float(line) for line in open('drawn')]\n"                                            \
    "assert len(drawn) == 10000\n"                                                                 \
    "def share(events, p):\n"                                                                      \
    "    events = list(events)\n"                                                                  \
    "    seen = sum(events) / len(events)\n"                                                       \
    "    assert abs(seen - p) < 4 * sqrt(p * (1 - p) / len(events)), (seen, p)\n"

static void choices_follow_the_softmax_and_are_independent(void **state)
{
    struct sandbox *box = *state;
    write_log(box, "spec('callee_users')", "spec('inlining_decision')", "3");
    shell(box, 0,
          "mlgodb eval log --seed 1 " MODEL("inline") ">drawn\n"
                                                      "mlgodb eval log --seed 2 " MODEL(
                                                          "inline") ">other");
    log_script(box, SHARE "share(drawn, 1 / 4)\n"
                          "share((a * b for a, b in zip(drawn[::2], drawn[1::2])), 1 / 16)\n"
                          "share((a * int(b) for a, b in zip(drawn, open('other'))), 1 / 16)");
    write_evictions(box, "[0, 0.5, 0, 1] + [0] * 28 + [3]");
    shell(box, 0, "mlgodb eval log --seed 1 " MODEL("evict") ">drawn");
    log_script(box,
               SHARE "weights = {1: exp(-0.5), 3: exp(-1), 32: exp(-3)}\n"
                     "assert set(drawn) == set(weights)\n"
                     "for position, weight in weights.items():\n"
                     "    share((d == position for d in drawn), weight / sum(weights.values()))");
    assert_string_equal(box->err, "");
}

static void priorities_follow_the_normal_distribution(void **state)
{
    struct sandbox *box = *state;
    write_log(box, "spec('li_size')", "spec('priority', 'float')", "24");
    shell(box, 0, "mlgodb eval log --seed 1 " MODEL("priority") ">drawn");
    log_script(box, SHARE "from statistics import NormalDist\n"
                          "for x in range(1000, 1050, 6):\n"
                          "    share((d < x for d in drawn), NormalDist(1024, 10).cdf(x))");
    shell(box, 0, "mlgodb eval log --scores " MODEL("priority") "| cut -f 2- | uniq");
    assert_string_equal(box->out, "-\t1024.0\n");
}

/* With these, the model's own mask ranks the illegal positions first. */
static void a_masked_position_is_never_drawn(void **state)
{
    static const char *const densities[] = {"[inf] * 33", "[nan] * 33"};
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(densities); i++) {
        write_evictions(box, densities[i]);
        shell(box, 0, "mlgodb eval log " MODEL("evict") "| sort -nu");
        assert_string_equal(box->out, "1\n3\n32\n");
    }
    assert_string_equal(box->err, "mlgodb: warning: the model's scores were NaN in 10000 "
                                  "decisions, first in decision 0\n");
}

static void each_compile_draws_a_seed_that_repeats_it(void **state)
{
    struct sandbox *box = *state;
    int64_t seeds[2];
    for (size_t i = 0; i < COUNT_OF(seeds); i++) {
        shell(box, 0,
              "mlgodb run --json --trace %zu " ALL_ADVISORS ALL_MODELS
              "-- clang-22 -O2 -c pressure.c -o %zu.o",
              i, i);
        seeds[i] = integer_at(box, "seed");
        shell(box, 0, "mlgodb eval %zu --json " ALL_MODELS, i);
        assert_int_equal(integer_at(box, "differences"), 0);
    }
    assert_true(seeds[0] != seeds[1]);
    shell(box, 0, "mlgodb eval 0 --json --seed %lld " ALL_MODELS, (long long)seeds[1]);
    assert_true(integer_at(box, "differences") > 0);
    shell(box, 0,
          "mlgodb run --trace again --seed %lld " ALL_ADVISORS ALL_MODELS
          "-- clang-22 -O2 -c pressure.c\n"
          "cmp pressure.o 0.o; mlgodb diff again 0; mlgodb verify 0\n"
          "clang-22 0.o -o advised; clang-22 -O2 pressure.c -o plain; cmp <(./plain) <(./advised)\n"
          "mlgodb pack 0 -o packed; mlgodb eval packed --json " ALL_MODELS ">json",
          (long long)seeds[0]);
    shell(box, 0, "cat json");
    assert_int_equal(integer_at(box, "differences"), 0);
    shell(box, 2, "mlgodb run --seed soon " MODEL("inline") "-- " COMPILE);
    assert_contains(box->err, "--seed needs a 64-bit integer, not 'soon'");
}

/* All but the advice given by hand must be the model's, with the trace's seed. */
static void assert_only_differences(struct sandbox *box, int64_t count)
{
    shell(box, 0, "mlgodb eval t --json " MODEL("inline"));
    assert_true(integer_at(box, "decisions") > 5);
    assert_int_equal(integer_at(box, "differences"), count);
}

static void side_runs_and_later_sessions_draw_the_same(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, "debug --seed 3 --trace t " MODEL("inline") "-- " COMPILE, "step 3");
    script(box, 0, "replay t " MODEL("inline"), "goto 3;continue");
    assert_only_differences(box, 0);
    shell(box, 0, "mlgodb dump t --format jsonl --where 'index == 2'");
    const char *other = integer_at(box, "advice") ? "no" : "yes";

    char *commands = string_format("goto 2;whatif;advise %s;continue", other);
    script(box, 0, "replay t " MODEL("inline"), commands);
    char *predicted = string_copy(box->out);
    assert_only_differences(box, 1);
    shell(box, 0, "mlgodb verify t >&2; mlgodb run --json --policy trace:t -- " COMPILE);
    char *size = string_format("if %s: %lld", other, (long long)integer_at(box, "size"));
    assert_contains(predicted, size);
    free(commands);
    free(predicted);
    free(size);
}

static void going_back_draws_the_same(void **state)
{
    static const char *const ways[] = {"", "--no-checkpoints --no-plugin "};
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --seed 7 --trace straight " MODEL("inline") "-- " COMPILE " -o straight.o");
    shell(box, 0, "mlgodb dump straight --format jsonl --where 'index == 1'");
    bool inlined = integer_at(box, "advice");
    char *commands = string_format("step;advise %s;step 4;goto 1;advise %s;continue",
                                   inlined ? "no" : "yes", inlined ? "yes" : "no");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        char *arguments = string_format("debug --seed 7 %s" MODEL("inline") "-- " COMPILE, ways[i]);
        script(box, 0, arguments, commands);
        shell(box, 0, "cmp reader.o straight.o; rm reader.o");
        free(arguments);
    }
    free(commands);
}

static void a_corpus_repeats_with_a_seed(void **state)
{
    struct sandbox *box = *state;
    write_text("compile_commands.json", "[{\"file\": \"reader.c\", \"command\": \"" COMPILE "\"}]");
    shell(box, 0,
          "mlgodb run --seed 7 --trace alone " MODEL(
              "inline") "-- " COMPILE "\n"
                        "mlgodb corpus . --seed 7 --out results " MODEL("inline"));
    shell(box, 0, "mlgodb diff alone results/reader.c.trace");
    shell(box, 0, "mlgodb corpus . --seed 8 --out results " MODEL("inline"));
    assert_lacks(box->err, "reused");
    shell(box, 1, "mlgodb diff alone results/reader.c.trace");
    /* Without one, each module has its own, and a run can still be resumed. */
    for (int i = 0; i < 2; i++)
        shell(box, 0, "mlgodb corpus . --out drawn " MODEL("inline"));
    assert_contains(box->err, "reused 1 of 1");
    shell(box, 0, "mlgodb eval drawn --json " MODEL("inline"));
    assert_int_equal(integer_at(box, "differences"), 0);
}

static void scores_are_those_before_the_draw(void **state)
{
    struct sandbox *box = *state;
    write_log(box, "spec('callee_users')", "spec('inlining_decision')", "3");
    shell(box, 0, "mlgodb eval log --scores " MODEL("inline") "| sort -u | cut -c -8");
    assert_string_equal(box->out, "0\t1.0986\n1\t1.0986\n");
    script(box, 0, "replay log " MODEL("inline"), "explain");
    assert_contains(box->out, "scores: (before sampling) no 0  yes -1.099; margin 1.099\n");
    script(box, 0, "replay log " MODEL("inline"), "screenshot -");
    assert_contains(box->out, "(before sampling) no 0  yes -1.099");

    /* explain takes up a recorded model only if it gives the recorded advice. */
    shell(box, 0, "mlgodb run " MODEL("inline") "-- " COMPILE "; mlgodb explain --json");
    assert_string_equal(text_at(box, "features.0.name"), "callee_users");
    assert_true(json_number_value(json_at(box, "features.1.effect")) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(choices_follow_the_softmax_and_are_independent),
        sandbox_test(priorities_follow_the_normal_distribution),
        sandbox_test(a_masked_position_is_never_drawn),
        sandbox_test(each_compile_draws_a_seed_that_repeats_it),
        sandbox_test(side_runs_and_later_sessions_draw_the_same),
        sandbox_test(going_back_draws_the_same),
        sandbox_test(a_corpus_repeats_with_a_seed),
        sandbox_test(scores_are_those_before_the_draw),
    };
    return RUN_TESTS(tests);
}
