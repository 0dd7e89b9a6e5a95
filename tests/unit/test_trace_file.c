#include "support/traces.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"
#include "mlgodb/trace/branch_names.h"
#include "mlgodb/trace/packed.h"

/* What a trace held after each write, and how long its file was then. */
struct history {
    struct strings states;
    size_t sizes[64];
};

static size_t size_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return (size_t)status.st_size;
}

static void remember(struct history *history, struct timeline *timeline)
{
    assert_true(timeline_flush(timeline, NULL));
    char *state = traces_describe(timeline);
    history->sizes[history->states.count] = size_of("t");
    strings_add(&history->states, state);
    free(state);
}

static void write_branches(struct timeline *timeline, struct history *history)
{
    for (int branch = 0; branch < 3; branch++) {
        traces_observe(timeline, 10 + branch, branch == 1);
        remember(history, timeline);
        traces_advise(timeline, 1, "always");
        remember(history, timeline);
        traces_name(timeline, timeline_count(timeline) - 1, "f", "g");
        remember(history, timeline);
        assert_true(timeline_start_branch(timeline, branch > 0, NULL));
        remember(history, timeline);
        traces_advise(timeline, 0, DECISION_BY_HAND);
        remember(history, timeline);
    }
}

/* Writes the trace "t", one record at a time. */
static void write_example(struct history *history)
{
    struct timeline *timeline = traces_create("t");
    struct outcome *outcome = outcome_new();
    struct inputs inputs = {0};
    outcome_measure(outcome, "f")->size = outcome->size = 40;
    inputs_add(&inputs, "a.c", &(struct digest){"abc"});
    remember(history, timeline);
    write_branches(timeline, history);
    assert_true(timeline_set_block_count(timeline, 1, 5, NULL));
    remember(history, timeline);
    assert_true(timeline_add_inputs(timeline, &inputs, NULL));
    remember(history, timeline);
    assert_true(timeline_add_output(timeline, "warning", 7, NULL));
    remember(history, timeline);
    assert_true(timeline_add_note(timeline, 1, "look", NULL));
    remember(history, timeline);
    assert_true(timeline_set_outcome(timeline, outcome, NULL));
    remember(history, timeline);
    assert_true(timeline_set_baseline(timeline, outcome, NULL));
    remember(history, timeline);
    traces_close(timeline);
    inputs_release(&inputs);
    outcome_free(outcome);
}

static void assert_holds(struct timeline *timeline, const char *expected)
{
    char *state = traces_describe(timeline);
    assert_string_equal(state, expected);
    free(state);
}

/* The first `intact` bytes are as they were written. */
static void assert_gives_intact_records(const struct history *history, const struct buffer *bytes,
                                        size_t size, size_t intact)
{
    struct error error = {{0}};
    assert_true(file_replace("spoilt", bytes->data, size, NULL));
    struct timeline *timeline = timeline_open("spoilt", &error);
    if (intact < history->sizes[0]) {
        assert_null(timeline);
        assert_contains(error.message, "spoilt");
        return;
    }
    assert_succeeds(timeline);
    size_t last = history->states.count - 1;
    while (history->sizes[last] > intact)
        last--;
    assert_non_null(timeline_warning(timeline));
    assert_contains(timeline_warning(timeline), size == intact ? "cut off" : "damaged");
    assert_holds(timeline, history->states.items[last]);
    assert_int_equal(timeline_make_writable(timeline, NULL), size == intact);
    traces_close(timeline);
    if (size == intact) {
        timeline = traces_open("spoilt");
        assert_null(timeline_warning(timeline));
        assert_holds(timeline, history->states.items[last]);
        traces_close(timeline);
    }
}

static void any_cut_or_changed_byte_leaves_the_records_before_it(void **state)
{
    (void)state;
    struct history history = {0};
    struct buffer bytes = {0};
    write_example(&history);
    struct timeline *whole = traces_open("t");
    assert_null(timeline_warning(whole));
    assert_holds(whole, history.states.items[history.states.count - 1]);
    traces_close(whole);
    assert_true(file_read("t", SIZE_MAX, &bytes, NULL));
    for (size_t at = 0; at < bytes.length; at++) {
        if (at)
            assert_gives_intact_records(&history, &bytes, at, at);
        const unsigned changes[] = {1U << at % 8, 0xff};
        for (size_t i = 0; i < COUNT_OF(changes); i++) {
            ((uint8_t *)bytes.data)[at] ^= changes[i];
            assert_gives_intact_records(&history, &bytes, bytes.length, at);
            ((uint8_t *)bytes.data)[at] ^= changes[i];
        }
    }
    buffer_release(&bytes);
    strings_release(&history.states);
}

