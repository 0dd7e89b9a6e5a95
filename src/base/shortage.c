#include "mlgodb/base/shortage.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "mlgodb/base/file.h"

enum {
    MOST_STATISTICS = 1 << 20
};

int64_t shortage_count_kills(void)
{
    static const char key[] = "\noom_kill ";
    struct buffer text = {0};
    file_read("/proc/vmstat", MOST_STATISTICS, &text, NULL);
    const char *line = strstr(buffer_text(&text), key);
    int64_t count = line ? strtoll(line + strlen(key), NULL, 10) : -1;
    buffer_release(&text);
    return count;
}

/* A diagnostic at FILE:LINE: and the source that it quotes may hold any words at all. */
static bool is_about_source(const char *line, const char *end)
{
    if (line[strspn(line, " 0123456789")] == '|')
        return true;
    for (const char *at = line; at < end; at++)
        if (*at == ':' && isdigit((unsigned char)at[1]) &&
            at[1 + strspn(at + 1, "0123456789")] == ':')
            return true;
    return false;
}

const char *shortage_find_line(const char *printed, const char *words)
{
    for (const char *line = printed; *line;) {
        const char *end = strchrnul(line, '\n');
        const char *found = memmem(line, (size_t)(end - line), words, strlen(words));
        if (found && !is_about_source(line, found))
            return line;
        line = *end ? end + 1 : end;
    }
    return NULL;
}

static bool says(const char *printed, const char *words)
{
    return shortage_find_line(printed, words) != NULL;
}

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static const char *memory_cause(const char *printed)
{
    const char *limit = NULL;
    if (is_limited(RLIMIT_AS))
        limit = "memory ran out under the limit of `ulimit -v`";
    else if (is_limited(RLIMIT_DATA))
        limit = "memory ran out under the limit of `ulimit -d`";
    if (says(printed, "out of memory") || says(printed, "Cannot allocate memory") ||
        says(printed, "std::bad_alloc") || says(printed, "memory allocation of "))
        return limit ? limit : "memory ran out";
    /* Without a limit, the loader's words may mean a file system that forbids programs. */
    bool unloaded = says(printed, "failed to map segment") || says(printed, "cannot map zero-fill");
    return unloaded ? limit : NULL;
}

const char *shortage_cause(int status, const char *printed, int64_t kills)
{
    if (status == 0)
        return NULL;
    if (says(printed, "No space left on device"))
        return "the disk is full";
    if (says(printed, "Disk quota exceeded"))
        return "the disk quota is used up";
    /* A driver reports its child's signal in words. */
    if (status == 128 + SIGXFSZ || says(printed, "File size limit exceeded") ||
        (is_limited(RLIMIT_FSIZE) && says(printed, "File too large")))
        return "a file reached the size limit of `ulimit -f`";
    if ((status == 128 + SIGKILL || says(printed, "Killed")) && kills >= 0 &&
        shortage_count_kills() > kills)
        return "the kernel's out-of-memory killer struck, for the machine's or a cgroup's limit";
    return memory_cause(printed);
}
