#include "support/test.h"

#include <sys/stat.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/scratch.h"

static void a_folder_is_private_and_goes_with_its_content(void **state)
{
    struct scratch scratch;
    mode_t mask = umask(0);
    assert_true(scratch_make(&scratch, NULL));
    umask(mask);
    shell(*state, 0, "cd \"$TMPDIR\"/*; stat -c %%a .; mkdir a; touch a/b; ln -s \"$OLDPWD\" link");
    assert_string_equal(((struct sandbox *)*state)->out, "700\n");
    scratch_release(&scratch);
    scratch_release(&scratch);
    shell(*state, 0, "test -z \"$(ls -A \"$TMPDIR\")\"; test -f mandatory.c");
}

static void only_stale_folders_are_cleared(void **state)
{
    struct scratch live;
    assert_true(scratch_make(&live, NULL));
    shell(*state, 0,
          "cd \"$TMPDIR\"; mkdir -p mlgodb-scratch-stale1/a mlgodb-notes;"
          "ln -s \"$OLDPWD\" mlgodb-scratch-linked");
    scratch_clear_stale();
    assert_true(folder_exists(live.path));
    scratch_release(&live);
    shell(*state, 0, "test -f mandatory.c; ls \"$TMPDIR\"");
    assert_string_equal(((struct sandbox *)*state)->out, "mlgodb-notes\nmlgodb-scratch-linked\n");
}

static void a_missing_tmpdir_is_named(void **state)
{
    (void)state;
    struct scratch scratch;
    struct error error;
    setenv("TMPDIR", "absent", 1);
    assert_false(scratch_make(&scratch, &error));
    assert_contains(error.message, "/absent (see TMPDIR): No such file");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(a_folder_is_private_and_goes_with_its_content),
        sandbox_test(only_stale_folders_are_cleared),
        sandbox_test(a_missing_tmpdir_is_named),
    };
    return RUN_TESTS(tests);
}
