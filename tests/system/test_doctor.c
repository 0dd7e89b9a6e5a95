/* doctor, and the cached probe behind it. */
#include "support/test.h"

static void installed_compilers_are_found(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "mlgodb doctor >report; grep -A2 '/clang-19:' report");
    assert_contains(box->out, "inline,evict,priority");
    assert_contains(box->out, "default-overwritten");
    shell(box, 0, "grep -A2 '/llc-22:' report");
    assert_contains(box->out, " evict,priority");
    assert_contains(box->out, "none found");
}

static void numbers_are_not_trusted(void **state)
{
    struct sandbox *box = *state;
    write_text("vendor", "#!/bin/sh\n"
                         "test \"$1\" != --version || exec echo 'Vendor clang version 2030.1'\n"
                         "exec clang-19 \"$@\"\n");
    shell(box, 0, "chmod +x vendor; mlgodb doctor --json ./vendor");
    assert_string_equal(json_string_value(json_at(box, "compilers.0.faults.0")),
                        "default-overwritten");
    shell(box, 1, "mlgodb doctor \"$TESTS\"/tools/old-clang");
    assert_contains(box->out, "too old");
    shell(box, 2, "mlgodb doctor gcc");
    assert_contains(box->err, "not one of LLVM's");
}

static void the_probe_runs_once_for_each_compiler(void **state)
{
    struct sandbox *box = *state;
    write_text("clang", "#!/bin/sh\n"
                        "test \"$1\" = --version || echo >>compiles; exec clang-19 \"$@\"\n");
    shell(box, 0,
          "export MLGODB_NO_LANDLOCK=1 # so that the script can count\n"
          "chmod +x clang; check() { mlgodb doctor ./clang | grep -q \"faults *$1\"; wc -l "
          "<compiles; }\n"
          "check default; check default\n"
          "sed -i s/19/22/ clang; check none; check none\n"
          "truncate -s 20 \"$XDG_CACHE_HOME\"/mlgodb/*; check none; check none\n"
          "XDG_CACHE_HOME=/dev/null/cache check none; ls -A \"$TMPDIR\"");
    assert_string_equal(box->out, "1\n1\n2\n2\n3\n3\n4\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(installed_compilers_are_found),
        sandbox_test(numbers_are_not_trusted),
        sandbox_test(the_probe_runs_once_for_each_compiler),
    };
    return RUN_TESTS(tests);
}
