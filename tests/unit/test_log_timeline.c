/* Training logs and saved streams, opened as timelines. */
#include "support/traces.h"

#include <stdio.h>

#include "mlgodb/base/file.h"
#include "mlgodb/wire/writer.h"

static const struct tensor_spec feature = {.name = "n", .type = ELEMENT_INT32};
static const struct tensor_spec score = {.name = "reward", .type = ELEMENT_FLOAT};

/* Contexts of 150 observations, each holding its index; then the score is half of that. */
static void write_log(struct buffer *log, int32_t count, bool scored)
{
    stream_write_header(log, &feature, 1, NULL, scored ? &score : NULL);
    for (int32_t index = 0; index < count; index++) {
        if (index % 150 == 0)
            stream_write_context(log, index % 300 ? "odd" : "even");
        stream_write_observation(log, index % 150, &index, sizeof index);
        if (scored)
            stream_write_outcome(log, index % 150, &(float){(float)index / 2}, sizeof(float));
    }
}

static void save_log(const char *path, int32_t count, bool scored)
{
    struct buffer log = {0};
    write_log(&log, count, scored);
    assert_true(file_replace(path, log.data, log.length, NULL));
    buffer_release(&log);
}

static void assert_is_log(struct timeline *timeline, int32_t count, bool scored)
{
    struct decision decision = {0};
    assert_int_equal(timeline_kind(timeline), TIMELINE_LOG);
    assert_int_equal(timeline_count(timeline), count);
    assert_int_equal(timeline_answered(timeline), count);
    /* In order, then leaping about. */
    for (int64_t step = 0; step < count + count / 100; step++) {
        int32_t index = (int32_t)(step < count ? step : step * 7919 % count);
        assert_true(timeline_get(timeline, index, &decision, NULL));
        assert_memory_equal(decision.advice, &index, sizeof index);
        assert_int_equal(decision.observation, index % 150);
        assert_string_equal(decision.context, index % 300 < 150 ? "even" : "odd");
        assert_int_equal(decision.score != NULL, scored);
        if (scored)
            assert_memory_equal(decision.score, &(float){(float)index / 2}, sizeof(float));
    }
    assert_false(timeline_get(timeline, count, &decision, NULL));
    decision_release(&decision);
}

static void logs_open_plain_gzipped_and_on_stdin(void **state)
{
    for (int scored = 0; scored < 2; scored++) {
        save_log("log", 60000, scored);
        shell(*state, 0, "gzip -1 < log > squeezed");
        const char *paths[] = {"log", "squeezed", "-"};
        assert_non_null(freopen(scored ? "log" : "squeezed", "r", stdin));
        for (size_t i = 0; i < COUNT_OF(paths); i++) {
            struct timeline *timeline = traces_open(paths[i]);
            assert_null(timeline_warning(timeline));
            assert_null(timeline_recording(timeline));
            assert_is_log(timeline, 60000, scored);
            traces_close(timeline);
        }
    }
}

static void a_large_log_is_indexed_bit_by_bit(void **state)
{
    (void)state;
    save_log("log", 300000, false);
    struct timeline *timeline = timeline_open_lazily("log", NULL);
    assert_in_range(timeline_count(timeline), 1, 150000);
    for (double progress = timeline_progress(timeline); progress < 1;) {
        assert_true(timeline_index_more(timeline, NULL));
        assert_true(timeline_progress(timeline) > progress);
        progress = timeline_progress(timeline);
    }
    assert_is_log(timeline, 300000, false);
    traces_close(timeline);
}

static void a_cut_log_opens_to_its_last_whole_observation(void **state)
{
    (void)state;
    struct buffer log = {0};
    write_log(&log, 2, true);
    size_t two = log.length;
    stream_write_observation(&log, 2, &(int32_t){2}, sizeof(int32_t));
    size_t three = log.length;
    stream_write_outcome(&log, 2, &(float){1}, sizeof(float));
    for (size_t size = two; size <= log.length; size++) {
        assert_true(file_replace("log", log.data, size, NULL));
        struct timeline *timeline = traces_open("log");
        assert_int_equal(timeline_count(timeline), size < three ? 2 : 3);
        assert_int_equal(timeline_warning(timeline) == NULL, size == two || size == log.length);
        if (size >= three)
            assert_decision_has(timeline, 2,
                                size == log.length ? "\"score\":1.0}" : "\"by\":null}");
        traces_close(timeline);
    }
    buffer_release(&log);
}

