/* Each trace is visited once to gather its overrides, and for a replay file once more to check. */
#include "mlgodb/build/export.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/baseline.h"
#include "mlgodb/build/build.h"
#include "mlgodb/build/destination.h"
#include "mlgodb/build/rerun.h"
#include "mlgodb/policy/advice_file.h"
#include "replay_file.h"

/* What a trace's compile must give again. */
struct expectation {
    int64_t size;
    struct digest digest;
};

struct export
{
    struct export_options options;
    struct export_result result;
    struct error failure;
    bool finished;
    bool checking;
    bool announced;
    struct timer timer;
    struct replay_file replay;
    struct names blocks;          /* the advice for each trace so far */
    struct names sources;         /* the first field of each */
    struct expectation *expected; /* for each trace */

    /* The visit */
    size_t number;
    struct timeline *timeline;
    struct rerun rerun;
    struct planning *planning;
    struct timeline *repeated;
    struct build *build;
    struct baseline check;
    struct decision decision;
};

static void visit(void *data);

static size_t count_traces(const struct export *export)
{
    return export->options.timeline ? 1 : export->options.paths->count;
}

static const char *trace_name(const struct export *export)
{
    return export->options.timeline ? NULL : export->options.paths->items[export->number];
}

static void end_visit(struct export *export)
{
    planning_free(export->planning);
    build_free(export->build);
    baseline_release(&export->check);
    timeline_close(export->repeated, NULL);
    rerun_release(&export->rerun);
    if (export->timeline != export->options.timeline)
        timeline_close(export->timeline, NULL);
    export->planning = NULL;
    export->build = NULL;
    export->timeline = export->repeated = NULL;
}

/* Goes on to the next trace, or fails. */
static void conclude(struct export *export, bool succeeded)
{
    if (!succeeded && trace_name(export))
        error_prefix(&export->failure, "%s", trace_name(export));
    export->result.failure = succeeded ? NULL : export->failure.message;
    export->number++;
    timer_start(&export->timer, export->options.loop, 0, visit, export);
}

static void start_planning(struct export *export, planning_callback *done)
{
    if (!export->announced && export->options.announce)
        export->options.announce(&export->rerun.recording);
    export->announced = true;
    planning_free(export->planning);
    export->planning =
        planning_start(export->options.loop, &export->rerun.recording, true, done, export);
}

static bool adopt(struct export *export, struct plan *plan, const struct error *failure)
{
    if (!plan)
        return FAIL(&export->failure, "%s", failure->message);
    plan_free(export->rerun.plan);
    const char *obstacle = plan_facts(plan)->no_side_runs;
    return rerun_adopt(&export->rerun, export->timeline, plan, &export->failure) &&
           (!obstacle || FAIL(&export->failure, "this compile cannot be repeated: %s", obstacle));
}

/* Neither compile is scored, since only its output is compared. */
static bool prepare(struct export *export)
{
    struct recording *recording = &export->rerun.recording;
    if (!rerun_prepare(&export->rerun, export->timeline, &export->failure))
        return false;
    recording_drop_scoring(recording);
    return true;
}

/* Gathering */

/* A build may compile one source twice, as for a shared and a static library. */
static void add_block(struct export *export, const struct buffer *block)
{
    size_t known = export->blocks.count;
    if (!block->length || names_add(&export->blocks, block->data, block->length) < known)
        return;
    size_t length = (size_t)(strstr(block->data, "  ") - block->data);
    known = export->sources.count;
    if (names_add(&export->sources, block->data, length) < known)
        strings_add_format(
            &export->result.unlike,
            "%s gives other advice for %.*s than an earlier trace, and both will apply",
            trace_name(export), (int)length, block->data);
    buffer_append(&export->result.text, block->data, block->length);
}

/* Each decision is put to the lines, which shows any that they cannot tell apart. */
static bool try_block(struct export *export, const struct buffer *block)
{
    struct policy *policy = advice_policy_from_text("", block, &export->failure);
    struct decision *decision = &export->decision;
    struct question question = {.timeline = export->timeline, .decision = decision, .side = true};
    struct buffer advice = {0};
    bool fine = policy != NULL;
    for (int64_t index = 0; fine && index < timeline_answered(export->timeline); index++) {
        fine = timeline_get(export->timeline, index, decision, &export->failure);
        if (!fine || !export_takes(&export->result, decision, trace_name(export)))
            continue;
        fine = policy->operations->ask(policy, &question, &advice, &export->failure) ==
               POLICY_ANSWERED;
        if (!fine || memcmp(advice.data, decision->advice, advice.length) == 0)
            continue;
        struct omission subject = omission_of(decision, trace_name(export));
        strings_add_format(&export->result.unlike,
                           "%s gets the advice of a call that looks the same", subject.description);
        omission_release(&subject);
    }
    buffer_release(&advice);
    policy_free(policy);
    return fine;
}

