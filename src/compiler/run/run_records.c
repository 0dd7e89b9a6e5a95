#include "run_records.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/compiler/driver/invocation.h"
#include "mlgodb/compiler/tool/plugin.h"

enum {
    CHUNK = 65536,
    /* Emptying the file costs more than reading a record, so it is done only now and then. */
    MOST_KEPT = 1 << 20,
};

bool run_records_open(struct run_records *records, const char *scratch, struct error *error)
{
    /* A checkpoint may have saved a request, which the plugin would answer at every decision. */
    char *request = path_join(scratch, INVOCATION_REQUEST);
    unlink(request);
    free(request);
    request = path_join(scratch, INVOCATION_REQUEST PLUGIN_SKETCH_KNOWN);
    unlink(request);
    free(request);
    char *path = path_join(scratch, INVOCATION_RECORDS);
    records->file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    records->is_open = records->file >= 0 || FAIL_ERRNO(error, "cannot make %s", path);
    free(path);
    return records->is_open;
}

void run_records_copy(struct run_records *to, const struct run_records *from)
{
    *to = (struct run_records){.capped = from->capped,
                               .lost_function = from->lost_function,
                               .expects_taken = from->expects_taken,
                               .taken = from->taken};
    buffer_append_text(&to->subject, buffer_text(&from->subject));
    buffer_append_text(&to->recount, buffer_text(&from->recount));
    buffer_append_text(&to->functions, buffer_text(&from->functions));
}

void run_records_release(struct run_records *records)
{
    if (records->is_open)
        file_close(&records->file);
    free(records->request);
    buffer_release(&records->subject);
    buffer_release(&records->functions);
    buffer_release(&records->instructions);
    buffer_release(&records->recount);
    buffer_release(&records->their_recount);
    subject_storage_free(records->site_storage);
    buffer_release(&records->unread);
    buffer_release(&records->own_advice);
    *records = (struct run_records){0};
}

static void take_instructions(struct run_records *records, const struct plugin_record *record)
{
    if (!records->request)
        return;
    buffer_assign(&records->instructions, record->json, record->json_length);
    buffer_assign(&records->their_recount, buffer_text(&records->recount), records->recount.length);
    buffer_clear(&records->recount);
    unlink(records->request);
    free(records->request);
    records->request = NULL;
}

static bool take_line(struct run_records *records, const char *line, size_t length,
                      struct error *error)
{
    struct plugin_record record;
    if (!plugin_record_split(line, length, &record))
        return FAIL(error, "the plugin wrote something that is no record");
    if (record.kind == PLUGIN_RECORD_INLINE || record.kind == PLUGIN_RECORD_EVICT ||
        record.kind == PLUGIN_RECORD_PRIORITY) {
        buffer_assign(&records->subject, line, length);
    } else if (record.kind == PLUGIN_RECORD_RECOUNT) {
        buffer_assign(&records->recount, record.json, record.json_length);
    } else if (record.kind == PLUGIN_RECORD_FUNCTION) {
        records->lost_function |= record.json_length == strlen(PLUGIN_NO_DESCRIPTION);
        buffer_append(&records->functions, record.json, record.json_length);
        buffer_append_byte(&records->functions, '\n');
    } else if (record.kind == PLUGIN_RECORD_CAPPED) {
        records->capped = true;
    } else if (record.kind == PLUGIN_RECORD_INSTRUCTIONS) {
        take_instructions(records, &record);
    } else if (record.kind == PLUGIN_RECORD_TAKEN && records->expects_taken) {
        records->expects_taken = false;
        return record.field == records->taken ||
               FAIL(error, "the plugin named another register than the one that LLVM took; use "
                           "--no-plugin");
    }
    return true;
}

