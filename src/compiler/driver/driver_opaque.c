/* A program that does not say what it is or what it runs: a script around a compiler, or one that
 * speaks the protocol itself. It gets the advisors' options, and is asked for nothing else. */
#include "driver.h"

static const struct option_rule rules[] = {
    {"o", FORM_VALUE, EFFECT_OUTPUT},
    {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

static const struct dialect dialect = {.rules = rules, .add_options = layout_add_llvm_options};

void plan_make_opaque(struct plan *plan, const char *option)
{
    const char *reason = plan_text(plan, "%s does not answer %s as a compiler would",
                                   plan->command.items[0], option);
    plan->driver = &driver_opaque;
    plan->facts.driver = driver_opaque.name;
    plan->facts.no_sites = reason;
    plan->facts.may_read_stdin = true;
    plan_refuse_checkpoints(plan, reason);
    if (!job_names_only_output(plan))
        plan_refuse_side_runs(plan, reason);
    job_add(plan, &dialect, &plan->words)->hint =
        "the program sent nothing; check that it optimises and passes its arguments on to LLVM";
    strings_add_format(&plan->facts.notes, "%s; it gets the advisors' flags as %s takes them",
                       reason, tool_kind_name(plan->tool.kind));
}

static bool understand(struct plan *plan, struct error *error)
{
    (void)error;
    enum tool_kind named = tool_kind_by_name(plan->command.items[0]);
    plan->tool.kind = named == TOOL_KINDS ? TOOL_CLANG : named;
    plan->tool.channels = tool_kind_advisors(plan->tool.kind);
    if (named == TOOL_LLC)
        plan_default_to(plan, STAGE_ALLOCATOR);
    plan_make_opaque(plan, "--version");
    return true;
}

const struct driver driver_opaque = {
    .name = "opaque",
    .understand = understand,
    .lay_out_real = layout_real_job,
    .lay_out_side = layout_side_jobs,
};
