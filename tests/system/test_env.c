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

static void play(struct sandbox *box, const char *script)
{
    write_text("play.py", script);
    shell(box, 0, "PYTHONPATH=\"$TESTS/../src/examples\" python3 -B play.py");
}

static void the_plain_build_is_made_once_until_an_input_changes(void **state)
{
    struct sandbox *box = *state;
    play(box,
         "import json, os\n"
         "from env_client import Environment\n"
         "os.makedirs('set'); os.makedirs('early')\n"
         "def write(path, count):\n"
         "    open(path, 'w').write('char table[%d] = {1};' % count)\n"
         "open('a.c', 'w').write('#include <a.h>')\n"
         "write('a.h', 1); write('set/b.c', 1)\n"
         "open('score.sh', 'w').write('echo >> %s/count; stat -c \"size %%s\" $1' % os.getcwd())\n"
         "environment = Environment('--corpus', 'set', '--score', 'sh score.sh')\n"
         "builds = []\n"
         "def play(target):\n"
         "    last = environment.reset(target)\n"
         "    assert last['score_policy'] == last['score_default'], last\n"
         "    builds.append(os.path.getsize('count') - sum(builds))\n"
         "a = ['clang-22', '-O2', '-Iearly', '-I.', '-c', 'a.c']\n"
         "play(a); play('b'); play(a); play('b')\n"
         "write('a.h', 500); play(a); play(a)\n"
         "write('early/a.h', 900); play(a); play(a)\n"
         "write('set/b.c', 500); play('b'); play('b')\n"
         "print(*builds, *environment.modules())\n"
         "environment.close()\n");
    assert_string_equal(box->out, "2 2 1 1 2 1 2 1 2 1 b.c\n");
}

static void a_restored_episode_is_like_a_fresh_one(void **state)
{
    play(*state,
         "from env_client import Environment\n"
         "def finish(step, stray):\n"
         "    seen = [step]\n"
         "    while step['step_type'] != 'last':\n"
         "        legal = [i for i, on in enumerate(step['obs'].get('mask', [1, 1])) if on]\n"
         "        other = next((i for i in legal if i != step['default']), legal[0])\n"
         "        step = environment.step(other if len(seen) <= stray else step['default'])\n"
         "        seen.append(step)\n"
         "    return seen\n"
         "for command, options in [('22 -Oz mandatory.c', '--sites'), ('19 -Oz mandatory.c', ''),\n"
         "                         ('22 -Oz mandatory.c', '--no-checkpoints'),\n"
         "                         ('22 -O2 pressure.c', '--advisor=evict')]:\n"
         "    command = ('clang-' + command + ' -c').split()\n"
         "    environment = Environment(*options.split())\n"
         "    def begin():\n"
         "        return environment.step(environment.reset(command)['default'])\n"
         "    fresh = [finish(begin(), stray) for stray in (0, 2)]\n"
         "    assert fresh[0] != fresh[1]\n"
         "    begin()\n"
         "    snapshot = environment.snapshot()\n"
         "    for stray in (2, 0, 2):\n"
         "        assert finish(environment.restore(snapshot), stray) == fresh[stray // 2]\n"
         "    environment.reset(command + ['-DOTHER'])\n"
         "    assert finish(environment.restore(snapshot), 0) == fresh[0]\n"
         "    environment.close()\n");
    shell(*state, 0, "test -z \"$(ls -A \"$TMPDIR\")\"");
}

static void only_the_snapshots_used_last_are_kept(void **state)
{
    struct sandbox *box = *state;
    write_text("first", "{\"snapshot\": true}\n{\"spec\": true}\n{\"modules\": true}\n" RESET);
    write_text("last", "{\"restore\": 1}\n{\"snapshot\": true}\n{\"restore\": 2}\n"
                       "{\"restore\": 1}\n{\"restore\": 258}\n{\"spec\": true}\n");
    shell(box, 0,
          "{ cat first; seq 256 | sed 's,.*,{\"snapshot\": true},'; cat last; } | mlgodb env |"
          "sed 5,260d | paste -s -d, | sed 's/.*/[&]/'");
    assert_contains(text_at(box, "0.error"), "send a reset");
    assert_contains(text_at(box, "1.error"), "first decision");
    assert_contains(text_at(box, "2.error"), "--corpus");
    assert_int_equal(integer_at(box, "5.snapshot"), 257);
    assert_contains(text_at(box, "6.error"), "snapshot 2 is gone");
    assert_true(json_equal(json_at(box, "7"), json_at(box, "3")));
    assert_contains(text_at(box, "8.error"), "restore takes");
    assert_string_equal(text_at(box, "9.spec.inline.advice.name"), "inlining_decision");
    assert_int_equal(json_array_size(json_at(box, "9.spec.inline.features")),
                     json_object_size(json_at(box, "3.obs")));
}

static void episodes_leave_traces_that_can_be_run_again(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mkdir out; echo mine > out/command.1.trace");
    serve(box, "--out out",
          RESET NO "{\"snapshot\": true}\n{\"restore\": 1}\n{\"restore\": 1}\n" NO NO);
    assert_string_equal(text_at(box, "6.trace"), "out/command.4.trace");
    shell(box, 0,
          "grep -q mine out/command.1.trace && mlgodb verify out/command.4.trace &&"
          "mlgodb replay --batch --ex 'goto 1' out/command.2.trace &&"
          "test $(mlgodb dump --format jsonl out/command.4.trace | grep -c '\"callee\":\"') = 3");
    shell(box, 2, "mlgodb env --out out/command.1.trace < /dev/null");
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
        sandbox_test(the_plain_build_is_made_once_until_an_input_changes),
        sandbox_test(a_restored_episode_is_like_a_fresh_one),
        sandbox_test(only_the_snapshots_used_last_are_kept),
        sandbox_test(episodes_leave_traces_that_can_be_run_again),
    };
    return RUN_TESTS(tests);
}
