/* Changing the past, what-if, and resuming. A fresh `run` is the oracle for every output. */
#include "support/script.h"

#define COMPILE "clang-22 -Oz -c reader.c"
#define LIVE "debug -- " COMPILE

/* Builds expected.o with "yes" wherever the condition holds, and returns its size. */
static int64_t expect(struct sandbox *box, const char *condition, const char *compile)
{
    shell(box, 0, "mlgodb run --no-trace --json --policy 'expr:%s || default' -- %s -o expected.o",
          condition, compile);
    return integer_at(box, "size");
}

static void assert_mentions(const char *text, const char *before, int64_t size)
{
    char *part = string_format("%s%lld B", before, (long long)size);
    assert_contains(text, part);
    free(part);
}

static void a_change_to_the_past_reaches_the_users_file(void **state)
{
    static const char *const compiles[] = {COMPILE, "clang-19 -Oz -c reader.c", COMPILE " -flto"};
    static const char *const scripts[] = {"goto 6;goto 2;advise yes;c", "c;goto 2;advise yes;c"};
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(compiles); i++) {
        char *arguments = string_format("debug -- %s", compiles[i]);
        expect(box, "index == 2", compiles[i]);
        for (size_t way = 0; way < COUNT_OF(scripts); way++) {
            script(box, 0, arguments, scripts[way]);
            shell(box, 0, "cmp reader.o expected.o; rm reader.o; mlgodb verify");
        }
        free(arguments);
    }
}

static void a_branch_off_a_trace_builds_in_scratch(void **state)
{
    struct sandbox *box = *state;
    expect(box, "index == 2", COMPILE);
    shell(box, 0, "mlgodb run --trace t -- " COMPILE "; cp reader.o plain.o");
    script(box, 0, "replay t", "goto 2;advise yes;c;write 'new one.o'");
    assert_contains(box->err, "running");
    shell(box, 0, "cmp reader.o plain.o; cmp 'new one.o' expected.o");
    script(box, 0, "replay t", "write");
    shell(box, 0,
          "cmp reader.o expected.o; mlgodb verify t --branch 0; mlgodb verify t --branch 1");
}

static void write_saves_every_output(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp reader.c two.c; mkdir all made;"
          "mlgodb run --trace t -- " COMPILE " two.c -g -gsplit-dwarf; mv *.o *.dwo made");
    script(box, 0, "replay t", "write;write all;write ~/main.o");
    assert_contains(box->err, "first of 4 outputs");
    shell(box, 0,
          "for name in {reader,two}.{o,dwo}; do cmp $name made/$name; done; diff -r made all;"
          "cmp ~/main.o reader.o");
}

static void write_spares_the_trace_and_the_inputs(void **state)
{
    struct sandbox *box = *state;
    script(box, 2, "debug --trace t -- " COMPILE, "advise yes;write ./t");
    assert_contains(box->err, "session's trace");
    script(box, 2, "replay t", "write reader.c");
    assert_contains(box->err, "an input");
    shell(box, 0, "mlgodb verify t");
}

static void write_goes_through_links(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --trace t -- " COMPILE "; : >target; ln -s target link;"
          "ln -s /proc/self/fd/1 stream");
    script(box, 0, "replay t >out", "print 7;write link;write stream");
    shell(box, 0,
          "test -L link -a -L stream; cmp target reader.o; echo 7 | cat - reader.o | cmp - out");
}

static void a_repeat_does_not_double_the_compilers_output(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "echo '#warning beware' >>reader.c; mlgodb run --trace t -- " COMPILE);
    shell(box, 0, "grep -ao beware t >once");
    script(box, 0, "replay t", "write");
    shell(box, 0, "grep -ao beware t | cmp - once");
}

static void branch_sizes_follow_the_policy(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --no-trace --json --policy never -- " COMPILE);
    int64_t size = integer_at(box, "size");
    script(box, 0, LIVE, "goto 2;goto 0;advise yes;branch;policy never;branch");
    assert_mentions(box->out, "branch 0: 3 decisions, ", size);
}

