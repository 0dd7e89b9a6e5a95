#include "mlgodb/cli/common.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "linked.h"
#include "mlgodb/analysis/recorded_model.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/report.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/trace/store.h"
#include "mlgodb/wire/json.h"

#define TEXT_OPTION(variable, long_name, value_name, text)                                         \
    const struct option_spec variable = {                                                          \
        .name = (long_name), .type = OPTION_TEXT, .value = (value_name), .help = (text)}
#define FLAG_OPTION(variable, long_name, text)                                                     \
    const struct option_spec variable = {.name = (long_name), .help = (text)}

TEXT_OPTION(option_advisor, "advisor", "LIST", "of inline, evict and priority");
TEXT_OPTION(option_policy, "policy", "[ADVISOR=]SPEC", "who answers; see mlgodb-policies(7)");
TEXT_OPTION(option_trace, "trace", "FILE", "record to this file");
TEXT_OPTION(option_channel, "channel", "BASE", "serve BASE.in and BASE.out, and add no flags");
TEXT_OPTION(option_score, "score", "COMMAND", "score an output by COMMAND FILE, not by size");
TEXT_OPTION(option_objective, "objective", "WHAT", "score by size, frame or allocation");
TEXT_OPTION(option_link, "link", "COMMAND", "score the program of COMMAND OBJECT... -o FILE");
TEXT_OPTION(option_launcher, "launcher", "COMMAND", "put this in front of the compiler");
TEXT_OPTION(option_vocab, "vocab", "DIR", "the folder of FEATURE.buckets files");
TEXT_OPTION(option_where, "where", "EXPR", "only the decisions for which this holds");
TEXT_OPTION(option_seed, "seed", "N", "for a model that samples");
FLAG_OPTION(option_no_trace, "no-trace", "keep no recording");
FLAG_OPTION(option_force, "force", "replace a file that exists");
FLAG_OPTION(option_sites, "sites", "give an exec: policy each call site");
FLAG_OPTION(option_no_checkpoints, "no-checkpoints", "re-execute the compiler; never fork it");
FLAG_OPTION(option_no_plugin, "no-plugin", "work as without the LLVM plugin");
FLAG_OPTION(option_audit, "audit", "recount the features of every decision, for lint");
FLAG_OPTION(option_every_inliner, "every-inliner", "also ask in the early and full LTO's inliners");
FLAG_OPTION(option_json, "json", "print one JSON object in place of the report");

const struct option_spec option_size_cap = {
    .name = "size-cap",
    .type = OPTION_SWITCH,
    .help = "keep LLVM's cap on growth by inlining; =off lifts it"};
const struct option_spec option_timeout = {.name = "timeout",
                                           .type = OPTION_NUMBER,
                                           .value = "SECONDS",
                                           .help = "bound each compile; time spent paused is free"};
const struct option_spec option_max_decisions = {
    .name = "max-decisions",
    .type = OPTION_COUNT,
    .value = "N",
    .help = "for the allocator in one function (default 100000)"};
const struct option_spec option_jobs = {.name = "jobs",
                                        .letter = 'j',
                                        .type = OPTION_COUNT,
                                        .value = "N",
                                        .help = "compiles at a time"};
const struct option_spec option_output = {.name = "output",
                                          .letter = 'o',
                                          .type = OPTION_TEXT,
                                          .value = "FILE",
                                          .help = "where to write"};

struct timeline *cli_open_with(timeline_opener *open, const char *path, struct error *error)
{
    char *latest = path ? NULL : store_latest(error);
    if (!path && !latest)
        return NULL;
    struct timeline *timeline = open(path ? path : latest, error);
    free(latest);
    return timeline;
}

struct timeline *cli_open(const char *path, struct error *error)
{
    struct timeline *timeline = cli_open_with(timeline_open, path, error);
    if (timeline && timeline_warning(timeline))
        cli_say("warning: %s", timeline_warning(timeline));
    return timeline;
}

int cli_close(struct timeline *timeline, int status)
{
    bool partial = timeline && timeline_is_damaged(timeline) && status < EXIT_TROUBLE;
    timeline_close(timeline, NULL);
    return partial ? EXIT_TROUBLE : status;
}

static bool take_seed(const struct arguments *arguments, bool *given, int64_t *seed,
                      struct error *error)
{
    const char *text = arguments_text(arguments, "seed");
    *given = text != NULL;
    return !text || text_parse_integer(text, seed) ||
           FAIL(error, "--seed needs a 64-bit integer, not '%s'", text);
}

struct policies *cli_policies(const struct arguments *arguments, struct loop *loop,
                              unsigned advisors, struct error *error)
{
    struct policy_options options = {.loop = loop,
                                     .sites = arguments_have(arguments, "sites"),
                                     .timeout = arguments_number(arguments, "timeout", 0)};
    if (!take_seed(arguments, &options.has_seed, &options.seed, error))
        return NULL;
    struct policies *policies = policies_new(&options);
    struct strings specs = {0};
    arguments_all(arguments, "policy", &specs);
    for (size_t i = 0; policies && i < specs.count; i++) {
        if (!policies_set(policies, specs.items[i], advisors, error)) {
            policies_free(policies);
            policies = NULL;
        }
    }
    strings_release(&specs);
    return policies;
}

