#include "mlgodb/build/plain_build.h"

#include <math.h>

#include "mlgodb/build/summary.h"

static void on_output(void *data, int descriptor, const char *bytes, size_t size)
{
    (void)descriptor;
    struct plain_build *build = data;
    buffer_append(&build->output, bytes, size);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct plain_build *build = data;
    build->outcome = outcome;
    if (build->done)
        build->done(build->data);
}

bool plain_build_start(struct plain_build *build, struct loop *loop, struct plan *plan,
                       double timeout, loop_callback *done, void *data, struct error *error)
{
    static const struct run_events events = {.output = on_output, .finished = on_finished};
    if (plan_facts(plan)->no_side_runs)
        return FAIL(error, "plain build: %s", plan_facts(plan)->no_side_runs);
    *build = (struct plain_build){.done = done, .data = data};
    build->run = run_start(&(struct run_options){.loop = loop,
                                                 .plan = plan,
                                                 .role = ROLE_BASELINE,
                                                 .spills = true,
                                                 .timeout = timeout,
                                                 .events = &events,
                                                 .data = build},
                           error);
    return build->run != NULL;
}

bool plain_build_check(const struct plain_build *build, struct error *error)
{
    if (!isnan(summary_cost_of(build->outcome)))
        return true;
    summary_failure(build->outcome, buffer_text(&build->output), error);
    return FAIL_PREFIX(error, "plain build");
}

void plain_build_release(struct plain_build *build)
{
    run_free(build->run);
    buffer_release(&build->output);
    *build = (struct plain_build){0};
}
