/* Commands that find what was done in a session: its overrides, and a summary of it. */
#include "handover.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/session/value.h"
#include "mlgodb/trace/branch_names.h"
#include "walk.h"

enum {
    SUMMARY_ROWS = 2, /* of each kind, so that it leaves most of a small screen free */
};

struct tally {
    struct walk walk;
    int64_t count;
    int64_t first;
    int64_t stale;
    struct table table;
    struct buffer lines;
};

static struct tally *begin(struct call *call)
{
    if (call->first)
        call->state = memory_allocate(1, sizeof(struct tally));
    return call->state;
}

static enum command_result end(struct tally *tally, enum command_result result)
{
    if (result == COMMAND_WAITING)
        return result;
    walk_release(&tally->walk);
    strings_release(&tally->table.cells);
    buffer_release(&tally->lines);
    free(tally);
    return result;
}

void format_question(const struct decision *decision, struct buffer *out)
{
    const struct site *site = &decision->site;
    struct decision_subject *subject = decision_range(decision);
    struct buffer text = {0};
    if (decision->has_site) {
        text_append_symbol(&text, site->caller, "");
        buffer_append_text(&text, " -> ");
        text_append_symbol(&text, site->callee, "");
        if (site->file)
            buffer_printf(&text, " at %s:%" PRId64 ":%" PRId64, path_base(site->file), site->line,
                          site->column);
    } else {
        buffer_append_text(&text, decision->schema->advisor->name);
        if (subject) {
            buffer_append_text(&text, " for ");
            value_format_name(&subject->range, &text);
        }
        buffer_append_text(&text, *decision->context ? " in " : "");
        text_append_symbol(&text, decision->context, "");
    }
    text_append_safe(out, buffer_text(&text));
    buffer_release(&text);
    subject_free(subject);
}

static void add_advice(struct table *table, const struct decision *decision, const void *advice)
{
    struct buffer text = {0};
    decision_label(decision, advice, &text);
    table_add(table, "%s", buffer_text(&text));
    buffer_release(&text);
}

static bool add_row(struct call *call, const struct decision *decision)
{
    struct tally *tally = call->state;
    if (!decision_is_override(decision))
        return true;
    if (!tally->count++)
        strings_split(&tally->table.cells, "Index Default Advice By What", NULL);
    table_add(&tally->table, "%" PRId64, decision->index);
    add_advice(&tally->table, decision, decision->default_advice);
    add_advice(&tally->table, decision, decision->advice);
    table_add(&tally->table, "%s", decision->by ? decision->by : "unknown");
    buffer_clear(&tally->lines);
    format_question(decision, &tally->lines);
    table_add(&tally->table, "%s", buffer_text(&tally->lines));
    return true;
}

enum command_result list_overrides(struct call *call)
{
    struct tally *tally = begin(call);
    enum command_result result =
        walk_on(&tally->walk, call, session_timeline(call->session), add_row);
    tally->table.layout = "rllll";
    if (result == COMMAND_DONE && tally->count)
        table_take(&tally->table, call->out);
    else if (result == COMMAND_DONE)
        buffer_append_text(call->out, "No overrides.\n");
    return end(tally, result);
}

static bool stop_at_override(struct call *call, const struct decision *decision)
{
    struct tally *tally = call->state;
    tally->count = decision_is_override(decision);
    return !tally->count;
}

enum command_result go_to_override(struct call *call)
{
    struct tally *tally = begin(call);
    int64_t cursor = session_status(call->session).cursor;
    if (call->first)
        tally->walk = (struct walk){.next = cursor + call->variant, .backwards = call->variant < 0};
    enum command_result result =
        walk_on(&tally->walk, call, session_timeline(call->session), stop_at_override);
    if (result == COMMAND_DONE && tally->count)
        session_select(call->session, tally->walk.next);
    else if (result == COMMAND_DONE)
        result = command_result_of(FAIL(call->error, "there is no override %s decision %" PRId64,
                                        call->variant < 0 ? "before" : "after", cursor));
    return end(tally, result);
}

