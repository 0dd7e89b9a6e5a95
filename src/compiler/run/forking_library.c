/* Finding the preloaded library, and having a compiler load it. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "forking.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

#define LIBRARY "mlgodb-preload.so"
#define PRELOADS "LD_PRELOAD="

static int open_ours(const char *folder, const char *relative)
{
    char *path = string_format("%s/%s" LIBRARY, folder, relative);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    return descriptor;
}

static int find_library(void)
{
    char *program = realpath("/proc/self/exe", NULL);
    char *folder = path_folder(program ? program : PKGLIBDIR "/");
    int library = open_ours(folder, "");
    if (library < 0)
        library = open_ours(folder, "../lib/mlgodb/");
    /* Only from a build's tests/KIND: elsewhere a parent folder may be anyone's to write in. */
    char *parent = path_folder(folder);
    if (library < 0 && strcmp(path_base(parent), "tests") == 0)
        library = open_ours(parent, "../");
    if (library < 0)
        library = open_ours(PKGLIBDIR, "");
    free(parent);
    free(folder);
    free(program);
    return library;
}

int forking_open_library(const char **refusal)
{
    int library = find_library();
    if (library < 0)
        *refusal = LIBRARY " is neither beside mlgodb nor in " PKGLIBDIR;
    return library;
}

void forking_add_environment(const struct invocation *invocation, struct strings *environment)
{
    const char *own = getenv("LD_PRELOAD");
    for (size_t i = 0; i < invocation->environment.count; i++)
        if (text_starts_with(invocation->environment.items[i], PRELOADS))
            own = invocation->environment.items[i] + strlen(PRELOADS);
    strings_add_format(environment, PRELOADS PRELOAD_LIBRARY_PATH "%s%s", own ? ":" : "",
                       own ? own : "");
    strings_add_format(environment, PRELOAD_REMARKS_VARIABLE "=%s",
                       invocation->remark_pipe ? invocation->remark_pipe : "");
}
