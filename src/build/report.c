#include "mlgodb/build/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/frames.h"

void report_command(const struct recording *recording, struct buffer *out)
{
    struct strings words = {0};
    struct buffer line = {0};
    strings_add_all(&words, &recording->environment);
    strings_add_all(&words, &recording->launcher);
    strings_add_all(&words, &recording->command);
    strings_quote(&words, &line);
    if (recording->folder)
        buffer_printf(&line, " (in %s)", recording->folder);
    if (recording->link.command)
        buffer_printf(&line, ", linked by %s", recording->link.command);
    else if (recording->score)
        buffer_printf(&line, ", scored by %s", recording->score);
    else if (recording_is_scored(recording))
        buffer_printf(&line, ", scored by %s", objective_name(recording->objective));
    text_append_safe(out, buffer_text(&line));
    buffer_release(&line);
    strings_release(&words);
}

int64_t report_overrides(struct timeline *timeline)
{
    struct decision decision = {0};
    int64_t overrides = 0;
    for (int64_t i = 0; i < timeline_count(timeline); i++)
        overrides += timeline_get(timeline, i, &decision, NULL) && decision_is_override(&decision);
    decision_release(&decision);
    return overrides;
}

static void append_count(struct buffer *out, int64_t count, const char *noun)
{
    buffer_printf(out, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

void report_cost(const struct recording *recording, const struct outcome *outcome,
                 const struct outcome *reference, struct buffer *out)
{
    if (!outcome_succeeded(outcome))
        return;
    if (outcome->linked_size >= 0) {
        buffer_printf(out, ", linked %s", text_size(outcome->linked_size, false).text);
        if (outcome_succeeded(reference) && reference->linked_size >= 0)
            buffer_printf(out, " (%+" PRId64 ")", outcome->linked_size - reference->linked_size);
    } else if (recording && recording->objective == OBJECTIVE_FRAME) {
        buffer_append_text(out, ", largest frame ");
        frames_format_largest(outcome, reference, out);
    } else if (outcome_is_scored(outcome)) {
        buffer_printf(out, ", score %.10g", outcome_cost(outcome));
    }
}

void report_summary(struct timeline *timeline, const struct outcome *outcome,
                    const struct outcome *baseline, struct buffer *out)
{
    append_count(out, timeline_count(timeline), "decision");
    buffer_append_text(out, ", ");
    append_count(out, report_overrides(timeline), "override");
    if (!outcome_succeeded(outcome))
        return;
    if (outcome->size >= 0)
        buffer_printf(out, "; size %s", text_size(outcome->size, false).text);
    if (outcome->size >= 0 && outcome_succeeded(baseline) && baseline->size >= 0)
        buffer_printf(out, ", plain build %s (%+" PRId64 ")", text_size(baseline->size, false).text,
                      outcome->size - baseline->size);
    report_cost(timeline_recording(timeline), outcome, baseline, out);
    double reward = outcome_reward_over(outcome, baseline);
    if (!isnan(reward))
        buffer_printf(out, ", reward %.6f", reward);
}

static void append_last_decision(struct timeline *timeline, struct buffer *out)
{
    struct decision last = {0};
    int64_t count = timeline_count(timeline);
    if (count && timeline_get(timeline, count - 1, &last, NULL)) {
        buffer_append_text(out, "the last was ");
        decision_describe(&last, out);
        if (last.advice) {
            buffer_append_text(out, ", answered ");
            decision_spell(&last, last.advice, out);
        }
        buffer_append_byte(out, '\n');
    }
    decision_release(&last);
}

static void append_failure(struct timeline *timeline, const struct outcome *outcome,
                           struct buffer *out)
{
    if (outcome->message)
        buffer_printf(out, "%s\n", outcome->message);
    else if (outcome->ending == ENDING_SIGNALLED)
        buffer_printf(out, "the compiler was killed by a signal: %s\n",
                      strsignal(outcome->status - 128));
    else if (outcome->ending == ENDING_TIMED_OUT)
        buffer_append_text(out, "the compiler ran out of time\n");
    else if (timeline_count(timeline))
        buffer_printf(out, "the compiler failed with status %d\n", outcome->status);
    if (outcome->ending != ENDING_FAILED)
        append_last_decision(timeline, out);
}

void report_ending(struct timeline *timeline, const struct plan *plan,
                   const struct outcome *outcome, int64_t saturated, struct buffer *out)
{
    if (!outcome_succeeded(outcome))
        append_failure(timeline, outcome, out);
    else if (outcome->message)
        buffer_printf(out, "%s\n", outcome->message);
    if (!timeline_count(timeline) && outcome->ending == ENDING_EXITED && !outcome->message) {
        plan_explain_silence(plan, outcome, buffer_text(timeline_output(timeline)), out);
        if (out->length && !text_ends_with(out->data, "\n"))
            buffer_append_byte(out, '\n');
    }
    if (outcome->capped)
        buffer_append_text(out, "the inliner reached its size cap, and then stopped asking and "
                                "inlining; --size-cap=off lifts the cap\n");
    if (saturated) {
        append_count(out, saturated, "priority value");
        buffer_append_text(out, " had to be saturated to 0..4294967295 (NaN to 0)\n");
    }
}

static bool outputs_differ(const struct outcome *left, const struct outcome *right)
{
    if (left->size >= 0 && right->size >= 0 && left->size != right->size)
        return true;
    return *left->digest.text && *right->digest.text &&
           strcmp(left->digest.text, right->digest.text) != 0;
}

/* Also false where a default is not known. It stops at the first override. */
static bool accepts_every_default(struct timeline *timeline, bool *stand_in)
{
    struct decision decision = {0};
    bool accepts = true;
    for (int64_t i = 0; accepts && i < timeline_count(timeline); i++) {
        accepts = timeline_get(timeline, i, &decision, NULL) && decision.default_advice &&
                  !decision_is_override(&decision);
        *stand_in |= accepts && decision.default_is_stand_in;
    }
    decision_release(&decision);
    return accepts;
}

void report_baseline(struct timeline *timeline, const struct plan *plan,
                     const struct outcome *outcome, const struct outcome *baseline,
                     struct buffer *out)
{
    bool stand_in = false;
    if (baseline && !outcome_succeeded(baseline))
        buffer_printf(out, "the plain build failed with status %d%s%s\n", baseline->status,
                      baseline->message ? ": " : "", baseline->message ? baseline->message : "");
    if (!baseline || !outcome_succeeded(outcome) || !outcome_succeeded(baseline) ||
        !outputs_differ(outcome, baseline) || !accepts_every_default(timeline, &stand_in))
        return;
    const char *causes[] = {
        outcome->capped ? "the inliner reaches its size cap" : NULL,
        stand_in ? "the allocator's default is a stand-in for LLVM's choice" : NULL,
        plan ? plan_facts(plan)->unlike_baseline : NULL,
        baseline->message,
    };
    const char *separator = ": ";
    buffer_append_text(out, "with no override, this still differs from the plain build");
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (causes[i]) {
            buffer_printf(out, "%s%s", separator, causes[i]);
            separator = "; ";
        }
    }
    buffer_append_text(out, *separator == ':' ? ", for a cause that is not known\n" : "\n");
}

static void add_spills(struct table *table, const struct outcome *outcome, const char *symbol)
{
    const struct measure *found = outcome ? outcome_find(outcome, symbol) : NULL;
    struct measure measure = found ? *found : (struct measure){0};
    const int64_t counts[] = {measure.spills, measure.reloads, measure.copies};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        if (outcome)
            table_add(table, "%" PRId64, counts[i]);
        else
            table_add(table, "?");
}

static void add_spilling(const struct outcome *outcome, struct names *functions)
{
    for (size_t i = 0; outcome && i < outcome->names.count; i++)
        if (outcome->measures[i].has_spills)
            names_intern(functions, outcome->names.items[i].text);
}

void report_spills(const struct outcome *outcome, const struct outcome *baseline,
                   struct buffer *out)
{
    struct names functions = {0};
    add_spilling(outcome, &functions);
    add_spilling(baseline, &functions);
    struct table table = {.layout = "lrrrlrrrl"};
    if (functions.count) {
        buffer_append_text(out, "A static proxy for speed: this build, then the plain build\n");
        strings_split(&table.cells, "'' spills reloads copies | spills reloads copies function",
                      NULL);
    }
    for (size_t i = 0; i < functions.count; i++) {
        const char *symbol = functions.items[i].text;
        char *name = text_demangle(symbol, false);
        strings_add(&table.cells, "");
        add_spills(&table, outcome, symbol);
        table_add(&table, "|");
        add_spills(&table, baseline, symbol);
        table_add(&table, "%s", name);
        free(name);
    }
    table_take(&table, out);
    names_release(&functions);
}
