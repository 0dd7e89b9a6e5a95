/* Each kind of policy, answering a real clang. */
#include "support/script.h"

#define ALL_ADVISORS "--advisor inline,evict,priority "
#define EXAMPLE "exec:python3 $TESTS/../src/examples/policy.py"

static const char calls_source[] = "int out(int);\n"
                                   "static int small(int x) { return out(x) + 1; }\n"
                                   "static int other(int x) { return out(x) * 3; }\n"
                                   "int f(int x) {\n"
                                   "    x += small(x);\n"
                                   "    x += other(x);\n"
                                   "    x += small(x);\n"
                                   "    return x;\n"
                                   "}\n"
                                   "int g(int x) { return other(x) ^ small(x); }\n";

/* The latest trace, as "callee=advice" for each decision. */
static void assert_advice(struct sandbox *box, const char *expected)
{
    shell(box, 0,
          "mlgodb dump --format jsonl | sed -E "
          "'s/.*\"callee\":\"([^\"]*)\".*\"advice\":(.).*/\\1=\\2/' "
          "| xargs printf '%%s '");
    assert_string_equal(box->out, expected);
}

static void simple_policies_answer_the_inliner(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", calls_source);
    shell(box, 0, "mlgodb run --policy never -- clang-22 -O2 -c a.c; llvm-nm-22 a.o");
    assert_contains(box->out, "t small");
    assert_advice(box, "small=0 other=0 small=0 other=0 small=0 ");
    shell(box, 0, "mlgodb run --policy always -- clang-22 -Oz -c a.c; llvm-nm-22 a.o");
    assert_lacks(box->out, "small");
    shell(box, 0,
          "mlgodb run --policy default -- clang-22 -Oz -c a.c\n"
          "clang-22 -Oz -c a.c -o plain.o; cmp a.o plain.o");
}

static void allocator_policies_keep_the_program_right(void **state)
{
    static const char *const policies[] = {
        "--policy first-legal",
        "--policy random:7",
        "--policy 'evict=expr:argmin(use_def_density)' --policy 'expr:li_size + stage + weight'",
        "--policy model:$TESTS/models/evict --policy model:$TESTS/models/priority "
        "--policy model:$TESTS/models/inline",
        "--policy \"" EXAMPLE "\"",
    };
    struct sandbox *box = *state;
    shell(box, 0, "clang-22 -O2 pressure.c -o plain; ./plain >checksum");
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        shell(box, 0,
              "mlgodb run " ALL_ADVISORS "%s -- clang-22 -O2 -c pressure.c\n"
              "clang-22 pressure.o -o advised; ./advised | cmp - checksum\n"
              "mlgodb dump --format jsonl --advisor evict",
              policies[i]);
        assert_contains(box->out, "\"by\"");
        assert_lacks(box->out, "\"by\":\"default\"");
    }
}

static void an_expression_reads_the_site(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", calls_source);
    shell(box, 0,
          "mlgodb run --policy 'expr:callee ~ \"sm*\" && line != 5' -- clang-22 -O2 -c a.c");
    assert_advice(box, "small=0 other=0 small=1 other=0 small=1 ");
    write_text("b.cpp", "namespace n { inline int f(int x) { return x + 1; } }\n"
                        "inline int f(long x) { return x * 3; }\n"
                        "int g(int x) { return n::f(x) + f(x); }\n");
    shell(box, 0, "mlgodb run --policy 'expr:callee ~ \"n::*\"' -- clang++-19 -O2 -c b.cpp");
    assert_advice(box, "_ZN1n1fEi=1 _Z1fl=0 ");
}

/* A later answer by hand puts a table of choices in front of the policy. */
static void a_trial_behind_choices_still_knows_the_variables(void **state)
{
    static const char arguments[] = "debug --no-trace --advisor evict --policy "
                                    "'expr:variable == \"\" ? default : argmax(mask)' "
                                    "-- clang-22 -O2 -c pressure.c";
    struct sandbox *box = *state;
    script(box, 0, arguments, "step 20;print suggested;continue;goto 5;whatif");
    char *alone = string_copy(box->out);
    char *commands = string_format("step 20;print suggested;advise %ld;continue;goto 5;whatif",
                                   strtol(alone, NULL, 10));
    script(box, 0, arguments, commands);
    assert_contains(alone, "the present choice");
    assert_string_equal(box->out, alone);
    free(alone);
    free(commands);
}

static void a_failing_expression_stops_the_compile(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", calls_source);
    shell(box, 125, "mlgodb run --policy 'expr:0 / (2 - index)' -- clang-22 -O2 -c a.c");
    assert_contains(box->err, "decision 2");
    assert_contains(box->err, "column 3: division by zero");
    shell(box, 125, "mlgodb run --policy expr:no_such_feature -- clang-22 -O2 -c a.c");
    assert_contains(box->err, "column 1: unknown name 'no_such_feature'");
    shell(box, 0, "test ! -e a.o");
}

