#include "mlgodb/session/spills.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "losses.h"
#include "mlgodb/session/value.h"
#include "state.h"

struct spills {
    struct spill_list list;
    uint64_t key; /* identifies the compile that the list is of; 0 while there is none */
    struct losses losses;
    int64_t next; /* the decision to read next */
    struct timer timer;
    struct buffer failure;
};

const char *loss_label(struct loss loss)
{
    switch (loss.kind) {
    case LOSS_EVICTED:
        return loss.doubtful ? "piece evicted?" : loss.of_piece ? "piece evicted" : "evicted";
    case LOSS_REFUSED:
        return loss.of_piece ? "piece got none" : "got none";
    case LOSS_UNASKED:
        return "no eviction";
    case LOSS_PENDING:
        return "";
    default:
        return "unknown";
    }
}

void loss_explain(struct loss loss, struct buffer *out)
{
    static const char *const reasons[] = {
        [LOSS_UNASKED] = "No eviction decided it: LLVM split or spilled the value without asking.",
        [LOSS_EVICTED] = "was evicted",
        [LOSS_REFUSED] = "needed a register and got none",
        [LOSS_UNADVISED] = "Evictions are not advised here; --advisor evict shows them.",
        [LOSS_UNOWNED] = "It is not known which value this stack slot holds.",
        [LOSS_AMBIGUOUS] = "Several modules have this function, so its decision is not known.",
        [LOSS_PENDING] = "The decisions are still being read.",
    };
    if (loss_has_decision(loss))
        buffer_printf(out, "At decision %" PRId64 " %s %s%s.", loss.index,
                      loss.of_piece ? "a piece split from the value" : "the value",
                      reasons[loss.kind], loss.doubtful ? "; it may have found another" : "");
    else
        buffer_append_text(out, reasons[loss.kind]);
}

void spill_format_value(const struct spill *spill, struct buffer *out)
{
    if (spill->variables.count)
        value_format_variables(&spill->variables, out);
    else if (spill->original >= 0)
        buffer_printf(out, "%%%" PRId64, spill->original);
    else
        buffer_append_byte(out, '?');
}

void spills_count(const struct allocation *allocation, int64_t counts[SPILL_KINDS])
{
    for (size_t i = 0; i < allocation->spill_count; i++)
        counts[allocation->spills[i].kind]++;
}

static void clear(struct spills *spills)
{
    timer_stop(&spills->timer);
    for (size_t i = 0; i < spills->list.function_count; i++)
        allocation_free(spills->list.functions[i]);
    free(spills->list.functions);
    free(spills->list.entries);
    losses_release(&spills->losses);
    buffer_release(&spills->failure);
    *spills = (struct spills){0};
}

void spills_release(struct session *session)
{
    if (session->spills)
        clear(session->spills);
    free(session->spills);
}

bool spills_are_pending(const struct session *session)
{
    return session->spills && session->spills->timer.loop;
}

static int compare_entries(const void *left, const void *right)
{
    const struct spill_entry *first = left;
    const struct spill_entry *second = right;
    if (first->spill->place.frequency != second->spill->place.frequency)
        return first->spill->place.frequency > second->spill->place.frequency ? -1 : 1;
    int order = strcmp(first->function, second->function);
    return order ? order : (uintptr_t)first->spill < (uintptr_t)second->spill ? -1 : 1;
}

static bool list_entries(struct spill_list *list, const struct outcome *outcome,
                         struct error *error)
{
    size_t capacity = 0;
    list->functions = memory_allocate(outcome->allocations.count, sizeof *list->functions);
    for (size_t i = 0; i < outcome->allocations.count; i++) {
        const char *text = outcome->allocations.items[i];
        struct allocation *function = allocation_parse(text, strlen(text), error);
        if (!function)
            return false;
        list->functions[list->function_count++] = function;
        list->entries = memory_grow(list->entries, &capacity, list->count + function->spill_count,
                                    sizeof *list->entries);
        for (size_t j = 0; j < function->spill_count; j++)
            list->entries[list->count++] = (struct spill_entry){.function = function->function,
                                                                .spill = &function->spills[j],
                                                                .loss.kind = LOSS_PENDING};
    }
    if (list->count)
        qsort(list->entries, list->count, sizeof *list->entries, compare_entries);
    return true;
}