static bool read_objective(const struct arguments *arguments, struct recording *recording,
                           struct error *error)
{
    const char *name = arguments_text(arguments, "objective");
    if (!name)
        return true;
    if (arguments_have(arguments, "score"))
        return FAIL(error, "--objective and --score contradict each other");
    for (enum objective objective = 0; objective < OBJECTIVES; objective++) {
        if (strcmp(name, objective_name(objective)) == 0) {
            recording->objective = objective;
            return true;
        }
    }
    return FAIL(error, "--objective is size, frame or allocation, not '%s'", name);
}

bool cli_scoring(const struct arguments *arguments, const char *trace, struct recording *recording,
                 struct error *error)
{
    const char *score = arguments_text(arguments, "score");
    bool links = arguments_have(arguments, "link");
    bool given = score || links || arguments_have(arguments, "objective");
    if (given) {
        free(recording->score);
        recording->score = string_copy(score);
        recording->objective = OBJECTIVE_SIZE;
    }
    /* Another link command still needs the recorded objects. */
    if (given && !links)
        link_release(&recording->link);
    if (!read_objective(arguments, recording, error) ||
        !linked_take_option(arguments, &recording->link, error))
        return false;
    if (links && recording_is_scored(recording))
        return FAIL(error, "--link and --%s contradict each other", score ? "score" : "objective");
    return !trace || linked_join_folder(arguments, trace, !given, &recording->link, error);
}

bool cli_recording(const struct arguments *arguments, bool keep_size_cap,
                   struct recording *recording, struct error *error)
{
    *recording = (struct recording){
        .channel = string_copy(arguments_text(arguments, "channel")),
        .size_cap = arguments_switch(arguments, "size-cap", keep_size_cap),
        .plugin = !arguments_have(arguments, "no-plugin"),
        .inliner_plugin = !arguments_have(arguments, "no-plugin"),
        .every_inliner = arguments_have(arguments, "every-inliner"),
        .audit = arguments_have(arguments, "audit"),
        .timeout = arguments_number(arguments, "timeout", 0),
    };
    strings_add_all(&recording->command, &arguments->command);
    arguments_all(arguments, "policy", &recording->policies);
    recorded_model_add_digests(recording);
    const char *advisors = arguments_text(arguments, "advisor");
    const char *launcher = arguments_text(arguments, "launcher");
    if (advisors && !advisor_parse_list(advisors, &recording->advisors, error))
        return FAIL_PREFIX(error, "--advisor");
    if (launcher && !strings_split(&recording->launcher, launcher, error))
        return FAIL_PREFIX(error, "--launcher");
    return take_seed(arguments, &recording->has_seed, &recording->seed, error) &&
           cli_scoring(arguments, NULL, recording, error);
}

struct timeline *cli_create_trace(const struct arguments *arguments,
                                  const struct recording *recording, struct error *error)
{
    const char *path = arguments_text(arguments, "trace");
    if (!path && arguments_have(arguments, "no-trace"))
        return timeline_create(NULL, false, recording, error);
    if (!path) {
        struct error detour = {""};
        struct timeline *stored = store_create(recording, &detour, error);
        if (stored && *detour.message && !arguments_have(arguments, "quiet"))
            cli_say("%s; recording in %s", detour.message, timeline_path(stored));
        return stored;
    }
    struct timeline *timeline =
        timeline_create(path, arguments_have(arguments, "force"), recording, error);
    /* The user said where the trace goes, so a store that cannot be written is no fault. */
    if (timeline)
        store_set_latest(path, NULL);
    return timeline;
}

void cli_announce(const struct recording *recording)
{
    struct buffer line = {0};
    report_command(recording, &line);
    cli_say("running %s", buffer_text(&line));
    buffer_release(&line);
}

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP};

struct loop *cli_loop(void)
{
    struct loop *loop = loop_new();
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        loop_catch(loop, ending_signals[i]);
    return loop;
}

int cli_take_signal(struct loop *loop)
{
    for (size_t i = 0; i < COUNT_OF(ending_signals); i++)
        if (loop_take_signal(loop, ending_signals[i]))
            return ending_signals[i];
    return 0;
}

static json_t *object_size_json(const struct outcome *outcome)
{
    return outcome && outcome_succeeded(outcome) && outcome->size >= 0 ? json_integer(outcome->size)
                                                                       : json_null();
}

json_t *cli_outcome_json(struct timeline *timeline, const struct outcome *outcome,
                         const struct outcome *baseline)
{
    /* It is NULL for NaN. */
    json_t *rewarded = json_real(outcome_reward_over(outcome, baseline));
    json_t *object =
        json_pack("{sIsIsisososo?sosbso}", "decisions", (json_int_t)timeline_count(timeline),
                  "overrides", (json_int_t)report_overrides(timeline), "status",
                  outcome ? outcome->status : EXIT_OWN_FAILURE, "size",
                  summary_cost_json(outcome_cost(outcome)), "baseline_size",
                  summary_cost_json(outcome_cost(baseline)), "reward", rewarded, "trace",
                  json_from_text(timeline_path(timeline)), "capped", outcome && outcome->capped,
                  "error", json_from_text(outcome ? outcome->message : NULL));
    const struct recording *recording = timeline_recording(timeline);
    if (recording && recording->has_seed)
        json_object_set_new(object, "seed", json_integer(recording->seed));
    if (recording && recording->link.command) {
        json_object_set_new(object, "linked_size", summary_cost_json(outcome_cost(outcome)));
        json_object_set_new(object, "linked_baseline_size",
                            summary_cost_json(outcome_cost(baseline)));
        json_object_set_new(object, "size", object_size_json(outcome));
        json_object_set_new(object, "baseline_size", object_size_json(baseline));
    }
    return object;
}
