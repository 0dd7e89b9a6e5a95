#include "support/compiles.h"

#include "mlgodb/trace/timeline.h"

void assert_same_as_plain(struct sandbox *box, const char *settings, const char *command)
{
    shell(box, 0, "%s \"$TESTS\"/tools/same-as-plain %s", settings, command);
    struct error error;
    struct timeline *trace = timeline_open("../trace", &error);
    if (!trace)
        fail_msg("%s", error.message);
    assert_non_null(timeline_outcome(trace));
    assert_non_null(timeline_baseline(trace));
    assert_string_equal(timeline_outcome(trace)->digest.text,
                        timeline_baseline(trace)->digest.text);
    timeline_close(trace, NULL);
}

void assert_silent(struct sandbox *box, int status, const char *arguments, const char *reason)
{
    shell(box, status, "mlgodb run --json %s", arguments);
    assert_int_equal(integer_at(box, "decisions"), 0);
    assert_contains(box->err, reason);
}

int64_t size_of(struct sandbox *box, const char *file)
{
    shell(box, 0, "llvm-size-22 %s | awk 'NR > 1 { sum += $1 } END { print sum }'", file);
    return strtoll(box->out, NULL, 10);
}
