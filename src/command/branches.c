/* Commands on the recording itself: branches, notes and the output. */
#include "catalog.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mlgodb/base/text.h"

static void describe_branch(struct call *call, int number)
{
    const struct timeline *timeline = session_timeline(call->session);
    struct branch branch = timeline_branch(timeline, number);
    bool projected = false;
    int64_t size = session_branch_size(call->session, number, &projected);
    buffer_printf(call->out, "%c branch %d: %" PRId64 " decisions, ",
                  number == timeline_current_branch(timeline) ? '*' : ' ', number, branch.count);
    if (size >= 0)
        buffer_printf(call->out, "%s%s", text_size(size, false).text,
                      projected ? " projected" : "");
    else
        buffer_append_text(call->out, "size unknown");
    if (branch.parent >= 0)
        buffer_printf(call->out, "; leaves %d at decision %" PRId64, branch.parent, branch.start);
    buffer_append_byte(call->out, '\n');
}

static enum command_result list_branches(struct call *call)
{
    if (call->cancelled ||
        (!session_is_interactive(call->session) && !session_fetch_sizes(call->session)))
        return COMMAND_WAITING;
    for (int i = 0; i < timeline_branch_count(session_timeline(call->session)); i++)
        describe_branch(call, i);
    return COMMAND_DONE;
}

static enum command_result branch(struct call *call)
{
    int64_t number = 0;
    if (!*call->argument)
        return list_branches(call);
    return command_result_of(call_number(call, 0, &number) &&
                             session_switch_branch(call->session, number, call->error));
}

static enum command_result write_output(struct call *call)
{
    char *path = *call->argument ? call_path(call) : NULL;
    bool started = session_write(call->session, path, call->error);
    free(path);
    return command_result_of(started);
}

static enum command_result note(struct call *call)
{
    return command_result_of(session_note(call->session, call->argument, call->error));
}

static enum command_result list_notes(struct call *call)
{
    const struct timeline *timeline = session_timeline(call->session);
    if (!timeline_note_count(timeline))
        buffer_append_text(call->out, "No notes.\n");
    for (size_t i = 0; i < timeline_note_count(timeline); i++) {
        const struct note *entry = timeline_note(timeline, i);
        buffer_printf(call->out, "decision %" PRId64 " of branch %d: ", entry->index,
                      entry->branch);
        text_append_safe(call->out, entry->text);
        buffer_append_byte(call->out, '\n');
    }
    return COMMAND_DONE;
}

static const struct command commands[] = {
    {.name = "branch",
     .usage = "[N]",
     .summary = "Switch to a branch, or list them.",
     .run = branch},
    {.name = "info branches",
     .usage = "",
     .summary = "List the branches with their sizes.",
     .run = list_branches},
    {.name = "write",
     .usage = "[FILE]",
     .summary = "Finish this branch as suggested, and save its output.",
     .traits = TRAIT_AWAITED,
     .run = write_output},
    {.name = "note",
     .usage = "TEXT",
     .summary = "Attach a note to the decision at the cursor.",
     .traits = TRAIT_AT_CURSOR | TRAIT_AWAITED,
     .run = note},
    {.name = "info notes", .usage = "", .summary = "List the notes.", .run = list_notes},
};

const struct command_group branch_commands = {.commands = commands, .count = COUNT_OF(commands)};
