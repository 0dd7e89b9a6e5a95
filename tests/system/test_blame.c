#include "support/test.h"

#define COPY "cp \"$TESTS\"/data/{tunable,big_frame,header}.c .; "
#define CHECK "\"$TESTS\"/tools/check_ledger.py report.json "
/* Decisions 1, 3 and 5 are overrides, which leave calls of first, third and second. */
#define NEVER COPY "mlgodb run --policy never --baseline --trace t -- clang-22 -Oz -c tunable.c; "
#define MODEL "cp -r \"$TESTS\"/models/inline policy; "
#define LINK "ld.lld-22 -shared --gc-sections"
#define FOLDER "mkdir src; cp \"$TESTS\"/data/{tunable,header}.c reader.c src; "

static int64_t integer_in(struct sandbox *box, const char *array, size_t number, const char *key)
{
    char *path = string_format("%s.%zu.%s", array, number, key);
    int64_t integer = integer_at(box, path);
    free(path);
    return integer;
}

static void the_ledger_is_what_llvms_tools_say_of_the_objects(void **state)
{
    static const char *const compiles[] = {
        "clang-22 -Oz -c tunable.c",
        "clang-19 -O2 -c header.c",
        "clang-22 -Os -ffunction-sections -fdata-sections -c header.c",
        "clang-22 -O2 -c aliases.cpp",
        "clang-22 -Oz --target=aarch64-linux-gnu -c aliases.cpp",
        "clang-22 -Oz --target=thumbv7m-none-eabi -c tunable.c",
    };
    struct sandbox *box = *state;
    write_text("aliases.cpp", "void put(const char *);\n"
                              "struct A { A(); ~A(); };\n"
                              "inline void both() { put(\"a\"); put(\"b\"); put(\"c\"); }\n"
                              "A::A() { both(); }\n"
                              "A::~A() { both(); both(); }\n"
                              "void use() { A a; both(); }\n");
    for (size_t i = 0; i < COUNT_OF(compiles); i++)
        shell(box, 0,
              COPY "%s -o plain.o; for policy in always never random:%zu; do"
                   " mlgodb run --policy $policy -- %s -o advised.o;"
                   " mlgodb blame --budget 0 --json > report.json;" CHECK "size advised.o;" CHECK
                   "baseline_size plain.o; done",
              compiles[i], i, compiles[i]);
}

static void output_that_is_not_elf_has_a_row_of_its_own(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          COPY "mlgodb run --policy never -- clang-22 -Oz --target=arm64-apple-macos -c tunable.c;"
               "mlgodb blame --json");
    assert_int_equal(json_array_size(json_at(box, "functions")), 1);
    assert_int_equal(integer_at(box, "functions.0.size"), integer_at(box, "size"));
    assert_int_equal(integer_at(box, "sections.0.baseline_size"), integer_at(box, "baseline_size"));
    assert_int_equal(json_array_size(json_at(box, "overrides")), 3);
}

/* Undoing one call of `mix` brings the function back, and so costs far more than a third. */
static void a_change_is_what_undoing_that_alone_saves(void **state)
{
    struct sandbox *box = *state;
    const char *run = "mlgodb run --json --no-trace --policy";
    for (int round = 0; round < 2; round++) {
        shell(box, 0,
              COPY "mlgodb run --policy 'expr:callee == \"mix\"' --force --trace t --"
                   " clang-22 -Oz -c tunable.c; mlgodb blame t --json %s",
              round ? "--no-checkpoints --jobs 1" : "");
        assert_int_equal(integer_at(box, "unmeasured"), 0);
        json_t *report = json_incref(box->json);
        json_int_t size = json_integer_value(json_object_get(report, "size"));
        json_t *overrides = json_object_get(report, "overrides");
        assert_in_range(json_array_size(overrides), 5, 6);
        json_int_t last = INT32_MAX;
        for (size_t i = 0; i < json_array_size(overrides); i++) {
            json_int_t index = 0;
            json_int_t change = 0;
            assert_int_equal(json_unpack(json_array_get(overrides, i), "{sIsI}", "index", &index,
                                         "change", &change),
                             0);
            shell(box, 0,
                  "was=$(mlgodb dump t --format jsonl --where 'advice != default' |"
                  " sed -E 's/.*\"index\":([0-9]+).*/|| index == \\1/' | xargs);"
                  "%s \"expr:index != %lld && (0 $was) ? callee == \\\"mix\\\" : default\" --"
                  " clang-22 -Oz -c tunable.c",
                  run, (long long)index);
            assert_int_equal(size - integer_at(box, "size"), change);
            assert_true(change <= last);
            last = change;
        }
        json_decref(report);
    }
}

