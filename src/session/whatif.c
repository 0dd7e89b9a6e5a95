#include "mlgodb/session/whatif.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bans.h"
#include "code_view.h"
#include "mlgodb/base/gauge.h"
#include "mlgodb/base/jobs.h"
#include "mlgodb/session/spills.h"
#include "mlgodb/session/value.h"
#include "mlgodb/trace/transcribe.h"
#include "state.h"

/* The compile behind one alternative. It is kept once it has finished, for its output. */
struct attempt {
    struct timeline *timeline;
    struct build *build;
    struct outcome *refusal; /* if it could not start */
};

struct whatif {
    struct whatif_result result;
    struct attempt *attempts;
    struct buffer advices; /* the reference first */
    char *function;        /* the decision's */
    size_t started;
    struct recall recall;
    bool begun;
    bool sought_copy;
    struct recall banning; /* for the alternative "never", which is the last; or zeroed */

    struct code_view *code; /* NULL until some is asked for */
};

bool whatif_is_running(const struct session *session)
{
    return session->whatif && !session->whatif->result.finished;
}

void whatif_cancel(struct session *session)
{
    struct whatif *whatif = session->whatif;
    if (!whatif)
        return;
    code_view_free(whatif->code);
    for (size_t i = 0; i < whatif->result.count; i++) {
        build_free(whatif->attempts[i].build);
        timeline_close(whatif->attempts[i].timeline, NULL);
        outcome_free(whatif->attempts[i].refusal);
        free(whatif->result.alternatives[i].label);
        free(whatif->result.alternatives[i].spelling);
        free(whatif->result.alternatives[i].changes);
    }
    recall_release(&whatif->recall);
    recall_release(&whatif->banning);
    buffer_release(&whatif->advices);
    free(whatif->result.alternatives);
    free(whatif->result.ranking);
    free(whatif->function);
    free(whatif->attempts);
    free(whatif);
    session->whatif = NULL;
}

static void list_alternatives(struct whatif *whatif, const struct decision *decision)
{
    const struct schema *schema = decision->schema;
    size_t size = schema->advice->size;
    const void *reference = decision->advice ? decision->advice : decision->suggested;
    struct buffer all = {0};
    size_t count = decision_alternatives(decision, &all);
    if (reference)
        buffer_append(&whatif->advices, reference, size);
    for (size_t i = 0; i < count; i++)
        if (!reference || memcmp(all.data + i * size, reference, size) != 0)
            buffer_append(&whatif->advices, all.data + i * size, size);
    buffer_release(&all);

    struct whatif_result *result = &whatif->result;
    result->count = size ? whatif->advices.length / size : 0;
    size_t room = result->count + 1; /* for "never" */
    result->alternatives = memory_allocate(room, sizeof *result->alternatives);
    whatif->attempts = memory_allocate(room, sizeof *whatif->attempts);
    result->ranking = memory_allocate(room, sizeof *result->ranking);
    struct decision_subject *subject = decision_subject(decision);
    result->by_allocation = subject != NULL;
    whatif->function = string_copy(decision->context);
    for (size_t i = 0; i < result->count; i++) {
        const void *advice = whatif->advices.data + i * size;
        struct buffer label = {0};
        struct buffer spelling = {0};
        choice_format(decision, subject, advice, &label);
        decision_spell(decision, advice, &spelling);
        result->ranking[i] = i;
        result->alternatives[i] = (struct alternative){.advice = advice,
                                                       .label = buffer_take(&label),
                                                       .spelling = buffer_take(&spelling),
                                                       .cost.score = NAN,
                                                       .reference = i == 0};
    }
    subject_free(subject);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    (void)outcome;
    whatif_advance(data);
}

