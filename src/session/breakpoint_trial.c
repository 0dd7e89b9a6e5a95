/* Finds out whether a new breakpoint will stop anywhere, and if not, why. */
#include "mlgodb/session/why.h"

#include <stdlib.h>

#include "state.h"

enum {
    CALLS_SHOWN = 3
};

static void come_back(struct session *session)
{
    timer_start(&session->resume_timer, session->options.loop, 0, session_advance, session);
}

static bool more_will_come(struct session *session)
{
    return session_is_indexing(session) ||
           (compiles_running(session) && scout_is_running(session->scout));
}

static bool has_all_rows(struct session *session)
{
    return compiles_running(session) ? outcome_succeeded(scout_outcome(session->scout))
                                     : compiles_complete(session);
}

/* A condition on advice or on a recount cannot be tried on a row that has none yet. */
static void try_row(struct breakpoint *entry, const struct decision *row)
{
    struct breakpoint_trial *trial = &entry->trial;
    bool holds = false;
    if (location_has_decision(&entry->location, row)) {
        trial->located = true;
        trial->over =
            !entry->expression ||
            expression_uses(entry->expression) & (USES_ADVICE | USES_SUGGESTED | USES_RECOUNT) ||
            !breakpoint_applies(entry, row, &holds, NULL) || holds;
    } else if (!trial->located) {
        nearest_add_decision(&trial->nearest, &entry->location, row);
    }
}

static uint64_t path_before(struct timeline *timeline, int64_t index)
{
    int64_t answered = timeline_answered(timeline);
    return timeline_path_hash(timeline, index < answered ? index : answered);
}

/* Returns whether it has tried every row that there will be, or need not. */
static bool try_rows(struct session *session, struct breakpoint *entry, double deadline)
{
    struct breakpoint_trial *trial = &entry->trial;
    struct timeline *rows = rows_timeline(session);
    bool growing = more_will_come(session);
    bool needs_site = !location_is_everywhere(&entry->location) ||
                      (entry->expression && expression_uses(entry->expression) & USES_SITE);
    if (trial->next > timeline_count(rows) || trial->path != path_before(rows, trial->next))
        trial->next = 0;
    struct decision row = {0};
    int64_t end = timeline_count(rows) - growing;
    for (; !trial->over && trial->next < end; trial->next++) {
        if (clock_now() > deadline) {
            come_back(session);
            break;
        }
        struct timeline *own =
            trial->next < timeline_count(session->timeline) ? session->timeline : rows;
        if (!timeline_get(own, trial->next, &row, NULL) ||
            (needs_site && decision_lacks_site(&row))) {
            /* It may be this very one, so nothing can be said unless the site comes. */
            trial->over = !growing;
            break;
        }
        try_row(entry, &row);
    }
    decision_release(&row);
    trial->path = path_before(rows, trial->next);
    return trial->over || (!growing && trial->next >= end);
}

static bool append_unasked(const struct fates *calls, struct breakpoint *entry, struct buffer *out)
{
    size_t count = 0;
    const struct fate **matches = why_select(calls, &entry->location, &count);
    size_t unasked = 0;
    for (size_t i = 0; i < count; i++) {
        if (matches[i]->index < 0 && unasked++ < CALLS_SHOWN) {
            buffer_append_text(out, unasked == 1 ? "will never stop: " : "\n  ");
            fate_describe(matches[i], out);
        }
    }
    if (unasked > CALLS_SHOWN)
        buffer_printf(out, "\n  and %zu more, which 'why' lists", unasked - CALLS_SHOWN);
    for (size_t i = 0; !unasked && i < calls->count; i++)
        nearest_add(&entry->trial.nearest, &entry->location, &calls->items[i].site);
    free(matches);
    return unasked > 0;
}

/* Returns false while the census is being taken. That takes two compiles, so a user first hears
 * what is already known. */
static bool give_verdict(struct session *session, struct breakpoint *entry)
{
    bool placed = !entry->trial.located && !location_is_everywhere(&entry->location);
    bool of_calls = placed && session_advisors(session) & advisors_with_sites();
    /* A breakpoint is no reason to run a recorded command. */
    const struct census_result *census =
        of_calls && session->plan && session_start_census(session, NULL) ? session_census(session)
                                                                         : NULL;
    bool waits = census && !census->finished;
    if (waits && (entry->doubt || !session_is_interactive(session)))
        return false;
    struct buffer text = {0};
    bool explained = census && !waits && append_unasked(&census->calls, entry, &text);
    if (!explained) {
        buffer_printf(&text, "matches nothing in %s",
                      compiles_running(session) ? "the predicted run" : "this run");
        if (placed)
            nearest_format(&entry->trial.nearest, &text);
        else if (!location_is_everywhere(&entry->location))
            buffer_append_text(&text, ": its condition never holds there");
        if (of_calls && !session->plan && timeline_recording(session->timeline))
            buffer_append_text(&text, "; 'why' also finds the calls that were not asked about");
    }
    if (explained || !entry->doubt)
        session_say(session, "Breakpoint %d %s", entry->number, text.data);
    free(entry->doubt);
    entry->doubt = buffer_take(&text);
    return !waits;
}

bool session_try_breakpoints(struct session *session)
{
    double deadline = clock_now() + SESSION_SLICE_SECONDS;
    bool all_over = true;
    for (size_t i = 0; i < session->breakpoints.count; i++) {
        struct breakpoint *entry = &session->breakpoints.items[i];
        struct breakpoint_trial *trial = &entry->trial;
        if (trial->over || entry->kind == BREAKPOINT_WATCH)
            continue;
        if (!trial->begun) {
            /* On the loop's next turn, so that the verdict follows the confirmation. */
            trial->begun = true;
            come_back(session);
        } else if (try_rows(session, entry, deadline) &&
                   (trial->over || !has_all_rows(session) || give_verdict(session, entry))) {
            trial->over = true;
            nearest_release(&trial->nearest);
        }
        all_over &= trial->over;
    }
    return all_over;
}
