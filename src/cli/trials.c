#include "trials.h"

#include "mlgodb/base/file.h"
#include "mlgodb/cli/corpus_options.h"

const struct option_spec option_reference = {.name = "policy",
                                             .type = OPTION_TEXT,
                                             .value = "[ADVISOR=]SPEC",
                                             .help =
                                                 "compare against this policy, not the default"};

int trials_check_trace_option(const struct arguments *arguments)
{
    const char *path = arguments_text(arguments, "trace");
    if (path && arguments_have(arguments, "no-trace"))
        return cli_usage_error(arguments, "--trace and --no-trace contradict each other");
    if (path && file_exists(path) && !arguments_have(arguments, "force")) {
        cli_say("%s exists; --force replaces it", path);
        return EXIT_TROUBLE;
    }
    return EXIT_FINE;
}

bool trials_prepare(const struct arguments *arguments, struct timeline *trace, struct rerun *rerun,
                    struct error *error)
{
    return rerun_prepare(rerun, trace, error) &&
           cli_scoring(arguments, timeline_path(trace), &rerun->recording, error);
}

bool trials_plan(struct timeline *trace, struct rerun *rerun, struct error *error)
{
    rerun->recording.plugin |= rerun->recording.objective == OBJECTIVE_ALLOCATION;
    struct plan *plan = plan_new(&rerun->recording, true, error);
    return plan && rerun_adopt(rerun, trace, plan, error);
}

struct bisect_options trials_options(const struct arguments *arguments, struct loop *loop,
                                     struct timeline *trace, const struct rerun *rerun)
{
    return (struct bisect_options){
        .loop = loop,
        .plan = rerun->plan,
        .trace = trace,
        .reference = cli_policy_source(arguments),
        .checkpoints = arguments_have(arguments, "no-checkpoints") ? NULL : checkpoints_new(loop),
        .jobs = (size_t)arguments_count(arguments, "jobs", 0),
        .timeout = arguments_number(arguments, "timeout", 0),
        .max_decisions = arguments_count(arguments, "max-decisions", 0),
    };
}
