/* Overrides that leave mlgodb: advice files, and stock clang's replay files. */
#include "mlgodb/base/text.h"
#include "support/script.h"

#define COMPILE "clang-22 -Oz -c reader.c"
/* Inlines get8 into get16 the second time only, and keeps twice out of area. */
#define RECORD                                                                                     \
    "mlgodb run --trace t --policy 'expr:index == 1 || (default && index != 5)' "                  \
    "-- " COMPILE " -o wanted.o; "
#define APPLY "mlgodb run --policy advice:advice "

static void advice_is_one_line_for_each_override(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, RECORD "mlgodb export t -o advice --json");
    assert_int_equal(integer_at(box, "overrides"), 2);
    shell(box, 0, "grep -v '^#' advice; PATH=/nowhere $(which mlgodb) export t | cmp - advice");
    assert_string_equal(box->out, "reader.c  get16  get8   2/2  yes  # reader.c:10:18\n"
                                  "reader.c  area   twice  1/1  no   # reader.c:21:12\n");
    for (int plugin = 0; plugin < 2; plugin++) {
        shell(box, 0, APPLY "%s -- " COMPILE "; cmp wanted.o reader.o",
              plugin ? "" : "--no-plugin");
        assert_string_equal(box->err, "");
    }
}

static void random_advice_comes_back_byte_for_byte(void **state)
{
    static const char *const commands[] = {COMPILE, "clang-19 -O2 -c mandatory.c",
                                           "clang++-22 -std=c++20 -Oz -c coroutine.cpp"};
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell(box, 0,
              "cp \"$TESTS\"/data/coroutine.cpp .; for seed in 1 2 3; do\n"
              "  mlgodb run --policy random:$seed --size-cap=off -- %s -o wanted.o\n"
              "  mlgodb export -o advice 2>/dev/null; " APPLY "-- %s -o got.o; cmp wanted.o got.o\n"
              "done; grep -qE ' (yes|no) ' advice",
              commands[i], commands[i]);
        assert_string_equal(box->err, "");
    }
}

static void advice_serves_a_whole_build_and_survives_edits(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          RECORD
          "mlgodb export t -o advice 2>/dev/null; mkdir -p moved/lib; cp advice moved\n"
          "cp reader.c moved/other.c; echo 'int none;' >moved/empty.c\n"
          "sed 's/^{/{\\n\\n/; 1i /* new */' reader.c >moved/lib/reader.c; cd moved\n"
          "make -s CFLAGS=-Oz CC='" APPLY "-- clang-22' lib/reader.o other.o empty.o\n"
          "cmp lib/reader.o ../wanted.o; clang-22 -Oz -c other.c -o plain.o; cmp {other,plain}.o");
    assert_string_equal(box->err, "");
    shell(box, 0, "cd moved; " APPLY "-- clang-22 -E lib/reader.c >/dev/null");
    assert_lacks(box->err, "matches nothing");
}

static void a_line_that_has_lost_its_call_is_named(void **state)
{
    struct sandbox *box = *state;
    write_text("advice", "reader.c get16 get8 2/3 yes\n"
                         "reader.c area gone 1/1 no\n"
                         "reader.c area twice reader.c:99 no\n"
                         "*.c nobody nothing * yes\n"
                         "elsewhere.c area twice * no\n");
    shell(box, 0, APPLY "-- " COMPILE);
    assert_string_equal(
        box->err,
        "mlgodb: advice:1: may now mean another call: LLVM asked about get16 -> get8 2 times, not "
        "3\n"
        "mlgodb: advice:2: matches nothing: LLVM did not ask about area -> gone in reader.c\n"
        "mlgodb: advice:3: matches nothing: no call of area -> twice is at that place\n");
    shell(box, 0,
          "echo 'int none;' >elsewhere.c; make -s CFLAGS=-Oz CC='" APPLY
          "-- clang-22' elsewhere.o");
    assert_string_equal(box->err, "mlgodb: advice:5: matches nothing: LLVM did not ask about area "
                                  "-> twice in elsewhere.c\n");
}

static void the_last_line_that_matches_wins(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "printf '\\xef\\xbb\\xbf* * * * No\\r\\n\\r\\n*.c\\t\"get*\" get8 * yes' >first\n"
          "printf '# more\\n\\xef\\xbb\\xbf./reader.c get16 * reader.c:9:15 no # why' >second\n"
          "cat first second >advice; " APPLY "-- " COMPILE "\n"
          "mlgodb dump --format jsonl --where advice | jq -c '.site | [.caller, .callee, .line]'");
    assert_string_equal(box->out, "[\"get16\",\"get8\",10]\n");
    assert_string_equal(box->err, "");
}

