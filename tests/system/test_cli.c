/* The command line itself: help, usage errors, the demo and completion. */
#include "support/test.h"

#define SUBCOMMANDS "$(mlgodb --help | sed -n '/^Subcommands/,/^$/s/^  \\([a-z]*\\).*/\\1/p')"

static void every_subcommand_has_help_with_an_example(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "for name in " SUBCOMMANDS "; do mlgodb $name --help >help;"
          "  grep -A1 '^Example:' help | grep -q \"mlgodb $name\"; echo -n \"$name \"; done");
    assert_string_equal(box->out,
                        "debug demo run why lint stats diff dump replay verify pack corpus blame "
                        "bisect tune export collect env eval explain doctor ");
}

static void the_overview_groups_the_subcommands_by_job(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb --help | sed -n 's/^Subcommands to //p; s/^  \\([a-z]*\\)  .*/\\1/p' | xargs");
    assert_contains(box->out, "step a compilation: debug demo run why "
                              "debug features: lint stats diff dump "
                              "replay recordings: replay verify pack search,");
}

static void lists_in_help_fit_80_columns(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "for name in '' " SUBCOMMANDS "; do mlgodb $name --help; done |"
          "  grep -v '^  mlgodb ' | grep '^ ' >lists;"
          ": >empty; mlgodb replay empty --batch --ex help --ex 'help all' >>lists; awk 'length > "
          "80' lists");
    assert_string_equal(box->out, "");
    shell(box, 0, "tr -s ' \\n' ' ' <lists");
    assert_contains(box->out, "COMMAND FILE fails; 125 skips, and 128 up stops");
}

static void the_manual_has_every_option_and_command(void **state)
{
    shell(*state, 0,
          "cat \"$TESTS\"/../man/*.[157] | tr -d '\\\\' >manual; status=0;"
          "for name in " SUBCOMMANDS "; do mlgodb $name --help; done |"
          "  sed -n 's/^  \\(-[a-z], \\)\\{0,1\\}-\\(-[a-z-]*\\).*/Fl \\2/p' | sort -u >wanted;"
          ": >empty; mlgodb replay empty --batch --ex 'help all' | grep '^[a-z]' |"
          "  sed 's/^\\(\\(info \\)\\{0,1\\}[a-z-]*\\).*/Ic \\1/' >>wanted;"
          "test $(wc -l <wanted) -gt 60;"
          "while read -r item; do grep -qwF -- \"$item\" manual || { echo $item; status=1; };"
          "done <wanted; exit $status");
}

static void usage_errors_give_status_2(void **state)
{
    static const char *const cases[][2] = {
        {"", "usage:"},
        {"rnu", "did you mean 'run'"},
        {"clang-22 -c reader.c", "goes after --"},
        {"run", "command is missing"},
        {"run --polcy never -- clang-22", "did you mean --policy"},
        {"run clang-22", "after --"},
        {"run --timeout soon -- clang-22", "not 'soon'"},
        {"run --max-decisions 0 -- clang-22", "from 1 up"},
        {"run --advisor inlne -- clang-22 -Oz -c reader.c", "inlne"},
        {"run --policy nevr -- clang-22 -Oz -c reader.c", "nevr"},
        {"run --size-cap=maybe -- clang-22", "on or off"},
        {"run --trace t --no-trace -- clang-22 -Oz -c reader.c", "contradict"},
        {"-- clang-22 -Oz -c reader.c", "'mlgodb run' or --batch"},
        {"replay absent.trace", "absent.trace"},
    };
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(box, 2, "mlgodb %s", cases[i][0]);
        assert_contains(box->err, cases[i][1]);
    }
    shell(box, 0, "test ! -e reader.o");
}

static void options_can_be_spelt_as_in_gdb(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "echo 'p index' >a; mlgodb -batch -ex 'step 2' -xa -- clang-22 -Oz -c reader.c");
    assert_string_equal(box->out, "2\n");
}

static void the_demo_runs_without_a_terminal(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mkdir empty; cd empty; mlgodb demo; test -z \"$(ls -A)\"");
    assert_contains(box->out, "reward: 0.000000");
    assert_contains(box->out, "checkpoints parked: ");
    shell(box, 0, "mlgodb replay --batch --ex 'screenshot -'");
    assert_contains(box->out, "static int get8(struct reader *in)");
}

static void bash_completes_subcommands_and_options(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "set +e; . \"$TESTS/../src/completion/mlgodb\";"
          "try() { COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); _mlgodb; echo ${COMPREPLY[*]}; };"
          "try mlgodb ve; try mlgodb run --ba; try mlgodb --ba; try mlgodb run --advisor e;"
          "try mlgodb wh; try mlgodb why --ev; try mlgodb run --au; try mlgodb replay --com;"
          "try mlgodb tune -p; mkdir out; touch other; try mlgodb -p o; try mlgodb reader.c --ba;"
          "try mlgodb replay --compiler clang-22");
    assert_contains(box->out, "verify\n--baseline\n--batch\nevict\nwhy\n--every-inliner\n--audit\n"
                              "--command --compiler\n-p\nout\n--batch\nclang-22");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(every_subcommand_has_help_with_an_example),
        sandbox_test(the_overview_groups_the_subcommands_by_job),
        sandbox_test(lists_in_help_fit_80_columns),
        sandbox_test(the_manual_has_every_option_and_command),
        sandbox_test(usage_errors_give_status_2),
        sandbox_test(options_can_be_spelt_as_in_gdb),
        sandbox_test(the_demo_runs_without_a_terminal),
        sandbox_test(bash_completes_subcommands_and_options),
    };
    return RUN_TESTS(tests);
}