static bool launch(struct session *session, size_t number, struct error *error)
{
    static const struct build_events events = {.finished = on_finished};
    struct whatif *whatif = session->whatif;
    struct attempt *attempt = &whatif->attempts[number];
    struct decision *row = &session->row;
    int64_t index = whatif->result.index;
    attempt->timeline = timeline_derive(session->timeline, index, error);
    if (!attempt->timeline || !timeline_get(session->timeline, index, row, error) ||
        !transcribe_observation(attempt->timeline, row, error) ||
        !timeline_advise(attempt->timeline, whatif->result.alternatives[number].advice, NULL,
                         DECISION_BY_HAND, error))
        return false;
    struct build_options options = compiles_trial_options(session);
    options.timeline = attempt->timeline;
    bool never = whatif->banning.banning && number + 1 == whatif->result.count;
    options.policies = recall_policies(never ? &whatif->banning : &whatif->recall);
    /* Only the later sites can tell that no puts the call off, so they are worth a second compile.
     */
    if (options.sites == SITES_UNKNOWN && ban_is_possible(row) &&
        !advice_inlines(row, whatif->result.alternatives[number].advice))
        options.sites = SITES_RECORDED;
    options.events = &events;
    options.data = session;
    attempt->build = build_start(&options, error);
    /* Whoever asks "what if" is likely to change this very decision next. */
    if (attempt->build)
        build_keep_checkpoint(attempt->build, index);
    return attempt->build != NULL;
}

static struct allocation_cost find_cost(const struct outcome *outcome, const char *function)
{
    const struct measure *measure =
        outcome_succeeded(outcome) ? outcome_find(outcome, function) : NULL;
    if (!measure || !measure->has_allocation)
        return (struct allocation_cost){.score = NAN};
    int64_t counts[SPILL_KINDS] = {0};
    for (size_t i = 0; i < outcome->allocations.count; i++) {
        const char *text = outcome->allocations.items[i];
        struct allocation *allocation = allocation_parse(text, strlen(text), NULL);
        if (allocation && strcmp(allocation->function, function) == 0)
            spills_count(allocation, counts);
        allocation_free(allocation);
    }
    return (struct allocation_cost){.score = measure->allocation,
                                    .spills = counts[SPILL_STORE] + counts[SPILL_FOLDED_STORE],
                                    .reloads = counts[SPILL_RELOAD] + counts[SPILL_FOLDED_RELOAD]};
}

/* Unknown scores come last, and equal ones keep their order. */
static void rank(struct whatif_result *result)
{
    for (size_t i = 0; i < result->count; i++) {
        double score = fmin(result->alternatives[i].cost.score, INFINITY);
        size_t at = i;
        for (;
             at && score < fmin(result->alternatives[result->ranking[at - 1]].cost.score, INFINITY);
             at--)
            result->ranking[at] = result->ranking[at - 1];
        result->ranking[at] = i;
    }
}

static void compare(struct whatif *whatif, size_t number)
{
    struct alternative *alternative = &whatif->result.alternatives[number];
    const struct outcome *reference = whatif->result.alternatives[0].outcome;
    struct strings before = {0};
    struct strings after = {0};
    build_outputs(whatif->attempts[0].build, &before);
    build_outputs(whatif->attempts[number].build, &after);
    alternative->changes =
        changes_between(reference, alternative->outcome, &alternative->change_count);
    changes_find_parts(alternative, reference, &before, &after);
    strings_release(&before);
    strings_release(&after);
}

/* Takes in what has finished, and returns how many compiles are still running. */
static size_t collect(struct whatif *whatif)
{
    struct alternative *all = whatif->result.alternatives;
    size_t running = 0;
    for (size_t i = 0; i < whatif->started; i++) {
        const struct attempt *attempt = &whatif->attempts[i];
        bool was_running = !all[i].outcome;
        all[i].outcome = attempt->build ? build_outcome(attempt->build) : attempt->refusal;
        if (was_running && all[i].outcome && whatif->result.by_allocation) {
            all[i].cost = find_cost(all[i].outcome, whatif->function);
            rank(&whatif->result);
        }
        running += !all[i].outcome;
        if (i && !all[i].changes && outcome_succeeded(all[0].outcome) &&
            outcome_succeeded(all[i].outcome))
            compare(whatif, i);
    }
    return running;
}