static void a_callee_is_undone_as_a_whole(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          COPY "mlgodb run --policy 'expr:default || callee == \"mix\"' --"
               " clang-22 -Oz -c tunable.c; mlgodb blame --json");
    assert_int_equal(json_array_size(json_at(box, "callees")), 1);
    assert_string_equal(text_at(box, "callees.0.name"), "mix");
    assert_int_equal(integer_at(box, "callees.0.change"),
                     integer_at(box, "size") - integer_at(box, "baseline_size"));
    assert_true(json_number_value(json_at(box, "callees.0.share")) == 1);
    assert_int_equal(integer_at(box, "size_without_overrides"), integer_at(box, "baseline_size"));
}

static void what_the_budget_leaves_out_is_counted_and_not_guessed(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, NEVER "mlgodb blame t --budget 0 --json");
    assert_int_equal(json_array_size(json_at(box, "overrides")), 0);
    assert_int_equal(integer_at(box, "unmeasured"), 3);
    assert_true(json_is_null(json_at(box, "size_without_overrides")));
    assert_true(json_is_null(json_at(box, "trace")));
    shell(box, 0, "mlgodb blame t --budget 0");
    assert_contains(box->out, "not measured alone: 3 of 3 overrides");
    assert_contains(box->out, "--budget");
}

static void growth_that_no_override_causes_is_named(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run -- clang-22 -O2 -c self_call.c; mlgodb blame");
    assert_contains(box->out, "it shows without any: 99 B against 97 B (+2)");
    shell(box, 0, "mlgodb run -- clang-22 -O2 -c mandatory.c; mlgodb blame");
    assert_contains(box->out, "--policy never");
}

static void a_failing_build_leaves_its_override_unmeasured(void **state)
{
    struct sandbox *box = *state;
    write_text("score.sh", "s=$(llvm-nm-22 \"$1\")\n"
                           "case $s in *first*third*) ;; *first*) exit 3;; esac\n"
                           "echo all \"$(echo \"$s\" | wc -l)\"\n");
    shell(box, 0, NEVER "mlgodb blame t --score 'sh score.sh' --json");
    assert_int_equal(integer_at(box, "unmeasured"), 1);
    assert_int_equal(integer_in(box, "overrides", 0, "index"), 1);
    assert_int_equal(integer_in(box, "overrides", 1, "index"), 5);
    assert_int_equal(integer_at(box, "overrides.0.change"), 1);
    assert_int_equal(json_array_size(json_at(box, "sections")), 0);
    shell(box, 0, "mlgodb blame t --score 'sh score.sh'");
    assert_contains(box->out, "1 of 6 builds failed");
}

static void replay_opens_at_the_costliest_and_the_given_trace_stays(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          NEVER "cp t before; rm tunable.o; mlgodb blame t --trace noted --json; cmp t before;"
                "test ! -e tunable.o; test -z \"$(ls -A \"$TMPDIR\")\"");
    int64_t index = integer_at(box, "overrides.0.index");
    assert_string_equal(text_at(box, "trace"), "noted");
    shell(box, 0, "mlgodb blame >&2; mlgodb replay --batch --ex 'print index'");
    assert_int_equal(strtol(box->out, NULL, 10), index);
    shell(box, 0, "mlgodb replay --batch --ex 'info notes' | grep -c costliest");
    assert_string_equal(box->out, "1\n");
    shell(box, 0, "mlgodb pack t -o pack; rm tunable.c; mlgodb blame pack; mlgodb verify");
}

static void bad_input_is_refused_with_its_cause(void **state)
{
    struct sandbox *box = *state;
    shell(box, 2, NEVER "mlgodb blame t --trace tunable.c --force");
    assert_contains(box->err, "tunable.c");
    shell(box, 2, "mlgodb blame t --link false");
    assert_contains(box->err, "the link command failed");
    shell(box, 2, "mkdir empty; mlgodb blame empty");
    assert_contains(box->err, "not the --out folder");
    shell(box, 2, "mlgodb blame \"$TESTS/models/inline/observations.log\"");
    assert_contains(box->err, "holds no command");
    shell(box, 2, "echo 'int more;' >> tunable.c; mlgodb blame t");
    assert_contains(box->err, "tunable.c has changed");
}

