#include "mlgodb/build/census.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "census_merge.h"
#include "ir_calls.h"
#include "mlgodb/base/text.h"

struct census {
    struct census_result result;
    struct error failure;
    loop_callback *done;
    void *data;

    struct strings printing;
    struct build *build;
    struct fates remarked;
    struct ir_calls ir;

    struct run *plain_run; /* NULL once it has ended; without it, fewer reasons are known */
    struct fates plain;
};

static void stop(struct census *census)
{
    build_free(census->build);
    run_free(census->plain_run);
    census->build = NULL;
    census->plain_run = NULL;
    fates_release(&census->remarked);
    fates_release(&census->plain);
    ir_calls_release(&census->ir);
}

static void finish_if_ended(struct census *census)
{
    const struct outcome *outcome = build_outcome(census->build);
    if (!outcome || (census->plain_run && outcome_succeeded(outcome)))
        return;
    if (outcome_succeeded(outcome)) {
        ir_calls_end(&census->ir);
        census_merge(&(struct accounts){.timeline = census->result.timeline,
                                        .remarked = &census->remarked,
                                        .remaining = &census->ir.found,
                                        .plain = &census->plain},
                     &census->result.calls);
    } else {
        error_set(&census->failure, "the compile ends with status %d%s%s", outcome->status,
                  outcome->message ? ": " : "", outcome->message ? outcome->message : "");
        census->result.failure = census->failure.message;
    }
    stop(census);
    census->result.finished = true;
    if (census->done)
        census->done(census->data);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    (void)outcome;
    finish_if_ended(data);
}

static void on_plain_finished(void *data, const struct outcome *outcome)
{
    struct census *census = data;
    (void)outcome;
    run_free(census->plain_run);
    census->plain_run = NULL;
    finish_if_ended(census);
}

static void on_output(void *data, int descriptor, const char *bytes, size_t size)
{
    struct census *census = data;
    if (descriptor == STDERR_FILENO)
        ir_calls_feed(&census->ir, bytes, size);
}

static bool start_build(struct census *census, struct build_options options, struct error *error)
{
    static const struct build_events events = {.output = on_output, .finished = on_finished};
    census->result.timeline =
        timeline_derive(options.timeline, timeline_answered(options.timeline), error);
    if (!census->result.timeline)
        return false;
    /* deadargelim is the first pass over the whole module that follows the inliner. */
    strings_split(&census->printing, "-annotate-inline-phase -print-before=deadargelim", NULL);
    options.timeline = census->result.timeline;
    options.purpose = BUILD_FOR_SITES;
    options.sites = SITES_RECORDED;
    options.checkpoints = NULL;
    options.printing = &census->printing;
    options.events = &events;
    options.data = census;
    options.fates = &census->remarked;
    census->build = build_start(&options, error);
    return census->build != NULL;
}

static bool start_plain(struct census *census, const struct build_options *options,
                        struct error *error)
{
    static const struct run_events events = {.finished = on_plain_finished};
    /* Or the heuristic stops counting before it comes to what forbids the inlining. */
    struct strings llvm = {0};
    strings_add(&llvm, "-inline-cost-full");
    census->plain_run = run_start(&(struct run_options){.loop = options->loop,
                                                        .plan = options->plan,
                                                        .role = ROLE_BASELINE,
                                                        .sites = true,
                                                        .timeout = options->timeout,
                                                        .llvm = &llvm,
                                                        .fates = &census->plain,
                                                        .events = &events,
                                                        .data = census},
                                  error);
    strings_release(&llvm);
    return census->plain_run != NULL;
}

bool census_is_possible(const struct plan *plan, struct error *error)
{
    const struct plan_facts *facts = plan_facts(plan);
    struct buffer reason = {0};
    if (facts->passes_through)
        plan_explain_silence(plan, NULL, NULL, &reason);
    else if (!(plan_recording(plan)->advisors & advisors_with_sites()) && !facts->no_side_runs)
        buffer_append_text(&reason, "the inliner is not advised here; see --advisor");
    else if (facts->no_side_runs || facts->no_sites)
        buffer_append_text(&reason, facts->no_side_runs ? facts->no_side_runs : facts->no_sites);
    bool usable = !reason.length || FAIL(error, "cannot follow the calls: %s", reason.data);
    buffer_release(&reason);
    return usable;
}

struct census *census_start(const struct build_options *options, loop_callback *done, void *data,
                            struct error *error)
{
    struct census *census = memory_allocate(1, sizeof *census);
    census->done = done;
    census->data = data;
    if (census_is_possible(options->plan, error) && start_build(census, *options, error) &&
        start_plain(census, options, error))
        return census;
    census_free(census);
    return NULL;
}

const struct census_result *census_result(const struct census *census)
{
    return &census->result;
}

void census_free(struct census *census)
{
    if (!census)
        return;
    stop(census);
    timeline_close(census->result.timeline, NULL);
    fates_release(&census->result.calls);
    strings_release(&census->printing);
    free(census);
}

static void describe_verdict(const struct fate *fate, struct buffer *out)
{
    buffer_append_text(out, fate->inlined ? "inlined" : "not inlined");
    if (fate->index >= 0)
        buffer_printf(out, " at decision %" PRId64 ": ", fate->index);
    else if (fate->kind == FATE_ADVISED)
        buffer_append_text(out, ": ");
    else
        buffer_append_text(out, fate->inlined ? " without asking, by " : ", and not asked: ");
    text_append_safe(out, fate->site.reason);
}

void fate_describe(const struct fate *fate, struct buffer *out)
{
    const struct site *site = &fate->site;
    text_append_symbol(out, site->caller, "(a pointer)");
    buffer_append_text(out, " -> ");
    text_append_symbol(out, site->callee, "(a pointer)");
    /* Calls that LLVM has merged keep only their file. */
    if (site->file) {
        buffer_append_text(out, site->line ? " at " : " in ");
        text_append_safe(out, site->file);
    }
    if (site->file && site->line)
        buffer_printf(out, ":%" PRId64 ":%" PRId64, site->line, site->column);
    buffer_append_text(out, ": ");
    describe_verdict(fate, out);
}
