#include "support/test.h"

#include <math.h>

#define RESET "{\"reset\": [\"clang-22\", \"-Oz\", \"-c\", \"mandatory.c\"]}\n"
#define NO "{\"step\": 0}\n"

/* Leaves the replies as one JSON array. */
static void serve(struct sandbox *box, const char *options, const char *requests)
{
    write_text("requests", requests);
    shell(box, 0, "mlgodb env %s < requests | paste -s -d, | sed 's/.*/[&]/'", options);
}

static void an_episode_ends_with_the_scores_of_both_builds(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --policy never --baseline --json -- clang-22 -Oz -c mandatory.c;"
          "rm mandatory.o");
    int64_t size = integer_at(box, "size");
    int64_t plain = integer_at(box, "baseline_size");
    serve(box, "", RESET NO NO NO);
    assert_int_equal(json_array_size(json_at(box, "")), 4);
    assert_string_equal(text_at(box, "0.step_type"), "first");
    assert_string_equal(text_at(box, "0.context"), "");
    assert_string_equal(text_at(box, "0.module_name"), "clang-22 -Oz -c mandatory.c");
    assert_int_equal(integer_at(box, "0.obs.callee_users"), 2);
    assert_string_equal(text_at(box, "2.step_type"), "mid");
    assert_int_equal(integer_at(box, "2.obs_id"), 2);
    assert_string_equal(text_at(box, "3.step_type"), "last");
    assert_true(json_is_null(json_at(box, "3.obs")));
    assert_int_equal(integer_at(box, "3.score_policy.default"), size);
    assert_int_equal(integer_at(box, "3.score_default.default"), plain);
    double reward = 1 - ((double)size + 1e-4) / ((double)plain + 1e-4);
    assert_true(fabs(json_real_value(json_at(box, "3.reward.default")) - reward) < 1e-12);
    shell(box, 0, "test ! -e mandatory.o; test -z \"$(ls -A \"$TMPDIR\")\"");
}

static void bad_requests_get_errors_and_the_episode_goes_on(void **state)
{
    struct sandbox *box = *state;
    serve(box, "",
          "\xef\xbb\xbf" NO RESET "{\"step\": 2}\r\n\r\n{\"step\": \"x\"}\n{\"step\": [0, 1]}\n"
          "nonsense\n{}\n{\"reset\": \"name\"}\n{\"reset\": [1]}\n" NO NO NO "{\"step\": 0}");
    assert_contains(text_at(box, "0.error"), "send a reset");
    assert_contains(text_at(box, "2.error"), "not 2");
    assert_non_null(text_at(box, "3.error"));
    assert_non_null(text_at(box, "4.error"));
    assert_contains(text_at(box, "5.error"), "not valid JSON");
    assert_contains(text_at(box, "6.error"), "a request is");
    assert_contains(text_at(box, "7.error"), "--corpus");
    assert_contains(text_at(box, "8.error"), "list of strings");
    assert_int_equal(integer_at(box, "9.obs_id"), 1);
    assert_string_equal(text_at(box, "11.step_type"), "last");
    assert_contains(text_at(box, "12.error"), "the episode is over");
}

static void a_line_past_the_limit_is_refused_once(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "{ head -c 9000000 /dev/zero | tr '\\0' x; echo; echo '{}'; } | mlgodb env");
    assert_contains(box->out, "4 MiB\"}\n{\"error\":\"a request is");
}

static void modules_come_from_a_corpus_and_may_ask_nothing_or_fail(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir -p sets/small-v0; cd sets/small-v0; cp ../../mandatory.c .;"
          "echo 'int x;' > none.c; echo 'int x = ;' > bad.c");
    serve(box, "--corpus sets --sites",
          "{\"reset\": \"benchmark://small-v0/mandatory\"}\n{\"reset\": \"small-v0/none.c\"}\n"
          "{\"reset\": \"small-v0/bad\"}\n{\"reset\": \"absent\"}\n"
          "{\"reset\": [\"clang-22\", \"-O2\", \"-c\", \"absent.c\"]}\n" RESET);
    assert_string_equal(text_at(box, "0.module_name"), "small-v0/mandatory.c");
    assert_string_equal(text_at(box, "0.site.callee"), "call");
    assert_string_equal(text_at(box, "1.step_type"), "last");
    assert_true(json_real_value(json_at(box, "1.reward.default")) == 0);
    assert_string_equal(text_at(box, "2.step_type"), "last");
    assert_contains(text_at(box, "2.error"), "expected expression");
    assert_contains(text_at(box, "3.error"), "no module 'absent'");
    assert_contains(text_at(box, "4.error"), "absent.c");
    assert_string_equal(text_at(box, "5.step_type"), "first");
}