static void what_stands_in_for_a_policy_is_said(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, "debug --trace t --policy 'exec:jq --unbuffered .default' -- " COMPILE, "step");
    assert_contains(box->err, "use the default in its place");
    script(box, 0, "replay t", "complete");
    assert_contains(box->err, "'policy exec:jq --unbuffered .default' brings back");
}

static void switching_branches_rebuilds_and_loses_nothing(void **state)
{
    struct sandbox *box = *state;
    int64_t second = expect(box, "index == 0", COMPILE);
    int64_t first = expect(box, "index == 2", COMPILE);
    script(box, 0, LIVE, "goto 2;advise yes;goto 0;advise yes;policy default;branch");
    assert_mentions(box->out, "branch 0: 4 decisions, ", first);
    script(box, 0, LIVE,
           "c;goto 0;advise yes;c;branch 0;goto 2;advise yes;c;branch 1;branch 2;branch");
    assert_mentions(box->out, "decisions, ", second);
    assert_contains(box->out, "* branch 2");
    shell(box, 0, "cmp reader.o expected.o");
}

static void later_choices_come_back_by_site(void **state)
{
    static const char *const ways[] = {LIVE, "debug --no-checkpoints -- " COMPILE};
    struct sandbox *box = *state;
    int64_t size = expect(box, "index == 2 || (line == 21 && callee == \"get16\")", COMPILE);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        script(box, 0, ways[i],
               "goto 6;advise yes;goto 2;advise yes;info size;break if suggested != default;c;"
               "p index != 6;p caller;p callee;p suggested;complete");
        assert_mentions(box->out, "suggested: ", size);
        assert_contains(box->out, "1\narea\nget16\n1\n");
        shell(box, 0, "cmp reader.o expected.o; rm reader.o");
    }
}

static void an_interrupted_session_resumes(void **state)
{
    struct sandbox *box = *state;
    expect(box, "index == 2", COMPILE);
    script(box, 0, "debug --trace t -- " COMPILE, "goto 2;advise yes;step");
    shell(box, 0, "head -c -40 t >cut");
    script(box, 0, "replay t", "c;c;write a.o");
    script(box, 0, "replay cut", "write b.o");
    shell(box, 0, "cmp a.o expected.o; cmp b.o expected.o; mlgodb verify t | grep identical");
}

static void a_pack_is_branched_in_a_whole_copy(void **state)
{
    struct sandbox *box = *state;
    expect(box, "index == 0 || (caller == \"get32\" && line == 14 && callee == \"get16\")",
           COMPILE);
    script(box, 0, "debug --trace t -- " COMPILE, "c;goto 2;advise yes;note mine;c");
    shell(box, 0, "mlgodb pack t -o p; rm t reader.c reader.o");
    script(box, 0, "replay p", "advise yes;branch;info notes;screenshot -;write");
    assert_contains(box->out, "* branch 2");
    assert_contains(box->out, "of branch 1: mine");
    assert_contains(box->out, "int low = get8(in);");
    shell(box, 0, "cmp reader.o expected.o; mlgodb verify | grep identical");
    script(box, 0, "replay", "goto 0;advise no;c");
    assert_lacks(box->err, "copy");
}

static void a_pack_prints_the_command_that_it_runs(void **state)
{
    static const char *const ways[] = {"verify p", "replay p --batch --ex whatif"};
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --launcher nice -- " COMPILE "; mlgodb pack -o p");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        shell(box, 0, "mlgodb %s 2>err >out; grep \"running.*(in $TMPDIR\" err", ways[i]);
        assert_lacks(box->out, "nice");
    }
}

static void a_killed_compiler_is_brought_back(void **state)
{
    struct sandbox *box = *state;
    expect(box, "0", COMPILE);
    /* Asked for decision 3, the policy kills the compiler, once, and does not reply. */
    write_text("policy",
               "while read -r line; do case $line in *'\"index\":3,'*)\n"
               "  test -e killed || { touch killed; kill -9 $(sed -n 's/^compiler pid: //p' out);"
               " continue; } ;; esac; echo \"$line\" | jq .default; done\n");
    script(box, 0, "debug --size-cap=off --policy 'exec:sh policy' -- " COMPILE " >out",
           "info decision;continue;policy default;continue");
    assert_contains(box->err, "running the compiler again");
    shell(box, 0, "cmp reader.o expected.o");
}

