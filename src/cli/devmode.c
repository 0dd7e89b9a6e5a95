#include "devmode.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "mlgodb/analysis/recorded_model.h"
#include "mlgodb/analysis/training_log.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/stop_relay.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/build.h"
#include "mlgodb/build/destination.h"
#include "mlgodb/build/report.h"
#include "mlgodb/cli/common.h"

struct devmode {
    const struct development *development;
    const char *trace; /* or NULL */
    struct loop *loop;
    struct policies *policies;
    struct plan *plan;
    struct timeline *timeline;
    struct build *build;
    struct child relay;
    struct buffer advice;
    struct buffer notices;
    int64_t modules[ADVISOR_UNKNOWN]; /* the last that asked */
    int signal;
    bool waiting;
    bool failed;
    struct error error;
};

static bool is_on(const struct development *development, enum advisor_kind kind)
{
    return development->advisors & ADVISOR_BIT(kind);
}

static const char *log_of(const struct devmode *self, enum advisor_kind kind)
{
    return is_on(self->development, kind) ? self->development->logs[kind] : NULL;
}

/* Only the plugin knows the allocator's own choices, and its score. */
static bool needs_plugin(const struct development *development)
{
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++)
        if (is_on(development, kind) && advisor_get(kind)->stage == STAGE_ALLOCATOR &&
            development->logs[kind])
            return true;
    return false;
}

static bool choose_policies(struct devmode *self, struct recording *recording)
{
    const struct development *development = self->development;
    const char *seed = getenv("MLGODB_SEED");
    recording->has_seed = seed && *seed;
    if (recording->has_seed && !text_parse_integer(seed, &recording->seed))
        return FAIL(&self->error, "MLGODB_SEED must be a 64-bit integer, not '%s'", seed);
    self->policies = policies_new(&(struct policy_options){.loop = self->loop});
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        const struct advisor *advisor = advisor_get(kind);
        if (is_on(development, kind) && !development->models[kind] && !development->logs[kind])
            return FAIL(&self->error, "%s=development needs %s=FILE or %s=FOLDER",
                        advisor->mode_flag, advisor->log_flag, advisor->model_flag);
        if (!is_on(development, kind) || !development->models[kind])
            continue;
        struct strings *specs = &recording->policies;
        strings_add_format(specs, "%s=model:%s", advisor->name, development->models[kind]);
        if (!policies_set(self->policies, specs->items[specs->count - 1], development->advisors,
                          &self->error))
            return false;
    }
    recorded_model_add_digests(recording);
    return true;
}

/* Runs the loop until an event ends the wait. */
static bool await(struct devmode *self)
{
    for (self->waiting = true; self->waiting && !self->failed && !self->signal;) {
        loop_once(self->loop, -1);
        self->signal = cli_take_signal(self->loop);
    }
    return !self->failed && !self->signal;
}

static void on_planned(void *data, struct plan *plan, const struct error *failure)
{
    struct devmode *self = data;
    self->waiting = false;
    self->plan = plan;
    self->failed = !plan;
    if (failure)
        self->error = *failure;
}

static bool make_plan(struct devmode *self, const struct recording *recording)
{
    struct planning *planning = planning_start(self->loop, recording, false, on_planned, self);
    bool planned = await(self);
    planning_free(planning);
    if (!planned)
        return false;
    if (!self->trace)
        plan_make_bare(self->plan);
    const char *missing = plan_facts(self->plan)->no_plugin;
    if (missing && needs_plugin(self->development))
        return FAIL(&self->error, "the register allocator's training log needs the plugin: %s",
                    missing);
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        struct destination log = {.path = log_of(self, kind), .plan = self->plan};
        if (log.path && !destination_check(&log, &self->error))
            return false;
    }
    return true;
}

static bool start_trace(struct devmode *self)
{
    char *path =
        self->trace && folder_exists(self->trace)
            ? string_format("%s/%lld-%ld.trace", self->trace, (long long)time(NULL), (long)getpid())
            : string_copy(self->trace);
    struct destination trace = {.path = path, .content = CONTENT_TRACE, .plan = self->plan};
    if (!path || destination_check(&trace, &self->error))
        self->timeline = timeline_create(path, true, plan_recording(self->plan), &self->error);
    free(path);
    return self->timeline != NULL;
}

/* A build's own policies would bring a priority into range. The trainer needs the very sample, and
 * what LLVM makes of it. */