static void a_file_at_the_root_is_not_its_namesake(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir .git lib; cp reader.c lib; " RECORD "mlgodb export t -o advice 2>/dev/null\n"
          "cd lib; mlgodb run --policy advice:../advice --json -- " COMPILE);
    assert_int_equal(integer_at(box, "overrides"), 0);
    shell(box, 0, "cd lib; " RECORD "mlgodb export t | grep -c '^lib/reader.c '");
    assert_string_equal(box->out, "2\n");
}

static void a_bad_line_gets_its_number_and_cause(void **state)
{
    static const char *const faults[][2] = {
        {"a.c f g yes", "line 2: it has 4 fields, but needs five"},
        {"a.c f operator new * yes", "quote a name that has spaces"},
        {"a.c f g * maybe", "line 2: the advice is 'maybe'"},
        {"a.c f g 3/2 no", "line 2: '3/2' is no place"},
        {"a.c f g a.c no", "line 2: 'a.c' is no place"},
        {"a.c 'f g * no", "line 2: a quote is not closed"},
        {"a.c \u201cf\u201d g * no", "line 2: it has a curly quote"},
    };
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        char *text = string_format("# fine\n%s\n", faults[i][0]);
        write_text("advice", text);
        free(text);
        shell(box, 2, APPLY "-- " COMPILE);
        assert_contains(box->err, faults[i][1]);
    }
    shell(box, 0, "test ! -e reader.o");
}

static void stock_clang_rebuilds_from_a_replay_file(void **state)
{
    static const char *const ways[][2] = {{"", COMPILE},
                                          {"--no-plugin", COMPILE},
                                          {"", "clang-19 -Oz -g -c reader.c"},
                                          {"", "opt-22 -Oz in.bc"}};
    struct sandbox *box = *state;
    shell(box, 0, COMPILE " -g -emit-llvm -Xclang -disable-llvm-passes -o in.bc");
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        shell(box, 0,
              "mlgodb run %s --policy 'expr:index == 1' -- %s -o wanted\n"
              "flags=$(mlgodb export --format replay -o 'in line'); eval %s \"$flags\" -o got\n"
              "cmp wanted got; %s -o plain; if cmp -s plain got; then exit 1; fi\n"
              "mlgodb export --format replay -o again --json",
              ways[i][0], ways[i][1], ways[i][1], ways[i][1]);
        assert_true(json_is_true(json_at(box, "same")));
        assert_int_equal(json_array_size(json_at(box, "left_out")), 0);
    }
}

/* Both calls come from one place in a macro. */
static void what_a_replay_file_cannot_say_is_named(void **state)
{
    struct sandbox *box = *state;
    write_text("twins.c",
               "void put(int);\nvoid both(int x) { put(x); put(x * 3); put(x * 7); }\n"
               "#define TWICE(x) (both(x), both(x + 1))\nvoid top(int x) { TWICE(x); }\n");
    shell(box, 0, "mlgodb run --trace t --policy 'expr:index == 1' -- clang-22 -Oz -c twins.c");
    shell(box, 1, "mlgodb export t --format replay -o replay");
    assert_contains(box->err, "left out decision 1 (top -> both at twins.c:4:19): a replay file "
                              "cannot tell it from decision 0");
    shell(box, 1, "mlgodb export t --format replay -o replay --json");
    assert_true(json_is_false(json_at(box, "same")));
    assert_int_equal(integer_at(box, "left_out.0.index"), 1);
    shell(box, 0,
          "mlgodb export t -o advice; " APPLY
          "-- clang-22 -Oz -c twins.c -o got.o; cmp got.o twins.o");

    script(box, 2, "replay t", "export replay replay");
    shell(box, 0, "mlgodb run --advisor evict --policy lightest -- clang-22 -O2 -g -c pressure.c");
    shell(box, 1, "mlgodb export -o advice");
    assert_contains(box->err, "only inlining can be exported");
}

static void a_folder_gives_one_file_for_all_its_modules(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir src; cp reader.c mandatory.c src; cd src\n"
          "jq -n '[(\"reader\", \"mandatory\") | {directory: env.PWD, file: \"\\(.).c\","
          " command: \"clang-22 -Oz -c \\(.).c\"}]' >compile_commands.json\n"
          "mlgodb corpus . --policy never --out ../results >/dev/null\n"
          "mlgodb export ../results -o advice; flags=$(mlgodb export ../results --format replay -o "
          "replay)\n"
          "for name in reader mandatory; do\n"
          "  mlgodb run --policy never -- clang-22 -Oz -c $name.c -o wanted.o; grep -q ^$name.c "
          "advice\n"
          "  " APPLY "-- clang-22 -Oz -c $name.c; cmp wanted.o $name.o\n"
          "  clang-22 -Oz $flags -c $name.c; cmp wanted.o $name.o\n"
          "done");
    shell(box, 2, "mlgodb export results -o results/reader.c.trace");
    shell(box, 0,
          "rm src/compile_commands.json; mlgodb corpus src --policy never --out bitcode --json >a\n"
          "mlgodb export bitcode -o advice; mlgodb corpus src --policy advice:advice --json >b\n"
          "[ $(jq .size a) = $(jq .size b) ] && [ $(jq .size a) != $(jq .baseline_size a) ]");
}

