/* rustc, which must be built on LLVM 17 or later. */
#include "support/compiles.h"

#include <pwd.h>
#include <unistd.h>

static int set_up(void **state)
{
    /* rustup looks for its toolchains in the home folder, which the sandbox replaces. */
    const struct passwd *user = getpwuid(getuid());
    char *toolchains = string_format("%s/.rustup", user ? user->pw_dir : "");
    setenv("RUSTUP_HOME", toolchains, 0);
    free(toolchains);
    int status = sandbox_set_up(state);
    write_text("part.rs", "pub fn square(x: u64) -> u64 { if x > 3 { x * x } else { x + 7 } }\n");
    write_text("sum.rs", "mod part;\n"
                         "pub fn main() {\n"
                         "    let n = std::env::args().count() as u64;\n"
                         "    println!(\"{}\", part::square(n) + part::square(n + 9));\n"
                         "}\n");
    return status;
}

static void objects_match(void **state)
{
    struct sandbox *box = *state;
    assert_same_as_plain(box, "", "rustc -Copt-level=s -Ccodegen-units=1 --emit=obj sum.rs -o x.o");
    shell(box, 0, "grep -c '\"callee\":\"[^\"]*square' ../decisions");
    shell(box, 0, "echo >>part.rs; { mlgodb verify ../trace || true; } | grep part.rs");
    shell(box, 0, "mkdir out");
    assert_same_as_plain(box, "",
                         "rustc -O -Ccodegen-units=1 --emit=obj,dep-info --crate-type=lib "
                         "--crate-name other -Cextra-filename=-1 --out-dir out sum.rs");
}

static void programs_run_under_random_advice(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --json --advisor inline,evict,priority --policy random:1 -- rustc -O "
          "-Ccodegen-units=4 -Cincremental=state sum.rs\n"
          "test $(./sum) = 108; test ! -e state; mlgodb verify >&2");
    assert_contains(box->err, "-Ccodegen-units=1");
    int64_t size = integer_at(box, "size");
    assert_int_equal(size, size_of(box, "sum"));
}

static void libraries_are_measured(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb run --json --baseline -- rustc -O --crate-type=lib sum.rs");
    int64_t size = integer_at(box, "size");
    assert_int_equal(size, integer_at(box, "baseline_size"));
    assert_int_equal(size, size_of(box, "libsum.rlib"));
}

static void the_baseline_keeps_the_users_units(void **state)
{
    static const char *const options[] = {"", "-Ccodegen-units=16", "-Cincremental=state"};
    struct sandbox *box = *state;
    shell(box, 0, "cp \"$TESTS\"/data/two_units.rs .");
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        shell(box, 0, "rustc -O two_units.rs %s; rm -rf state", options[i]);
        int64_t plain = size_of(box, "two_units");
        shell(box, 0, "mlgodb run --json --baseline -- rustc -O two_units.rs %s; test ! -e state",
              options[i]);
        assert_int_equal(integer_at(box, "baseline_size"), plain);
        assert_int_not_equal(integer_at(box, "size"), plain);
    }
    shell(box, 0,
          "compile='rustc -O two_units.rs --emit=obj -Ccodegen-units=16'; $compile\n"
          "llvm-ar-22 rc parts.a *.rcgu.o; rm *.o; mlgodb run --json --baseline -- $compile");
    int64_t size = integer_at(box, "baseline_size");
    assert_int_equal(size, size_of(box, "parts.a"));
}

static void pipes_and_absent_models_are_handled(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "rustc -O --emit=obj sum.rs -o plain.o\n"
          "mlgodb run --json --baseline -- rustc @<(echo -O; echo --emit=obj) sum.rs "
          "'-Cllvm-args=-enable-ml-inliner=release -regalloc-enable-advisor=release'\n"
          "mlgodb verify >&2");
    assert_contains(box->err, "no embedded model");
    int64_t size = integer_at(box, "baseline_size");
    assert_int_equal(size, size_of(box, "plain.o"));
}

static void silence_is_explained(void **state)
{
    assert_silent(*state, 0, "-- rustc --emit=obj sum.rs", "opt-level 0");
    assert_silent(*state, 0, "-- rustc -O --emit=metadata sum.rs", "generates no code");
    assert_silent(*state, 0, "-- rustc -vV", "generates no code");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(objects_match, set_up, sandbox_tear_down),
        cmocka_unit_test_setup_teardown(programs_run_under_random_advice, set_up,
                                        sandbox_tear_down),
        cmocka_unit_test_setup_teardown(libraries_are_measured, set_up, sandbox_tear_down),
        cmocka_unit_test_setup_teardown(the_baseline_keeps_the_users_units, set_up,
                                        sandbox_tear_down),
        cmocka_unit_test_setup_teardown(pipes_and_absent_models_are_handled, set_up,
                                        sandbox_tear_down),
        cmocka_unit_test_setup_teardown(silence_is_explained, set_up, sandbox_tear_down),
    };
    return RUN_TESTS(tests);
}
