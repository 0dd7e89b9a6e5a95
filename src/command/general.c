/* Commands about the debugger itself. */
#include "catalog.h"

#include <stdlib.h>

#include "help.h"

static enum command_result source(struct call *call)
{
    char *path = call_path(call);
    bool read = interpreter_source(call->interpreter, path, call->error);
    free(path);
    return command_result_of(read);
}

static enum command_result quit(struct call *call)
{
    interpreter_quit(call->interpreter);
    return COMMAND_DONE;
}

static const struct command commands[] = {
    {.name = "source", .usage = "FILE", .summary = "Run the commands in a file.", .run = source},
    {.name = "help",
     .alias = "h",
     .usage = "[COMMAND|TASK|all]",
     .summary = "List the commands by task, or describe some.",
     .immediate = true,
     .run = run_help,
     .complete = complete_help},
    {.name = "quit",
     .alias = "q",
     .usage = "",
     .summary = "Leave, abandoning a compile that has not ended.",
     .traits = TRAIT_QUITS,
     .run = quit},
};

const struct command_group general_commands = {.commands = commands, .count = COUNT_OF(commands)};