static void a_source_that_is_built_twice_is_written_once(void **state)
{
    struct sandbox *box = *state;
    static const char corpus[] =
        "jq -n '[(\"-Oz\", \"%s\") | {directory: env.PWD, file: \"reader.c\","
        " command: \"clang-22 \\(.) -c reader.c\"}]' >compile_commands.json\n"
        "mlgodb corpus . --policy never --out results >/dev/null";
    shell(box, 0, corpus, "-Oz -fPIC");
    shell(box, 0, "mlgodb export results | grep -c 'area  *twice'");
    assert_string_equal(box->out, "1\n");
    shell(box, 0, corpus, "-O2");
    shell(box, 1, "mlgodb export results");
    assert_contains(box->err, "gives other advice for reader.c");
}

#define THIN "clang-22 -O2 -flto=thin -fPIC -fno-semantic-interposition "
#define LINK THIN "-fuse-ld=lld -shared "

static void each_run_of_the_inliner_has_lines_of_its_own(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "cp \"$TESTS\"/data/profiled.c .");
    script(box, 0, "debug -- " LINK "profiled.c -o wanted", "advise no;complete;export advice");
    shell(box, 0,
          APPLY "-- " LINK "profiled.c -o got; cmp wanted got\n" APPLY "-- " THIN
                "-c profiled.c\n" APPLY "-- " LINK
                "profiled.o -o apart; [ $(stat -c %%s wanted) = $(stat -c %%s apart) ]\n"
                "mlgodb dump --format jsonl | jq -se 'length > 0 and all(.advice == .default)'");
    assert_lacks(box->err, "advice:3");
    script(box, 0, "debug --no-plugin --trace t -- " LINK "profiled.c -o wanted",
           "advise no;complete");
    shell(box, 1, "mlgodb export t");
    assert_contains(box->err, "gets the advice of a call that looks the same");

    const char *compile = "-- clang-22 -O2 -fprofile-generate -c profiled.c";
    char *way = string_format("debug --every-inliner %s -o wanted", compile);
    script(box, 0, way, "advise no;advise no;complete;export advice");
    free(way);
    shell(box, 0, "grep -q every-inliner advice;" APPLY "--every-inliner %s -o got; cmp wanted got",
          compile);
    assert_string_equal(box->err, "");
    shell(box, 0, APPLY "%s", compile);
    assert_contains(box->err, "its early inliner needs --every-inliner");
}

static void a_source_that_is_a_link_goes_by_its_own_name(void **state)
{
    struct sandbox *box = *state;
    write_text("advice", "link.c get16 get8 2/2 yes\n");
    shell(box, 0, "ln -s reader.c link.c;" APPLY "--json -- clang-22 -Oz -c link.c");
    assert_int_equal(integer_at(box, "overrides"), 1);
}

static void the_debugger_exports_an_unfinished_branch(void **state)
{
    struct sandbox *box = *state;
    script(box, 0, "debug -- " COMPILE, "s;advise yes;export advice;export replay r;write out.o");
    assert_contains(box->out, "-cgscc-inline-replay=");
    assert_contains(box->err, "wrote 1 override to r\n");
    assert_contains(box->err, "that is identical");
    assert_contains(box->err, "a build system will replace that");
    shell(box, 0, APPLY "-- " COMPILE "; cmp out.o reader.o");
    script(box, 0, "debug -- " COMPILE, "advise yes;export early");
    shell(box, 0, "grep -q ' 1/? ' early; mlgodb run --policy advice:early -- " COMPILE);
    assert_string_equal(box->err, "");
    script(box, 2, "debug -- " COMPILE, "export reader.c");
    script(box, 0, "debug --policy advice:advice -- " COMPILE, "c");
    assert_lacks(box->err, "advice:3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(advice_is_one_line_for_each_override),
        sandbox_test(random_advice_comes_back_byte_for_byte),
        sandbox_test(advice_serves_a_whole_build_and_survives_edits),
        sandbox_test(a_line_that_has_lost_its_call_is_named),
        sandbox_test(the_last_line_that_matches_wins),
        sandbox_test(a_file_at_the_root_is_not_its_namesake),
        sandbox_test(a_bad_line_gets_its_number_and_cause),
        sandbox_test(stock_clang_rebuilds_from_a_replay_file),
        sandbox_test(what_a_replay_file_cannot_say_is_named),
        sandbox_test(a_folder_gives_one_file_for_all_its_modules),
        sandbox_test(a_source_that_is_built_twice_is_written_once),
        sandbox_test(each_run_of_the_inliner_has_lines_of_its_own),
        sandbox_test(a_source_that_is_a_link_goes_by_its_own_name),
        sandbox_test(the_debugger_exports_an_unfinished_branch),
    };
    return RUN_TESTS(tests);
}