static void whatif_gives_the_sizes_of_real_builds(void **state)
{
    static const char *const ways[] = {LIVE, "debug --no-checkpoints -- " COMPILE, "replay t"};
    struct sandbox *box = *state;
    int64_t with = expect(box, "index == 2", COMPILE);
    int64_t without = expect(box, "0", COMPILE);
    shell(box, 0, "mlgodb run --trace t -- " COMPILE);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        script(box, 0, ways[i], "goto 2;whatif;goto 5;whatif twice");
        assert_mentions(box->out, "if yes: ", with);
        assert_mentions(box->out, "if no: ", without);
        assert_contains(box->out, "appeared");
        assert_contains(box->out, "\n+callq");
    }
}

/* Nothing is left to "other sections" in an object, whose parts are checked against llvm-size. */
static void whatif_rows_add_up_to_the_total(void **state)
{
    static const struct {
        const char *command;
        const char *part;
    } cases[] = {
        {"clang-22 -Oz -c reader.c", "unwind tables"},
        {"clang-19 -O2 -c parts.cpp", "aliases counted twice"},
        {"clang-22 -O2 -c parts.cpp", "read-only data"},
        {"clang-22 -O2 -c parts.cpp --target=aarch64-linux-gnu -ffunction-sections", "unwind"},
        {"clang-22 -O2 -fPIC -shared -fuse-ld=lld parts.cpp", "padding"},
        {"clang-22 -O2 -c parts.cpp --target=x86_64-apple-macos", "not broken down"},
    };
    struct sandbox *box = *state;
    write_text("parts.cpp",
               "int risky(int); void say(const char *);\n"
               "struct guard { ~guard() { say(\"left\"); } };\n"
               "inline int pick(int n) { if (n > 5) say(\"a large number\"); return risky(n); }\n"
               "static int guarded(int n) { guard held; return pick(2) + n; }\n"
               "struct thing { int value; thing(int); };\n"
               "thing::thing(int n) : value(guarded(n) * guarded(n + 1)) {}\n"
               "int outer(int n) { return pick(3) + thing(n).value; }\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(box, 0,
              "count=$(mlgodb run --json -- %s -o out | jq .decisions)\n"
              "for ((i = 0; i < count && i < 8; i++)); do echo whatif; echo step; done > script\n"
              "mlgodb debug --batch -x script -- %s -o out > report\n"
              "awk 'function close_off() { wrong += sum != total; sum = total = 0 }\n"
              "     /^if / { close_off(); total = substr($5, 2) + 0; seen += total != 0 }\n"
              "     /^    changed / { sum += $4 - $2 }\n"
              "     /^    (appeared|besides) / { sum += $2 }\n"
              "     /^    vanished / { sum -= $2 }\n"
              "     END { close_off(); exit wrong || !seen }' <(tr -d , < report)\n"
              "cat report",
              cases[i].command, cases[i].command);
        assert_contains(box->out, cases[i].part);
        if (strstr(cases[i].command, " -c "))
            assert_lacks(box->out, "other sections");
    }
    script(box, 0, "debug -- clang-22 -O2 -c parts.cpp", "break pick;continue;whatif");
    write_text("report", box->out);
    shell(box, 0,
          "clang-22 -O2 -c parts.cpp -o before.o\n"
          "mlgodb debug --batch --ex 'break pick' --ex continue --ex delete --ex never "
          "--ex continue -- clang-22 -O2 -c parts.cpp -o after.o\n"
          "sum() { llvm-size-22 -A $1 | awk -v p=\"$2\" '$1 ~ p { n += $2 } END { print n }'; }\n"
          "grown() { echo \"+$(($(sum after.o \"$1\") - $(sum before.o \"$1\"))) B\"; }\n"
          "grep -F \"$(grown '^.rodata')  read-only data\" report\n"
          "grep -F \"$(grown '^.(eh_frame|gcc_except)')  unwind tables\" report");
}

