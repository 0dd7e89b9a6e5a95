/* Commands that describe the decision at the cursor, and the compile's size. */
#include "catalog.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/frames.h"
#include "mlgodb/build/merging.h"
#include "mlgodb/build/report.h"
#include "mlgodb/policy/model_policy.h"
#include "mlgodb/session/inspection.h"
#include "mlgodb/session/value.h"
#include "mlgodb/trace/recount.h"
#include "subject.h"

enum {
    SCORES_SHOWN = 8
};

static void append_symbol(struct buffer *out, const char *label, const char *symbol)
{
    buffer_printf(out, "%s: ", label);
    append_full_name(out, symbol);
    buffer_append_byte(out, '\n');
}

static void append_site(const struct decision *decision, struct buffer *out)
{
    const struct site *site = &decision->site;
    if (*decision->context)
        append_symbol(out, "context", decision->context);
    if (!decision->has_site)
        return;
    append_symbol(out, "caller", site->caller);
    append_symbol(out, "callee", site->callee);
    if (site->file) {
        buffer_append_text(out, "at: ");
        text_append_safe(out, site->file);
        buffer_printf(out, ":%" PRId64 ":%" PRId64 "\n", site->line, site->column);
    }
}

static void append_findings(const struct site *site, struct buffer *out)
{
    if (site->has_cost && site->has_threshold && !site->reason)
        buffer_printf(out, "cost: %" PRId64 " (threshold %" PRId64 ")\n", site->cost,
                      site->threshold);
    if (site->depth > 1)
        append_symbol(out, "inlined from", site->stack->function);
    if (site->inliner)
        buffer_printf(out, "inliner: %s\n", site->inliner);
}

static void append_advice(const struct decision *decision, const char *label, const void *advice,
                          const char *remark, struct buffer *out)
{
    if (!advice)
        return;
    buffer_printf(out, "%s: ", label);
    decision_spell(decision, advice, out);
    if (remark)
        buffer_printf(out, " (%s)", remark);
    buffer_append_byte(out, '\n');
}

static void append_default(const struct decision *decision, const struct decision_subject *subject,
                           struct buffer *out)
{
    struct buffer remark = {0};
    if (decision->default_is_stand_in) {
        buffer_append_text(&remark, "mlgodb's stand-in; ");
        choice_explain_stand_in(decision, subject, &remark);
    } else if (subject) {
        buffer_append_text(&remark, subject->is_priority ? "LLVM's, rounded to a float" : "LLVM's");
    } else if (decision->has_site && decision->site.reason) {
        buffer_append_text(&remark, decision->site.reason);
    }
    append_advice(decision, "default", decision->default_advice, remark.data, out);
    buffer_release(&remark);
}

static void append_scores(struct policy *policy, const struct decision *decision,
                          struct buffer *out)
{
    struct model_scores scores = {0};
    if (policy_is_model(policy) && model_policy_scores(policy, decision, &scores, NULL)) {
        buffer_append_text(out, "scores: ");
        model_scores_format(&scores, decision, SCORES_SHOWN, out);
        buffer_append_byte(out, '\n');
    }
    model_scores_release(&scores);
}

static void append_features(const struct decision *decision, struct buffer *out)
{
    for (size_t i = 0; i < decision->schema->feature_count; i++) {
        const struct tensor_spec *spec = &decision->schema->header.features[i];
        buffer_append_text(out, "  ");
        text_append_safe(out, spec->name);
        buffer_append_text(out, ": ");
        if (spec == decision->overwritten)
            buffer_append_text(out, "overwritten by the compiler's default");
        else
            tensor_format(spec, decision->features + spec->offset, out);
        buffer_append_byte(out, '\n');
    }
}

static void describe(struct call *call, const struct decision *decision)
{
    const struct advisor *advisor = decision->schema->advisor;
    struct buffer *out = call->out;
    buffer_printf(out, "decision %" PRId64 ": %s, module %" PRId64 ", observation %" PRId64 "%s\n",
                  decision->index, advisor->name, decision->module, decision->observation,
                  decision->advice ? "" : ", unanswered");
    append_site(decision, out);
    struct decision_subject *subject = decision_subject(decision);
    if (subject)
        describe_subject(decision, subject, out);
    append_default(decision, subject, out);
    if (decision->has_site)
        append_findings(&decision->site, out);
    subject_free(subject);
    append_advice(decision, "suggested", decision->suggested, NULL, out);
    append_scores(policies_get(session_policies(call->session), advisor->kind, false), decision,
                  out);
    char *author = decision->by
                       ? string_format("by %s%s", decision->by,
                                       decision_is_override(decision) ? ", an override" : "")
                       : NULL;
    append_advice(decision, "advice", decision->advice, author, out);
    free(author);
    pid_t pid = session_pid(call->session);
    if (pid)
        buffer_printf(out, "compiler pid: %ld\n", (long)pid);
    append_features(decision, out);
}

