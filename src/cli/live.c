#include "live.h"

#include "mlgodb/build/destination.h"

/* With --channel, only the header will tell which advisor asks. */
static unsigned possible_advisors(const struct recording *recording)
{
    return recording->channel ? ADVISOR_BIT(ADVISOR_KINDS) - 1 : recording->advisors;
}

int live_open(struct live *live, const struct arguments *arguments, struct recording *recording)
{
    struct error error;
    *live = (struct live){.loop = cli_loop()};
    if (!recording->command.count && !recording->channel)
        return cli_usage_error(arguments, "the compiler's command is missing; put it after --");
    if (arguments_have(arguments, "trace") && arguments_have(arguments, "no-trace"))
        return cli_usage_error(arguments, "--trace and --no-trace contradict each other");

    /* The plan settles the advisors, which settle the policies, which may settle the size cap. */
    live->plan = plan_new(recording, false, &error);
    if (!live->plan)
        return cli_fail(EXIT_OWN_FAILURE, &error);
    unsigned advisors = possible_advisors(plan_recording(live->plan));
    live->policies = cli_policies(arguments, live->loop, advisors, &error);
    if (!live->policies)
        return cli_fail(EXIT_TROUBLE, &error);
    if (!arguments_have(arguments, "size-cap") && policies_keep_size_cap(live->policies))
        plan_keep_size_cap(live->plan);
    struct destination destination = {
        .path = arguments_text(arguments, "trace"), .content = CONTENT_TRACE, .plan = live->plan};
    if (destination.path && !destination_check(&destination, &error))
        return cli_fail(EXIT_OWN_FAILURE, &error);
    live->timeline = cli_create_trace(arguments, plan_recording(live->plan), &error);
    return live->timeline ? EXIT_FINE : cli_fail(EXIT_OWN_FAILURE, &error);
}

struct build_options live_build_options(const struct live *live, const struct arguments *arguments)
{
    return (struct build_options){
        .loop = live->loop,
        .plan = live->plan,
        .timeline = live->timeline,
        .purpose = BUILD_REAL,
        .sites = SITES_RECORDED,
        .policies = live->policies,
        .inherit_stdout = !arguments_have(arguments, "print") && !arguments_have(arguments, "json"),
        .timeout = arguments_number(arguments, "timeout", 0),
        .max_decisions = arguments_count(arguments, "max-decisions", 0),
    };
}

int live_close(struct live *live, int status)
{
    struct error error;
    if (!timeline_close(live->timeline, &error) && status != EXIT_OWN_FAILURE)
        status = cli_fail(EXIT_OWN_FAILURE, &error);
    policies_free(live->policies);
    plan_free(live->plan);
    loop_free(live->loop);
    return status;
}
