/* Whether a command's runs load the plugin. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"
#include "mlgodb/base/file.h"

enum {
    MOST_SECONDS = 900
};

static void print_reason(void *data)
{
    struct plugin plugin = plugin_ensure(data);
    if (plugin.reason)
        file_write_all(STDOUT_FILENO, plugin.reason, strlen(plugin.reason));
    plugin_release(&plugin);
}

/* It takes seconds, which neither a loop nor Ctrl-C should have to wait for. */
static const struct capture *make_in_fork(struct plan *plan, const struct tool *tool)
{
    struct tool_place place = plan_place(plan, tool->path);
    struct plugin_request request = {.tool = tool, .place = &place};
    struct strings name = {0};
    strings_add_format(&name, "the build of the plugin for %s", tool->path);
    if (!plan->inquiry->loop && isatty(STDERR_FILENO))
        dprintf(STDERR_FILENO, "mlgodb: building the plugin for %s, once\n", tool->path);
    const struct capture *answer = inquiry_ask(
        plan->inquiry,
        &(struct child_options){.command = &name, .function = print_reason, .data = &request},
        MOST_SECONDS, true, NULL);
    strings_release(&name);
    return answer;
}

/* Returns why there is none, or NULL. */
static const char *obtain(struct plan *plan, const struct tool *tool, struct plugin *plugin)
{
    if (plugin->path)
        return NULL;
    *plugin = plugin_query(tool);
    const struct capture *answer = NULL;
    if (plugin->state == PLUGIN_UNTRIED) {
        answer = make_in_fork(plan, tool);
        plugin_release(plugin);
        *plugin = plugin_query(tool);
    }
    if (plugin->state == PLUGIN_READY)
        return NULL;
    /* A failure that may pass is not in the cache. */
    return plan_text(plan, "%s", answer && answer->out.length ? answer->out.data : plugin->reason);
}

/* Returns why there is none for that stage, or NULL. Says whether any job has a use for it. */
static const char *obtain_all(struct plan *plan, enum advisor_stage stage, bool *used)
{
    *used = false;
    if (plan->driver == &driver_opaque)
        return plan->facts.no_sites;
    if (stage == STAGE_INLINER && plan_mentions(plan, "cgscc-inline-replay"))
        return "it would take the place of the command's replay file";
    if (stage == STAGE_INLINER && plan_mentions(plan, "-fthinlto-index="))
        return "clang's ThinLTO back end lets no plugin advise its inliner";
    /* The plugin cannot tell that pass from one that would have had the heuristic. */
    if (stage == STAGE_INLINER && !plan->recording.every_inliner &&
        plan_mentions(plan, "inliner-ml-advisor-release"))
        return "the pass inliner-ml-advisor-release needs --every-inliner for it";
    const char *reason = NULL;
    for (const struct job *job = plan->jobs; !reason && job < plan->jobs + plan->job_count; job++) {
        const struct tool *tool = plan_tool_of(plan, job);
        struct error error;
        if (job->idle || (job->ends_in_ir && stage == STAGE_ALLOCATOR))
            continue;
        reason =
            plugin_serves(tool, stage, &error)
                ? obtain(plan, tool, tool == &plan->tool ? &plan->plugin : &plan->linker_plugin)
                : plan_text(plan, "%s", error.message);
        *used = !reason;
    }
    return reason;
}

static bool wants_namer(const struct plan *plan)
{
    bool lacks_variables = false;
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        lacks_variables |= job->lacks_variables;
        if (lacks_variables && !job->idle && !job->ends_in_ir)
            return plan->recording.plugin && plan_advises(plan, STAGE_ALLOCATOR);
    }
    return false;
}

/* An advisor without candidates gives a number, and the plugin restores the bits that LLVM's own
 * lost in the channel. */
static bool replay_needs_plugin(const struct recording *recording)
{
    return recording->advisors & advisors_at(STAGE_ALLOCATOR) & ~advisors_with_candidates();
}

/* Fails for an option that there is no doing without the plugin. `unused` says why a command that
 * could have had it does not. */
static bool require(const struct plan *plan, const char *option, const char *reason,
                    const char *unused, struct error *error)
{
    if (plan->facts.passes_through)
        return true;
    if (!reason)
        reason = plan->recording.channel ? "with --channel, mlgodb adds nothing to the command"
                 : unused                ? unused
                                         : "it is turned off";
    return FAIL(error, "%s needs the plugin: %s", option, reason);
}

