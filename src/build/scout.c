#include "mlgodb/build/scout.h"

#include <stdlib.h>

#include "mlgodb/build/consult.h"

/* Guesses further ahead than this are mostly thrown away, and take a core from the real run. */
enum {
    GUESSES_AHEAD = 8
};

struct scout {
    struct scout_options options;
    struct timeline *ahead;
    struct build *build;
    const struct decision *held; /* its own waiting decision, while it is far enough ahead */
    bool parked;                 /* it has left a checkpoint at the frontier */
    int64_t named;
    char *trouble;
    struct decision row;
    struct buffer advice;
    struct timer notify;
};

static struct timeline *served(const struct scout *scout)
{
    return scout->options.compile.timeline;
}

static int64_t smaller(int64_t left, int64_t right)
{
    return left < right ? left : right;
}

static bool agrees_before(const struct scout *scout, int64_t count)
{
    return timeline_path_hash(served(scout), count) == timeline_path_hash(scout->ahead, count);
}

static bool lacks_site(struct scout *scout, struct timeline *timeline, int64_t index)
{
    return !timeline_get(timeline, index, &scout->row, NULL) || decision_lacks_site(&scout->row);
}

/* Sites come in order, and one that the remarks leave in doubt is left out. */
static bool was_passed_over(struct scout *scout, int64_t index)
{
    return index + 1 < timeline_count(scout->ahead) &&
           timeline_get(scout->ahead, index + 1, &scout->row, NULL) && scout->row.has_site;
}

static void copy_sites(struct scout *scout)
{
    for (; scout->named < timeline_count(served(scout)); scout->named++) {
        int64_t index = scout->named;
        if (!lacks_site(scout, served(scout), index))
            continue;
        if (!scout->ahead || index >= timeline_count(scout->ahead) || !agrees_before(scout, index))
            return;
        if (lacks_site(scout, scout->ahead, index)
                ? !was_passed_over(scout, index)
                : !timeline_set_site(served(scout), index, &scout->row.site, NULL))
            return;
    }
}

static void notify(struct scout *scout)
{
    if (!scout->notify.loop)
        timer_start(&scout->notify, scout->options.compile.loop, 0, scout->options.changed,
                    scout->options.data);
}

static void stop(struct scout *scout)
{
    build_free(scout->build);
    timeline_close(scout->ahead, NULL);
    scout->build = NULL;
    scout->ahead = NULL;
    scout->held = NULL;
    scout->parked = false;
}

static void set_trouble(struct scout *scout, const char *trouble)
{
    free(scout->trouble);
    scout->trouble = string_copy(trouble);
}

/* Leaves legal advice in scout->advice. */
static bool predict(struct scout *scout, const struct decision *decision, struct error *error)
{
    struct policies *policies = scout->options.policies;
    const struct schema *schema = decision->schema;
    struct question question = {.timeline = scout->ahead, .decision = decision, .side = true};
    bool saturated = false;
    if (policies && !decision->has_site && consult_needs_site(policies, decision, true)) {
        policies_guess(policies, &question, &scout->advice);
        if (schema->advisor->check(schema, decision->features, scout->advice.data, NULL))
            return true;
    } else if (policies) {
        if (consult(policies, scout->options.compile.plan, &question, &scout->advice, &saturated,
                    error) == POLICY_ANSWERED)
            return true;
        /* The default still gets the site named, but the rest would be no forecast. */
        set_trouble(scout, error->message);
    }
    if (decision->default_advice)
        buffer_assign(&scout->advice, decision->default_advice, schema->advice->size);
    return decision->default_advice || FAIL(error, "this advisor has no default");
}

static bool is_far_enough(struct scout *scout, int64_t index)
{
    int64_t frontier = timeline_answered(served(scout));
    return !scout->options.forecast && index > frontier + GUESSES_AHEAD &&
           !lacks_site(scout, scout->ahead, frontier) &&
           scout->named >= timeline_count(served(scout));
}

static bool answer(struct scout *scout, const struct decision *decision, struct error *error)
{
    if (decision->index < timeline_answered(served(scout)))
        return timeline_get(served(scout), decision->index, &scout->row, error) &&
               build_answer(scout->build, scout->row.advice, NULL, scout->row.by, error);
    if (!scout->parked)
        build_keep_checkpoint(scout->build, decision->index);
    scout->parked = true;
    return consult_check_loop(decision, scout->options.compile.max_decisions, error) &&
           predict(scout, decision, error) &&
           build_answer(scout->build, scout->advice.data, NULL, "scout", error);
}

