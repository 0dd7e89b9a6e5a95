#include "scan.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Sites and corrections come a little after their decisions; they are worth waiting for. */
    LATE_ROWS = 256,
    ROWS_BETWEEN_CLOCKS = 16,
};

static bool is_incomplete(const struct decision *decision)
{
    return decision->overwritten ||
           (decision->schema->advisor->kind == ADVISOR_INLINE && !decision->has_site);
}

static int64_t answered_rows(const struct timeline *timeline)
{
    return timeline_kind(timeline) == TIMELINE_TRACE ? timeline_answered(timeline)
                                                     : timeline_count(timeline);
}

static bool is_at_work(const struct session_status *status)
{
    return status->state == SESSION_WORKING || status->background;
}

static bool scan_is_stale(struct scan *scan, struct timeline *timeline,
                          const struct session_status *status)
{
    return scan->timeline != timeline || scan->branch != timeline_current_branch(timeline) ||
           (scan->doubtful >= 0 && !is_at_work(status) &&
            timeline_get(timeline, scan->doubtful, &scan->decision, NULL) &&
            !is_incomplete(&scan->decision));
}

static void scan_restart(struct scan *scan, const struct timeline *timeline)
{
    scan->timeline = timeline;
    scan->branch = timeline_current_branch(timeline);
    scan->next = 0;
    scan->doubtful = -1;
}

/* Whether to take the decision that was just read, or to come back to it later. */
static bool scan_accept(struct scan *scan, const struct timeline *timeline,
                        const struct session_status *status)
{
    if (!is_incomplete(&scan->decision))
        return true;
    if (scan->next >= timeline_count(timeline))
        return !is_at_work(status);
    if (is_at_work(status) && timeline_count(timeline) - scan->next < LATE_ROWS)
        return false;
    if (scan->doubtful < 0)
        scan->doubtful = scan->next;
    return true;
}

static bool scan_is_overdue(const struct scan *scan, double deadline)
{
    return scan->next % ROWS_BETWEEN_CLOCKS == 0 && clock_now() > deadline;
}

int scan_percent(const struct scan *scan)
{
    return scan->end - scan->next > LATE_ROWS ? (int)(scan->next * 100 / scan->end) : -1;
}

void survey_release(struct survey *survey)
{
    decision_release(&survey->scan.decision);
    if (survey->stats)
        stats_free(survey->stats);
    free(survey->stretches);
    *survey = (struct survey){0};
}

/* Returns the stretch of a decision, which is the last. One that waits is placed before it is
 * answered, and then comes again. */
static struct stretch *place(struct survey *survey, const struct decision *decision)
{
    struct stretch *last = survey->count ? &survey->stretches[survey->count - 1] : NULL;
    if (last && decision->index < last->first + last->count)
        return last;
    bool inlining = decision->schema->advisor->kind == ADVISOR_INLINE;
    const char *name = decision->has_site ? decision->site.caller : decision->context;
    name = name ? name : "";
    if (!last || last->module != decision->module || last->inlining != inlining ||
        strcmp(last->name, name) != 0) {
        survey->stretches =
            memory_grow(survey->stretches, &survey->capacity, survey->count + 1, sizeof *last);
        last = &survey->stretches[survey->count++];
        *last = (struct stretch){.name = name,
                                 .module = decision->module,
                                 .first = decision->index,
                                 .inlining = inlining};
    }
    last->count = decision->index + 1 - last->first;
    return last;
}

bool survey_update(struct survey *survey, struct session *session)
{
    struct timeline *timeline = session_timeline(session);
    struct session_status status = session_status(session);
    struct scan *scan = &survey->scan;
    if (!survey->stats || scan_is_stale(scan, timeline, &status)) {
        survey_release(survey);
        survey->stats = stats_new();
        scan_restart(scan, timeline);
    }
    double deadline = clock_now() + SLICE_SECONDS;
    for (scan->end = answered_rows(timeline); scan->next < scan->end;) {
        if (timeline_get(timeline, scan->next, &scan->decision, NULL)) {
            if (!scan_accept(scan, timeline, &status))
                return false;
            place(survey, &scan->decision)->overrides += decision_is_override(&scan->decision);
            stats_add(survey->stats, &scan->decision);
        }
        scan->next++;
        if (scan_is_overdue(scan, deadline))
            return true;
    }
    if (scan->next < timeline_count(timeline) &&
        timeline_get(timeline, scan->next, &scan->decision, NULL) &&
        (scan->decision.has_site || !is_incomplete(&scan->decision)))
        place(survey, &scan->decision);
    return false;
}

int64_t survey_find(const struct survey *survey, int64_t index)
{
    size_t low = 0;
    for (size_t high = survey->count; low + 1 < high;) {
        size_t middle = low + (high - low) / 2;
        *(survey->stretches[middle].first <= index ? &low : &high) = middle;
    }
    return (int64_t)low;
}

void sieve_release(struct sieve *sieve)
{
    decision_release(&sieve->scan.decision);
    free(sieve->filter);
    free(sieve->failure);
    free(sieve->matches);
    *sieve = (struct sieve){0};
}

int64_t sieve_find(const struct sieve *sieve, int64_t index)
{
    size_t low = 0;
    for (size_t high = sieve->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (sieve->matches[middle] < index)
            low = middle + 1;
        else
            high = middle;
    }
    return (int64_t)low;
}

static void sift(struct sieve *sieve, struct expression *filter)
{
    bool holds = false;
    struct error error;
    if (!expression_test(filter, &sieve->scan.decision, &holds, &error)) {
        if (!sieve->failure)
            sieve->failure = string_copy(error.message);
    } else if (holds) {
        sieve->matches =
            memory_grow(sieve->matches, &sieve->capacity, sieve->count + 1, sizeof *sieve->matches);
        sieve->matches[sieve->count++] = sieve->scan.next;
    }
}

bool sieve_update(struct sieve *sieve, struct session *session)
{
    struct expression *filter = session_filter(session);
    struct timeline *timeline = session_timeline(session);
    struct session_status status = session_status(session);
    struct scan *scan = &sieve->scan;
    if (!filter || !sieve->filter || strcmp(sieve->filter, expression_text(filter)) != 0 ||
        scan_is_stale(scan, timeline, &status)) {
        sieve_release(sieve);
        if (!filter)
            return false;
        sieve->filter = string_copy(expression_text(filter));
        scan_restart(scan, timeline);
    }
    int64_t answered = answered_rows(timeline);
    if (sieve->revision != status.revision || sieve->firm < answered || scan->next > status.rows) {
        scan->next = sieve->firm;
        sieve->count = (size_t)sieve_find(sieve, sieve->firm);
        sieve->revision = status.revision;
    }
    double deadline = clock_now() + SLICE_SECONDS;
    for (scan->end = status.rows; scan->next < scan->end;) {
        if (session_row(session, scan->next, &scan->decision, NULL)) {
            if (!scan_accept(scan, timeline, &status))
                return false;
            sift(sieve, filter);
        }
        if (++scan->next <= answered)
            sieve->firm = scan->next;
        if (scan_is_overdue(scan, deadline))
            return true;
    }
    return false;
}