static enum command_result info_decision(struct call *call)
{
    if (call->cancelled || !session_fetch_row(call->session, USES_SITE | USES_SUGGESTED))
        return COMMAND_WAITING;
    struct decision decision = {0};
    bool found = session_current(call->session, &decision, call->error);
    if (found)
        describe(call, &decision);
    decision_release(&decision);
    return command_result_of(found);
}

static void append_size(struct call *call, const char *label, const struct outcome *outcome,
                        const struct outcome *baseline)
{
    struct buffer *out = call->out;
    buffer_printf(out, "%s: ", label);
    if (!outcome_succeeded(outcome) || outcome->size < 0)
        buffer_append_text(out, "unknown");
    else
        buffer_append_text(out, text_size(outcome->size, false).text);
    if (baseline && outcome_succeeded(outcome) && outcome_succeeded(baseline) &&
        outcome->size >= 0 && baseline->size >= 0)
        buffer_printf(out, " (%+" PRId64 ")", outcome->size - baseline->size);
    report_cost(timeline_recording(session_timeline(call->session)), outcome, baseline, out);
    buffer_append_byte(out, '\n');
}

static void append_allocation(const struct outcome *outcome, const struct outcome *baseline,
                              struct buffer *out)
{
    if (!outcome_succeeded(outcome) || !outcome_has_allocation(outcome))
        return;
    buffer_printf(out, "allocation score: %.6g", outcome_allocation(outcome));
    if (outcome_succeeded(baseline) && outcome_has_allocation(baseline))
        buffer_printf(out, " (%+.6g from the plain build's %.6g)",
                      outcome_allocation(outcome) - outcome_allocation(baseline),
                      outcome_allocation(baseline));
    buffer_append_byte(out, '\n');
}

static enum command_result info_frames(struct call *call)
{
    if (call->cancelled || !session_fetch_sizes(call->session))
        return COMMAND_WAITING;
    struct session_status status = session_status(call->session);
    const char *glob = call->argument;
    if (!outcome_has_frames(status.projected) && !outcome_has_frames(status.baseline))
        return command_result_of(
            FAIL(call->error, "the stack frames are unknown; they need " FRAMES_NEED));
    if (!frames_report(status.projected, status.baseline, *glob ? glob : "*", call->out) && *glob)
        return command_result_of(FAIL(call->error, "no function called %s has a frame", glob));
    bool final = outcome_succeeded(timeline_outcome(session_timeline(call->session)));
    buffer_printf(call->out, "largest frame%s: ", final ? "" : ", with the rest as suggested");
    frames_format_largest(status.projected, status.baseline, call->out);
    buffer_append_byte(call->out, '\n');
    return COMMAND_DONE;
}

static enum command_result info_size(struct call *call)
{
    if (call->cancelled || !session_fetch_sizes(call->session))
        return COMMAND_WAITING;
    struct session_status status = session_status(call->session);
    bool final = outcome_succeeded(timeline_outcome(session_timeline(call->session)));
    double reward = outcome_reward_over(status.projected, status.baseline);
    append_size(call, "plain build", status.baseline, NULL);
    append_size(call, final ? "yours" : "yours, with the rest as suggested", status.projected,
                status.baseline);
    if (!isnan(reward))
        buffer_printf(call->out, "reward: %.6f\n", reward);
    merging_report(merging_between(status.projected, status.baseline), call->out);
    append_allocation(status.projected, status.baseline, call->out);
    session_describe_baseline(call->session, call->out);
    if (outcome_succeeded(status.projected)) {
        if (status.projected->capped)
            buffer_append_text(call->out, "The inliner reaches its size cap.\n");
        if (session_advisors(call->session) & ~advisors_at(STAGE_INLINER))
            report_spills(status.projected, status.baseline, call->out);
    }
    return COMMAND_DONE;
}

bool timeline_is_audited(const struct timeline *timeline)
{
    return timeline_recording(timeline) && timeline_recording(timeline)->audit;
}

const struct tensor_spec *audit_find_stale(const struct timeline *timeline,
                                           const struct decision *decision)
{
    struct recount *recount = timeline_is_audited(timeline) ? decision_recount(decision) : NULL;
    const struct tensor_spec *stale = NULL;
    for (size_t i = 0; recount && !stale && i < recount->count; i++)
        if (recount->items[i].verdict == RECOUNT_DIFFERS)
            stale = recount->items[i].spec;
    recount_free(recount);
    return stale;
}