static void whatif_names_its_baseline_and_totals_bytes_under_a_score(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, LIVE, "key w;screenshot - 80x24");
    assert_contains(box->out, " against ");
    assert_lacks(box->out, "bytes in all");
    script(box, 0, "debug --score 'echo all 7.5; :' -- " COMPILE, "key w;screenshot - 160x48");
    assert_contains(box->out, "bytes in all");
}

/* Remarks may change the output under -fstack-usage, so a trial has sites only if it asks. */
static void never_keeps_the_frame_small(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp \"$TESTS\"/data/big_frame.c .; clang-22 -O2 -fstack-usage -c big_frame.c\n"
          "grep -P 'entry\\t1336\\t' big_frame.su");
    script(box, 0, "debug -- clang-22 -O2 -fstack-usage -c big_frame.c",
           "tbreak parse;continue;whatif;never;continue");
    assert_contains(box->out, "(+0)\n    decision 4 inlines the same call later");
    assert_contains(box->out, "if never: 211 B (+40)");
    shell(box, 0, "grep -P 'entry\\t616\\t' big_frame.su");
}

static void whatif_tries_every_legal_eviction(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, "debug --advisor evict -- clang-22 -O2 -c pressure.c >out",
           "print sum(mask);whatif;info size");
    shell(box, 0,
          "test $(grep -c '^if .*: [0-9]* B' out) = $(head -1 out); grep 'static proxy' out");
}

static void an_edit_stops_new_branches(void **state)
{
    struct sandbox *box = *state;
    write_text("extra.h", "#define EXTRA 1\n");
    shell(box, 0, "mlgodb run --trace t -- " COMPILE " -include extra.h; echo >>extra.h");
    script(box, 2, "replay t", "advise yes");
    assert_contains(box->err, "extra.h has changed");
    script(box, 0, "replay t", "branch");
    assert_lacks(box->out, "branch 1");
}

static void a_launcher_falls_back_on_re_execution(void **state)
{
    struct sandbox *box = *state;
    expect(box, "index == 2", COMPILE);
    script(box, 0, "debug --launcher env -- " COMPILE, "goto 5;goto 2;advise yes;c");
    assert_contains(box->err, "no checkpoints");
    shell(box, 0, "cmp reader.o expected.o");
}

static void tune_leaves_its_best_as_a_branch(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, LIVE, "tune 3;complete");
    assert_contains(box->out, "tuned from");
    shell(box, 0,
          "mlgodb verify; cp $XDG_DATA_HOME/mlgodb/latest t; mv reader.o tuned.o;"
          "mlgodb run --json --baseline --policy trace:t -- " COMPILE " | jq -e '.reward >= 0';"
          "cmp tuned.o reader.o");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_change_to_the_past_reaches_the_users_file),
        sandbox_test(a_branch_off_a_trace_builds_in_scratch),
        sandbox_test(write_saves_every_output),
        sandbox_test(write_spares_the_trace_and_the_inputs),
        sandbox_test(write_goes_through_links),
        sandbox_test(a_repeat_does_not_double_the_compilers_output),
        sandbox_test(branch_sizes_follow_the_policy),
        sandbox_test(what_stands_in_for_a_policy_is_said),
        sandbox_test(switching_branches_rebuilds_and_loses_nothing),
        sandbox_test(later_choices_come_back_by_site),
        sandbox_test(an_interrupted_session_resumes),
        sandbox_test(a_pack_is_branched_in_a_whole_copy),
        sandbox_test(a_pack_prints_the_command_that_it_runs),
        sandbox_test(a_killed_compiler_is_brought_back),
        sandbox_test(whatif_gives_the_sizes_of_real_builds),
        sandbox_test(whatif_rows_add_up_to_the_total),
        sandbox_test(whatif_names_its_baseline_and_totals_bytes_under_a_score),
        sandbox_test(never_keeps_the_frame_small),
        sandbox_test(whatif_tries_every_legal_eviction),
        sandbox_test(an_edit_stops_new_branches),
        sandbox_test(a_launcher_falls_back_on_re_execution),
        sandbox_test(tune_leaves_its_best_as_a_branch),
    };
    return RUN_TESTS(tests);
}
