#include "mlgodb/compiler/tool/training.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/tool.h"

static enum tool_kind find_kind(const struct strings *command)
{
    const char *program = command->items[tool_find_in_command(command, NULL)];
    char *found = path_find_program(program, NULL);
    char *real = found ? realpath(found, NULL) : NULL;
    enum tool_kind kind = tool_kind_by_name(program);
    if (kind == TOOL_KINDS && real)
        kind = tool_kind_by_name(real);
    free(real);
    free(found);
    return kind == TOOL_KINDS ? TOOL_CLANG : kind;
}

static const struct advisor *find_advisor(const struct training_request *request)
{
    const char *flag = request->log_flag ? request->log_flag : "";
    if (request->advisor != ADVISOR_UNKNOWN)
        return advisor_get(request->advisor);
    /* Only the later advisors of a stage have their names in their flags. */
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        const struct advisor *advisor = advisor_get(kind);
        if (strstr(advisor->log_flag, advisor->name) && strstr(flag, advisor->name))
            return advisor;
    }
    bool allocates = strstr(flag, "regalloc") || find_kind(request->command) == TOOL_LLC;
    return advisors_first(advisors_at(allocates ? STAGE_ALLOCATOR : STAGE_INLINER));
}

/* With one dash, and without an equals sign at its end. The caller frees it. */
static char *log_flag_name(const struct training_request *request)
{
    const char *flag = request->log_flag ? request->log_flag : find_advisor(request)->log_flag;
    flag += strspn(flag, "-");
    return string_format("-%.*s", (int)strcspn(flag, "="), flag);
}

static void add_option(enum tool_kind kind, const char *name, const char *value,
                       struct strings *command)
{
    char *option = string_format("%s=%s", name, value);
    tool_add_option(kind, option, command);
    free(option);
}

static bool has_option(const struct strings *command, const char *name)
{
    name += strspn(name, "-");
    for (size_t i = 0; i < command->count; i++) {
        const char *word = command->items[i] + strspn(command->items[i], "-");
        if (strcspn(word, "=") == strlen(name) && strncmp(word, name, strlen(name)) == 0)
            return true;
    }
    return false;
}

void training_make_command(const struct training_request *request, struct strings *command)
{
    enum tool_kind kind = find_kind(request->command);
    const struct advisor *advisor = find_advisor(request);
    char *flag = log_flag_name(request);
    strings_add_all(command, request->command);
    if (!has_option(request->command, advisor->mode_flag))
        add_option(kind, advisor->mode_flag, "development", command);
    /* Development mode refuses to start without a log of its own. */
    if (strcmp(flag, advisor->log_flag) != 0 && !has_option(request->command, advisor->log_flag))
        add_option(kind, advisor->log_flag, "/dev/null", command);
    add_option(kind, flag, request->log, command);
    free(flag);
}

bool training_was_rejected(const struct training_request *request, const char *messages)
{
    char *complaint =
        string_format("Unknown command line argument '%s=", find_advisor(request)->log_flag);
    bool rejected = strstr(messages, complaint) != NULL;
    free(complaint);
    return rejected;
}