static bool settle_allocator(struct plan *plan, bool replaying, struct error *error)
{
    struct recording *recording = &plan->recording;
    struct plan_facts *facts = &plan->facts;
    bool scores = recording->objective == OBJECTIVE_ALLOCATION;
    bool wanted = recording->plugin && (scores || plan_advises(plan, STAGE_ALLOCATOR));
    recording->plugin = false;
    if (wanted && plan->driver != &driver_channel)
        facts->no_plugin = obtain_all(plan, STAGE_ALLOCATOR, &recording->plugin);
    facts->wants_namer = wants_namer(plan);
    if (facts->no_plugin)
        strings_add_format(&facts->notes,
                           "no plugin, so registers have no names and the allocator's default is "
                           "a stand-in: %s",
                           facts->no_plugin);
    if (replaying && facts->no_plugin && replay_needs_plugin(recording))
        return FAIL(error, "the trace's priorities repeat only with the plugin: %s",
                    facts->no_plugin);
    return !scores || recording->plugin ||
           require(plan, "--objective allocation", facts->no_plugin,
                   wanted ? "this command allocates no registers" : NULL, error);
}

/* The inliner loses little without it, so that is said only where something is missed. */
static bool settle_inliner(struct plan *plan, struct error *error)
{
    struct recording *recording = &plan->recording;
    bool wanted = recording->inliner_plugin;
    recording->inliner_plugin = false;
    if (wanted && plan_advises(plan, STAGE_INLINER) && plan->driver != &driver_channel)
        plan->facts.no_inliner_plugin = obtain_all(plan, STAGE_INLINER, &recording->inliner_plugin);
    /* It takes no remarks, so the command's own are not in its way. */
    if (recording->inliner_plugin && !plan->facts.sites_change_output) {
        plan->facts.real_names_sites = true;
        plan->facts.no_sites = NULL;
    }
    return !recording->every_inliner || recording->inliner_plugin ||
           require(plan, "--every-inliner", plan->facts.no_inliner_plugin,
                   wanted ? "the inliner is not advised; see --advisor" : NULL, error);
}

bool plan_settle_plugin(struct plan *plan, bool replaying, struct error *error)
{
    const struct recording *recording = &plan->recording;
    const struct plan_facts *facts = &plan->facts;
    bool wanted = recording->plugin || recording->inliner_plugin;
    if (!settle_allocator(plan, replaying, error) || !settle_inliner(plan, error))
        return false;
    if (!recording->audit || replaying)
        return true;
    if (!recording->plugin && !recording->inliner_plugin)
        return require(plan, "--audit",
                       facts->no_inliner_plugin ? facts->no_inliner_plugin : facts->no_plugin,
                       wanted ? "this command reaches no advisor" : NULL, error);
    return true;
}

static void set_scratch_variable(struct layout *layout, const char *variable, const char *name)
{
    char *path = layout_path(layout, name);
    strings_add_format(&layout->invocation->environment, "%s=%s", variable, path);
    free(path);
}

void layout_choose_plugin(struct layout *layout)
{
    const struct recording *recording = &layout->plan->recording;
    bool inliner = recording->inliner_plugin && !layout->is_plain;
    if (!recording->plugin && !inliner)
        return;
    layout->invocation->has_records = true;
    set_scratch_variable(layout, PLUGIN_RECORDS_VARIABLE, INVOCATION_RECORDS);
    /* Looking for a request takes a system call at each decision, and only side runs get one. */
    if (layout->request->role == ROLE_REAL)
        strings_add(&layout->invocation->environment, PLUGIN_REQUEST_VARIABLE);
    else
        set_scratch_variable(layout, PLUGIN_REQUEST_VARIABLE, INVOCATION_REQUEST);
    strings_add_format(&layout->invocation->environment, PLUGIN_PARTS_VARIABLE "=%s %s %s %s",
                       recording->plugin ? PLUGIN_PART_ALLOCATOR : "",
                       inliner ? PLUGIN_PART_INLINER : "",
                       recording->every_inliner ? PLUGIN_PART_EVERY_INLINER : "",
                       recording->audit ? PLUGIN_PART_AUDIT : "");
}

void layout_add_plugin(const struct layout *layout, const struct plugin *plugin,
                       enum tool_kind spelling, struct strings *words)
{
    if (layout->invocation->has_records && plugin->path)
        plugin_add_option(spelling, plugin->path, words);
}
