#include "support/test.h"

#include <math.h>

#include "mlgodb/corpus/out_folder.h"

#define SOURCES "mkdir src; cp mandatory.c pressure.c \"$TESTS/data/tunable.c\" src; "
#define SIZE_OF(file) "llvm-size-22 " file " | awk 'NR == 2 {print $1}'"

static int64_t printed_number(const struct sandbox *box)
{
    return strtoll(box->out, NULL, 10);
}

static void a_folder_is_ranked_against_plain_builds(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "clang-22 -Oz -c mandatory.c; " SIZE_OF("mandatory.o"));
    int64_t plain = printed_number(box);
    shell(box, 0,
          "mlgodb run --policy never -- clang-22 -Oz -c mandatory.c; " SIZE_OF("mandatory.o"));
    int64_t never = printed_number(box);
    shell(box, 1,
          "rm mandatory.o; mkdir -p src/sub; cp mandatory.c src/sub; echo 'int x = ;' > src/bad.c;"
          "echo 'template <int> int f() { return 1; } int (*g)() = f<1>;' > src/none.cpp;"
          "clang-22 -Oz -S -emit-llvm -o src/done.ll mandatory.c; find . > ../before;"
          "mlgodb corpus src --policy never --json");
    assert_string_equal(box->err, "");
    assert_string_equal(text_at(box, "modules.0.name"), "sub/mandatory.c");
    assert_int_equal(integer_at(box, "modules.0.size"), never);
    assert_int_equal(integer_at(box, "modules.0.baseline_size"), plain);
    assert_int_equal(integer_at(box, "modules.0.decisions"), 3);
    assert_true(json_is_null(json_at(box, "modules.0.error")));
    assert_string_equal(text_at(box, "modules.2.name"), "none.cpp");
    assert_int_equal(integer_at(box, "modules.2.decisions"), 0);
    assert_contains(text_at(box, "modules.3.error"), "bad.c:1:9: error: expected expression");
    assert_true(json_is_null(json_at(box, "modules.3.size")));

    double size = (double)integer_at(box, "size");
    double baseline = (double)integer_at(box, "baseline_size");
    assert_int_equal(integer_at(box, "size") - integer_at(box, "baseline_size"), never - plain);
    assert_true(fabs(json_real_value(json_at(box, "reward")) - (1 - size / baseline)) < 1e-5);
    assert_true(json_real_value(json_at(box, "median_reward")) == 0);
    shell(box, 0, "find . | diff - ../before; test -z \"$(ls -A \"$TMPDIR\")\"");
}

static void the_report_leads_to_bisect_and_replay(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, SOURCES "mlgodb corpus src --policy never --out 'my out'");
    assert_contains(box->out, "3 modules: 2 worse, 0 better, 1 unchanged, 0 failed");
    assert_contains(box->out, "% median");
    assert_contains(box->out, "mlgodb bisect 'my out/mandatory.c.trace'");
    shell(box, 1, "mlgodb bisect 'my out/mandatory.c.trace'");
    assert_contains(box->out, "top -> call at ");
    assert_contains(box->out, "mandatory.c:7:25");
    shell(box, 0, "mlgodb verify 'my out/tunable.c.trace'");
    shell(box, 0, "mlgodb replay 'my out' tunable.c --batch --ex 'print callee'");
    assert_string_equal(box->out, "mix\n");

    struct module_listing listing = {0};
    assert_false(out_folder_list("src", &listing, NULL));
    assert_true(out_folder_list("my out", &listing, NULL));
    assert_int_equal(listing.lines.count, 3);
    assert_contains(listing.lines.items[2], "pressure.c");
    assert_string_equal(listing.traces.items[2], "my out/pressure.c.trace");
    module_listing_release(&listing);
}

static void a_long_ranking_shows_its_ends_and_its_failures(void **state)
{
    struct sandbox *box = *state;
    shell(box, 1,
          "mkdir src; for m in a b c d; do echo 'int x;' >src/$m.c; done; echo ! >src/bad.c\n"
          "mlgodb corpus src --top 1");
    assert_contains(
        box->out, "change  size  baseline  reward  decisions  overrides  module\n"
                  "     0     0         0  +0.00%          0          0  a.c\n"
                  "   ...                                                2 more; --top lists them\n"
                  "     0     0         0  +0.00%          0          0  d.c\n"
                  "failed  bad.c: ");
}

