#include "mlgodb/base/cgroup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"

enum {
    LONGEST_FILE = 65536
};

typedef double limit_reader(const char *folder);

/* The number at that place in the file. Version 2 spells no limit "max", and version 1 "-1". */
static double read_number(const char *folder, const char *name, int place)
{
    char *path = path_join(folder, name);
    struct buffer text = {0};
    file_read(path, LONGEST_FILE, &text, NULL);
    const char *word = buffer_text(&text);
    double number = strtod(place ? word + strcspn(word, " ") : word, NULL);
    buffer_release(&text);
    free(path);
    return number > 0 ? number : INFINITY;
}

static double read_cores(const char *folder)
{
    /* A share that cannot be worked out is NaN, which fmin passes over. */
    return fmin(read_number(folder, "cpu.max", 0) / read_number(folder, "cpu.max", 1),
                read_number(folder, "cpu.cfs_quota_us", 0) /
                    read_number(folder, "cpu.cfs_period_us", 0));
}

static double read_memory(const char *folder)
{
    return fmin(fmin(read_number(folder, "memory.max", 0), read_number(folder, "memory.high", 0)),
                read_number(folder, "memory.limit_in_bytes", 0));
}

static bool lists(const char *controllers, const char *wanted)
{
    char *list = string_format(",%s,", controllers);
    char *item = string_format(",%s,", wanted);
    bool listed = strstr(list, item) != NULL;
    free(item);
    free(list);
    return listed;
}

/* In a container the deeper folders may be missing, and its own group is then the topmost. */
static double climb(const char *root, const char *mount, char *group, limit_reader *read_limit)
{
    double least = INFINITY;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        char *folder = string_format("%s/sys/fs/cgroup/%s%s", root, mount, group);
        least = fmin(least, read_limit(folder));
        free(folder);
    }
    return least;
}

static double find_limit(const char *root, const char *controller, limit_reader *read_limit)
{
    char *path = string_format("%s/proc/self/cgroup", root);
    struct buffer text = {0};
    file_read(path, LONGEST_FILE, &text, NULL);
    double least = INFINITY;
    for (char *rest = text.data, *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && (!*controllers || lists(controllers, controller)))
            least = fmin(least, climb(root, *controllers ? controller : "", line, read_limit));
    }
    buffer_release(&text);
    free(path);
    return least;
}

double cgroup_cores(const char *root)
{
    return find_limit(root, "cpu", read_cores);
}

double cgroup_memory(const char *root)
{
    return find_limit(root, "memory", read_memory);
}
