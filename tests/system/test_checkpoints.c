/* Checkpoints of real compilers, with re-execution as the oracle. */
#include "support/test.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "support/run_host.h"

enum {
    ALL_ADVISORS = ADVISOR_BIT(ADVISOR_UNKNOWN) - 1
};

struct walk {
    struct run_host host;
    struct checkpoints *pool;
    struct timeline *timeline;
    struct decision decision;
    struct buffer choices;
};

static void walk_begin(struct walk *walk, const char *command, unsigned advisors)
{
    *walk = (struct walk){0};
    run_host_plan(&walk->host, command, (struct recording){.advisors = advisors});
    walk->host.options.sites = true;
    walk->pool = checkpoints_new(walk->host.options.loop);
    walk->timeline = timeline_create(NULL, false, plan_recording(walk->host.options.plan), NULL);
    assert_non_null(walk->timeline);
    run_host_resume(&walk->host, walk->pool, walk->timeline, 0);
}

static void walk_end(struct walk *walk)
{
    run_host_release(&walk->host, walk->pool);
    assert_true(timeline_close(walk->timeline, NULL));
    decision_release(&walk->decision);
    buffer_release(&walk->choices);
    assert_true(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

/* Confirms the waiting decision if it is known, and gives the recorded or else random advice. */
static void walk_step(struct walk *walk, uint64_t dice, bool wanted)
{
    struct run_host *host = &walk->host;
    const struct observation *seen = host->observation;
    if (host->index == timeline_count(walk->timeline))
        assert_true(timeline_observe(walk->timeline, seen, NULL));
    assert_true(timeline_get(walk->timeline, host->index, &walk->decision, NULL));
    assert_string_equal(seen->context, walk->decision.context);
    assert_int_equal(seen->number, walk->decision.observation);
    assert_memory_equal(seen->bytes, walk->decision.raw, seen->schema->header.observation_size);
    checkpoints_offer(walk->pool, host->run, timeline_path_hash(walk->timeline, host->index),
                      wanted);
    const void *advice = walk->decision.advice;
    if (!advice) {
        buffer_clear(&walk->choices);
        size_t count =
            seen->schema->advisor->alternatives(seen->schema, seen->bytes, NULL, &walk->choices);
        advice = walk->choices.data + hash_mix(dice) % count * seen->schema->advice->size;
        assert_true(timeline_advise(walk->timeline, advice, NULL, "random", NULL));
    }
    run_host_answer(host, advice);
}

static void walk_to_end(struct walk *walk, uint64_t seed, int64_t wanted_every)
{
    while (run_host_next(&walk->host))
        walk_step(walk, (seed << 32) + (uint64_t)walk->host.index,
                  walk->host.index % wanted_every == 0);
    if (!outcome_succeeded(walk->host.outcome))
        fail_msg("status %d: %s", walk->host.outcome->status, buffer_text(&walk->host.printed[2]));
    assert_int_equal(walk->host.index + 1, timeline_count(walk->timeline));
}

static void assert_same_as_real_run(struct walk *walk)
{
    struct outcome *forked = outcome_copy(walk->host.outcome);
    struct strings sites = {0};
    strings_add_all(&sites, &walk->host.sites);
    run_host_start(&walk->host, ROLE_REAL);
    walk_to_end(walk, 0, 1);
    assert_true(*forked->digest.text);
    assert_string_equal(forked->digest.text, walk->host.outcome->digest.text);
    for (size_t i = 0; i < sites.count; i++)
        assert_true(strings_contain(&walk->host.sites, sites.items[i]));
    strings_release(&sites);
    outcome_free(forked);
}

static void branch_at_random(const char *command, unsigned advisors, uint64_t branches)
{
    struct walk walk;
    walk_begin(&walk, command, advisors);
    walk_to_end(&walk, 0, 7);
    for (uint64_t seed = 1; seed <= branches; seed++) {
        /* Ever earlier, so that the last forks come before the allocator opens its channels. */
        int64_t span = timeline_count(walk.timeline) >> (2 * (seed - 1));
        int64_t index = (int64_t)(hash_mix(seed) % (uint64_t)(span + 1)) * 9 / 10;
        assert_true(timeline_start_branch(walk.timeline, index, NULL));
        int64_t nearest = checkpoints_find(walk.pool, ROLE_SIDE, walk.timeline, index);
        assert_in_range(nearest, 0, index);
        run_host_resume(&walk.host, walk.pool, walk.timeline, index);
        assert_true(run_host_next(&walk.host));
        assert_int_equal(walk.host.index, nearest);
        walk_to_end(&walk, seed, 7);
        assert_same_as_real_run(&walk);
    }
    assert_null(checkpoints_refusal(walk.pool));
    walk_end(&walk);
}

static void forks_of_clang_build_what_a_real_run_builds(void **state)
{
    shell(*state, 0, "cat mandatory.c pressure.c >both.c");
    branch_at_random("clang-22 -O2 -g -gsplit-dwarf -c both.c", ALL_ADVISORS, 6);
    branch_at_random("clang-19 -O2 -c both.c", ALL_ADVISORS, 2);
}

static void forks_of_opt_and_llc_keep_their_open_outputs(void **state)
{
    shell(*state, 0,
          "cat mandatory.c pressure.c | clang-22 -O2 -Xclang -disable-llvm-passes -emit-llvm "
          "-x c -c - -o raw.bc; opt-22 -O2 raw.bc -o fast.bc");
    branch_at_random("opt-22 '-passes=default<O2>' raw.bc -o out.bc", 0, 2);
    branch_at_random("llc-22 -O2 fast.bc -o -", 0, 2);
}

static void write_calls(struct sandbox *box, int count)
{
    shell(box, 0,
          "{ echo 'int sink(int); int f(int x) { return sink(x) + 1; }';"
          "  for i in $(seq %d); do echo \"int g$i(int x) { return f(x); }\"; done; } >calls.c",
          count);
}

static int64_t count_children(struct sandbox *box)
{
    shell(box, 0, "ps --ppid %d -o pid= | wc -l", (int)getpid());
    return strtol(box->out, NULL, 10);
}

static void a_scout_can_restart_at_every_decision_and_learn_each_site_at_once(void **state)
{
    enum {
        CALLS = 400
    };
    struct walk walk;
    write_calls(*state, CALLS);
    walk_begin(&walk, "clang-22 -O1 -c calls.c", 0);
    walk.host.options.prompt_sites = true;
    for (int64_t index = 0; index < CALLS - 1; index++) {
        assert_true(run_host_next(&walk.host));
        assert_int_equal(walk.host.index, index ? index - 1 : 0);
        while (walk.host.index <= index) {
            walk_step(&walk, (uint64_t)index, walk.host.index == index);
            assert_true(run_host_next(&walk.host));
        }
        char *site = string_format("%lld g%lld>f ", (long long)index, (long long)index + 1);
        assert_contains(walk.host.sites.items[walk.host.sites.count - 1], site);
        free(site);
        run_host_resume(&walk.host, walk.pool, walk.timeline, index);
    }
    assert_in_range(count_children(*state), 2, 150);
    walk_to_end(&walk, 0, CALLS);
    assert_same_as_real_run(&walk);
    walk_end(&walk);
}

static int64_t gap_before(struct walk *walk, int64_t index)
{
    return index - checkpoints_find(walk->pool, ROLE_SIDE, walk->timeline, index);
}

static void the_pool_is_bounded_and_densest_at_the_focus(void **state)
{
    struct walk walk;
    write_calls(*state, 1500);
    walk_begin(&walk, "clang-22 -O1 -c calls.c", 0);
    checkpoints_focus(walk.pool, 300);
    walk_to_end(&walk, 0, 2);
    assert_in_range(checkpoints_count(walk.pool), 4, 128);
    int64_t near = 0;
    int64_t far = 0;
    for (int64_t offset = -100; offset < 100; offset++) {
        near += gap_before(&walk, 300 + offset);
        far += gap_before(&walk, 1200 + offset);
    }
    assert_true(near < far);
    assert_in_range(gap_before(&walk, 1200), 0, 400);
    walk_end(&walk);
}

static void a_known_state_is_not_forked_again(void **state)
{
    (void)state;
    struct walk walk;
    walk_begin(&walk, "clang-22 -O2 -c mandatory.c", 0);
    walk_to_end(&walk, 0, 1);
    assert_int_equal(checkpoints_count(walk.pool), timeline_count(walk.timeline));
    run_host_resume(&walk.host, walk.pool, walk.timeline, 0);
    walk_to_end(&walk, 0, 1);
    assert_int_equal(checkpoints_count(walk.pool), timeline_count(walk.timeline));
    assert_int_equal(checkpoints_find(walk.pool, ROLE_TWIN, walk.timeline, 2), -1);
    walk_end(&walk);
}

static void dead_copies_are_reported_and_dead_checkpoints_replaced(void **state)
{
    struct walk walk;
    walk_begin(&walk, "clang-22 -O2 -c mandatory.c", 0);
    walk_to_end(&walk, 0, 1);
    run_host_resume(&walk.host, walk.pool, walk.timeline, 2);
    assert_true(run_host_next(&walk.host));
    assert_int_equal(walk.host.index, 2);
    shell(*state, 0,
          "kill -9 $(ps --ppid %d -o pid=,args= | awk '/^ *[0-9]+ [^ ]*clang/ {print $1}')",
          (int)getpid());
    while (!walk.host.outcome)
        loop_once(walk.host.options.loop, -1);
    assert_int_equal(walk.host.outcome->status, 128 + SIGKILL);
    run_host_resume(&walk.host, walk.pool, walk.timeline, 2);
    assert_true(run_host_next(&walk.host));
    assert_int_equal(walk.host.index, 0);
    walk_to_end(&walk, 0, 1);
    walk_end(&walk);
}

static void assert_refused(const char *command, const char *reason)
{
    struct walk walk;
    walk_begin(&walk, command, 0);
    walk_to_end(&walk, 0, 1);
    assert_int_equal(checkpoints_count(walk.pool), 0);
    assert_non_null(checkpoints_refusal(walk.pool));
    assert_contains(checkpoints_refusal(walk.pool), reason);
    run_host_resume(&walk.host, walk.pool, walk.timeline, 2);
    walk_to_end(&walk, 0, 1);
    assert_same_as_real_run(&walk);
    walk_end(&walk);
}

static void unsafe_programs_are_re_executed(void **state)
{
    write_text("wrap.c", "#include <unistd.h>\n"
                         "int main(int n, char **v) { *v = \"opt-22\"; return execvp(*v, v); }\n");
    shell(*state, 0,
          "clang-22 -O2 -Xclang -disable-llvm-passes -emit-llvm -c mandatory.c;"
          "mkdir static asan plain script; gcc -static wrap.c -o static/opt;"
          "gcc -fsanitize=address wrap.c -o asan/opt; gcc wrap.c -o plain/opt;"
          "printf '#!/bin/sh\\nopt-22 \"$@\"' >script/opt; chmod +x script/opt");
    const char *cases[][2] = {
        {"static", "static"}, {"asan", "sanitizer"}, {"plain", "library"}, {"script", "script"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *command = string_format("%s/opt -O2 mandatory.bc -o out.bc", cases[i][0]);
        assert_refused(command, cases[i][1]);
        free(command);
    }
}

static void a_preload_of_the_user_stays_and_its_thread_forbids_forks(void **state)
{
    write_text("thread.c", "#include <pthread.h>\n#include <unistd.h>\n"
                           "static void *rest(void *p) { for (;;) pause(); }\n"
                           "__attribute__((constructor)) static void start(void)\n"
                           "{ pthread_t thread; pthread_create(&thread, 0, rest, 0); }\n");
    shell(*state, 0, "gcc -shared -fPIC -pthread thread.c -o thread.so");
    setenv("LD_PRELOAD", "./thread.so", 1);
    assert_refused("clang-22 -O2 -c mandatory.c", "threads");
    unsetenv("LD_PRELOAD");
}

static void a_compile_goes_without_the_library_where_it_cannot_load(void **state)
{
    struct sandbox *box = *state;
    static const char *const cases[][2] = {
        {"ulimit -n 100", "open files"},
        {"export ASAN_OPTIONS=detect_leaks=0 LD_PRELOAD=$(gcc -print-file-name=libasan.so)",
         "sanitizer"}};
    shell(box, 0, "clang-22 -O2 -c mandatory.c -o plain.o; mlgodb doctor clang-22");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(box, 0,
              "%s; mlgodb run -- clang-22 -O2 -c mandatory.c; cmp mandatory.o plain.o\n"
              "mlgodb --batch --ex whatif --ex 'info checkpoints' -- clang-22 -O2 -c mandatory.c",
              cases[i][0]);
        assert_contains(box->out, cases[i][1]);
    }
}

static void the_library_is_found_in_a_prefix_of_any_name(void **state)
{
    struct sandbox *box = *state;
    const char *session = "TMPDIR=\"$PWD/a b:é\" 'a b:é/bin/mlgodb' --batch --ex 'print callee' "
                          "--ex 'info checkpoints' -- clang-22 -O2 -c mandatory.c";
    shell(box, 0,
          "mkdir -p 'a b:é'/{bin,lib/mlgodb}; cp \"$(which mlgodb)\" 'a b:é/bin';"
          "cp \"$(which mlgodb)-preload.so\" 'a b:é/lib/mlgodb'; %s",
          session);
    assert_contains(box->out, "call\ncheckpoints parked: ");
    assert_lacks(box->out, "parked: 0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(forks_of_clang_build_what_a_real_run_builds),
        sandbox_test(forks_of_opt_and_llc_keep_their_open_outputs),
        sandbox_test(a_scout_can_restart_at_every_decision_and_learn_each_site_at_once),
        sandbox_test(the_pool_is_bounded_and_densest_at_the_focus),
        sandbox_test(a_known_state_is_not_forked_again),
        sandbox_test(dead_copies_are_reported_and_dead_checkpoints_replaced),
        sandbox_test(unsafe_programs_are_re_executed),
        sandbox_test(a_preload_of_the_user_stays_and_its_thread_forbids_forks),
        sandbox_test(a_compile_goes_without_the_library_where_it_cannot_load),
        sandbox_test(the_library_is_found_in_a_prefix_of_any_name),
    };
    return RUN_TESTS(tests);
}