static bool count_override(struct call *call, const struct decision *decision)
{
    struct tally *tally = call->state;
    tally->stale += audit_find_stale(session_timeline(call->session), decision) != NULL;
    if (!decision_is_override(decision))
        return true;
    if (!tally->count)
        tally->first = decision->index;
    if (tally->count++ >= SUMMARY_ROWS)
        return true;
    buffer_printf(&tally->lines, "  decision %" PRId64 ": ", decision->index);
    decision_label(decision, decision->advice, &tally->lines);
    buffer_append_text(&tally->lines, " instead of ");
    decision_label(decision, decision->default_advice, &tally->lines);
    buffer_append_text(&tally->lines, "; ");
    format_question(decision, &tally->lines);
    buffer_append_byte(&tally->lines, '\n');
    return true;
}

static void append_heading(int64_t count, const char *one, const char *several, const char *list,
                           struct buffer *out)
{
    buffer_printf(out, "%" PRId64 " %s", count, count == 1 ? one : several);
    if (count > SUMMARY_ROWS)
        buffer_printf(out, " ('info %s' lists all)", list);
    buffer_append_text(out, ":\n");
}

/* Lowers `*first` to the earliest of them that is in sight. */
static void summarise_notes(const struct timeline *timeline, int64_t *first, struct buffer *out)
{
    struct buffer lines = {0};
    int64_t count = 0;
    for (size_t i = 0; i < timeline_note_count(timeline); i++) {
        const struct note *note = timeline_note(timeline, i);
        if (note->index < 0)
            continue;
        bool in_sight = note_is_in_sight(timeline, note);
        if (in_sight && note->index < *first)
            *first = note->index;
        if (count++ >= SUMMARY_ROWS)
            continue;
        buffer_printf(&lines, "  decision %" PRId64, note->index);
        if (!in_sight)
            buffer_printf(&lines, " of branch %d", note->branch);
        buffer_append_text(&lines, ": ");
        text_append_safe(&lines, note->text);
        buffer_append_byte(&lines, '\n');
    }
    if (count)
        append_heading(count, "note", "notes", "notes", out);
    buffer_append_text(out, buffer_text(&lines));
    buffer_release(&lines);
}

/* The current one, and the one that it left or else the last. */
static void summarise_branches(struct session *session, struct buffer *out)
{
    const struct timeline *timeline = session_timeline(session);
    int count = timeline_branch_count(timeline);
    int current = timeline_current_branch(timeline);
    if (count == 1)
        return;
    append_heading(count, "branch", "branches", "branches", out);
    format_branch(session, current ? timeline_branch(timeline, current).parent : 0, out);
    format_branch(session, current ? current : count - 1, out);
}

static void report_summary(struct call *call, const struct tally *tally)
{
    const struct timeline *timeline = session_timeline(call->session);
    bool opening = *call->argument;
    int64_t first = tally->count ? tally->first : INT64_MAX;
    if (tally->count)
        append_heading(tally->count, "override", "overrides", "overrides", call->out);
    buffer_append_text(call->out, buffer_text(&tally->lines));
    summarise_notes(timeline, &first, call->out);
    summarise_branches(call->session, call->out);
    if (tally->stale)
        buffer_printf(call->out,
                      "%" PRId64 " decision%s a stale feature; 'difference' goes to the next.\n",
                      tally->stale, tally->stale == 1 ? " has" : "s have");
    int current = timeline_current_branch(timeline);
    if (first == INT64_MAX && timeline_branch_count(timeline) > 1)
        first = timeline_branch(timeline, current ? current : 1).start;
    if (!call->out->length && !opening)
        buffer_append_text(call->out, "No overrides, notes or branches.\n");
    /* A trace from bisect has opened at its culprit already. */
    if (first != INT64_MAX && first && !(opening && session_status(call->session).cursor))
        session_select(call->session, first);
}

enum command_result summarise(struct call *call)
{
    if (*call->argument && strcmp(call->argument, "opening") != 0)
        return command_result_of(FAIL(call->error, "usage: summary [opening]"));
    struct tally *tally = begin(call);
    enum command_result result =
        walk_on(&tally->walk, call, session_timeline(call->session), count_override);
    if (result == COMMAND_DONE)
        report_summary(call, tally);
    return end(tally, result);
}
