#include "scan.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Sites and corrections come a little after their decisions; they are worth waiting for. */
    LATE_ROWS = 256,
    ROWS_BETWEEN_CLOCKS = 16,
    SLICES_FOR_ONE_SPREAD = 4,
};

static bool is_incomplete(const struct decision *decision)
{
    return decision->overwritten || decision_lacks_site(decision);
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

static bool is_same_filter(const char *text, const struct expression *filter)
{
    return text && filter ? strcmp(text, expression_text(filter)) == 0 : !text && !filter;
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
    free(survey->filter);
    free(survey->stretches);
    free(survey->spreads);
    *survey = (struct survey){0};
}

/* Returns the stretch of a decision, which is the last. One that waits is placed before it is
 * answered, and then comes again. */
static struct stretch *place(struct survey *survey, const struct decision *decision)
{
    struct stretch *last = survey->count ? &survey->stretches[survey->count - 1] : NULL;
    if (last && decision->index < last->first + last->count)
        return last;
    bool is_caller = decision->schema->advisor->has_sites;
    const char *name = decision_function(decision);
    if (!last || last->module != decision->module || last->is_caller != is_caller ||
        strcmp(last->name, name) != 0) {
        survey->stretches =
            memory_grow(survey->stretches, &survey->capacity, survey->count + 1, sizeof *last);
        last = &survey->stretches[survey->count++];
        *last = (struct stretch){.name = name,
                                 .module = decision->module,
                                 .first = decision->index,
                                 .is_caller = is_caller};
    }
    last->count = decision->index + 1 - last->first;
    return last;
}

static void count_row(struct survey *survey, struct session *session)
{
    struct decision *decision = &survey->scan.decision;
    struct expression *filter = session_filter(session);
    bool holds = !filter;
    /* Only the session's own row has the suggestion, which a filter may read. */
    if (filter && !(session_row(session, decision->index, decision, NULL) &&
                    expression_test(filter, decision, &holds, NULL)))
        return;
    if (holds)
        stats_add(survey->stats, decision);
    survey->counted += holds;
}

static bool take_rows(struct survey *survey, struct session *session,
                      const struct session_status *status, double deadline)
{
    struct timeline *timeline = session_timeline(session);
    struct scan *scan = &survey->scan;
    for (scan->end = answered_rows(timeline); scan->next < scan->end;) {
        if (timeline_get(timeline, scan->next, &scan->decision, NULL)) {
            if (!scan_accept(scan, timeline, status))
                return false;
            place(survey, &scan->decision)->overrides += decision_is_override(&scan->decision);
            count_row(survey, session);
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

/* Refreshes at least one that lags, and says whether others may still do so. */
static bool refresh_spreads(struct survey *survey, double deadline)
{
    size_t count = stats_feature_count(survey->stats);
    if (count > survey->spread_count)
        survey->spreads = memory_resize(survey->spreads, count, sizeof *survey->spreads);
    while (survey->spread_count < count)
        survey->spreads[survey->spread_count++] = (struct spread){0};
    for (size_t tried = 0; tried < count; tried++) {
        size_t feature = survey->turn++ % count;
        struct spread *spread = &survey->spreads[feature];
        if (spread->rows == survey->scan.next)
            continue;
        spread->summary = *stats_summary(survey->stats, feature);
        stats_histogram(survey->stats, feature, spread->bins, SPREAD_BINS);
        spread->rows = survey->scan.next;
        if (clock_now() > deadline)
            return true;
    }
    return false;
}

bool survey_update(struct survey *survey, struct session *session)
{
    struct timeline *timeline = session_timeline(session);
    struct session_status status = session_status(session);
    const struct expression *filter = session_filter(session);
    if (!survey->stats || !is_same_filter(survey->filter, filter) ||
        scan_is_stale(&survey->scan, timeline, &status)) {
        free(survey->filter);
        survey->filter = filter ? string_copy(expression_text(filter)) : NULL;
        survey->counted = 0;
        if (survey->stats)
            stats_free(survey->stats);
        survey->stats = stats_new();
        survey->count = 0;
        survey->spread_count = 0;
        scan_restart(&survey->scan, timeline);
    }
    double deadline = clock_now() + SLICE_SECONDS;
    if (scan_percent(&survey->scan) >= 0 && ++survey->slices % SLICES_FOR_ONE_SPREAD == 0) {
        refresh_spreads(survey, deadline);
        return true;
    }
    /* While decisions keep coming the spreads would never catch up, and only slow the compile. */
    return take_rows(survey, session, &status, deadline) ||
           (refresh_spreads(survey, deadline) && status.state != SESSION_WORKING);
}

const struct spread *survey_spread(const struct survey *survey, enum advisor_kind kind,
                                   const char *feature)
{
    ptrdiff_t number = survey->stats ? stats_find(survey->stats, kind, feature) : -1;
    return number >= 0 && (size_t)number < survey->spread_count ? &survey->spreads[number] : NULL;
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
    memset(sieve, 0, sizeof *sieve);
}

int64_t sieve_find(const struct sieve *sieve, int64_t index)
{
    return (int64_t)memory_count_below(sieve->matches, sieve->count, sizeof index, index);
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
    if (!filter || !is_same_filter(sieve->filter, filter) ||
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