static void a_score_gives_the_contexts(void **state)
{
    struct sandbox *box = *state;
    write_text("score.sh", "echo calls \"$(llvm-nm-22 \"$1\" | grep -c call)\"; echo fixed 2.5\n");
    serve(box, "--score 'sh score.sh'", RESET NO NO NO);
    assert_int_equal(json_object_size(json_at(box, "3.reward")), 2);
    assert_int_equal(integer_at(box, "3.score_policy.calls"), 1);
    assert_int_equal(integer_at(box, "3.score_default.calls"), 0);
    assert_true(json_real_value(json_at(box, "3.score_policy.fixed")) == 2.5);
}

static void the_size_cap_is_kept_and_old_compilers_are_corrected(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "cp \"$TESTS/data/capped.c\" .");
    serve(box, "",
          "{\"reset\": [\"clang-19\", \"-O2\", \"-c\", \"capped.c\"]}\n"
          "{\"step\": 0}\n{\"reset\": [\"clang-22\", \"-O2\", \"-c\", \"capped.c\"]}\n"
          "{\"step\": 1}\n{\"step\": 1}\n{\"step\": 1}\n{\"step\": 1}\n");
    assert_true(json_is_true(json_at(box, "6.capped")));
    assert_int_equal(integer_at(box, "0.obs.inlining_default"), 1);
    assert_int_equal(integer_at(box, "0.obs.callee_basic_block_count"),
                     integer_at(box, "2.obs.callee_basic_block_count"));
}

static void the_example_client_plays_both_kinds_of_advisor(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "python3 \"$TESTS/../src/examples/env_client.py\" clang-22 -Oz -c mandatory.c");
    assert_true(json_real_value(json_at(box, "reward.default")) > 0);
    write_text("evict.py", "import json\n"
                           "from env_client import Environment\n"
                           "environment = Environment('--advisor', 'evict')\n"
                           "step = environment.reset(['clang-22', '-O2', '-c', 'pressure.c'])\n"
                           "try:\n"
                           "    environment.step(step['obs']['mask'].index(0))\n"
                           "except RuntimeError:\n"
                           "    while step['step_type'] != 'last':\n"
                           "        step = environment.step(step['default'])\n"
                           "print(json.dumps(step))\n"
                           "environment.close()\n");
    shell(box, 0, "PYTHONPATH=\"$TESTS/../src/examples\" python3 -B evict.py");
    assert_in_range(integer_at(box, "score_policy.f"), 1, integer_at(box, "score_policy.default"));
    assert_true(json_is_real(json_at(box, "reward.f")));
}

static void a_signal_ends_the_compiler(void **state)
{
    struct sandbox *box = *state;
    write_text("requests", RESET);
    shell(box, 143,
          "mkfifo in; exec 3<> in; cat requests >&3; mlgodb env < in > replies &"
          "until test -s replies; do sleep 0.05; done; kill $!; wait $!");
    shell(box, 0, "test -z \"$(ls -A \"$TMPDIR\")\"");
}

static void the_allocation_score_rewards_each_function(void **state)
{
    struct sandbox *box = *state;
    write_text(
        "evict.py",
        "import json\n"
        "from env_client import Environment\n"
        "environment = Environment('--advisor', 'evict', '--objective', 'allocation')\n"
        "def play(choose):\n"
        "    first = step = environment.reset(['clang-22', '-O2', '-c', 'pressure.c'])\n"
        "    while step['step_type'] != 'last':\n"
        "        step = environment.step(choose(step))\n"
        "    return {'first': first, 'last': step}\n"
        "def stray(step):\n"
        "    return step['candidates'][-1]['position'] if step['obs_id'] < 40 else "
        "step['default']\n"
        "print(json.dumps({'own': play(lambda step: step['default']), 'other': play(stray)}))\n"
        "environment.close()\n");
    shell(box, 0, "PYTHONPATH=\"$TESTS/../src/examples\" python3 -B evict.py");
    assert_string_equal(text_at(box, "own.first.default_by"), "llvm");
    assert_contains(text_at(box, "own.first.range.class"), "GR");
    assert_int_equal(json_object_size(json_at(box, "own.last.reward")), 2);
    assert_true(
        json_equal(json_at(box, "own.last.score_policy"), json_at(box, "own.last.score_default")));
    assert_true(json_number_value(json_at(box, "other.last.reward.f")) != 0);
    assert_true(json_number_value(json_at(box, "other.last.reward.main")) == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(an_episode_ends_with_the_scores_of_both_builds),
        sandbox_test(bad_requests_get_errors_and_the_episode_goes_on),
        sandbox_test(a_line_past_the_limit_is_refused_once),
        sandbox_test(modules_come_from_a_corpus_and_may_ask_nothing_or_fail),
        sandbox_test(a_score_gives_the_contexts),
        sandbox_test(the_size_cap_is_kept_and_old_compilers_are_corrected),
        sandbox_test(the_example_client_plays_both_kinds_of_advisor),
        sandbox_test(a_signal_ends_the_compiler),
        sandbox_test(the_allocation_score_rewards_each_function),
    };
    return RUN_TESTS(tests);
}
