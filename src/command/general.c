/* Commands about the debugger itself. */
#include "catalog.h"

#include <stdlib.h>

#include "mlgodb/base/text.h"

static void describe(const struct command *command, struct buffer *out)
{
    char *form = string_format("%s %s", command->name, command->usage);
    buffer_printf(out, "%-26s %s", form, command->summary);
    if (command->alias)
        buffer_printf(out, " (%s)", command->alias);
    buffer_append_byte(out, '\n');
    free(form);
}

static enum command_result help(struct call *call)
{
    const struct command *named = interpreter_find(call->interpreter, call->argument, call->error);
    for (size_t i = 0; i < interpreter_command_count(call->interpreter); i++) {
        const struct command *command = interpreter_command(call->interpreter, i);
        if (named ? command == named : text_starts_with(command->name, call->argument))
            describe(command, call->out);
    }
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
     .run = quit},
};

void add_general_commands(struct interpreter *interpreter)
{
    interpreter_add_commands(interpreter, commands, COUNT_OF(commands), NULL);
}
