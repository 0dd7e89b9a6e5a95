#include "mlgodb/build/destination.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"

/* Also where neither exists yet. */
static bool is_same_place(const char *path, const char *folder, const char *name)
{
    char *other = path_join(folder, name);
    char *parents[] = {path_folder(path), path_folder(other)};
    bool same = file_is_same(path, other) || (strcmp(path_base(path), path_base(other)) == 0 &&
                                              file_is_same(parents[0], parents[1]));
    free(parents[0]);
    free(parents[1]);
    free(other);
    return same;
}

static bool is_among(const char *path, const struct strings *paths)
{
    for (size_t i = 0; paths && i < paths->count; i++)
        if (is_same_place(path, NULL, paths->items[i]))
            return true;
    return false;
}

static bool is_input(const char *path, const struct recording *recording,
                     const struct inputs *inputs)
{
    for (size_t i = 0; recording && i < inputs->paths.count; i++)
        if (is_same_place(path, recording->folder, inputs->paths.items[i].text))
            return true;
    return false;
}

static bool is_output(const char *path, struct plan *plan)
{
    struct strings outputs = {0};
    plan_outputs(plan, &outputs);
    bool found = is_among(path, &outputs);
    strings_release(&outputs);
    return found;
}

static const char *find_use(const struct destination *destination)
{
    const char *path = destination->path;
    struct timeline *timeline = destination->timeline;
    struct plan *plan = destination->plan;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return NULL;
    if (exists && destination->content != CONTENT_TRACE) {
        if (timeline && timeline_path(timeline) && file_is_same(timeline_path(timeline), path))
            return destination->in_session ? "this session's trace" : "the file being read";
        if (timeline_is_open(path))
            return "a recording that mlgodb has open";
    }
    if (exists &&
        ((timeline && is_input(path, timeline_recording(timeline), timeline_inputs(timeline))) ||
         (plan && is_input(path, plan_recording(plan), plan_inputs(plan)))))
        return "an input of the compile";
    if (plan && destination->content != CONTENT_OUTPUT && is_output(path, plan))
        return "an output of the compile";
    return is_among(path, destination->command) ? "named in the compiler's command" : NULL;
}

bool destination_check(const struct destination *destination, struct error *error)
{
    const char *use = find_use(destination);
    return !use || FAIL(error, "%s is %s; name another file", destination->path, use);
}
