#include "mlgodb/build/verify.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "mlgodb/build/divergence.h"

enum {
    OUTPUT_LINES_SHOWN = 10
};

struct verification {
    struct timeline *recorded;
    struct timeline *repeated;
    struct build *build;
    struct decision expected;
    struct verdict verdict;
    bool finished;
};

static void conclude(struct verification *verification, bool same)
{
    verification->verdict.same = same;
    verification->finished = true;
    build_free(verification->build);
    verification->build = NULL;
}

static void give_up(struct verification *verification, const char *reason)
{
    verification->verdict.trouble = true;
    text_append_safe_lines(&verification->verdict.report, reason, strlen(reason));
    buffer_append_byte(&verification->verdict.report, '\n');
    conclude(verification, false);
}

static void differ_at(struct verification *verification, const struct decision *decision,
                      const char *how)
{
    struct verdict *verdict = &verification->verdict;
    verdict->first = decision->index;
    buffer_append_text(&verdict->report, "first difference at ");
    decision_describe(decision, &verdict->report);
    buffer_printf(&verdict->report, ":\n%s", how);
    conclude(verification, false);
}

/* A compile that was cut short from outside would have gone on, but a crash is its own doing. */
static bool recorded_whole(const struct verification *verification)
{
    static const int crashes[] = {SIGSEGV, SIGABRT, SIGILL, SIGBUS, SIGFPE, SIGTRAP};
    const struct outcome *outcome = timeline_outcome(verification->recorded);
    for (size_t i = 0; outcome && i < COUNT_OF(crashes); i++)
        if (outcome->status == 128 + crashes[i])
            return true;
    return outcome && outcome->ending == ENDING_EXITED;
}

static void agree_so_far(struct verification *verification)
{
    buffer_printf(&verification->verdict.report,
                  "same: %" PRId64 " decision%s; the recording stops there, so no output was "
                  "compared\n",
                  verification->verdict.compared, verification->verdict.compared == 1 ? "" : "s");
    conclude(verification, true);
}

static void on_decision(void *data, const struct decision *now)
{
    struct verification *verification = data;
    struct decision *expected = &verification->expected;
    struct buffer lines = {0};
    struct error error;
    if (now->index >= timeline_count(verification->recorded)) {
        if (recorded_whole(verification))
            differ_at(verification, now, "  the recorded compile ended before this decision\n");
        else
            agree_so_far(verification);
    } else if (!timeline_get(verification->recorded, now->index, expected, &error)) {
        give_up(verification, error.message);
    } else if (divergence_find(expected, now, &verification->verdict.features, &lines)) {
        differ_at(verification, expected, lines.data);
    } else if (expected->schema->advice->size != now->schema->advice->size) {
        differ_at(verification, expected, "  the advice has another shape now\n");
    } else {
        verification->verdict.compared++;
        if (!expected->advice)
            agree_so_far(verification);
        else if (!build_answer(verification->build, expected->advice, NULL, expected->by, &error))
            give_up(verification, error.message);
    }
    buffer_release(&lines);
}

static void append_failure(struct verification *verification, const struct outcome *now,
                           struct buffer *out)
{
    const struct buffer *output = timeline_output(verification->repeated);
    buffer_printf(out, "  the compiler now ends there, with status %d\n", now->status);
    if (now->status && output->length) {
        text_append_last_lines(out, output->data, output->length, OUTPUT_LINES_SHOWN);
        buffer_append_byte(out, '\n');
    }
}

static bool compare_outputs(const struct outcome *recorded, const struct outcome *now,
                            struct verdict *verdict)
{
    bool digests = *recorded->digest.text && *now->digest.text;
    bool sizes = recorded->size >= 0 && now->size >= 0;
    /* A side run has no driver to turn the status of a crashed job into its own. */
    bool ends_alike = outcome_succeeded(recorded) == outcome_succeeded(now);
    bool same = ends_alike && (!sizes || recorded->size == now->size) &&
                (!digests || strcmp(recorded->digest.text, now->digest.text) == 0);
    struct buffer *out = &verdict->report;
    if (same)
        buffer_printf(out, "same: %" PRId64 " decision%s, %s\n", verdict->compared,
                      verdict->compared == 1 ? "" : "s",
                      digests       ? "and the output is identical"
                      : sizes       ? "and the output's size; its bytes cannot be compared"
                      : now->status ? "and the compile fails again"
                                    : "and the exit status; there is no output to compare");
    else if (!ends_alike)
        buffer_printf(out, "every decision is the same, but the status was %d and is now %d\n",
                      recorded->status, now->status);
    else
        buffer_printf(
            out,
            "every decision is the same, but the output differs: its size was %s and is now %s\n",
            text_size(recorded->size, false).text, text_size(now->size, false).text);
    return same;
}

static void on_finished(void *data, const struct outcome *now)
{
    struct verification *verification = data;
    int64_t reached = verification->verdict.compared;
    struct buffer lines = {0};
    if (now->ending == ENDING_FAILED || now->ending == ENDING_TIMED_OUT) {
        give_up(verification, now->message ? now->message : "the compile did not finish");
    } else if (reached < timeline_count(verification->recorded) &&
               timeline_get(verification->recorded, reached, &verification->expected, NULL)) {
        append_failure(verification, now, &lines);
        differ_at(verification, &verification->expected, lines.data);
    } else if (recorded_whole(verification)) {
        conclude(verification, compare_outputs(timeline_outcome(verification->recorded), now,
                                               &verification->verdict));
    } else {
        agree_so_far(verification);
    }
    buffer_release(&lines);
}

struct verification *verification_start(struct loop *loop, struct timeline *recorded,
                                        struct plan *plan, double timeout, struct error *error)
{
    static const struct build_events events = {.decision = on_decision, .finished = on_finished};
    struct verification *verification = memory_allocate(1, sizeof *verification);
    verification->recorded = recorded;
    verification->verdict.first = -1;
    verification->repeated = timeline_create(NULL, false, plan_recording(plan), error);
    if (verification->repeated)
        verification->build =
            build_start(&(struct build_options){.loop = loop,
                                                .plan = plan,
                                                .timeline = verification->repeated,
                                                .timeout = timeout,
                                                .events = &events,
                                                .data = verification},
                        error);
    if (verification->build)
        return verification;
    verification_free(verification);
    return NULL;
}

const struct verdict *verification_verdict(const struct verification *verification)
{
    return verification->finished ? &verification->verdict : NULL;
}

void verification_free(struct verification *verification)
{
    if (!verification)
        return;
    build_free(verification->build);
    timeline_close(verification->repeated, NULL);
    decision_release(&verification->expected);
    strings_release(&verification->verdict.features);
    buffer_release(&verification->verdict.report);
    free(verification);
}