/* What a line cannot say is at least written down beside it. */
static void note_options(struct export *export, struct buffer *block)
{
    const struct outcome *outcome = timeline_outcome(export->timeline);
    if (block->length && timeline_recording(export->timeline)->every_inliner)
        buffer_append_text(block, "# Apply the lines above with --every-inliner.\n");
    if (block->length && outcome && outcome->capped)
        buffer_append_text(block, "# Apply the lines above with --size-cap, which was reached.\n");
}

static bool gather_advice(struct export *export)
{
    struct buffer block = {0};
    bool read =
        advice_file_add(export->timeline, &block, &export->failure) && try_block(export, &block);
    note_options(export, &block);
    add_block(export, &block);
    buffer_release(&block);
    return read;
}

static bool gather_replay(struct export *export, struct timeline *named)
{
    const struct outcome *outcome = timeline_outcome(export->timeline);
    if (!outcome_succeeded(outcome))
        outcome = timeline_outcome(named);
    export->expected[export->number] = (struct expectation){outcome->size, outcome->digest};
    return replay_file_add(&export->replay, named, trace_name(export), &export->result,
                           &export->failure);
}

static void on_decision(void *data, const struct decision *now)
{
    struct export *export = data;
    const struct decision *recorded = &export->decision;
    bool is_new = now->index >= timeline_answered(export->timeline);
    if ((!is_new &&
         !timeline_get(export->timeline, now->index, &export->decision, &export->failure)) ||
        !((is_new ? now->default_advice != NULL
                  : recorded->schema->advisor == now->schema->advisor) ||
          FAIL(&export->failure, "the compile does not repeat the trace")) ||
        !build_answer(export->build, is_new ? now->default_advice : recorded->advice, NULL,
                      is_new ? "default" : recorded->by, &export->failure))
        conclude(export, false);
}

static void on_repeated(void *data, const struct outcome *outcome)
{
    struct export *export = data;
    conclude(export, outcome_succeeded(outcome)
                         ? gather_replay(export, export->repeated)
                         : FAIL(&export->failure, "the compile failed: %s",
                                outcome->message ? outcome->message : "see 'mlgodb verify'"));
}

static void on_repeat_planned(void *data, struct plan *plan, const struct error *failure)
{
    static const struct build_events events = {.decision = on_decision, .finished = on_repeated};
    struct export *export = data;
    struct error *error = &export->failure;
    if (adopt(export, plan, failure) &&
        (!plan_facts(plan)->no_inliner_plugin ||
         FAIL(error, "a replay file needs the plugin: %s", plan_facts(plan)->no_inliner_plugin)))
        export->repeated = timeline_create(NULL, false, plan_recording(plan), error);
    if (export->repeated)
        export->build = build_start(&(struct build_options){.loop = export->options.loop,
                                                            .plan = plan,
                                                            .timeline = export->repeated,
                                                            .sites = SITES_RECORDED,
                                                            .timeout = export->options.timeout,
                                                            .events = &events,
                                                            .data = export},
                                    error);
    if (!export->build)
        conclude(export, false);
}

/* Whether the plugin has named all its calls, up to the end of the compile. */
static bool is_complete(struct export *export)
{
    const struct decision *decision = &export->decision;
    for (int64_t index = 0; index < timeline_count(export->timeline); index++)
        if (!timeline_get(export->timeline, index, &export->decision, NULL) ||
            (decision->schema->advisor->has_sites &&
             !(decision->has_site && decision->site.source)))
            return false;
    return outcome_succeeded(timeline_outcome(export->timeline));
}

static void gather(struct export *export)
{
    const struct outcome *outcome = timeline_outcome(export->timeline);
    export->result.capped |= outcome && outcome->capped;
    if (export->options.format == EXPORT_ADVICE) {
        conclude(export, gather_advice(export));
    } else if (is_complete(export)) {
        conclude(export, gather_replay(export, export->timeline));
    } else if (prepare(export)) {
        export->rerun.recording.inliner_plugin = true;
        start_planning(export, on_repeat_planned);
    } else {
        conclude(export, false);
    }
}

/* Checking */

