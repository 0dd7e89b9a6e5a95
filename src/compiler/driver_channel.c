/* --channel: the command already has its flags, or someone else starts the compiler. */
#include <stdlib.h>

#include "driver.h"
#include "mlgodb/base/file.h"

static bool understand(struct plan *plan, struct error *error)
{
    (void)error;
    plan_refuse_side_runs(plan, "with --channel, mlgodb does not control the compiler's flags");
    plan->facts.no_sites = plan->facts.no_side_runs;
    plan->facts.reads_stdin = plan->command.count > 0;

    /* Any program may speak on a channel, so one that is not known is no error. */
    if (plan_mentions(plan, "-inliner-interactive-include-default") &&
        tool_name_is_known(plan->command.items[0]) &&
        plan_examine_tool(plan, plan->command.items[0], &plan->tool, NULL))
        plan->facts.default_misplaced = plan->tool.default_misplaced;

    unsigned named = 0;
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++)
        if (plan_mentions(plan, advisor_get(kind)->channel_flag))
            named |= ADVISOR_BIT(kind);
    if (!plan->recording.advisors)
        plan->recording.advisors = named ? named : ADVISOR_BIT(ADVISOR_UNKNOWN) - 1;
    return true;
}

static bool lay_out_real(struct layout *layout, struct error *error)
{
    (void)error;
    const struct plan *plan = layout->plan;
    layout->invocation->channels[ADVISOR_UNKNOWN] =
        path_join(plan->recording.folder, plan->recording.channel);
    if (plan->command.count)
        strings_add_all(layout_add_step(layout), &plan->command);
    return true;
}

const struct driver driver_channel = {
    .name = "channel",
    .understand = understand,
    .lay_out_real = lay_out_real,
};