static void a_signal_ends_it_and_writes_nothing(void **state)
{
    write_text("score.sh", "case $(llvm-nm-22 \"$1\" | grep -c -e first -e second -e third) in\n"
                           "2) touch started; exec sleep 600;; esac; echo all 1\n");
    struct sandbox *box = *state;
    shell(box, 143,
          NEVER "mlgodb blame t --score 'sh score.sh' --trace out &"
                "until test -e started; do kill -0 $!; sleep 0.05; done; kill $!; wait $!");
    assert_contains(box->out, "not measured alone: 3 of 3");
    shell(box, 0, "test ! -e out; test -z \"$(ls -A \"$TMPDIR\")\"");
}

static void a_frame_is_blamed_on_one_of_llvms_own_choices(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          COPY "mlgodb run --trace t -- clang-22 -O2 -c big_frame.c;"
               "mlgodb blame t --objective frame --policy never --json");
    assert_string_equal(text_at(box, "functions.0.name"), "entry");
    assert_string_equal(text_at(box, "overrides.0.callee"), "parse");
    assert_int_equal(integer_at(box, "overrides.1.change"), 0);
    int64_t frame = integer_at(box, "functions.0.size");
    assert_int_equal(integer_at(box, "size"), frame);
    shell(box, 0, "clang-22 -O2 -fstack-usage -c big_frame.c; grep entry big_frame.su | cut -f2");
    assert_int_equal(strtol(box->out, NULL, 10), frame);

    shell(box, 0,
          "mkdir src; cp big_frame.c src/a.c; cp big_frame.c src/b.c; mlgodb corpus src --flags "
          "-O2 --objective frame --policy never --out r >&2; mlgodb blame r --json");
    assert_int_equal(integer_at(box, "size"), integer_at(box, "functions.0.size"));
    assert_int_equal(integer_at(box, "baseline_size"), frame);
    assert_int_equal(integer_at(box, "size_without_overrides"), frame);
    assert_true(json_is_null(json_at(box, "overrides.0.share")));
}

static void the_allocators_overrides_are_grouped_by_function(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --advisor evict --objective allocation --policy"
          " 'expr:observation == 1 ? 8 : observation == 8 ? 9 : default' --"
          " clang-22 -O2 -c pressure.c; mlgodb blame --json");
    assert_string_equal(text_at(box, "callees.0.name"), "f");
    assert_int_equal(json_array_size(json_at(box, "overrides")), 2);
    assert_true(json_equal(json_at(box, "size_without_overrides"), json_at(box, "baseline_size")));
}

static void a_folder_adds_up_over_its_modules(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          FOLDER "for f in tunable header reader; do clang-22 -Oz -c src/$f.c -o $f.plain.o;"
                 " mlgodb run --policy never -- clang-22 -Oz -c src/$f.c -o $f.never.o;"
                 " echo \"{\\\"directory\\\": \\\"$PWD\\\", \\\"file\\\": \\\"src/$f.c\\\","
                 " \\\"command\\\": \\\"clang-22 -Oz -c src/$f.c\\\"}\"; done |"
                 " paste -sd, | sed 's/.*/[&]/' > compile_commands.json;"
                 "mlgodb corpus . --policy never --out results >&2;"
                 "for budget in 0 600; do mlgodb blame results --budget $budget --json"
                 " > report.json;" CHECK "size *.never.o;" CHECK "baseline_size *.plain.o; done;"
                 "cat report.json");
    assert_int_equal(integer_at(box, "unmeasured"), 0);
    assert_int_equal(integer_at(box, "size_without_overrides"), integer_at(box, "baseline_size"));
    int64_t change = integer_at(box, "overrides.0.change");
    char *module = string_copy(text_at(box, "overrides.0.module"));
    shell(box, 0, "mlgodb blame results/%s.trace --json", module);
    assert_int_equal(integer_at(box, "overrides.0.change"), change);
    free(module);
    shell(box, 0, "mlgodb blame results --budget 0");
    assert_contains(box->out, "not searched: ");
    shell(box, 1, "echo 'int more;' >> src/tunable.c; mlgodb blame results");
    assert_contains(box->out, "tunable.c has changed");
}