static void on_checked(void *data)
{
    struct export *export = data;
    struct export_result *result = &export->result;
    const struct expectation *expected = &export->expected[export->number];
    const struct outcome *built = export->check.outcome;
    const char *name = trace_name(export) ? trace_name(export) : "the trace";
    bool by_bytes = *expected->digest.text && *built->digest.text;
    result->checked++;
    result->by_size += !by_bytes;
    if (!outcome_succeeded(built))
        strings_add_format(&result->unlike, "the compile of %s fails: %s", name, built->message);
    else if (built->size != expected->size)
        strings_add_format(&result->unlike, "%s has %s, and the compiler alone builds %s", name,
                           text_size(expected->size, false).text,
                           text_size(built->size, false).text);
    else if (by_bytes && strcmp(expected->digest.text, built->digest.text) != 0)
        strings_add_format(&result->unlike,
                           "the compiler alone builds the size of %s, but other bytes", name);
    conclude(export, true);
}

static void on_check_planned(void *data, struct plan *plan, const struct error *failure)
{
    struct export *export = data;
    if (!adopt(export, plan, failure) ||
        !baseline_start(&export->check, export->options.loop, plan, export->options.timeout,
                        on_checked, export, &export->failure))
        conclude(export, false);
}

static void plan_check(struct export *export)
{
    struct recording *recording = &export->rerun.recording;
    strings_add_options(&recording->command,
                        tool_find_in_command(&recording->command, recording->folder),
                        &export->result.flags);
    start_planning(export, on_check_planned);
}

static void on_tool_known(void *data, struct plan *plan, const struct error *failure)
{
    struct export *export = data;
    if (!adopt(export, plan, failure)) {
        conclude(export, false);
        return;
    }
    char *path = path_absolute(export->options.path);
    replay_file_flags(plan, path, &export->result.flags);
    free(path);
    plan_check(export);
}

static void check(struct export *export)
{
    if (!prepare(export)) {
        conclude(export, false);
        return;
    }
    recording_drop_plugin(&export->rerun.recording);
    if (export->result.flags.count)
        plan_check(export);
    else
        start_planning(export, on_tool_known);
}

static bool open_trace(struct export *export)
{
    struct error *error = &export->failure;
    export->timeline = export->options.timeline ? export->options.timeline
                                                : export->options.open(trace_name(export), error);
    return export->timeline &&
           (timeline_recording(export->timeline) ||
            FAIL(error, "only a trace names its calls; record one with 'mlgodb run'")) &&
           (!timeline_is_damaged(export->timeline) ||
            FAIL(error, "%s", timeline_warning(export->timeline))) &&
           (export->checking || !export->options.path ||
            destination_check(
                &(struct destination){.path = export->options.path, .timeline = export->timeline},
                error));
}

static void write_file(struct export *export)
{
    struct export_result *result = &export->result;
    replay_file_format(&export->replay, &result->text, result);
    if (export->options.path && !file_replace(export->options.path, buffer_text(&result->text),
                                              result->text.length, &export->failure))
        result->failure = export->failure.message;
    export->checking = true;
    if (export->options.format == EXPORT_REPLAY)
        export->number = 0;
}

static void visit(void *data)
{
    struct export *export = data;
    end_visit(export);
    if (!export->result.failure && export->number == count_traces(export) && !export->checking)
        write_file(export);
    export->finished = export->result.failure || export->number == count_traces(export);
    if (export->finished)
        return;
    if (!open_trace(export))
        conclude(export, false);
    else if (export->checking)
        check(export);
    else
        gather(export);
}

struct export *export_start(const struct export_options *options)
{
    struct export *export = memory_allocate(1, sizeof *export);
    export->options = *options;
    export->expected = memory_allocate(count_traces(export) + 1, sizeof *export->expected);
    if (options->format == EXPORT_ADVICE)
        advice_file_start(&export->result.text);
    timer_start(&export->timer, options->loop, 0, visit, export);
    return export;
}

const struct export_result *export_result(const struct export *export)
{
    return export->finished ? &export->result : NULL;
}

void export_free(struct export *export)
{
    if (!export)
        return;
    timer_stop(&export->timer);
    end_visit(export);
    replay_file_release(&export->replay);
    names_release(&export->blocks);
    names_release(&export->sources);
    export_result_release(&export->result);
    decision_release(&export->decision);
    free(export->expected);
    free(export);
}

bool export_parse_format(const char *text, enum export_format *format, struct error *error)
{
    *format = strcmp(text, "replay") == 0 ? EXPORT_REPLAY : EXPORT_ADVICE;
    return *format == EXPORT_REPLAY || strcmp(text, "advice") == 0 ||
           FAIL(error, "unknown format '%s'; choose from advice, replay", text);
}