static void recorded_choices_survive_an_edit(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", calls_source);
    shell(box, 0,
          "mlgodb run --trace old --policy 'expr:line != 7 && line != 10' -- "
          "clang-22 -O2 -c a.c; mv a.o old.o");
    shell(box, 0, "mlgodb run --policy trace:old -- clang-22 -O2 -c a.c; cmp a.o old.o");
    assert_lacks(box->err, "recorded");
    /* Every line moves, a call comes in front, and g goes. */
    shell(box, 0,
          "sed -i '1s/$/\\n\\nstatic int new(int x) { return out(-x); }/; "
          "4s/$/ x += new(x);/; $d' a.c\n"
          "mlgodb run --policy trace:old -- clang-22 -O2 -c a.c");
    assert_contains(box->err, "2 recorded choices (2 overrides) matched nothing");
    assert_contains(box->err, "decision 3 (g -> other at a.c:10:23): no, an override");
    assert_contains(box->err, "1 decision had no recorded choice");
    assert_advice(box, "new=1 small=1 other=1 small=0 ");
}

static void calls_to_one_callee_are_told_apart_by_their_lines(void **state)
{
    static const char *const edits[][2] = {
        {"4i x += small(9);", "small=1 small=0 small=1 small=0 "},
        {"4d", "small=1 small=0 "},
        {"4{h;d}; 5G", "small=1 small=0 small=0 "},
        {"4s/1/7/", "small=0 small=1 small=0 "},
        {"4s/1/2/", "small=0 small=1 small=0 "},
        {"s/x/y/g; 1s/$/\\n/", "small=0 small=1 small=0 "},
        {"s/ += /+=/; 5a x += small(9);", "small=0 small=1 small=1 small=0 "},
    };
    struct sandbox *box = *state;
    write_text("old.c", "int out(int);\n"
                        "static int small(int x) { return out(x) + 1; }\n"
                        "int f(int x) {\n"
                        "    x += small(1);\n"
                        "    x += small(2);\n"
                        "    x += small(3);\n"
                        "    return x;\n"
                        "}\n");
    shell(box, 0,
          "cp old.c a.c; mlgodb run --trace old --policy 'expr:line == 5' -- clang-22 -O2 -c a.c");
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        shell(box, 0, "sed '%s' old.c >a.c; mlgodb run --policy trace:old -- clang-22 -O2 -c a.c",
              edits[i][0]);
        assert_advice(box, edits[i][1]);
    }
    shell(box, 0, "sed 1G old.c >a.c; mlgodb eval old --policy trace:old");
    assert_string_equal(box->out, "0\n1\n0\n");
    /* Under another name, only the order is left to go by. */
    shell(box, 0, "sed 1G old.c >b.c; mlgodb run --policy trace:old -- clang-22 -O2 -c b.c");
    assert_advice(box, "small=0 small=1 small=0 ");
}

static void a_log_is_matched_by_context_and_number(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", calls_source);
    shell(box, 0,
          "mlgodb run --policy 'expr:index %% 2' -- clang-22 -O2 -c a.c; mv a.o old.o\n"
          "mlgodb dump --format log -o inline.log\n"
          "mlgodb run --policy trace:inline.log -- clang-22 -O2 -x c -c - -o a.o <a.c");
    shell(box, 0, "mlgodb eval --policy trace:inline.log --json");
    assert_int_equal(integer_at(box, "decisions"), 5);
    assert_int_equal(integer_at(box, "differences"), 0);
    assert_int_equal(integer_at(box, "answers.3.advice"), 1);
}

static void recorded_evictions_that_became_illegal_are_reported(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --advisor evict,priority --trace old --policy random:2 -- "
          "clang-22 -O2 -c pressure.c; mv pressure.o old.o\n"
          "mlgodb run --advisor evict,priority --policy trace:old -- clang-22 -O2 -c pressure.c\n"
          "cmp pressure.o old.o");
    assert_lacks(box->err, "recorded");
    shell(box, 0, "mlgodb run --advisor evict --policy trace:old -- clang-22 -O2 -c pressure.c");
    assert_contains(box->err, "would be illegal here, so the default answered");
}

/* Under `always`, this doubles at each level until it reaches the cap. */
static void a_trace_hands_on_its_size_cap(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "echo 'void f0(void);' >a.c\n"
          "for i in 1 2 3 4 5 6; do echo \"void f$i(void) { f$((i-1))(); f$((i-1))(); }\"; done "
          ">>a.c");
    static const char *const options[] = {"", "--size-cap=off"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        shell(box, 0,
              "mlgodb run --force --trace old %s --policy always -- clang-22 -O2 -c a.c -o old.o\n"
              "mlgodb run --json --policy trace:old -- clang-22 -O2 -c a.c; cmp a.o old.o",
              options[i]);
        assert_int_equal(json_is_true(json_at(box, "capped")), i == 0);
    }
}