static void an_extracted_corpus_builds_as_its_sources_do(void **state)
{
    struct sandbox *box = *state;
    shell(
        box, 0,
        "mkdir -p c/lib; clang-22 -Oz -g -gsplit-dwarf -Xclang -fembed-bitcode=all -c mandatory.c;"
        "llvm-objcopy-22 --dump-section=.llvmcmd=c/lib/m.o.cmd --dump-section=.llvmbc=c/lib/m.o.bc"
        " mandatory.o; rm mandatory.dwo;"
        "echo '{\"modules\": [\"lib/m.o\"], \"has_thinlto\": false}' > c/corpus_description.json;"
        "clang-22 -Oz -c mandatory.c; " SIZE_OF("mandatory.o"));
    int64_t plain = printed_number(box);
    shell(box, 0, "mlgodb corpus c --json; test ! -e mandatory.dwo; test ! -e m.o");
    assert_int_equal(integer_at(box, "size"), plain);
    assert_int_equal(integer_at(box, "baseline_size"), plain);
    assert_int_equal(integer_at(box, "modules.0.decisions"), 4);
    shell(box, 0, "mlgodb corpus c --json --replace-flag -O=0");
    assert_true(integer_at(box, "size") > plain);
    shell(box, 0, "mlgodb corpus c --add-flag -disable-llvm-passes");
    assert_contains(box->out, "no module asked for advice");
    shell(box, 0, "mlgodb debug --corpus c lib/m.o --batch --ex step --ex 'print callee'");
    assert_string_equal(box->out, "wrap\n");
}

/* As ml-compiler-opt extracts it from lld: the module after importing, and its index. */
static void a_thinlto_corpus_inlines_across_modules(void **state)
{
    struct sandbox *box = *state;
    write_text("a.c", "int helper(int); int main(int n) { return helper(n) + 1; }");
    write_text("b.c", "int helper(int x) { return x * 3; }");
    write_text("corpus_description.json", "{\"modules\": [\"m\"], \"has_thinlto\": true,"
                                          "\"global_command_override\": [\"-O2\", \"-c\"]}");
    shell(box, 0,
          "clang-22 -w -Wno-main -O2 -flto=thin -c a.c b.c;"
          "clang-22 -O2 -flto=thin -fuse-ld=lld-22 -Wl,--save-temps=import"
          " -Wl,--thinlto-emit-index-files a.o b.o;"
          "mv a.o.3.import.bc m.bc; mv a.o.thinlto.bc m.thinlto.bc; rm a.o b.o;"
          "mlgodb corpus . --policy never --out out --json");
    assert_int_equal(integer_at(box, "modules.0.overrides"), 1);
    assert_true(integer_at(box, "size") > integer_at(box, "baseline_size"));
    shell(box, 0, "mlgodb dump --format jsonl out/m.trace");
    assert_string_equal(text_at(box, "site.callee"), "helper");
}

static void a_database_runs_in_its_folders_and_writes_nothing_there(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mkdir build; echo precious > build/m.o");
    write_text(
        "build/compile_commands.json",
        "[{\"directory\": \".\", \"file\": \"../mandatory.c\", \"command\":"
        "  \"clang-19 -O2 -MD -MF m.d -o m.o -c ../mandatory.c\"},"
        " {\"directory\": \".\", \"file\": \"../mandatory.c\", \"arguments\":"
        "  [\"clang-22\", \"-O2\", \"-flto\", \"-o\", \"m.o\", \"-c\", \"../mandatory.c\"]}]");
    shell(box, 0, "mlgodb corpus build/compile_commands.json --json");
    assert_string_equal(text_at(box, "modules.1.name"), "mandatory.c#2");
    assert_int_equal(integer_at(box, "modules.0.decisions"), 4);
    assert_int_equal(integer_at(box, "modules.1.decisions"), 4);
    assert_int_equal(integer_at(box, "size"), integer_at(box, "baseline_size"));
    shell(box, 0, "cat build/m.o; ls build");
    assert_string_equal(box->out, "precious\ncompile_commands.json\nm.o\n");
}

