#include "side_builds.h"

#include <sched.h>

size_t side_builds_at_once(size_t asked)
{
    cpu_set_t allowed;
    if (asked)
        return asked;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
}

bool side_build_remeasure(struct build **build, struct build_options *options)
{
    if (!plan_facts(options->plan)->sites_change_output)
        return false;
    if (!options->sites) {
        timeline_set_outcome(options->timeline, build_outcome(*build), NULL);
        return false;
    }
    if (!outcome_succeeded(build_outcome(*build)))
        return false;
    options->sites = false;
    options->trial = true;
    options->policies = NULL;
    options->checkpoints = NULL;
    struct build *again = build_start(options, NULL);
    if (!again)
        return false;
    build_free(*build);
    *build = again;
    return true;
}
