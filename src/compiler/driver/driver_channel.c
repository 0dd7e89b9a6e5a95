/* --channel: the command already has its flags, or someone else starts the compiler. */
#include <stdlib.h>

#include "driver.h"
#include "mlgodb/base/file.h"

static bool understand(struct plan *plan, struct error *error)
{
    (void)error;
    plan_refuse_side_runs(plan, "with --channel, mlgodb does not control the compiler's flags");
    plan->facts.no_sites = plan->facts.no_side_runs;
    plan->facts.may_read_stdin = true;

    unsigned named = 0;
    bool sends_default = false;
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        const struct advisor *advisor = advisor_get(kind);
        named |= plan_mentions(plan, advisor->channel_flag) ? ADVISOR_BIT(kind) : 0;
        sends_default |= advisor->default_flag && plan_mentions(plan, advisor->default_flag);
    }
    /* Any program may speak on a channel, so one that is not known is no error. */
    if (sends_default && plan_examine_tool(plan, plan->command.items[0], &plan->tool, NULL))
        plan->facts.default_misplaced = plan->tool.default_misplaced;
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
        layout_add_command(layout, &(struct strings){0});
    return true;
}

const struct driver driver_channel = {
    .name = "channel",
    .understand = understand,
    .lay_out_real = lay_out_real,
};
