#include "support/test.h"

#include "mlgodb/base/file.h"
#include "mlgodb/wire/stream.h"
#include "mlgodb/wire/writer.h"

#define SPEC(name, shape)                                                                          \
    "{\"name\":\"" name "\",\"type\":\"uint8_t\",\"port\":0,\"shape\":" shape "}"
#define HEADER "{\"features\":[" SPEC("a", "[2]") "]}\n"
#define SCORED "{\"features\":[" SPEC("a", "[2]") "],\"score\":" SPEC("r", "[1]") "}\n"

static void write_event(enum stream_event_kind kind, const struct stream_event *event,
                        struct buffer *out)
{
    const struct header *header = event->header;
    if (kind == STREAM_HEADER)
        stream_write_header(out, header->features, header->feature_count, header->advice,
                            header->score);
    else if (kind == STREAM_CONTEXT)
        stream_write_context(out, event->context);
    else if (kind == STREAM_OBSERVATION)
        stream_write_observation(out, event->number, event->bytes, event->size);
    else
        stream_write_outcome(out, event->number, event->bytes, event->size);
    if (event->bytes)
        assert_int_equal(event->offset, out->length - event->size - 1);
}

/* Writes the events back, then any error or "partial". The reader is swapped for a copy midway. */
static void rewrite(const char *bytes, size_t size, size_t step, struct buffer *out)
{
    struct stream_reader *reader = stream_reader_new();
    enum stream_event_kind kind = STREAM_NEEDS_MORE;
    struct stream_event event;
    struct error error;
    for (size_t at = 0; at < size; at += step) {
        stream_reader_feed(reader, bytes + at, size - at < step ? size - at : step);
        if (at / step % 64 < 8) {
            struct stream_reader *copy = stream_reader_copy(reader);
            stream_reader_free(reader);
            reader = copy;
        }
        while ((kind = stream_reader_next(reader, &event, &error)) != STREAM_NEEDS_MORE &&
               kind != STREAM_DAMAGED)
            write_event(kind, &event, out);
    }
    if (kind == STREAM_DAMAGED)
        buffer_append_text(out, error.message);
    else if (stream_reader_is_partial(reader))
        buffer_append_text(out, "partial");
    stream_reader_free(reader);
}

static void assert_ends_with(const char *stream, const char *ending)
{
    size_t size = strlen(stream);
    struct buffer whole = {0};
    rewrite(stream, size, size, &whole);
    assert_contains(buffer_text(&whole), ending);
    for (size_t step = size > 1000 ? size / 5 : 1; step < size; step += 1 + size / 200) {
        struct buffer split = {0};
        rewrite(stream, size, step, &split);
        assert_string_equal(buffer_text(&split), buffer_text(&whole));
        buffer_release(&split);
    }
    buffer_release(&whole);
}

static void any_split_gives_the_same_events(void **state)
{
    (void)state;
    static const char stream[] = SCORED
        "{\"context\":\"f\\u000a\\\"\"}\n{\"observation\":0}\n\n\n\n{\"outcome\":0}\n{\n"
        "{\"context\":\"idle\"}\n" SCORED HEADER "{\"observation\":9223372036854775807}\n{}\n";
    assert_ends_with(stream, stream);
}

static void a_cut_stream_is_partial(void **state)
{
    (void)state;
    assert_ends_with("{\"feat", "partial");
    assert_ends_with(HEADER "{\"observation\":0}\n", HEADER "partial");
    assert_ends_with(HEADER "{\"observation\":0}\nab", HEADER "partial");
}

static void damage_has_an_offset_and_a_cause(void **state)
{
    (void)state;
    assert_int_equal(strlen(HEADER), 66);
    assert_ends_with("ELF", "at byte 0: expected a line of JSON, but found the byte 0x45");
    assert_ends_with("{\"context\":\"\"}\n", "at byte 0: the stream does not start with a header");
    assert_ends_with("{\"observation\":0}\n", "at byte 0: the stream does not start with a header");
    assert_ends_with(HEADER "{\"observation\":0}\nabc\n", "at byte 86: observation 0 does not end");
    assert_ends_with(HEADER "{\"observation\":-1}\n", "at byte 66: the line is not a header");
    assert_ends_with(HEADER "{\"context\":\n", "at byte 66: the line is not valid JSON");
    assert_ends_with(HEADER "{\"outcome\":0}\n", "the header has no score");
    assert_ends_with(SCORED "{\"observation\":0}\nab\n{\"outcome\":1}\n",
                     "outcome 1 does not follow");
    assert_ends_with("{\"features\":[{\"name\":\"a\",\"type\":\"bool\"}]}\n",
                     "unknown type 'bool'");
    assert_ends_with("{\"features\":[" SPEC("a", "[-1]") "]}\n", "positive integers");
}

static void limits_are_refused_at_once_and_by_name(void **state)
{
    (void)state;
    assert_ends_with("{\"features\":[" SPEC("a", "[1,1,1,1,1,1,1,1,1]") "]}\n", "limit of rank 8");
    assert_ends_with("{\"features\":[" SPEC("a", "[4294967296,4294967296]") "]}\n",
                     "limit of 64 MiB");
    assert_ends_with("{\"features\":[" SPEC("a", "[67108864]") "," SPEC("b", "[]") "]}\n",
                     "limit of 64 MiB");
    struct buffer line = {0};
    buffer_append_text(&line, "{\"features\":[0");
    for (int i = 0; i < WIRE_MAX_TENSORS; i++)
        buffer_append_text(&line, ",0");
    buffer_append_text(&line, "]}\n");
    assert_ends_with(buffer_text(&line), "limit of 4,096 tensors");

    buffer_assign(&line, "{", 1);
    buffer_printf(&line, "%*s", WIRE_MAX_LINE, "");
    struct buffer out = {0};
    rewrite(line.data, line.length, WIRE_MAX_LINE, &out);
    assert_contains(buffer_text(&out), "limit of 4 MiB");
    buffer_release(&out);
    buffer_release(&line);
}

static void the_writer_matches_llvm(void **state)
{
    (void)state;
    char *path = tests_path("data/priority.stream");
    struct buffer stream = {0};
    assert_true(file_read(path, SIZE_MAX, &stream, NULL));
    free(path);
    for (size_t step = 1; step < stream.length; step *= 7) {
        struct buffer out = {0};
        rewrite(stream.data, stream.length, step, &out);
        assert_int_equal(out.length, stream.length);
        assert_memory_equal(out.data, stream.data, stream.length);
        buffer_release(&out);
    }
    buffer_release(&stream);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_split_gives_the_same_events),
        cmocka_unit_test(a_cut_stream_is_partial),
        cmocka_unit_test(damage_has_an_offset_and_a_cause),
        cmocka_unit_test(limits_are_refused_at_once_and_by_name),
        cmocka_unit_test(the_writer_matches_llvm),
    };
    return RUN_TESTS(tests);
}
