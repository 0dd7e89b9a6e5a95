/* The programs that a command may put in front of its compiler. */
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/tool/tool.h"

/* A version may follow the name, as in python3.11. */
static bool is_among(const char *program, const char *const *names)
{
    const char *base = path_base(program);
    for (; *names; names++)
        if (text_starts_with(base, *names) &&
            strlen(*names) + strspn(base + strlen(*names), "0123456789.") == strlen(base))
            return true;
    return false;
}

bool tool_is_cache(const char *program)
{
    static const char *const caches[] = {"buildcache", "ccache",  "distcc",
                                         "icecc",      "sccache", NULL};
    return is_among(program, caches);
}

static bool is_interpreter(const char *program)
{
    static const char *const names[] = {"bash", "dash", "perl", "python", "sh", "zsh", NULL};
    return is_among(program, names);
}

static bool is_prefix(const char *program)
{
    static const char *const names[] = {"chrt",   "env",     "ionice", "nice",    "nohup",
                                        "stdbuf", "taskset", "time",   "timeout", NULL};
    return is_among(program, names) || tool_is_cache(program);
}

static bool is_program(const char *word, const char *folder)
{
    char *found = word[0] == '-' ? NULL : path_find_program(word, folder);
    bool exists = found != NULL;
    free(found);
    return exists;
}

static bool is_compiler(const char *word, const char *folder)
{
    char *found = word[0] == '-' ? NULL : path_find_program(word, folder);
    char *real = found ? realpath(found, NULL) : NULL;
    bool known = real && (tool_name_is_known(word) || tool_name_is_known(real));
    free(real);
    free(found);
    return known;
}

/* The script that the interpreter at `at` runs, or else the interpreter. */
static size_t find_script(const struct strings *command, size_t at, const char *folder)
{
    for (size_t i = at + 1; i < command->count; i++) {
        if (command->items[i][0] == '-')
            continue;
        char *path = path_join(folder, command->items[i]);
        bool exists = file_exists(path);
        free(path);
        return exists ? i : at;
    }
    return at;
}

size_t tool_find_in_command(const struct strings *command, const char *folder)
{
    if (!command->count || tool_name_is_known(command->items[0]))
        return 0;
    for (size_t i = 0; i + 1 < command->count; i++) {
        /* "-x c++" names a language, and "-o opt" what an earlier build made. */
        bool is_value = i && (strcmp(command->items[i - 1], "-x") == 0 ||
                              strcmp(command->items[i - 1], "-o") == 0);
        if (!is_value && is_compiler(command->items[i], folder))
            return i;
    }
    size_t at = 0;
    for (size_t i = 1; i < command->count && is_prefix(command->items[at]); i++)
        if (is_program(command->items[i], folder))
            at = i;
    return is_interpreter(command->items[at]) ? find_script(command, at, folder) : at;
}

size_t tool_count_interpreter_words(const struct strings *launcher)
{
    size_t at = launcher->count;
    while (at && launcher->items[at - 1][0] == '-')
        at--;
    return at && is_interpreter(launcher->items[at - 1]) ? launcher->count - at + 1 : 0;
}