static void damage_in_a_large_trace_is_found_when_it_is_read(void **state)
{
    struct timeline *timeline = traces_create(NULL);
    traces_fill(timeline, 120000);
    assert_true(timeline_save(timeline, "t", false, NULL));
    traces_close(timeline);
    shell(*state, 0, "printf X | dd of=t bs=1 seek=5000 conv=notrunc");
    timeline = timeline_open_lazily("t", NULL);
    assert_int_equal(timeline_count(timeline), 120000);
    assert_decision_has(timeline, 119999, "\"callee_users\":119999,");
    struct decision decision = {0};
    struct error error;
    int64_t index = 0;
    while (timeline_get(timeline, index, &decision, &error))
        index++;
    assert_contains(error.message, "t is damaged in the record at byte");
    assert_false(timeline_make_writable(timeline, NULL));
    decision_release(&decision);
    traces_close(timeline);
}

static void one_writer_at_a_time_goes_on_with_a_trace(void **state)
{
    (void)state;
    struct error error;
    struct timeline *writer = traces_create("t");
    traces_fill(writer, 3);
    struct timeline *reader = traces_open("t");
    assert_int_equal(timeline_answered(reader), 3);
    assert_contains(timeline_warning(reader), "still being written");
    assert_false(timeline_make_writable(reader, &error));
    assert_contains(error.message, "another mlgodb");
    assert_null(timeline_create("t", true, timeline_recording(writer), NULL));
    traces_close(writer);
    assert_false(timeline_make_writable(reader, &error));
    assert_contains(error.message, "has changed");
    traces_close(reader);

    writer = traces_open("t");
    assert_null(timeline_create("t", false, timeline_recording(writer), &error));
    assert_contains(error.message, "--force");
    assert_true(timeline_make_writable(writer, NULL));
    assert_true(timeline_start_branch(writer, 1, NULL));
    traces_advise(writer, 0, DECISION_BY_HAND);
    timeline_select_branch(writer, 0);
    traces_close(writer);
    reader = traces_open("t");
    assert_int_equal(timeline_branch_count(reader), 2);
    assert_int_equal(timeline_current_branch(reader), 0);
    traces_close(reader);
    shell(*state, 0, "test \"$(stat -c %%a t)\" = 600");
}

static void advice_that_cannot_be_written_is_not_given(void **state)
{
    (void)state;
    struct timeline *timeline = traces_create("t");
    traces_fill(timeline, 2);
    traces_observe(timeline, 2, false);
    size_t size = size_of("t");
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = size + 20, .rlim_max = usual.rlim_max});
    struct error error;
    bool advised = timeline_advise(timeline, &(int64_t){1}, NULL, "always", &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(advised);
    assert_contains(error.message, "cannot write t: ");
    assert_int_equal(timeline_answered(timeline), 2);
    assert_int_equal(size_of("t"), size);

    traces_advise(timeline, 0, "never");
    traces_close(timeline);
    timeline = traces_open("t");
    assert_null(timeline_warning(timeline));
    assert_decision_has(timeline, 2, "\"advice\":0,\"by\":\"never\"");
    traces_close(timeline);
}

static void add_text(struct pack_contents *contents, const char *path, const char *text)
{
    struct buffer content = {0};
    buffer_append_text(&content, text);
    pack_contents_add(contents, path, &content);
}

static void a_pack_keeps_everything_and_unpacks_inside_its_folder(void **state)
{
    struct history history = {0};
    struct pack_contents contents = {0};
    write_example(&history);
    add_text(&contents, "/src/a.c", "source");
    add_text(&contents, "/other", "");
    /* pack_contents_add would never store such a name. */
    memcpy(contents.paths.items[1].text, "/../up", strlen("/../up"));
    strings_add(&contents.command, "cc");
    struct timeline *timeline = traces_open("t");
    assert_true(timeline_pack(timeline, &contents, "p", false, NULL));
    traces_close(timeline);

    timeline = traces_open("p");
    assert_true(timeline_is_packed(timeline));
    assert_holds(timeline, history.states.items[history.states.count - 1]);
    assert_false(timeline_make_writable(timeline, NULL));
    struct buffer source = {0};
    struct recording recording;
    assert_true(timeline_read_source(timeline, "./a.c", &source, NULL));
    assert_string_equal(buffer_text(&source), "source");
    assert_true(timeline_unpack(timeline, "tree", &recording, NULL));
    assert_contains(recording.folder, "/work/tree/src");
    assert_contains(timeline_inputs(timeline)->paths.items[0].text, "/work/tree/src/a.c");
    shell(*state, 0, "gzip -t p; test -f tree/src/a.c; test -f tree/up; test ! -e up");
    traces_close(timeline);
    recording_release(&recording);
    buffer_release(&source);
    pack_contents_release(&contents);
    strings_release(&history.states);
}