static void shards_from_gnu_parallel_merge_into_a_single_run(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          SOURCES "echo 'int x = ;' > src/bad.c;"
                  "parallel --will-cite -j3 'mlgodb corpus src --policy random:3 --shard {}/3 "
                  "--out part{} || test $? = 1' ::: 1 2 3;"
                  "mlgodb corpus src --policy random:3 --json > whole.json || test $? = 1");
    shell(box, 1, "mlgodb corpus --merge part3 part1 part2 --out all --json > merged.json");
    shell(box, 0, "cmp whole.json merged.json; cmp all/tunable.c.trace part1/tunable.c.trace");
    shell(box, 1, "mlgodb corpus --merge all part1 --json > again.json");
    shell(box, 0, "cmp whole.json again.json");

    shell(box, 2, "mlgodb corpus --merge part1 part3");
    assert_contains(box->err,
                    "only 3 of 4 modules have results; missing or unfinished shards: 2/3");
    shell(box, 2,
          "mlgodb corpus src --policy never --shard 2/3 --out other;"
          "mlgodb corpus --merge part1 other part3");
    assert_contains(box->err, "they differ in size-cap, policy");
    shell(box, 2, "mlgodb corpus --merge src");
    assert_contains(box->err, "src is not the --out folder");
}

static void shards_may_count_from_zero_and_share_a_folder(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          SOURCES "parallel --will-cite mlgodb corpus src --shard {}/4 --out out ::: 0 1 2 3 >&2;"
                  "mlgodb corpus --merge out --json");
    assert_int_equal(json_array_size(json_at(box, "modules")), 3);
    shell(box, 2, "mlgodb corpus src --shard 5/4");
    assert_contains(box->err, "--shard needs I/N");
}

static void results_are_reused_only_while_they_hold(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir src; cp mandatory.c src; echo '#define N 1' > src/n.h;"
          "printf '#include \"n.h\"\\nconst char text[N] = {1};' > src/n.c;"
          "printf '#!/bin/sh\\nexec clang-22 \"$@\"\\n' > cc; chmod +x cc;"
          "echo 'while read -r _; do echo 0; done' > policy.sh");
    const char *run = "mlgodb corpus src --compiler ./cc --policy 'exec:sh policy.sh' --out out";
    shell(box, 0, "%s --json > first.json; %s --json | cmp - first.json; cat first.json", run, run);
    assert_contains(box->err, "reused 2 of 2");
    int64_t size = integer_at(box, "size");
    shell(box, 0, "echo '#define N 101' > src/n.h; %s --json", run);
    assert_contains(box->err, "reused 1 of 2");
    assert_int_equal(integer_at(box, "size"), size + 100);
    shell(box, 0, "sed -i s/0/1/ policy.sh; %s --json", run);
    assert_lacks(box->err, "reused");
    assert_true(integer_at(box, "size") < size + 100);
    shell(box, 0, "truncate -s 100 out/n.c.trace; %s", run);
    assert_contains(box->err, "reused 1 of 2");
    shell(box, 0, "echo '# rebuilt' >> cc; %s", run);
    assert_lacks(box->err, "reused");
}

static void a_database_is_rebuilt_after_an_edit_to_a_header(void **state)
{
    struct sandbox *box = *state;
    write_text("compile_commands.json",
               "[{\"file\": \"n.c\", \"command\": \"clang-22 -O2 -c n.c\"}]");
    write_text("n.c", "#include \"n.h\"\nconst char text[N] = {1};\n");
    shell(box, 0, "echo '#define N 1' > n.h; mlgodb corpus . --out out; mlgodb corpus . --out out");
    assert_contains(box->err, "reused 1 of 1");
    shell(box, 0, "echo '#define N 7' > n.h; mlgodb corpus . --out out --json");
    assert_int_equal(integer_at(box, "size"), 7);
}

