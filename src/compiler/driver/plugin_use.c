/* Whether a command's runs load the plugin. */
#include <stdio.h>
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

static const char *obtain_all(struct plan *plan)
{
    if (plan->driver == &driver_opaque)
        return plan->facts.no_sites;
    const char *reason = NULL;
    bool lacks_variables = false;
    for (const struct job *job = plan->jobs; !reason && job < plan->jobs + plan->job_count; job++) {
        const struct tool *tool = plan_tool_of(plan, job);
        lacks_variables |= job->lacks_variables;
        if (job->idle || job->ends_in_ir)
            continue;
        reason = obtain(plan, tool, tool == &plan->tool ? &plan->plugin : &plan->linker_plugin);
        plan->facts.wants_namer |= lacks_variables && plan_advises(plan, STAGE_ALLOCATOR);
    }
    return reason;
}

/* An advisor without candidates gives a number, and the plugin restores the bits that LLVM's own
 * lost in the channel. */
static bool replay_needs_plugin(const struct recording *recording)
{
    return recording->advisors & advisors_at(STAGE_ALLOCATOR) & ~advisors_with_candidates();
}

static bool check_objective(const struct plan *plan, bool wanted, struct error *error)
{
    if (plan->recording.plugin || plan->facts.passes_through)
        return true;
    const char *reason = plan->facts.no_plugin;
    if (!reason)
        reason = plan->recording.channel ? "with --channel, mlgodb adds nothing to the command"
                 : wanted                ? "this command allocates no registers"
                                         : "it is turned off";
    return FAIL(error, "--objective allocation needs the plugin: %s", reason);
}

bool plan_settle_plugin(struct plan *plan, bool replaying, struct error *error)
{
    struct recording *recording = &plan->recording;
    struct plan_facts *facts = &plan->facts;
    bool scores = recording->objective == OBJECTIVE_ALLOCATION;
    bool wanted = recording->plugin && (scores || plan_advises(plan, STAGE_ALLOCATOR));
    if (wanted && plan->driver != &driver_channel)
        facts->no_plugin = obtain_all(plan);
    if (facts->no_plugin) {
        plugin_release(&plan->plugin);
        plugin_release(&plan->linker_plugin);
        facts->wants_namer = false;
        strings_add_format(&facts->notes,
                           "no plugin, so registers have no names and the allocator's default is "
                           "a stand-in: %s",
                           facts->no_plugin);
    }
    recording->plugin = plan->plugin.path || plan->linker_plugin.path;
    if (replaying && facts->no_plugin && replay_needs_plugin(recording))
        return FAIL(error, "the trace's priorities repeat only with the plugin: %s",
                    facts->no_plugin);
    return !scores || check_objective(plan, wanted, error);
}

void layout_add_plugin(const struct layout *layout, const struct plugin *plugin,
                       enum tool_kind spelling, struct strings *words)
{
    if (layout->invocation->has_records && plugin->path)
        plugin_add_option(spelling, plugin->path, words);
}
