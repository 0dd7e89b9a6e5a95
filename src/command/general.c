/* Commands about the debugger itself. */
#include "catalog.h"

#include <stdlib.h>

#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"

static enum command_result help(struct call *call)
{
    const struct command *named = interpreter_find(call->interpreter, call->argument, call->error);
    struct table table = {.layout = "ll", .width = 78}; /* the screen keeps a margin */
    for (size_t i = 0; i < interpreter_command_count(call->interpreter); i++) {
        const struct command *command = interpreter_command(call->interpreter, i);
        if (named ? command != named : !text_starts_with(command->name, call->argument))
            continue;
        table_add(&table, "%s %s", command->name, command->usage);
        table_add(&table, command->alias ? "%s (%s)" : "%s", command->summary, command->alias);
    }
    table_take(&table, call->out);
    return command_result_of(call->out->length > 0);
}

static void complete_help(struct call *call, struct strings *words)
{
    interpreter_complete(call->interpreter, call->argument, words);
}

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
     .usage = "[COMMAND]",
     .summary = "Describe a command, or all.",
     .immediate = true,
     .run = help,
     .complete = complete_help},
    {.name = "quit",
     .alias = "q",
     .usage = "",
     .summary = "Leave, abandoning a compile that has not ended.",
     .traits = TRAIT_QUITS,
     .run = quit},
};

const struct command_group general_commands = {.commands = commands, .count = COUNT_OF(commands)};
