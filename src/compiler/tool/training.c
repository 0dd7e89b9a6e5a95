#include "mlgodb/compiler/tool/training.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/tool.h"

static const struct mode {
    const char *enable_flag;
    const char *log_flag;
} modes[ADVISOR_UNKNOWN] = {
    [ADVISOR_INLINE] = {"enable-ml-inliner", "training-log"},
    [ADVISOR_EVICT] = {"regalloc-enable-advisor", "regalloc-training-log"},
    [ADVISOR_PRIORITY] = {"regalloc-enable-priority-advisor", "regalloc-priority-training-log"},
};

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

static const struct mode *find_mode(const struct training_request *request)
{
    const char *flag = request->log_flag ? request->log_flag : "";
    if (request->advisor != ADVISOR_UNKNOWN)
        return &modes[request->advisor];
    if (strstr(flag, "priority"))
        return &modes[ADVISOR_PRIORITY];
    if (strstr(flag, "regalloc") || find_kind(request->command) == TOOL_LLC)
        return &modes[ADVISOR_EVICT];
    return &modes[ADVISOR_INLINE];
}

/* Without its dashes, or an equals sign at its end. The caller frees it. */
static char *log_flag_name(const struct training_request *request)
{
    const char *flag = request->log_flag ? request->log_flag : find_mode(request)->log_flag;
    flag += strspn(flag, "-");
    return string_copy_part(flag, strcspn(flag, "="));
}

static void add_option(enum tool_kind kind, const char *name, const char *value,
                       struct strings *command)
{
    char *option = string_format("-%s=%s", name, value);
    tool_add_option(kind, option, command);
    free(option);
}

static bool has_option(const struct strings *command, const char *name)
{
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
    const struct mode *mode = find_mode(request);
    char *flag = log_flag_name(request);
    strings_add_all(command, request->command);
    if (!has_option(request->command, mode->enable_flag))
        add_option(kind, mode->enable_flag, "development", command);
    /* Development mode refuses to start without a log of its own. */
    if (strcmp(flag, mode->log_flag) != 0 && !has_option(request->command, mode->log_flag))
        add_option(kind, mode->log_flag, "/dev/null", command);
    add_option(kind, flag, request->log, command);
    free(flag);
}

bool training_was_rejected(const struct training_request *request, const char *messages)
{
    char *complaint =
        string_format("Unknown command line argument '-%s=", find_mode(request)->log_flag);
    bool rejected = strstr(messages, complaint) != NULL;
    free(complaint);
    return rejected;
}
