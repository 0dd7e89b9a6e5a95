/* Any file must open or be refused, and whatever opens must be safe to read in full. Each input is
 * tried as it is, and again with its checksums put right so that it reaches the code behind them.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/trace/format.h"
#include "mlgodb/trace/timeline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_decision(struct timeline *timeline, int64_t index, struct buffer *text)
{
    struct decision decision = {0};
    if (timeline_get(timeline, index, &decision, NULL)) {
        buffer_clear(text);
        decision_format_json(&decision, text);
        json_t *object = json_loads(buffer_text(text), JSON_DECODE_INT_AS_REAL, NULL);
        if (!object || (decision_is_override(&decision) && !decision.advice))
            abort();
        json_decref(object);
    }
    timeline_key(timeline, index, text);
    decision_release(&decision);
}

static void read_all(struct timeline *timeline)
{
    struct buffer text = {0};
    for (int branch = 0; branch < timeline_branch_count(timeline); branch++) {
        timeline_select_branch(timeline, branch);
        if (timeline_branch(timeline, branch).parent >= branch ||
            timeline_answered(timeline) > timeline_count(timeline))
            abort();
        for (int64_t index = 0; index < timeline_count(timeline); index++)
            read_decision(timeline, index, &text);
        timeline_path_hash(timeline, timeline_count(timeline));
        outcome_free(outcome_copy(timeline_outcome(timeline)));
    }
    for (size_t i = 0; i < timeline_note_count(timeline); i++)
        buffer_append_text(&text, timeline_note(timeline, i)->text);
    buffer_release(&text);
}

static void try_file(const uint8_t *data, size_t size)
{
    int descriptor = memfd_create("trace", 0);
    if (descriptor < 0 || !file_write_all(descriptor, data, size))
        abort();
    char path[64];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    struct error error;
    struct timeline *timeline = timeline_open(path, &error);
    if (timeline)
        read_all(timeline);
    timeline_close(timeline, &error);
    close(descriptor);
}

static void mend_checksums(uint8_t *data, size_t size)
{
    for (size_t at = TRACE_PREAMBLE_SIZE; at + RECORD_OVERHEAD <= size;) {
        size_t payload = fixed_load(data + at, sizeof(uint32_t));
        if (payload > size - at - RECORD_OVERHEAD)
            return;
        record_seal(data + at, at);
        at += payload + RECORD_OVERHEAD;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_file(data, size);
    if (size >= TRACE_MAGIC_SIZE && memcmp(data, TRACE_MAGIC, TRACE_MAGIC_SIZE) == 0) {
        uint8_t *mended = memory_copy(data, size);
        mend_checksums(mended, size);
        try_file(mended, size);
        free(mended);
    }
    return 0;
}