static void on_decision(void *data, const struct decision *decision)
{
    struct scout *scout = data;
    struct error error;
    scout->held = is_far_enough(scout, decision->index) ? decision : NULL;
    if (!scout->held && !answer(scout, decision, &error)) {
        set_trouble(scout, error.message);
        build_free(scout->build);
        scout->build = NULL;
    }
    if (scout->options.forecast || !scout->build)
        notify(scout);
}

static void on_learnt(void *data)
{
    struct scout *scout = data;
    int64_t before = scout->named;
    copy_sites(scout);
    if (scout->named > before || scout->options.forecast)
        notify(scout);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct scout *scout = data;
    copy_sites(scout);
    if (!outcome_succeeded(outcome))
        set_trouble(scout, outcome->message ? outcome->message : "the side run failed");
    notify(scout);
}

static const struct build_events events = {
    .decision = on_decision, .learnt = on_learnt, .finished = on_finished};

struct scout *scout_new(const struct scout_options *options)
{
    struct scout *scout = memory_allocate(1, sizeof *scout);
    scout->options = *options;
    scout->named = options->first;
    return scout;
}

void scout_free(struct scout *scout)
{
    if (!scout)
        return;
    stop(scout);
    timer_stop(&scout->notify);
    decision_release(&scout->row);
    buffer_release(&scout->advice);
    free(scout->trouble);
    free(scout);
}

void scout_follow(struct scout *scout)
{
    if (!scout->ahead)
        return;
    copy_sites(scout);
    int64_t answered = timeline_answered(served(scout));
    int64_t both = smaller(answered, timeline_answered(scout->ahead));
    /* A scout whose policy failed at a decision can go on once the real answer is there. */
    if (!agrees_before(scout, both) || (!scout->build && answered > both)) {
        stop(scout);
        set_trouble(scout, NULL);
    }
}

static bool launch(struct scout *scout, struct error *error)
{
    const struct scout_options *options = &scout->options;
    const struct plan_facts *facts = plan_facts(options->compile.plan);
    copy_sites(scout);
    int64_t answered = timeline_answered(served(scout));
    /* It goes back as far as the first unnamed site, since a resumed run names none before. */
    scout->ahead = timeline_derive(
        served(scout), facts->no_sites ? answered : smaller(scout->named, answered), error);
    if (!scout->ahead)
        return false;
    bool waits_for_sites = options->forecast && options->policies &&
                           policies_for_sites(options->policies, true)->needs_site;
    struct build_options build = {
        .loop = options->compile.loop,
        .plan = options->compile.plan,
        .timeline = scout->ahead,
        .guide = options->policies,
        .checkpoints = options->compile.checkpoints,
        .purpose = options->forecast ? BUILD_IN_SCRATCH : BUILD_FOR_SITES,
        .sites = waits_for_sites ? SITES_AHEAD : SITES_PROMPT,
        .timeout = options->compile.timeout,
        .events = &events,
        .data = scout,
    };
    scout->build = build_start(&build, error);
    return scout->build != NULL;
}

const char *scout_start(struct scout *scout)
{
    const struct plan_facts *facts = plan_facts(scout->options.compile.plan);
    struct error error;
    if (facts->no_side_runs)
        return facts->no_side_runs;
    if (facts->no_sites && !scout->options.forecast)
        return facts->no_sites;
    if (!scout->ahead && !launch(scout, &error))
        set_trouble(scout, error.message);
    if (scout->held)
        on_decision(scout, scout->held);
    if (facts->no_sites)
        return facts->no_sites;
    if (scout_is_running(scout))
        return NULL;
    if (scout->trouble)
        return scout->trouble;
    copy_sites(scout);
    return scout->named < timeline_count(served(scout)) ? "the compiler's remarks do not name it"
                                                        : NULL;
}

bool scout_has_named(struct scout *scout, int64_t index)
{
    copy_sites(scout);
    return scout->named > index;
}

int64_t scout_named(const struct scout *scout)
{
    return scout->named;
}

bool scout_is_running(const struct scout *scout)
{
    return scout->build && !build_outcome(scout->build);
}

struct timeline *scout_timeline(const struct scout *scout)
{
    return scout->ahead;
}

const struct outcome *scout_outcome(const struct scout *scout)
{
    return scout->build && !scout->trouble ? build_outcome(scout->build) : NULL;
}