static void the_clock_is_no_change_but_edited_advice_is(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir src; cp \"$TESTS\"/data/tunable.c src/a.c\n"
          "echo 'const char *when[] = {__DATE__, __TIME__, __TIMESTAMP__};' >> src/a.c\n"
          "jq -n '[{directory: env.PWD, file: \"src/a.c\", command: \"clang-22 -Oz -c src/a.c\"}]' "
          "> compile_commands.json\n"
          "mlgodb corpus . --policy never --out never; mlgodb export never -o advice");
    static const char *const corpora[] = {".", "src"};
    for (size_t i = 0; i < COUNT_OF(corpora); i++) {
        shell(box, 0,
              "for zone in UTC-14 UTC+11; do TZ=$zone mlgodb corpus %s --policy advice:advice "
              "--out r --json > report; done; cat report",
              corpora[i]);
        assert_contains(box->err, "reused 1 of 1");
        assert_true(integer_at(box, "modules.0.overrides") > 0);
    }
    shell(box, 0, "echo > advice; mlgodb corpus src --policy advice:advice --out r --json");
    assert_int_equal(integer_at(box, "modules.0.overrides"), 0);
}

static void a_trace_with_notes_is_set_aside(void **state)
{
    shell(*state, 0,
          "mkdir src; cp mandatory.c src; mlgodb corpus src --out out;"
          "mlgodb replay out/mandatory.c.trace --batch --ex 'note look here';"
          "mlgodb corpus src --out out --policy never; grep -q 'look here' out/*.trace.~1~");
}

static void an_interrupted_run_leaves_nothing_and_resumes(void **state)
{
    struct sandbox *box = *state;
    write_text("score.sh", "if test -e stall && test -e out/mandatory.c.result; then\n"
                           "  echo $$ > stalled.new; mv stalled.new stalled; exec sleep 600\n"
                           "fi; echo all 5\n");
    const char *run = "mlgodb corpus src --jobs 1 --score 'sh score.sh' --out out";
    shell(box, 143,
          SOURCES "touch stall; %s & until test -e stalled; do sleep 0.05; done; kill $!; wait $!",
          run);
    assert_contains(box->err, "interrupted after 1 of 3 modules");
    shell(box, 0,
          "while grep -qs '^State:.[^Z]' /proc/$(cat stalled)/status; do sleep 0.05; done;"
          "ls -A out \"$TMPDIR\" | grep -v -e : -e '^$'");
    assert_string_equal(box->out,
                        "mandatory.c.result\nmandatory.c.trace\nmlgodb-shard-1-of-1.json\n");
    shell(box, 0, "rm stall; %s --json", run);
    assert_contains(box->err, "reused 1 of 3");
    assert_int_equal(integer_at(box, "size"), 15);
}

static void a_module_that_times_out_does_not_stop_the_rest(void **state)
{
    struct sandbox *box = *state;
    write_text("compile_commands.json",
               "[{\"file\": \"stuck.c\", \"command\": \"clang-22 -O2 -c stuck.c\"},"
               " {\"file\": \"gone.c\", \"command\": \"no-such-clang -c gone.c\"}]");
    write_text("stuck.c", "#include \"pipe.h\"\n");
    shell(box, 1, "mkfifo pipe.h; mlgodb corpus . --timeout 1 --jobs 1");
    assert_contains(box->out, "stuck.c: plain build: timed out");
    assert_contains(box->out, "no-such-clang");
}

static void bitcode_is_cached_by_content_and_flags(void **state)
{
    struct sandbox *box = *state;
    write_text("cc", "#!/bin/sh\ncase \"$*\" in *-emit-llvm*m.c*|*m.c*-emit-llvm*) echo >> made;; "
                     "esac\nexec clang-22 \"$@\"\n");
    const char *run = "mlgodb corpus src --compiler ./cc > /dev/null";
    shell(box, 0,
          "chmod +x cc; mkdir src; cp mandatory.c src/m.c; parallel --will-cite -N0 '%s' ::: 1 2 3;"
          "rm made; touch src/m.c; %s; test ! -e made; %s --add-flag -DX; echo 'int z;' >> src/m.c;"
          "%s; wc -l < made; ls \"$XDG_CACHE_HOME/mlgodb/bitcode\" | wc -l",
          run, run, run, run);
    assert_string_equal(box->out, "2\n3\n");
}