static void a_program_is_asked_once_for_each_real_decision(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", calls_source);
    write_text("policy.sh", "while read -r line; do echo \"$line\" >>asked; echo 0; done\n");
    /* Sites, a baseline and LLVM 19's twin all take side runs. */
    shell(box, 0,
          "mlgodb run --sites --baseline --policy 'exec:sh policy.sh' -- clang-19 -O2 -c a.c\n"
          "mlgodb dump --format jsonl | sed 's/,\"advice\".*//; s/,\"reason\":\"[^\"]*\"//' "
          ">recorded\n"
          "sed 's/,\"advice\":null.*//; s/,\"reason\":\"[^\"]*\"//' asked | diff - recorded\n"
          "grep -c '\"callee\":' asked");
    assert_string_equal(box->out, "5\n");
    shell(box, 0,
          "rm asked; mlgodb run --policy 'exec:sh policy.sh' -- clang-22 -O2 -c a.c\n"
          "grep -c '\"site\":null' asked");
    assert_string_equal(box->out, "5\n");
}

static void a_failing_program_fails_the_run(void **state)
{
    static const char *const cases[][2] = {
        {"exit 4", "it exited with status 4"},
        {"echo 2; cat", "illegal advice"},
        {"echo ?; cat", "is not advice"},
    };
    struct sandbox *box = *state;
    write_text("a.c", calls_source);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(
            box, 125,
            "mlgodb run --policy 'exec:read -r _; echo 1; read -r _; echo $((6 * 7))! >&2; %s' -- "
            "clang-22 -O2 -c a.c",
            cases[i][0]);
        assert_contains(box->err, "decision 1");
        assert_contains(box->err, cases[i][1]);
        assert_contains(box->err, "42!");
    }
}

static void accepted_defaults_that_become_overrides_are_named(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp \"$TESTS\"/data/far_over.c .; mlgodb run --trace t -- clang-22 -Oz -c far_over.c;"
          "mlgodb run --policy trace:t -- clang-22 -Oz -c far_over.c");
    assert_string_equal(box->err, "");
    shell(box, 0, "mlgodb run --json --policy trace:t -- clang-22 -O2 -c far_over.c");
    assert_int_equal(integer_at(box, "overrides"), 2);
    assert_contains(box->err, "2 recorded choices (0 overrides) only accepted the default then");
    assert_contains(box->err, "(top -> tiny at far_over.c:5:27): no");
}

static void a_killed_compiler_still_has_its_last_site(void **state)
{
    struct sandbox *box = *state;
    write_text("killer.py", "import json, os, sys\n"
                            "for line in sys.stdin:\n"
                            "    if json.loads(line).get('index') == 3:\n"
                            "        os.kill(int(open('pid').read()), 9)\n"
                            "    elif 'index' in json.loads(line):\n"
                            "        print(1, flush=True)\n");
    write_text(
        "launch",
        "#!/bin/sh\ncase $* in *-cc1*|*'-###'*) ;; *reader.c*) echo $$ >pid;; esac\nexec \"$@\"\n");
    shell(box, 0,
          "mlgodb run --policy always --size-cap=off --trace whole -- clang-22 -Oz -c reader.c");
    shell(box, 137,
          "chmod +x launch; mlgodb run --launcher ./launch --size-cap=off --policy 'exec:python3 "
          "killer.py' --trace t -- clang-22 -Oz -c reader.c");
    assert_contains(box->err, "the last was decision 3 (");
    assert_contains(box->err, " at reader.c:");
    shell(box, 0,
          "sites() { mlgodb dump $1 --format jsonl --where 'index <= 3' | jq -ec '.site | "
          "del(.reason)'; };"
          "sites t >got; sites whole | diff got -; test $(wc -l <got) = 4");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(simple_policies_answer_the_inliner),
        sandbox_test(allocator_policies_keep_the_program_right),
        sandbox_test(an_expression_reads_the_site),
        sandbox_test(a_trial_behind_choices_still_knows_the_variables),
        sandbox_test(a_failing_expression_stops_the_compile),
        sandbox_test(recorded_choices_survive_an_edit),
        sandbox_test(calls_to_one_callee_are_told_apart_by_their_lines),
        sandbox_test(a_log_is_matched_by_context_and_number),
        sandbox_test(recorded_evictions_that_became_illegal_are_reported),
        sandbox_test(a_trace_hands_on_its_size_cap),
        sandbox_test(a_program_is_asked_once_for_each_real_decision),
        sandbox_test(a_failing_program_fails_the_run),
        sandbox_test(accepted_defaults_that_become_overrides_are_named),
        sandbox_test(a_killed_compiler_still_has_its_last_site),
    };
    return RUN_TESTS(tests);
}