/* An eviction's feature has a count for each legal column. */
static void add_counts(struct table *table, const struct decision *decision,
                       const struct recounted *item)
{
    struct buffer text = {0};
    struct buffer advices = {0};
    size_t count = item->spec->count > 1 ? decision_alternatives(decision, &advices) : 0;
    for (size_t i = 0; i < count; i++) {
        const char *advice = advices.data + i * decision->schema->advice->size;
        buffer_append_text(&text, i ? ", " : "");
        decision_label(decision, advice, &text);
        buffer_printf(&text, " %.6g",
                      item->counted[tensor_get(decision->schema->advice, advice, 0).integer]);
    }
    if (!count)
        buffer_printf(&text, "%.9g", *item->counted);
    table_add(table, "%s", buffer_text(&text));
    buffer_release(&advices);
    buffer_release(&text);
}

static void append_recount(const struct decision *decision, const struct recount *recount,
                           struct buffer *out)
{
    static const char *const verdicts[] = {[RECOUNT_AGREES] = "agrees",
                                           [RECOUNT_EXPLAINED] = "explained",
                                           [RECOUNT_DIFFERS] = "STALE",
                                           [RECOUNT_UNCOMPARED] = "overwritten"};
    const struct advisor *advisor = decision->schema->advisor;
    struct table table = {.layout = advisor->has_candidates ? "lll" : "llrr"};
    bool explained = false;
    strings_split(&table.cells,
                  advisor->has_candidates ? "feature verdict 'recount, before scaling'"
                                          : "feature verdict sent recount",
                  NULL);
    for (size_t i = 0; i < recount->count; i++) {
        const struct recounted *item = &recount->items[i];
        const struct tensor_spec *spec = item->spec;
        table_add(&table, "%s", spec->name);
        table_add(&table, "%s", verdicts[item->verdict]);
        if (item->verdict == RECOUNT_UNCOMPARED)
            table_add(&table, "?");
        else if (!advisor->has_candidates)
            table_add(&table, "%.9g",
                      number_to_real(tensor_get(spec, decision->features + spec->offset, 0)));
        add_counts(&table, decision, item);
        explained |= item->verdict == RECOUNT_EXPLAINED;
    }
    table_take(&table, out);
    if (explained)
        buffer_printf(out, "explained: %s\n", advisor->recount_definition);
}

static bool lack_recount(struct call *call, const struct decision *decision)
{
    const struct inspection *inspection = session_inspection(call->session);
    struct buffer reason = {0};
    if (inspection && inspection->failure)
        buffer_append_text(&reason, inspection->failure);
    else if (decision->schema->advisor->has_sites)
        session_explain_no_inliner_plugin(call->session, &reason);
    else
        session_explain_no_subjects(call->session, &reason);
    error_set(call->error, "no recount: %s", buffer_text(&reason));
    buffer_release(&reason);
    return false;
}

static enum command_result info_recount(struct call *call)
{
    if (call->cancelled)
        return COMMAND_DONE;
    struct decision decision = {0};
    struct build_options unused;
    enum command_result result = COMMAND_FAILED;
    if (!session_fetch_row(call->session, 0) || !session_fetch_recount(call->session, false)) {
        result = COMMAND_WAITING;
    } else if (session_current(call->session, &decision, call->error) &&
               (decision.recount || session_prepare_trials(call->session, &unused, call->error))) {
        struct recount *recount = decision_recount(&decision);
        if (recount)
            append_recount(&decision, recount, call->out);
        result = command_result_of(recount || lack_recount(call, &decision));
        recount_free(recount);
    }
    decision_release(&decision);
    return result;
}

static enum command_result info_checkpoints(struct call *call)
{
    if (!call->cancelled && session_awaits_checkpoint(call->session))
        return COMMAND_WAITING;
    session_describe_checkpoints(call->session, call->out);
    return COMMAND_DONE;
}

static const struct command commands[] = {
    {.name = "info decision",
     .usage = "",
     .summary = "Describe the decision at the cursor, and give the compiler's pid.",
     .traits = TRAIT_AT_CURSOR,
     .run = info_decision},
    {.name = "info size",
     .usage = "",
     .summary = "Show the final or projected size beside the plain build's.",
     .run = info_size},
    {.name = "info frames",
     .usage = "[FUNCTION]",
     .summary = "List the stack frames beside the plain build's, the largest first.",
     .yields = true,
     .run = info_frames},
    {.name = "info recount",
     .usage = "",
     .summary = "Count the features again, and compare them with what LLVM sent.",
     .yields = true,
     .traits = TRAIT_AT_CURSOR,
     .run = info_recount},
    {.name = "info checkpoints",
     .usage = "",
     .summary = "Count the parked forks, or say why there are none.",
     .run = info_checkpoints},
};

const struct command_group info_commands = {.commands = commands, .count = COUNT_OF(commands)};
