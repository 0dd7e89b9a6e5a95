#include "support/traces.h"

#include "mlgodb/base/file.h"
#include "mlgodb/trace/packed.h"
#include "mlgodb/trace/store.h"

enum {
    SIZE = 400 << 10
};

static struct timeline *start_stored(struct strings *paths, const char *by)
{
    struct error error;
    struct timeline *timeline = store_create(&(struct recording){0}, NULL, &error);
    assert_succeeds(timeline);
    strings_add(paths, timeline_path(timeline));
    traces_observe(timeline, 0, false);
    traces_advise(timeline, 1, by);
    char *filler = memory_allocate(SIZE, 1);
    assert_true(timeline_add_output(timeline, filler, SIZE, NULL));
    assert_true(timeline_flush(timeline, NULL));
    free(filler);
    return timeline;
}

static void latest_follows_the_newest_trace(void **state)
{
    struct error error;
    struct strings paths = {0};
    assert_null(store_latest(&error));
    assert_contains(error.message, "no trace has been recorded");
    for (size_t i = 0; i < 2; i++) {
        traces_close(start_stored(&paths, "default"));
        char *latest = store_latest(NULL);
        assert_string_equal(path_base(latest), path_base(paths.items[i]));
        free(latest);
    }
    assert_true(store_set_latest("elsewhere", NULL));
    assert_null(store_latest(&error));
    assert_contains(error.message, "is gone");
    shell(*state, 0, "test \"$(stat -c %%a \"$XDG_DATA_HOME\"/mlgodb)\" = 700");
    strings_release(&paths);
}

static void the_oldest_go_unless_somebody_needs_them(void **state)
{
    struct strings paths = {0};
    setenv("MLGODB_STORE_MIB", "1", 1);
    traces_close(start_stored(&paths, DECISION_BY_HAND));
    struct timeline *noted = start_stored(&paths, "default");
    assert_true(timeline_add_note(noted, 0, "keep", NULL));
    traces_close(noted);
    struct timeline *writing = start_stored(&paths, "default");
    traces_close(start_stored(&paths, "default"));
    struct timeline *reading = traces_open(paths.items[3]);
    shell(*state, 0, "cp '%s' \"$XDG_DATA_HOME\"/mlgodb/mine.trace", paths.items[3]);
    for (int i = 0; i < 5; i++)
        traces_close(start_stored(&paths, "default"));

    const bool kept[] = {true, true, true, true, false, false, true, true, true};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        assert_int_equal(file_exists(paths.items[i]), kept[i]);
    shell(*state, 0, "test -f \"$XDG_DATA_HOME\"/mlgodb/mine.trace");
    traces_close(reading);
    traces_close(start_stored(&paths, "default"));
    assert_false(file_exists(paths.items[3]));
    traces_close(writing);
    unsetenv("MLGODB_STORE_MIB");
    strings_release(&paths);
}

static void a_copy_has_every_branch_and_can_be_continued(void **state)
{
    (void)state;
    struct error error;
    char *path = tests_path("data/version-1-pack.trace");
    struct timeline *pack = traces_open(path);
    struct timeline *copy = store_copy(pack, &error);
    assert_succeeds(copy);
    traces_close(copy);
    char *latest = store_latest(&error);
    copy = traces_open(latest);
    char *expected = traces_describe(pack);
    char *found = traces_describe(copy);
    assert_string_equal(found, expected);
    assert_true(timeline_is_packed(copy));
    assert_succeeds(timeline_make_writable(copy, &error));
    traces_close(copy);
    traces_close(pack);
    free(found);
    free(expected);
    free(latest);
    free(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(latest_follows_the_newest_trace),
        sandbox_test(the_oldest_go_unless_somebody_needs_them),
        sandbox_test(a_copy_has_every_branch_and_can_be_continued),
    };
    return RUN_TESTS(tests);
}
