#include "support/run_host.h"

#include "support/test.h"

enum {
    PATIENCE_SECONDS = 300
};

static void on_decision(void *data, int64_t index, const struct observation *observation)
{
    struct run_host *host = data;
    assert_null(host->observation);
    host->index = index;
    host->observation = observation;
}

static void on_site(void *data, int64_t index, const struct site *site)
{
    struct run_host *host = data;
    strings_add_format(&host->sites, "%lld %s>%s %s:%lld:%lld%s%s", (long long)index, site->caller,
                       site->callee, site->file ? site->file : "?", (long long)site->line,
                       (long long)site->column, site->reason ? " " : "",
                       site->reason ? site->reason : "");
}

static void on_output(void *data, int descriptor, const char *bytes, size_t size)
{
    struct run_host *host = data;
    buffer_append(&host->printed[descriptor], bytes, size);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct run_host *host = data;
    assert_null(host->outcome);
    host->observation = NULL;
    host->outcome = outcome;
}

static const struct run_events events = {
    .decision = on_decision, .site = on_site, .output = on_output, .finished = on_finished};

void run_host_plan(struct run_host *host, const char *command, struct recording recording)
{
    struct error error;
    assert_true(strings_split(&recording.command, command, &error));
    struct plan *plan = plan_new(&recording, false, &error);
    strings_release(&recording.command);
    if (!plan)
        fail_msg("%s", error.message);
    *host = (struct run_host){
        .options = {.loop = loop_new(), .plan = plan, .events = &events, .data = host}};
}

static void forget_run(struct run_host *host)
{
    run_free(host->run);
    strings_release(&host->sites);
    for (size_t i = 0; i < COUNT_OF(host->printed); i++)
        buffer_release(&host->printed[i]);
    *host = (struct run_host){.options = host->options, .index = -1};
}

void run_host_start(struct run_host *host, enum role role)
{
    struct error error;
    forget_run(host);
    host->options.role = role;
    host->options.forkable = false;
    host->run = run_start(&host->options, &error);
    if (!host->run)
        fail_msg("%s", error.message);
}

void run_host_resume(struct run_host *host, struct checkpoints *pool, struct timeline *timeline,
                     int64_t limit)
{
    struct error error;
    forget_run(host);
    host->options.role = ROLE_SIDE;
    host->options.forkable = true;
    host->run = checkpoints_start(pool, &host->options, timeline, limit, &error);
    if (!host->run)
        fail_msg("%s", error.message);
}

bool run_host_next(struct run_host *host)
{
    double deadline = clock_now() + PATIENCE_SECONDS;
    while (!host->observation && !host->outcome) {
        assert_true(clock_now() < deadline);
        loop_once(host->options.loop, PATIENCE_SECONDS);
    }
    return host->observation != NULL;
}

void run_host_answer(struct run_host *host, const void *advice)
{
    host->observation = NULL;
    run_answer(host->run, advice);
}

int64_t run_host_finish(struct run_host *host)
{
    int64_t count = 0;
    struct buffer advice = {0};
    for (; run_host_next(host); count++) {
        const struct schema *schema = host->observation->schema;
        if (!schema->advisor->default_advice(schema, host->observation->bytes, &advice)) {
            buffer_clear(&advice);
            memset(buffer_reserve(&advice, schema->advice->size), 0, schema->advice->size);
        }
        if (host->observation->default_misplaced)
            buffer_assign(&advice, host->observation->bytes + schema->block_count->offset,
                          schema->block_count->size);
        run_host_answer(host, advice.data);
    }
    buffer_release(&advice);
    return count;
}

void run_host_release(struct run_host *host, struct checkpoints *pool)
{
    forget_run(host);
    checkpoints_free(pool);
    plan_free(host->options.plan);
    loop_free(host->options.loop);
}
