/* What every test program includes: cmocka, and a sandbox in which to run shell commands. */
#ifndef MLGODB_TESTS_TEST_H
#define MLGODB_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <jansson.h>

#include "mlgodb/base/capture.h"

/* cmocka's assertions leave by longjmp, which static analysis cannot see. */
#ifdef __clang_analyzer__
#undef assert_true
#undef assert_non_null
#undef fail_msg
#define assert_true(condition) ((condition) ? (void)0 : abort())
#define assert_non_null(pointer) assert_true(pointer)
#define fail_msg(...) (print_error(__VA_ARGS__), abort())
#endif

/* A fresh current folder that holds a copy of tests/inputs. HOME, TMPDIR and the XDG folders lie
 * beside it, the mlgodb under test is first in PATH, and $TESTS is the source's tests folder. */
struct sandbox {
    char *root;
    struct capture last; /* the last shell command's */
    const char *out;     /* its stdout */
    const char *err;     /* its stderr */
    json_t *json;
};

int sandbox_set_up(void **state);
int sandbox_tear_down(void **state);
/* For the table of tests; the function's `*state` is its sandbox. */
#define sandbox_test(function)                                                                     \
    cmocka_unit_test_setup_teardown(function, sandbox_set_up, sandbox_tear_down)

/* Runs the tests, or those that match the glob in $TEST_FILTER. */
#define RUN_TESTS(tests)                                                                           \
    (cmocka_set_test_filter(getenv("TEST_FILTER")), cmocka_run_group_tests(tests, NULL, NULL))

/* Runs a command in `bash -e -o pipefail` under a time limit. The test fails, showing the output,
 * unless it ends with that status. */
void shell(struct sandbox *box, int status, const char *format, ...) PRINTF_LIKE(3, 4);
void write_text(const char *path, const char *text);
/* A path under the source's tests folder, which the caller frees. */
char *tests_path(const char *relative);

/* A value in the JSON on the last command's stdout, by a path such as "modules.0.size". It belongs
 * to the sandbox. The test fails if it is absent. */
json_t *json_at(struct sandbox *box, const char *path);
int64_t integer_at(struct sandbox *box, const char *path);
const char *text_at(struct sandbox *box, const char *path);

void assert_contains(const char *text, const char *part);
void assert_lacks(const char *text, const char *part);

#endif