bool run_records_read(struct run_records *records, struct error *error)
{
    struct buffer *unread = &records->unread;
    bool may_be_writing = records->request != NULL;
    for (ssize_t got = CHUNK; records->is_open && got == CHUNK;) {
        got = pread(records->file, buffer_reserve(unread, CHUNK), CHUNK, records->offset);
        if (got < 0)
            return FAIL_ERRNO(error, "cannot read the plugin's records");
        buffer_commit(unread, (size_t)got);
        records->offset += got;
    }
    size_t at = 0;
    bool fine = true;
    for (const char *end; fine && at < unread->length &&
                          (end = memchr(unread->data + at, '\n', unread->length - at));) {
        size_t length = (size_t)(end - unread->data) - at;
        fine = take_line(records, unread->data + at, length, error);
        at += length + 1;
    }
    buffer_consume(unread, at);
    if (records->offset > MOST_KEPT && !may_be_writing)
        run_records_rewind(records);
    return fine;
}

void run_records_rewind(struct run_records *records)
{
    if (records->is_open && ftruncate(records->file, 0) == 0)
        records->offset = 0;
}

void run_records_describe(struct run_records *records, bool with_site,
                          struct observation *observation)
{
    struct plugin_record record;
    if (!records->subject.length ||
        !plugin_record_split(records->subject.data, records->subject.length, &record) ||
        !plugin_record_precedes(&record, observation->schema))
        return;
    observation->recount = records->recount.length ? records->recount.data : NULL;
    if (observation->schema->advisor->has_sites) {
        subject_storage_free(records->site_storage);
        records->site_storage = with_site ? site_parse(record.json, record.json_length,
                                                       record.field, &records->site, NULL)
                                          : NULL;
        observation->site = records->site_storage ? &records->site : NULL;
        return;
    }
    if (strcmp(record.json, PLUGIN_NO_DESCRIPTION) != 0)
        observation->subject = record.json;
    if (plugin_record_choice(&record, observation->schema, observation->bytes,
                             &records->own_advice))
        observation->own_advice = (const uint8_t *)records->own_advice.data;
}

void run_records_answer(struct run_records *records, const struct schema *schema,
                        const void *advice)
{
    if (records->subject.length && schema->advisor->has_candidates) {
        records->expects_taken = true;
        records->taken = plugin_expect_taken(schema, advice);
    }
    buffer_clear(&records->subject);
    buffer_clear(&records->recount);
}

bool run_records_request(struct run_records *records, const char *scratch)
{
    if (!records->subject.length || records->request)
        return false;
    records->request = path_join(scratch, INVOCATION_REQUEST);
    return file_replace(records->request, "", 0, NULL);
}

static void report_function(const char *json, size_t length, struct outcome *outcome)
{
    struct allocation *allocation = allocation_parse(json, length, NULL);
    if (!allocation)
        return;
    struct measure *measure = outcome_measure(outcome, allocation->function);
    measure->has_allocation = true;
    measure->allocation += allocation->score;
    if (allocation->spill_count)
        strings_add_format(&outcome->allocations, "%.*s", (int)length, json);
    allocation_free(allocation);
}

void run_records_report(const struct run_records *records, bool as_score, struct outcome *outcome)
{
    /* A sum that lacks a function would be wrong. */
    bool whole = records->is_open && !records->lost_function;
    for (const char *line = buffer_text(&records->functions); whole && *line;) {
        size_t length = strcspn(line, "\n");
        report_function(line, length, outcome);
        line += length + 1;
    }
    if (!as_score)
        return;
    /* With no score at all, the cost would be the size. A command that does not optimise has no
     * plugin, and so its score is unknown. */
    if (!whole) {
        *outcome_measure(outcome, "") =
            (struct measure){.size = -1, .has_score = true, .score = NAN};
        return;
    }
    if (!outcome_has_allocation(outcome))
        outcome_measure(outcome, "")->has_allocation = true;
    for (size_t i = 0; i < outcome->names.count; i++) {
        outcome->measures[i].has_score = outcome->measures[i].has_allocation;
        outcome->measures[i].score = outcome->measures[i].allocation;
    }
}