static void assert_is_version_one(const char *name, bool packed)
{
    char *path = tests_path(name);
    struct timeline *timeline = traces_open(path);
    assert_null(timeline_warning(timeline));
    assert_string_equal(timeline_recording(timeline)->command.items[0], "clang-19");
    assert_string_equal(timeline_recording(timeline)->folder, "/tmp/example");
    assert_true(
        names_find(&timeline_inputs(timeline)->paths, "mandatory.c", strlen("mandatory.c")) >= 0);
    assert_int_equal(timeline_answered(timeline), 13);
    assert_decision_has(timeline, 1,
                        "\"callee\":\"wrap\",\"file\":\"mandatory.c\",\"line\":7,\"column\":42");
    assert_decision_has(timeline, 1, "\"callee_basic_block_count\":1,");
    assert_decision_has(timeline, 1, "\"default\":1,\"advice\":0,\"by\":\"hand\",\"suggested\":1");
    assert_decision_has(timeline, 5, "\"li_size\":240,\"stage\":1,\"weight\":0.00631249975413084");
    assert_int_equal(timeline_outcome(timeline)->size, 147);
    assert_int_equal(outcome_find(timeline_outcome(timeline), "top")->copies, 4);
    assert_int_equal(timeline_baseline(timeline)->size, 101);
    char *state = traces_describe(timeline);
    assert_contains(state, "branch 1 from 0 at 1");
    assert_contains(state, "no previous prototype");
    assert_contains(state, "note 0 1 wrap is called twice");
    assert_int_equal(timeline_branch(timeline, 0).count, 9);
    assert_int_equal(timeline_is_packed(timeline), packed);
    struct buffer source = {0};
    if (packed) {
        assert_true(timeline_read_source(timeline, "mandatory.c", &source, NULL));
        assert_contains(buffer_text(&source), "int top(int x)");
    }
    buffer_release(&source);
    free(state);
    free(path);
    traces_close(timeline);
}

/* These files come from a real compile, and must never be recorded again. */
static void format_version_one_opens_whole(void **state)
{
    (void)state;
    assert_is_version_one("data/version-1.trace", false);
    assert_is_version_one("data/version-1-pack.trace", true);
}

/* This one has every record and field that version 1 has gained, and is as final as those. */
static void the_records_of_the_plugin_open_whole(void **state)
{
    (void)state;
    char *path = tests_path("data/version-1-plugin.trace");
    struct timeline *timeline = traces_open(path);
    assert_null(timeline_warning(timeline));
    const struct recording *recording = timeline_recording(timeline);
    assert_true(recording->plugin && recording->inliner_plugin && recording->audit);
    assert_true(recording->has_seed);
    assert_int_equal(recording->seed, 7);
    assert_int_equal(timeline_answered(timeline), 61);
    assert_decision_has(timeline, 0,
                        "\"cost\":-20,\"threshold\":337,\"stack\":[{\"function\":\"twice\"");
    assert_decision_has(timeline, 0, "\"callee_users\":2,\"is_callee_avail_external\":0,");
    assert_decision_has(timeline, 0, "\"recount\":{");
    assert_decision_has(timeline, 16, "\"default\":11,");
    assert_decision_has(timeline, 16, "\"class\":\"GR32\",\"variables\":[\"d\"]");
    assert_contains(timeline_instructions(timeline, 0), "xor i32 %1, %0");
    assert_contains(timeline_instructions(timeline, 16), "MOV32ri 4");
    assert_string_equal(branch_name(timeline, 1), "outlined");
    assert_int_equal(timeline_branch(timeline, 0).count, 78);

    const struct outcome *outcome = timeline_outcome(timeline);
    const struct measure *sums = outcome_find(outcome, "sums");
    assert_int_equal(outcome->size, 364);
    assert_int_equal(outcome->linked_size, 1333);
    assert_int_equal(timeline_baseline(timeline)->linked_size, 1303);
    assert_true(names_find(&outcome->sections, ".text", strlen(".text")) >= 0);
    assert_int_equal(outcome->allocations.count, 1);
    assert_int_equal(sums->frame, 88);
    assert_float_equal(sums->allocation, 550.45, 0.01);
    free(path);
    traces_close(timeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(any_cut_or_changed_byte_leaves_the_records_before_it),
        sandbox_test(damage_in_a_large_trace_is_found_when_it_is_read),
        sandbox_test(one_writer_at_a_time_goes_on_with_a_trace),
        sandbox_test(advice_that_cannot_be_written_is_not_given),
        sandbox_test(a_pack_keeps_everything_and_unpacks_inside_its_folder),
        sandbox_test(format_version_one_opens_whole),
        sandbox_test(the_records_of_the_plugin_open_whole),
    };
    return RUN_TESTS(tests);
}