static void assert_refused(const char *path, const char *cause)
{
    struct error error;
    assert_null(timeline_open(path, &error));
    assert_contains(error.message, cause);
}

static void empty_damaged_and_foreign_files_are_told_apart(void **state)
{
    save_log("log", 5000, false);
    shell(*state, 0,
          ": > empty; gzip < log > whole.gz; head -c 5000 whole.gz > cut.gz\n"
          "cp whole.gz bad.gz; printf XXXX | dd of=bad.gz bs=1 seek=$(($(wc -c < bad.gz) - 8)) "
          "conv=notrunc\n"
          "head -n 2 log > damaged; echo oops >> damaged");
    struct timeline *timeline = traces_open("empty");
    assert_null(timeline_warning(timeline));
    assert_is_log(timeline, 0, false);
    traces_close(timeline);
    timeline = traces_open("cut.gz");
    assert_contains(timeline_warning(timeline), "cut.gz is cut off");
    assert_in_range(timeline_count(timeline), 1, 4999);
    traces_close(timeline);
    assert_refused("bad.gz", "gzip: incorrect data check");
    assert_refused("damaged", "damaged at byte 84: expected a line of JSON");
    assert_refused("pressure.c", "pressure.c is not a trace, a training log or a saved stream");
    assert_refused(".", "is a folder");
    assert_refused("absent", "cannot open absent");
}

static void each_header_starts_a_module(void **state)
{
    shell(*state, 0, "cat \"$TESTS\"/data/priority.stream{,} > twice");
    struct timeline *timeline = traces_open("twice");
    int64_t half = timeline_count(timeline) / 2;
    assert_int_equal(timeline_kind(timeline), TIMELINE_STREAM);
    assert_int_equal(timeline_schema_count(timeline), 1);
    assert_int_equal(timeline_answered(timeline), 0);
    assert_decision_has(timeline, half - 1, "\"advisor\":\"priority\",\"module\":0,");
    assert_decision_has(timeline, half, "\"module\":1,");
    assert_decision_has(timeline, half, "\"advice\":null");
    traces_close(timeline);
}

static void keys_tell_the_visits_of_a_context_apart(void **state)
{
    (void)state;
    save_log("log", 400, false);
    struct timeline *timeline = traces_open("log");
    struct buffer key = {0};
    assert_true(timeline_key(timeline, 305, &key));
    assert_string_equal(buffer_text(&key), "unknown 0 4:even 1 5");
    assert_true(timeline_key(timeline, 5, &key));
    assert_string_equal(buffer_text(&key), "unknown 0 4:even 0 5");
    buffer_release(&key);
    traces_close(timeline);
}

static void notes_come_back_and_leave_the_log_alone(void **state)
{
    save_log("log", 3, false);
    shell(*state, 0, "cp log copy");
    struct timeline *timeline = traces_open("log");
    assert_true(timeline_add_note(timeline, 2, "two\nlines", NULL));
    assert_true(timeline_add_note(timeline, 0, "first", NULL));
    traces_close(timeline);
    timeline = traces_open("./log");
    assert_int_equal(timeline_note_count(timeline), 2);
    assert_int_equal(timeline_note(timeline, 0)->index, 2);
    assert_string_equal(timeline_note(timeline, 0)->text, "two\nlines");
    traces_close(timeline);
    shell(*state, 0, "cmp log copy");
    save_log("log", 4, false);
    timeline = traces_open("log");
    assert_int_equal(timeline_note_count(timeline), 0);
    traces_close(timeline);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(logs_open_plain_gzipped_and_on_stdin),
        sandbox_test(a_large_log_is_indexed_bit_by_bit),
        sandbox_test(a_cut_log_opens_to_its_last_whole_observation),
        sandbox_test(empty_damaged_and_foreign_files_are_told_apart),
        sandbox_test(each_header_starts_a_module),
        sandbox_test(keys_tell_the_visits_of_a_context_apart),
        sandbox_test(notes_come_back_and_leave_the_log_alone),
    };
    return RUN_TESTS(tests);
}
