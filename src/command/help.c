#include "help.h"

#include <string.h>

#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/command/topics.h"

enum {
    WIDTH = 78, /* the screen keeps a margin */
    TOPIC_WIDTH = 10,
};

/* A command that is not listed has the topic of the one before it in its table, and the first of a
 * table is for looking. So only where the task changes does a command need to be named here. */
static const struct {
    const char *name;
    const char *title;
    const char *commands;
} topics[TOPICS] = {
    [TOPIC_MOVING] = {"moving", "Moving through the decisions",
                      ",step,continue,follow,next-override,difference,"},
    [TOPIC_STOPPING] = {"stopping", "Stopping", ",break,"},
    [TOPIC_LOOKING] =
        {"looking", "Looking at a decision and the code",
         ",print,display,explain,why,list,disassemble,backtrace,info decision,info mir,"},
    [TOPIC_CHANGING] = {"changing", "Changing the advice", ",advise,policy,tune,whatif,"},
    [TOPIC_SHARING] = {"sharing", "Branches, notes and handing over", ",branch,export,copy,"},
    [TOPIC_SCREEN] = {"panes", "Panes and keys", ",screenshot,prompt,"},
    [TOPIC_OTHER] = {"others", "Other commands", ",source,edit,"},
};

const char *topic_title(enum topic topic)
{
    return topics[topic].title;
}

static bool lists(const char *list, const char *name)
{
    for (const char *at = strstr(list, name); at; at = strstr(at + 1, name))
        if (at[-1] == ',' && at[strlen(name)] == ',')
            return true;
    return false;
}

enum topic topic_of_command(const struct interpreter *interpreter, size_t number)
{
    for (;; number--) {
        const struct command *command = interpreter_command(interpreter, number);
        for (enum topic topic = 0; topic < TOPICS; topic++)
            if (lists(topics[topic].commands, command->name))
                return topic;
        if (!number || interpreter_command(interpreter, number - 1) + 1 != command)
            return TOPIC_LOOKING;
    }
}

static void append_overview(const struct interpreter *interpreter, struct buffer *out)
{
    for (enum topic topic = 0; topic < TOPICS; topic++) {
        size_t start = out->length;
        buffer_printf(out, "%-*s", TOPIC_WIDTH - 2, topics[topic].name);
        for (size_t i = 0; i < interpreter_command_count(interpreter); i++) {
            const char *name = interpreter_command(interpreter, i)->name;
            if (topic_of_command(interpreter, i) != topic)
                continue;
            if (out->length - start + 2 + strlen(name) > WIDTH) {
                start = out->length + 1;
                buffer_printf(out, "\n%*s", TOPIC_WIDTH - 2, "");
            }
            buffer_printf(out, "  %s", name);
        }
        buffer_append_byte(out, '\n');
    }
    buffer_append_text(out, "For more, try 'help moving', 'help break' or 'help all'.\n");
}

static void add_command(struct table *table, const struct command *command)
{
    table_add(table, "%s %s", command->name, command->usage);
    table_add(table, command->alias ? "%s (%s)" : "%s", command->summary, command->alias);
}

static void append_topic(const struct interpreter *interpreter, enum topic topic,
                         struct buffer *out)
{
    struct table table = {.layout = "ll", .width = WIDTH};
    buffer_printf(out, "%s%s:\n", out->length ? "\n" : "", topics[topic].title);
    for (size_t i = 0; i < interpreter_command_count(interpreter); i++)
        if (topic_of_command(interpreter, i) == topic)
            add_command(&table, interpreter_command(interpreter, i));
    table_take(&table, out);
}

static void append_commands(struct call *call)
{
    const struct command *named = interpreter_find(call->interpreter, call->argument, call->error);
    struct table table = {.layout = "ll", .width = WIDTH};
    for (size_t i = 0; i < interpreter_command_count(call->interpreter); i++) {
        const struct command *command = interpreter_command(call->interpreter, i);
        if (named ? command == named : text_starts_with(command->name, call->argument))
            add_command(&table, command);
    }
    table_take(&table, call->out);
}

enum command_result run_help(struct call *call)
{
    if (!*call->argument)
        append_overview(call->interpreter, call->out);
    for (enum topic topic = 0; topic < TOPICS; topic++)
        if (strcmp(call->argument, "all") == 0 || strcmp(call->argument, topics[topic].name) == 0)
            append_topic(call->interpreter, topic, call->out);
    if (!call->out->length)
        append_commands(call);
    return command_result_of(call->out->length > 0);
}

void complete_help(struct call *call, struct strings *words)
{
    interpreter_complete(call->interpreter, call->argument, words);
    if (*call->argument)
        return;
    strings_add(words, "all");
    for (enum topic topic = 0; topic < TOPICS; topic++)
        strings_add(words, topics[topic].name);
}