/* Each object shrinks by losing its copy of tally(), of which the program held only one. */
static void a_link_is_blamed_for_what_ships(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "cp -r \"$TESTS\"/data/linked src; for u in 1 2 3 4; do"
          " clang-22 -Oz -fPIC -c src/u$u.cpp -o plain$u.o; mlgodb run --policy always"
          " --size-cap=off -- clang-22 -Oz -fPIC -c src/u$u.cpp -o always$u.o; done;" LINK
          " plain?.o -o plain.so;" LINK " always?.o -o always.so;" LINK
          " always1.o plain[234].o -o one.so;"
          "mlgodb corpus src --add-flag -fPIC --policy always --size-cap=off --out results >&2;"
          "mlgodb blame results");
    assert_contains(box->out, "linker");
    shell(box, 0,
          "mlgodb blame results/u1.cpp.trace --link '" LINK "' --json > report.json;" CHECK
          "size one.so;" CHECK "baseline_size plain.so;"
          "mlgodb blame results --link '" LINK "' --json > report.json;" CHECK
          "size always.so;" CHECK "baseline_size plain.so");
    for (size_t i = 0; i < 4; i++) {
        shell(box, 0, "cat report.json");
        assert_true(integer_at(box, "size") > integer_at(box, "baseline_size"));
        int64_t undone = integer_at(box, "size") - integer_in(box, "overrides", i, "change");
        const json_t *entry = json_array_get(json_at(box, "overrides"), i);
        char unit = json_string_value(json_object_get(entry, "module"))[1];
        shell(box, 0,
              LINK " $(echo always?.o | sed s/always%c/plain%c/) -o undone.so;"
                   "llvm-size-22 undone.so | tail -1",
              unit, unit);
        assert_int_equal(strtol(box->out, NULL, 10), undone);
    }
    shell(box, 2, "mlgodb blame results --link '" LINK "' --policy never");
    shell(box, 2, "mlgodb blame results --link '" LINK "' --objective frame");

    shell(box, 0, "mlgodb bisect results/u1.cpp.trace");
    shell(box, 1, "mlgodb bisect results/u1.cpp.trace --link '" LINK "' --json");
    int64_t size = integer_at(box, "size");
    shell(box, 0, "llvm-size-22 one.so | tail -1; mlgodb verify >&2");
    assert_int_equal(strtol(box->out, NULL, 10), size);
}

static void three_commands_end_at_the_decision_with_its_model(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          FOLDER MODEL "cp \"$TESTS\"/data/capped.c src;"
                       "mlgodb corpus src --policy model:policy --out results >&2;"
                       "mlgodb blame results --json");
    long long index = integer_at(box, "overrides.0.index");
    assert_true(integer_at(box, "overrides.0.change") > 0);
    shell(box, 0,
          "mlgodb replay --batch --ex 'print index' --ex explain > recorded;"
          "mlgodb replay --batch --policy model:policy --ex 'print index' --ex explain |"
          " cmp - recorded; head -1 recorded | grep -x %lld; mlgodb replay --batch --ex policy",
          index);
    assert_contains(box->out, "policy default");
    shell(box, 2, "mv policy moved; mlgodb replay --batch --ex explain");
    assert_contains(box->err, "the recorded model:policy cannot be used");
    shell(box, 2, "cp -r \"$TESTS\"/models/evict policy; mlgodb replay --batch --ex explain");
    assert_contains(box->err, "the recorded model:policy cannot be used");
}

static void a_recorded_program_is_never_run_to_explain(void **state)
{
    struct sandbox *box = *state;
    write_text("yes.sh", "touch ran; while read -r _; do echo 1; done\n");
    shell(box, 2,
          COPY "mlgodb run --policy 'exec:sh yes.sh' -- clang-22 -Oz -c tunable.c; rm ran;"
               "mlgodb blame; mlgodb replay --batch --ex 'pane blame' --ex pick --ex explain");
    assert_contains(box->err, "only a model can be explained");
    shell(box, 0, "test ! -e ran");
}