static uint64_t identify(struct session *session)
{
    struct timeline *rows = rows_timeline(session);
    if (session_is_indexing(session) || !outcome_succeeded(session_status(session).projected))
        return 0;
    return timeline_path_hash(rows, timeline_answered(rows)) | 1;
}

static void conclude(struct session *session)
{
    struct spills *spills = session->spills;
    bool advised = session_advisors(session) & advisors_with_candidates();
    losses_conclude(&spills->losses);
    for (size_t i = 0; i < spills->list.count; i++) {
        struct spill_entry *entry = &spills->list.entries[i];
        entry->loss = advised
                          ? losses_find(&spills->losses, entry->function, entry->spill->original)
                          : (struct loss){.kind = LOSS_UNADVISED};
    }
    losses_release(&spills->losses);
    spills->list.pending = false;
}

static void fail(struct spills *spills, const char *reason)
{
    buffer_append_text(&spills->failure, reason);
    spills->list.failure = buffer_text(&spills->failure);
    spills->list.pending = false;
}

static void fail_unfinished(struct session *session)
{
    const char *reason = compiles_running(session) ? session->scout_trouble : NULL;
    buffer_append_text(&session->spills->failure, "the spills are not known: ");
    fail(session->spills, reason ? reason : "the compile has not run to a successful end");
}

static void read_more(void *data)
{
    struct session *session = data;
    struct spills *spills = session->spills;
    struct timeline *rows = rows_timeline(session);
    struct error error;
    if (identify(session) != spills->key) {
        clear(spills);
        return;
    }
    double deadline = clock_now() + SESSION_SLICE_SECONDS;
    for (; spills->next < timeline_answered(rows); spills->next++) {
        if (clock_now() > deadline) {
            timer_start(&spills->timer, session->options.loop, 0, read_more, session);
            return;
        }
        if (!timeline_get(rows, spills->next, &session->row, &error)) {
            fail(spills, error.message);
            return;
        }
        losses_add(&spills->losses, &session->row);
    }
    conclude(session);
}

static void start(struct session *session)
{
    struct spills *spills = session->spills;
    struct session_status status = session_status(session);
    const struct recording *recording = timeline_recording(session->timeline);
    struct error error;
    if (!(session_advisors(session) & advisors_at(STAGE_ALLOCATOR)) &&
        !(recording && recording->plugin)) {
        fail(spills, "spills are listed where the allocator is advised, as with --advisor evict");
    } else if (!recording || !recording->plugin) {
        session_explain_no_subjects(session, &spills->failure);
        fail(spills, "");
    } else if (!spills->key) {
        spills->list.pending = session_is_indexing(session) ||
                               (compiles_running(session) &&
                                (session_is_busy(session) || scout_is_running(session->scout)));
        if (!spills->list.pending)
            fail_unfinished(session);
    } else if (!outcome_has_allocation(status.projected)) {
        fail(spills, "the spills are not known, since the plugin reported no function");
    } else if (!list_entries(&spills->list, status.projected, &error)) {
        fail(spills, error.message);
    } else if (spills->list.count) {
        spills->list.pending = true;
        timer_start(&spills->timer, session->options.loop, 0, read_more, session);
    }
}

const struct spill_list *session_fetch_spills(struct session *session)
{
    if (!session->spills)
        session->spills = memory_allocate(1, sizeof *session->spills);
    if (compiles_running(session) && !session_is_busy(session))
        compiles_start_scout(session);
    struct spills *spills = session->spills;
    uint64_t key = identify(session);
    if (!key || key != spills->key) {
        clear(spills);
        spills->key = key;
        start(session);
    }
    spills->list.projected = !outcome_succeeded(timeline_outcome(session->timeline));
    return &spills->list;
}
