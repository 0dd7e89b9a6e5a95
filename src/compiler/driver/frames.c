/* Stack frames, from the file of clang's -fstack-usage. A remark also gives their sizes, but not
 * which are dynamic. Like remarks, the file makes clang track source locations, so it is not asked
 * for where those show in the output. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

#define FRAMES_FILE "stack-usage"

enum {
    LARGEST_FILE = 256 << 20
};

/* The driver gives every job the same options, so two would write over each other's file. */
static const struct job *find_job(const struct plan *plan)
{
    const struct job *found = NULL;
    bool changing = false;
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        bool generates = job->dialect == &dialect_cc1 && !job->ends_in_ir;
        if ((generates && found) || (job->dialect == &dialect_linker && !job->idle))
            return NULL;
        found = generates ? job : found;
        changing = changing || (!job->idle && job->remarks_change_output);
    }
    if (found && changing && !job_find(found, "stack-usage-file", NULL))
        return NULL;
    return found && !found->idle && !plan->facts.passes_through ? found : NULL;
}

bool plan_check_frames(const struct plan *plan, struct error *error)
{
    bool advised = plan->driver == &driver_channel;
    for (size_t i = 0; i < plan->job_count; i++)
        advised = advised || !plan->jobs[i].idle;
    return plan->recording.objective != OBJECTIVE_FRAME || !advised || find_job(plan) ||
           FAIL(error, "--objective frame needs " FRAMES_NEED);
}

void layout_add_frames(const struct layout *layout, struct strings *words)
{
    const char *own = NULL;
    const struct job *job = find_job(layout->plan);
    enum role role = layout->request->role;
    if (!job || layout->plan->is_bare || role_is_companion(role) ||
        (role == ROLE_REAL && layout->is_plain))
        return;
    struct invocation *invocation = layout->invocation;
    free(invocation->frames_file);
    if (role == ROLE_REAL && job_find(job, "stack-usage-file", &own)) {
        invocation->frames_file =
            path_join(layout->plan->recording.folder, job_path(layout->plan, own));
        return;
    }
    invocation->frames_file = string_copy(FRAMES_FILE);
    char *path = layout_path(layout, FRAMES_FILE);
    strings_add(words, "-stack-usage-file");
    strings_add(words, path);
    free(path);
}

/* In FILE:LINE:NAME both the file and the name may hold colons. */
static const char *find_name(const char *place, const struct outcome *outcome)
{
    const char *name = NULL;
    for (const char *colon = place; (colon = strchr(colon, ':')); colon++) {
        name = colon + 1 + (colon[1] == '\1');
        if (outcome_find(outcome, name))
            break;
    }
    return name;
}

static void read_line(char *line, struct outcome *outcome)
{
    char *kind = strrchr(line, '\t');
    if (!kind)
        return;
    *kind++ = '\0';
    char *size = strrchr(line, '\t');
    int64_t bytes = 0;
    if (!size || !text_parse_integer(size + 1, &bytes) || bytes < 0)
        return;
    *size = '\0';
    const char *name = find_name(line, outcome);
    if (!name || !*name)
        return;
    struct measure *measure = outcome_measure(outcome, name);
    measure->has_frame = true;
    measure->frame = bytes;
    measure->dynamic_frame = strcmp(kind, "static") != 0;
}

static bool has_code(const struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->names.count; i++)
        if (outcome->measures[i].size >= 0)
            return true;
    return !outcome->sections.count && outcome->size != 0;
}

void invocation_measure_frames(const struct invocation *invocation, const char *scratch,
                               struct outcome *outcome)
{
    if (!invocation->frames_file)
        return;
    /* Clang writes no file for a module without functions, so the user's may be an old one. */
    outcome->has_frames = !has_code(outcome);
    char *path = path_join(scratch, invocation->frames_file);
    struct buffer text = {0};
    struct stat status;
    if (!outcome->has_frames && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
        file_read(path, LARGEST_FILE, &text, NULL) && text.length) {
        outcome->has_frames = true;
        for (char *rest = text.data; rest;)
            read_line(strsep(&rest, "\n"), outcome);
    }
    buffer_release(&text);
    free(path);
}
