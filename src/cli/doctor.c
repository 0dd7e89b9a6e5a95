#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "mlgodb/cli/common.h"
#include "mlgodb/compiler/tool/plugin.h"
#include "mlgodb/wire/json.h"

#define MISPLACED_DEFAULT "default-overwritten"

struct findings {
    struct tool *tools;
    struct plugin *plugins; /* one for each */
    size_t count;
    size_t usable;
};

static void announce(void *data)
{
    const struct tool *tool = data;
    cli_say("building the plugin for %s", tool->path);
}

/* It also tries again what has failed before, since the user may have mended the cause. */
static bool examine(struct findings *findings, const char *program, struct error *error)
{
    struct tool *tool = &findings->tools[findings->count];
    if (!tool_examine(tool, &(struct tool_place){.program = program}, error)) {
        tool_release(tool);
        return false;
    }
    findings->plugins[findings->count++] = plugin_ensure(
        &(struct plugin_request){.tool = tool, .retry = true, .announce = announce, .data = tool});
    findings->usable += tool->channels != 0;
    return true;
}

static bool can_checkpoint(const struct tool *tool)
{
    return tool->channels && tool->kind != TOOL_LLD && !tool_refuse_forking(tool);
}

/* Says what it serves. The reason is for the rest, and empty if there is none. */
static unsigned served_advisors(const struct tool *tool, const struct plugin *plugin,
                                struct error *reason)
{
    unsigned served = 0;
    error_set(reason, "%s", plugin->reason ? plugin->reason : "");
    for (enum advisor_stage stage = 0; plugin->path && stage < STAGE_UNKNOWN; stage++)
        if (tool->channels & advisors_at(stage) && plugin_serves(tool, stage, reason))
            served |= advisors_at(stage);
    return served;
}

static json_t *advisors_json(unsigned advisors)
{
    json_t *names = json_array();
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++)
        if (advisors & ADVISOR_BIT(kind))
            json_array_append_new(names, json_string(advisor_get(kind)->name));
    return names;
}

static void print_json(const struct findings *findings)
{
    json_t *list = json_array();
    for (const struct tool *tool = findings->tools; tool < findings->tools + findings->count;
         tool++) {
        const struct plugin *plugin = &findings->plugins[tool - findings->tools];
        struct error reason;
        unsigned served = served_advisors(tool, plugin, &reason);
        json_t *faults =
            tool->default_misplaced ? json_pack("[s]", MISPLACED_DEFAULT) : json_array();
        json_array_append_new(
            list,
            json_pack("{so ss so so so so sb sb sb so so}", "path", json_from_text(tool->path),
                      "kind", tool_kind_name(tool->kind), "version", json_from_text(tool->version),
                      "llvm", tool->major ? json_integer(tool->major) : json_null(), "channels",
                      advisors_json(tool->channels), "faults", faults, "checkpoints",
                      can_checkpoint(tool), "probed", tool->probed, "plugin", plugin->path != NULL,
                      "plugin_advisors", advisors_json(served), "no_plugin",
                      json_from_text(*reason.message ? reason.message : NULL)));
    }
    cli_print_json(json_pack("{so}", "compilers", list));
}

static void print_tool(const struct tool *tool, const struct plugin *plugin)
{
    struct buffer out = {0};
    text_append_safe(&out, tool->path);
    buffer_printf(&out, ": %s\n  channels     ", tool->version);
    if (tool->channels) {
        advisor_format_list(tool->channels, &out);
        buffer_printf(&out, "\n  faults       %s\n  checkpoints  %s",
                      tool->default_misplaced ? MISPLACED_DEFAULT : "none found",
                      can_checkpoint(tool) ? "yes" : "no");
        struct error reason;
        unsigned served = served_advisors(tool, plugin, &reason);
        buffer_printf(&out, "\n  plugin       %s",
                      !served           ? "no"
                      : *reason.message ? "only for "
                                        : "yes");
        if (served && *reason.message)
            advisor_format_list(served, &out);
        if (*reason.message)
            buffer_printf(&out, ": %s", reason.message);
    } else {
        buffer_append_text(&out, "none: too old, since they came with LLVM 17");
    }
    if (!tool->probed)
        buffer_append_text(&out,
                           "\n  (judged by its version alone: a test compile showed nothing)");
    puts(out.data);
    buffer_release(&out);
}

static void print_report(const struct findings *findings)
{
    bool misplaced = false;
    for (size_t i = 0; i < findings->count; i++) {
        print_tool(&findings->tools[i], &findings->plugins[i]);
        misplaced = misplaced || findings->tools[i].default_misplaced;
    }
    if (misplaced)
        puts("\n" MISPLACED_DEFAULT ": the inliner writes its default over "
             "callee_basic_block_count.\nmlgodb reads the default from there, and gets the true "
             "count from a second compile.");
    if (!findings->usable)
        puts("No usable compiler was found. Install clang 17 or later, such as Debian's clang-22.");
}

static int run(const struct arguments *arguments)
{
    struct strings programs = {0};
    strings_add_all(&programs, &arguments->operands);
    if (!programs.count)
        tool_search(&programs);
    struct findings findings = {.tools = memory_allocate(programs.count + 1, sizeof(struct tool)),
                                .plugins =
                                    memory_allocate(programs.count + 1, sizeof(struct plugin))};
    int status = EXIT_FINE;
    for (size_t i = 0; i < programs.count; i++) {
        struct error error;
        if (!examine(&findings, programs.items[i], &error))
            status = cli_fail(arguments->operands.count ? EXIT_TROUBLE : EXIT_FINE, &error);
    }
    if (status == EXIT_FINE) {
        (arguments_have(arguments, "json") ? print_json : print_report)(&findings);
        status = findings.usable ? EXIT_FINE : EXIT_FINDING;
    }
    for (size_t i = 0; i < findings.count; i++) {
        tool_release(&findings.tools[i]);
        plugin_release(&findings.plugins[i]);
    }
    free(findings.plugins);
    free(findings.tools);
    strings_release(&programs);
    return status;
}

const struct subcommand subcommand_doctor = {
    .name = "doctor",
    .usage = "[--json] [COMPILER]",
    .summary = "say what the installed compilers can do, and build their plugins",
    .example = "mlgodb doctor clang-19",
    .options = (const struct option_spec *const[]){&option_json, NULL},
    .most_operands = 1,
    .run = run,
};