static void the_pane_shows_the_same_and_enter_goes_to_the_decision(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, NEVER "mlgodb blame t --json");
    int index = (int)integer_at(box, "overrides.1.index");
    int change = (int)integer_at(box, "overrides.1.change");
    shell(box, 0,
          "mlgodb replay t --batch --ex 'key W' --ex 'screenshot -' | grep -E ' %d +[0-9]+%% +%d ';"
          "mlgodb replay t --batch --ex 'key W j Enter' --ex 'print index' | grep -x %d;"
          "mlgodb replay t --batch --ex 'key W l l /' --ex 'key Esc' --ex 'search third'"
          " --ex pick --ex 'print callee' | grep -x third;"
          "mlgodb replay t --batch --ex 'key W h' --ex 'screenshot -' | grep eh_frame",
          change, index, index);
    shell(box, 0, "mlgodb replay t --batch --ex 'key W Enter y W' --ex 'screenshot -'");
    assert_contains(box->out, "branch 1");
    assert_lacks(box->out, "no  multiply → second");
    assert_contains(box->out, "no  subtract → third");
    shell(box, 0,
          "mlgodb --batch --ex 'key n n W' --ex 'screenshot -' -- clang-22 -Oz -c tunable.c");
    assert_contains(box->out, "no  add → first");
    assert_contains(box->out, "with the default from decision 2 on");
}

static void the_pane_draws_at_any_size_and_without_a_command(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          NEVER
          "{ echo pane blame; for tab in 1 2 3 4; do printf 'screenshot - %%s\\n' 1x1 36x10"
          " 51x18 200x60; echo move right; done; } > script; mlgodb replay t --batch -x script");
    assert_contains(box->out, "(sections without code)");
    shell(box, 0,
          "mlgodb replay \"$TESTS/models/inline/observations.log\" --batch --ex 'key W Enter'"
          " --ex 'screenshot -'");
    assert_contains(box->out, "holds no command");
}

static void the_screen_stays_alive_while_the_pane_measures(void **state)
{
    write_text("score.sh", "test -e hold && case $(llvm-nm-22 \"$1\" |\n"
                           "  grep -c -e first -e second -e third) in\n"
                           "2) echo $$ > pid.new; mv pid.new pid; exec sleep 600;; esac\n"
                           "echo all 1\n");
    shell(*state, 0,
          ". \"$TESTS\"/tools/in-tmux;" COPY
          "mlgodb run --policy never --score 'sh score.sh' -- clang-22 -Oz -c tunable.c\n"
          "touch hold; start 80 24 'mlgodb replay'; await Decisions\n"
          "press W; await 'y run it'; press n; await 'Press W'\n"
          "press W; await 'y run it'; press y; await '0 of 3 overrides so far'\n"
          "until_true test -e pid; press j j Enter; await '▶  5'\n"
          "press W C-c; await 'not measured alone: 3 of 3'\n"
          "until_true test ! -e /proc/$(cat pid)/cwd");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(the_ledger_is_what_llvms_tools_say_of_the_objects),
        sandbox_test(output_that_is_not_elf_has_a_row_of_its_own),
        sandbox_test(a_change_is_what_undoing_that_alone_saves),
        sandbox_test(a_callee_is_undone_as_a_whole),
        sandbox_test(what_the_budget_leaves_out_is_counted_and_not_guessed),
        sandbox_test(growth_that_no_override_causes_is_named),
        sandbox_test(a_failing_build_leaves_its_override_unmeasured),
        sandbox_test(replay_opens_at_the_costliest_and_the_given_trace_stays),
        sandbox_test(bad_input_is_refused_with_its_cause),
        sandbox_test(a_signal_ends_it_and_writes_nothing),
        sandbox_test(a_frame_is_blamed_on_one_of_llvms_own_choices),
        sandbox_test(the_allocators_overrides_are_grouped_by_function),
        sandbox_test(a_folder_adds_up_over_its_modules),
        sandbox_test(a_link_is_blamed_for_what_ships),
        sandbox_test(three_commands_end_at_the_decision_with_its_model),
        sandbox_test(a_recorded_program_is_never_run_to_explain),
        sandbox_test(the_pane_shows_the_same_and_enter_goes_to_the_decision),
        sandbox_test(the_pane_draws_at_any_size_and_without_a_command),
        sandbox_test(the_screen_stays_alive_while_the_pane_measures),
    };
    return RUN_TESTS(tests);
}