/* Adds "never" once the compile with no has shown that the call is inlined after all. */
static void offer_never(struct session *session)
{
    struct whatif *whatif = session->whatif;
    struct whatif_result *result = &whatif->result;
    struct decision *row = &session->row;
    if (whatif->sought_copy || !timeline_get(session->timeline, result->index, row, NULL) ||
        !ban_is_possible(row))
        return;
    size_t number = 0;
    while (number < result->count && advice_inlines(row, result->alternatives[number].advice))
        number++;
    struct alternative *refusal = &result->alternatives[number];
    if (!outcome_succeeded(refusal->outcome))
        return;
    whatif->sought_copy = true;
    int64_t later = find_inlined_copy(whatif->attempts[number].timeline, row);
    if (later < 0)
        return;
    refusal->inlined_later = later;
    recall_load(&whatif->banning, session->timeline, timeline_current_branch(session->timeline),
                result->index, session->options.policies);
    recall_ban(&whatif->banning, row);
    result->ranking[result->count] = result->count;
    result->alternatives[result->count++] = (struct alternative){.advice = refusal->advice,
                                                                 .label = string_copy("never"),
                                                                 .spelling = string_copy("never"),
                                                                 .cost.score = NAN};
}

/* The rest of each compile may depend on any site so far, and the reference on the suggestion. */
static bool begin(struct session *session)
{
    struct whatif *whatif = session->whatif;
    if (!compiles_fetch_sites(session, timeline_count(session->timeline) - 1) ||
        !session_fetch_row(session, USES_SUGGESTED))
        return false;
    if (session_row(session, whatif->result.index, &session->row, NULL))
        list_alternatives(whatif, &session->row);
    recall_load(&whatif->recall, session->timeline, timeline_current_branch(session->timeline),
                whatif->result.index, session->options.policies);
    whatif->begun = true;
    return true;
}

void whatif_advance(struct session *session)
{
    struct whatif *whatif = session->whatif;
    if (!whatif_is_running(session) || (!whatif->begun && !begin(session)))
        return;
    /* The session's own build and its scout are there too. */
    size_t fit = gauge_fit(loop_gauge(session->options.loop), jobs_at_once(0) + 2);
    size_t jobs = fit > 2 ? fit - 2 : 1;
    collect(whatif);
    offer_never(session);
    while (collect(whatif) < jobs && whatif->started < whatif->result.count) {
        struct error error;
        size_t number = whatif->started++;
        if (!launch(session, number, &error))
            whatif->attempts[number].refusal = build_failure(ENDING_FAILED, error.message);
    }
    whatif->result.finished = !collect(whatif);
}

bool session_start_whatif(struct session *session, struct error *error)
{
    if (session_whatif(session))
        return true;
    if (!session_current(session, &session->row, error) || !compiles_prepare(session, error))
        return false;
    whatif_cancel(session);
    session->whatif = memory_allocate(1, sizeof *session->whatif);
    session->whatif->result.index = session->cursor;
    whatif_advance(session);
    return true;
}

const struct whatif_result *session_whatif(struct session *session)
{
    const struct whatif *whatif = session->whatif;
    return whatif && whatif->result.index == session->cursor ? &whatif->result : NULL;
}

const struct code *session_fetch_whatif_code(struct session *session, size_t alternative,
                                             const char *function)
{
    static const struct code nothing = {
        .failure = "there is nothing to compare", .ready = true, .finished = true};
    struct whatif *whatif = session->whatif;
    if (!whatif || alternative >= whatif->result.count ||
        !whatif->result.alternatives[alternative].changes)
        return &nothing;
    if (!whatif->code)
        whatif->code = code_view_new(session);
    const struct attempt *before = &whatif->attempts[0];
    const struct attempt *after = &whatif->attempts[alternative];
    struct code_request request = {
        .function = function,
        .before = {.timeline = before->timeline, .build = before->build},
        .after = {.timeline = after->timeline, .build = after->build},
        .extent = session->hides_renaming ? ASSEMBLY_CHANGES_BUT_REGISTERS : ASSEMBLY_CHANGES};
    return code_view_fetch(whatif->code, &request);
}
