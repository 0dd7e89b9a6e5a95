/* The settings for reading code. */
#include "catalog.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/session/code.h"
#include "mlgodb/trace/sources.h"

static enum command_result directory(struct call *call)
{
    struct strings *folders = timeline_source_folders(session_timeline(call->session));
    if (!*call->argument) {
        for (size_t i = folders->count; i--;)
            buffer_printf(call->out, "%s\n", folders->items[i]);
        if (!folders->count)
            buffer_append_text(call->out, "Sources are sought only where they were compiled.\n");
        return COMMAND_DONE;
    }
    char *path = call_path(call);
    bool exists = folder_exists(path) || FAIL(call->error, "there is no folder %s", path);
    if (exists)
        strings_add(folders, path);
    free(path);
    return command_result_of(exists);
}

static enum command_result renames(struct call *call)
{
    bool hides = strcmp(call->argument, "hide") == 0;
    if (*call->argument && !hides && strcmp(call->argument, "show") != 0)
        return command_result_of(
            FAIL(call->error, "expected hide or show, not '%s'", call->argument));
    hides = *call->argument ? hides : !session_hides_renaming(call->session);
    session_hide_renaming(call->session, hides);
    buffer_printf(call->aside,
                  "Assembly diffs %s the lines that differ only in registers or spill slots.\n",
                  hides ? "hide" : "show");
    return COMMAND_DONE;
}

static void complete_renames(struct call *call, struct strings *words)
{
    (void)call;
    strings_split(words, "hide show", NULL);
}

static const struct command commands[] = {
    {.name = "directory",
     .usage = "[FOLDER]",
     .summary = "Look in that folder too for sources that have moved.",
     .yields = true,
     .run = directory},
    {.name = "renames",
     .usage = "[hide|show]",
     .summary = "Hide or show what differs only in registers or spill slots in a diff.",
     .immediate = true,
     .yields = true,
     .run = renames,
     .complete = complete_renames},
};

const struct command_group code_commands = {.commands = commands, .count = COUNT_OF(commands)};
