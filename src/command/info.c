/* Commands that describe the decision at the cursor, and the compile's size. */
#include "catalog.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "mlgodb/base/text.h"
#include "mlgodb/build/report.h"
#include "mlgodb/policy/model_policy.h"
#include "mlgodb/session/value.h"
#include "subject.h"

enum {
    SCORES_SHOWN = 8
};

static void append_symbol(struct buffer *out, const char *label, const char *symbol)
{
    char *name = text_demangle(symbol, true);
    buffer_printf(out, "%s: ", label);
    text_append_safe(out, name);
    buffer_append_byte(out, '\n');
    free(name);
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

static void append_size(struct buffer *out, const char *label, const struct outcome *outcome,
                        const struct outcome *baseline)
{
    buffer_printf(out, "%s: ", label);
    if (!outcome_succeeded(outcome) || outcome->size < 0)
        buffer_append_text(out, "unknown");
    else
        buffer_append_text(out, text_size(outcome->size, false).text);
    if (baseline && outcome_succeeded(outcome) && outcome_succeeded(baseline) &&
        outcome->size >= 0 && baseline->size >= 0)
        buffer_printf(out, " (%+" PRId64 ")", outcome->size - baseline->size);
    if (outcome_is_scored(outcome))
        buffer_printf(out, ", score %.10g", outcome_cost(outcome));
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

static enum command_result info_size(struct call *call)
{
    if (call->cancelled || !session_fetch_sizes(call->session))
        return COMMAND_WAITING;
    struct session_status status = session_status(call->session);
    bool final = outcome_succeeded(timeline_outcome(session_timeline(call->session)));
    double reward = outcome_reward_over(status.projected, status.baseline);
    append_size(call->out, "plain build", status.baseline, NULL);
    append_size(call->out, final ? "yours" : "yours, with the rest as suggested", status.projected,
                status.baseline);
    if (!isnan(reward))
        buffer_printf(call->out, "reward: %.6f\n", reward);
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

static void append_ir(struct buffer *out, const char *title, const char *text)
{
    buffer_printf(out, "; %s\n%s%s", title, text, text_ends_with(text, "\n") ? "" : "\n");
}

static enum command_result info_ir(struct call *call)
{
    if (call->first && !session_start_inspection(call->session, call->error))
        return COMMAND_FAILED;
    const struct ir_result *inspection = session_inspection(call->session);
    if (call->cancelled || !inspection)
        return COMMAND_DONE;
    if (!inspection->finished)
        return COMMAND_WAITING;
    if (inspection->failure)
        return command_result_of(FAIL(call->error, "no IR: %s", inspection->failure));
    append_ir(call->out, "The callee", inspection->callee);
    append_ir(call->out, "The caller, as the inliner entered it", inspection->caller);
    buffer_append_text(call->out, "callee_basic_block_count: ");
    if (inspection->claimed_blocks < 0)
        buffer_append_text(call->out, "overwritten");
    else
        buffer_printf(call->out, "%" PRId64, inspection->claimed_blocks);
    bool differs =
        inspection->claimed_blocks >= 0 && inspection->claimed_blocks != inspection->counted_blocks;
    buffer_printf(call->out, "; counted in the IR: %" PRId64 "%s\n", inspection->counted_blocks,
                  differs ? " (MISMATCH)" : "");
    return COMMAND_DONE;
}

static enum command_result info_checkpoints(struct call *call)
{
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
    {.name = "info ir",
     .usage = "",
     .summary = "Show the callee's IR, and the caller's as the inliner entered it.",
     .traits = TRAIT_AT_CURSOR,
     .run = info_ir},
    {.name = "info checkpoints",
     .usage = "",
     .summary = "Count the parked forks, or say why there are none.",
     .run = info_checkpoints},
};

const struct command_group info_commands = {.commands = commands, .count = COUNT_OF(commands)};