static void names_cannot_leave_the_out_folder(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mkdir -p c deep; clang-22 -O2 -c -emit-llvm -o up.bc mandatory.c");
    write_text("c/corpus_description.json", "{\"modules\": [\"../up\"], \"has_thinlto\": false}");
    shell(box, 0, "mlgodb corpus c --flags -O2 --out deep/out >&2; find deep -name 'up.*' | sort");
    assert_string_equal(box->out, "deep/out/%../up.result\ndeep/out/%../up.trace\n");
}

static void the_size_cap_follows_the_policy(void **state)
{
    struct sandbox *box = *state;
    const char *run = "mlgodb corpus src --flags -O2 --json";
    shell(box, 0, "mkdir src; cp \"$TESTS/data/capped.c\" src; %s", run);
    assert_true(json_is_false(json_at(box, "modules.0.capped")));
    shell(box, 0, "%s --policy always", run);
    assert_true(json_is_true(json_at(box, "modules.0.capped")));
    shell(box, 0, "%s --policy always --size-cap=off", run);
    assert_true(json_is_false(json_at(box, "modules.0.capped")));
}

static void each_module_has_a_policy_process_of_its_own(void **state)
{
    struct sandbox *box = *state;
    write_text("first.sh", "read -r _ && echo 1; while read -r _; do echo 0; done\n");
    shell(box, 0,
          "mkdir src; for name in a b c; do cp mandatory.c src/$name.c; done;"
          "mlgodb corpus src --jobs 2 --policy 'exec:sh first.sh' --out out >&2;"
          "for name in a b c; do mlgodb dump --format jsonl --where advice out/$name.c.trace |"
          " cut -d, -f1; done");
    assert_string_equal(box->out, "{\"index\":0\n{\"index\":0\n{\"index\":0\n");
}

static void progress_is_drawn_on_a_terminal(void **state)
{
    struct sandbox *box = *state;
    write_text("on_terminal.py", "import pty, sys\npty.spawn(sys.argv[1:])\n");
    shell(box, 0, SOURCES "TERM=xterm python3 on_terminal.py mlgodb corpus src --jobs 1");
    assert_contains(box->out, "[######..............] 1 of 3 modules");
}

static void a_header_that_shadows_another_is_a_change(void **state)
{
    struct sandbox *box = *state;
    static const char run[] = "mlgodb corpus compile_commands.json --out out --json";
    write_text("n.c", "#include \"n.h\"\n#if __has_include(\"more.h\")\nconst char more[1000] = "
                      "{1};\n#endif\nconst char text[N] = {1};\n");
    write_text("compile_commands.json",
               "[{\"directory\":\".\",\"file\":\"n.c\",\"command\":\"clang-22 -Oz -Werror -Inear "
               "-Ifar -MD -MF n.d -c -o n.o -- n.c\"}]");
    shell(box, 0, "mkdir near far; echo '#define N 1' >far/n.h; %s", run);
    assert_int_equal(integer_at(box, "size"), 1);
    shell(box, 0, "touch -d 2001-01-01 out/n.c.result; %s; test out/n.c.result -ot n.c", run);
    shell(box, 0, "echo '#define N 100' >near/n.h; %s", run);
    assert_int_equal(integer_at(box, "size"), 100);
    shell(box, 0, "touch far/more.h; %s; test ! -e n.d -a ! -e n.o -a ! -e preprocessed", run);
    assert_true(integer_at(box, "size") >= 1100);
}

