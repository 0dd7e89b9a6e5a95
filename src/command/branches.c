/* Commands on the recording itself: branches, notes and the output. */
#include "catalog.h"

#include <inttypes.h>
#include <stdlib.h>

#include "handover.h"
#include "mlgodb/base/text.h"
#include "mlgodb/trace/branch_names.h"

void format_branch(struct session *session, int number, struct buffer *out)
{
    const struct timeline *timeline = session_timeline(session);
    struct branch branch = timeline_branch(timeline, number);
    bool projected = false;
    int64_t size = session_branch_size(session, number, &projected);
    buffer_append_text(out, number == timeline_current_branch(timeline) ? "* " : "  ");
    branch_describe(timeline, number, out);
    buffer_printf(out, ": %" PRId64 " decisions, ", branch.count);
    if (size >= 0)
        buffer_printf(out, "%s%s", text_size(size, false).text, projected ? " projected" : "");
    else
        buffer_append_text(out, "size unknown");
    if (branch.parent >= 0)
        buffer_printf(out, "; leaves %d at decision %" PRId64, branch.parent, branch.start);
    buffer_append_byte(out, '\n');
}

static enum command_result list_branches(struct call *call)
{
    if (call->cancelled ||
        (!session_is_interactive(call->session) && !session_fetch_sizes(call->session)))
        return COMMAND_WAITING;
    for (int i = 0; i < timeline_branch_count(session_timeline(call->session)); i++)
        format_branch(call->session, i, call->out);
    return COMMAND_DONE;
}

static enum command_result branch(struct call *call)
{
    int number = 0;
    if (!*call->argument)
        return list_branches(call);
    return command_result_of(
        branch_find(session_timeline(call->session), call->argument, &number, call->error) &&
        session_switch_branch(call->session, number, call->error));
}

static enum command_result name_branch(struct call *call)
{
    struct timeline *timeline = session_timeline(call->session);
    int number = timeline_current_branch(timeline);
    struct strings words = {0};
    bool named = strings_split(&words, call->argument, call->error) &&
                 (words.count == 1 ||
                  (words.count == 2 ? branch_find(timeline, words.items[0], &number, call->error)
                                    : FAIL(call->error, "usage: name [BRANCH] WORD")));
    /* As with a note, a file that cannot be written to keeps it beside it. */
    if (named && timeline_kind(timeline) == TIMELINE_TRACE && !session_plan(call->session))
        timeline_make_writable(timeline, NULL);
    named = named && branch_set_name(timeline, number, words.items[words.count - 1], call->error);
    strings_release(&words);
    return command_result_of(named);
}

static void complete_branch(struct call *call, struct strings *words)
{
    const struct timeline *timeline = session_timeline(call->session);
    for (int number = 0; number < timeline_branch_count(timeline); number++) {
        if (branch_name(timeline, number))
            strings_add(words, branch_name(timeline, number));
        else
            strings_add_format(words, "%d", number);
    }
}

static enum command_result write_output(struct call *call)
{
    char *path = *call->argument ? call_path(call) : NULL;
    bool started = session_write(call->session, path, call->error);
    free(path);
    return command_result_of(started);
}

bool note_is_in_sight(const struct timeline *timeline, const struct note *note)
{
    int number = timeline_current_branch(timeline);
    while (number >= 0 && number != note->branch) {
        struct branch branch = timeline_branch(timeline, number);
        number = note->index <= branch.start ? branch.parent : -1;
    }
    return number >= 0 && note->index < timeline_count(timeline);
}

static enum command_result note(struct call *call)
{
    return command_result_of(session_note(call->session, call->argument, call->error));
}

static enum command_result list_notes(struct call *call)
{
    const struct timeline *timeline = session_timeline(call->session);
    for (size_t i = 0; i < timeline_note_count(timeline); i++) {
        const struct note *entry = timeline_note(timeline, i);
        if (entry->index == BRANCH_NAME_INDEX)
            continue;
        buffer_printf(call->out, "decision %" PRId64 " of branch %d: ", entry->index,
                      entry->branch);
        text_append_safe(call->out, entry->text);
        buffer_append_byte(call->out, '\n');
    }
    if (!call->out->length)
        buffer_append_text(call->out, "No notes.\n");
    return COMMAND_DONE;
}

static const struct command commands[] = {
    {.name = "branch",
     .usage = "[BRANCH]",
     .summary = "Switch to a branch, by its number or name, or list them.",
     .run = branch,
     .complete = complete_branch},
    {.name = "name",
     .usage = "[BRANCH] WORD",
     .summary = "Give a name to that branch, or to this one.",
     .yields = true,
     .traits = TRAIT_AWAITED,
     .run = name_branch,
     .complete = complete_branch},
    {.name = "compare",
     .usage = "[BRANCH [BRANCH]]",
     .summary = "List the decisions and functions in which two branches differ.",
     .yields = true,
     .run = compare_branches,
     .complete = complete_branch},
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
    {.name = "info overrides",
     .usage = "",
     .summary = "List the decisions whose advice is not the default.",
     .yields = true,
     .run = list_overrides},
    {.name = "summary",
     .usage = "[opening]",
     .summary = "Sum up the overrides, notes and branches, and go to the first.",
     .yields = true,
     .run = summarise},
    {.name = "next-override",
     .usage = "",
     .summary = "Move to the next recorded override.",
     .repeats = true,
     .yields = true,
     .variant = 1,
     .run = go_to_override},
    {.name = "previous-override",
     .usage = "",
     .summary = "Move back to the last override.",
     .repeats = true,
     .yields = true,
     .variant = -1,
     .run = go_to_override},
};

const struct command_group branch_commands = {.commands = commands, .count = COUNT_OF(commands)};
