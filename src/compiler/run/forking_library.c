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

int forking_open_library(const char **refusal)
{
    char *path = path_find_own(LIBRARY, "../lib/mlgodb", PKGLIBDIR);
    int library = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    free(path);
    if (library < 0)
        *refusal = LIBRARY " is neither beside mlgodb nor in " PKGLIBDIR;
    return library;
}

void forking_add_environment(const struct invocation *invocation, bool forkable,
                             struct strings *environment)
{
    const char *own = getenv("LD_PRELOAD");
    for (size_t i = 0; i < invocation->environment.count; i++)
        if (text_starts_with(invocation->environment.items[i], PRELOADS))
            own = invocation->environment.items[i] + strlen(PRELOADS);
    strings_add_format(environment, PRELOADS PRELOAD_LIBRARY_PATH "%s%s", own ? ":" : "",
                       own ? own : "");
    if (forkable)
        strings_add_format(environment, PRELOAD_REMARKS_VARIABLE "=%s",
                           invocation->remark_pipe ? invocation->remark_pipe : "");
}