static void files_past_the_limits_are_refused_at_once(void **state)
{
    struct sandbox *box = *state;
    shell(box, 2, "mlgodb corpus /dev/zero");
    assert_contains(box->err, "/dev/zero:1:1: not valid JSON");
    shell(box, 2, "truncate -s 1025M big.json; mlgodb corpus big.json");
    assert_contains(box->err, "limit of 1024 MiB");
    shell(box, 2, "mlgodb corpus <(yes '' || true)");
    assert_contains(box->err, "limit of 256 MiB");
    /* This took minutes when each duplicate tried every number before its own. */
    shell(box, 2,
          "jq -n '[range(100000) | {file: \"a.c\", command: \"clang-22 -c a.c\"}]' >same.json;"
          "mlgodb debug --batch --corpus same.json 'a.c#100001'");
    assert_contains(box->err, "did you mean 'a.c#10000'");
}

#define EVICTIONS "mlgodb corpus src --flags -O2 --advisor evict "

static void the_objective_and_the_plugin_are_settings(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir src; cp pressure.c mandatory.c src;" EVICTIONS "--no-plugin --out o --json");
    assert_true(integer_at(box, "size") != integer_at(box, "baseline_size"));
    shell(box, 0, "cp -r o stand-in;" EVICTIONS "--out o --json");
    assert_lacks(box->err, "reused");
    assert_int_equal(integer_at(box, "size"), integer_at(box, "baseline_size"));
    shell(box, 2, "mlgodb corpus --merge stand-in o");
    assert_contains(box->err, "they differ in plugin");

    shell(box, 0, EVICTIONS "--objective allocation --policy lightest --out o --json");
    assert_lacks(box->err, "reused");
    assert_string_equal(text_at(box, "measure"), "score");
    assert_true(json_number_value(json_at(box, "reward")) < 0);
    shell(box, 0, "mlgodb corpus --merge o");
    assert_contains(box->out, "score");
    assert_lacks(box->out, " B ");

    shell(box, 0, "mlgodb corpus src --out i --no-plugin; mlgodb corpus src --out i");
    assert_contains(box->err, "reused 2 of 2");
}

static void a_missing_plugin_is_mentioned_once(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mkdir src; cp pressure.c hot_loop.c src;" EVICTIONS
          "--compiler clang-19 2>&1 | grep stand-in");
    assert_contains(box->out, "no plugin for 2 of 2 modules");
    assert_string_equal(strchr(box->out, '\n'), "\n");
    shell(box, 1, EVICTIONS "--compiler clang-19 --objective allocation");
    assert_contains(box->out, "hot_loop.c: --objective allocation needs the plugin");
    assert_contains(box->out, "pressure.c: likewise");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_folder_is_ranked_against_plain_builds),
        sandbox_test(the_report_leads_to_bisect_and_replay),
        sandbox_test(a_long_ranking_shows_its_ends_and_its_failures),
        sandbox_test(an_extracted_corpus_builds_as_its_sources_do),
        sandbox_test(a_thinlto_corpus_inlines_across_modules),
        sandbox_test(a_database_runs_in_its_folders_and_writes_nothing_there),
        sandbox_test(shards_from_gnu_parallel_merge_into_a_single_run),
        sandbox_test(shards_may_count_from_zero_and_share_a_folder),
        sandbox_test(results_are_reused_only_while_they_hold),
        sandbox_test(a_database_is_rebuilt_after_an_edit_to_a_header),
        sandbox_test(the_clock_is_no_change_but_edited_advice_is),
        sandbox_test(a_trace_with_notes_is_set_aside),
        sandbox_test(an_interrupted_run_leaves_nothing_and_resumes),
        sandbox_test(a_module_that_times_out_does_not_stop_the_rest),
        sandbox_test(bitcode_is_cached_by_content_and_flags),
        sandbox_test(names_cannot_leave_the_out_folder),
        sandbox_test(the_size_cap_follows_the_policy),
        sandbox_test(each_module_has_a_policy_process_of_its_own),
        sandbox_test(progress_is_drawn_on_a_terminal),
        sandbox_test(a_header_that_shadows_another_is_a_change),
        sandbox_test(files_past_the_limits_are_refused_at_once),
        sandbox_test(the_objective_and_the_plugin_are_settings),
        sandbox_test(a_missing_plugin_is_mentioned_once),
    };
    return RUN_TESTS(tests);
}