static bool answer(struct devmode *self, const struct decision *decision)
{
    const struct advisor *advisor = decision->schema->advisor;
    struct error *error = &self->error;
    if (decision->overwritten) {
        const char *reason = plan_facts(self->plan)->no_side_runs;
        return FAIL(error, "this LLVM overwrites %s, and no second run could supply it: %s",
                    decision->overwritten->name, reason ? reason : buffer_text(&self->notices));
    }
    if (advisor->stage == STAGE_ALLOCATOR && decision->module && log_of(self, advisor->kind))
        return FAIL(error, "the register allocator's training log holds one module; compile each "
                           "in a command of its own");
    if (advisor->has_candidates && self->development->models[advisor->kind] &&
        decision->observation == BUILD_DEFAULT_MAX_DECISIONS) {
        error_set(error, "the model seems to evict in a loop");
        return decision_blame(decision, error);
    }
    self->modules[advisor->kind] = decision->module;
    struct question question = {.timeline = self->timeline, .decision = decision};
    const struct policy *policy = policies_get(self->policies, advisor->kind, false);
    if (policies_ask(self->policies, &question, &self->advice, error) != POLICY_ANSWERED)
        return decision_blame(decision, error);
    return build_answer(self->build, self->advice.data, NULL, policy->operations->name, error) ||
           decision_blame(decision, error);
}

static void on_decision(void *data, const struct decision *decision)
{
    struct devmode *self = data;
    self->failed = !answer(self, decision);
}

static void on_notice(void *data, const char *text)
{
    struct devmode *self = data;
    buffer_append_text(&self->notices, text);
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct devmode *self = data;
    (void)outcome;
    self->waiting = false;
}

static bool compile(struct devmode *self)
{
    static const struct build_events events = {.decision = on_decision,
                                               .notice = on_notice,
                                               .output = cli_pass_output,
                                               .finished = on_finished};
    if (!stop_relay_start(&self->relay, &self->error))
        return false;
    policies_begin(self->policies, plan_recording(self->plan));
    self->build =
        build_start(&(struct build_options){.loop = self->loop,
                                            .plan = self->plan,
                                            .timeline = self->timeline,
                                            .purpose = BUILD_REAL,
                                            .sites = self->trace ? SITES_RECORDED : SITES_UNKNOWN,
                                            .inherit_stdout = true,
                                            .events = &events,
                                            .data = self},
                    &self->error);
    return self->build && await(self);
}

static bool deliver(const char *path, const struct buffer *log, struct error *error)
{
    if (strcmp(path, "-") != 0)
        return file_replace(path, buffer_text(log), log->length, error);
    return file_write_all(STDOUT_FILENO, buffer_text(log), log->length) ||
           FAIL_ERRNO(error, "cannot write the log to standard output");
}

static bool write_log(struct devmode *self, enum advisor_kind kind)
{
    /* LLVM starts the log again for each module. */
    struct selection selection = {.timeline = self->timeline,
                                  .advisors = ADVISOR_BIT(kind),
                                  .one_module = true,
                                  .module = self->modules[kind]};
    struct policy *policy = policies_get(self->policies, kind, false);
    const struct schema *schema = build_schema(self->build, kind);
    struct buffer log = {0};
    bool written = (!schema || training_log_make(&selection, schema, policy, &log, &self->error)) &&
                   deliver(log_of(self, kind), &log, &self->error);
    buffer_release(&log);
    return written;
}

static int conclude(struct devmode *self)
{
    const struct outcome *outcome = build_outcome(self->build);
    if (outcome->ending != ENDING_EXITED) {
        struct buffer lines = {0};
        report_ending(self->timeline, self->plan, outcome, 0, &lines);
        cli_say_lines(buffer_text(&lines));
        buffer_release(&lines);
    }
    for (enum advisor_kind kind = 0; outcome_succeeded(outcome) && kind < ADVISOR_UNKNOWN; kind++)
        if (log_of(self, kind) && !write_log(self, kind))
            return cli_fail(EXIT_OWN_FAILURE, &self->error);
    return outcome->status;
}

int devmode_compile(const struct development *development, const struct strings *launcher)
{
    const char *trace = getenv("MLGODB_TRACE");
    struct devmode self = {
        .development = development, .trace = trace && *trace ? trace : NULL, .loop = cli_loop()};
    struct recording recording = {.advisors = development->advisors,
                                  .size_cap = true,
                                  .plugin = needs_plugin(development) || self.trace,
                                  .inliner_plugin = self.trace != NULL};
    strings_add_all(&recording.command, &development->command);
    strings_add_all(&recording.launcher, launcher);
    bool ended = choose_policies(&self, &recording) && make_plan(&self, &recording) &&
                 start_trace(&self) && compile(&self);
    int status = ended         ? conclude(&self)
                 : self.signal ? 128 + self.signal
                               : cli_fail(EXIT_OWN_FAILURE, &self.error);
    build_free(self.build);
    child_release(&self.relay, false);
    if (!timeline_close(self.timeline, &self.error) && status == EXIT_FINE)
        status = cli_fail(EXIT_OWN_FAILURE, &self.error);
    policies_free(self.policies);
    plan_free(self.plan);
    loop_free(self.loop);
    recording_release(&recording);
    buffer_release(&self.advice);
    buffer_release(&self.notices);
    return status;
}
