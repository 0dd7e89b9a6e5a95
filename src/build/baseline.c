#include "mlgodb/build/baseline.h"

#include <math.h>

#include "mlgodb/build/summary.h"

static void on_output(void *data, int descriptor, const char *bytes, size_t size)
{
    (void)descriptor;
    struct baseline *baseline = data;
    buffer_append(&baseline->output, bytes, size);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct baseline *baseline = data;
    baseline->outcome = outcome_copy(outcome);
    /* A trace keeps the outcome, but not what the compiler printed. */
    if (!outcome_succeeded(outcome) && !outcome->message) {
        struct error cause;
        summary_failure(outcome, buffer_text(&baseline->output), &cause);
        baseline->outcome->message = string_copy(cause.message);
    }
    if (baseline->done)
        baseline->done(baseline->data);
}

bool baseline_start(struct baseline *baseline, struct loop *loop, struct plan *plan, double timeout,
                    loop_callback *done, void *data, struct error *error)
{
    static const struct run_events events = {.output = on_output, .finished = on_finished};
    if (plan_facts(plan)->no_side_runs)
        return FAIL(error, "plain build: %s", plan_facts(plan)->no_side_runs);
    *baseline = (struct baseline){.done = done, .data = data};
    baseline->run = run_start(&(struct run_options){.loop = loop,
                                                    .plan = plan,
                                                    .role = ROLE_BASELINE,
                                                    .spills = true,
                                                    .timeout = timeout,
                                                    .events = &events,
                                                    .data = baseline},
                              error);
    return baseline->run != NULL;
}

bool baseline_check(const struct baseline *baseline, struct error *error)
{
    if (!isnan(outcome_cost(baseline->outcome)))
        return true;
    summary_failure(baseline->outcome, buffer_text(&baseline->output), error);
    return FAIL_PREFIX(error, "plain build");
}

void baseline_release(struct baseline *baseline)
{
    run_free(baseline->run);
    outcome_free(baseline->outcome);
    buffer_release(&baseline->output);
    *baseline = (struct baseline){0};
}
