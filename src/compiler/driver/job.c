#include "job.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

void job_reads_stdin(struct plan *plan)
{
    plan->facts.reads_stdin = true;
    plan_refuse_side_runs(plan, "the input comes from standard input, which can be read only once");
}

void job_writes_unknown_files(struct plan *plan, const char *option)
{
    plan_refuse_side_runs(
        plan, plan_text(plan, "%s may write files that mlgodb cannot send elsewhere", option));
}

const char *job_path(struct plan *plan, const char *path)
{
    bool moved = plan->working_folder && path[0] != '/' && strcmp(path, "-") != 0;
    return moved ? plan_text(plan, "%s/%s", plan->working_folder, path) : path;
}

void job_add_input(struct plan *plan, const char *path)
{
    inputs_add_file(&plan->inputs, plan->recording.folder, job_path(plan, path));
}

bool job_is_file(const struct plan *plan, const char *word)
{
    char *path = path_join(plan->recording.folder, word);
    bool is_file = file_exists(path) && !folder_exists(path);
    free(path);
    return is_file;
}

void job_check_input(struct plan *plan, const char *input)
{
    char *path = path_join(plan->recording.folder, input + (input[0] == '@'));
    struct stat status;
    if (strcmp(input, "/dev/stdin") == 0)
        job_reads_stdin(plan);
    else if (!text_starts_with(input, "/dev/std") && stat(path, &status) == 0 &&
             S_ISFIFO(status.st_mode))
        plan_refuse_side_runs(plan, plan_text(plan, "the input %s is a pipe", input));
    free(path);
}

/* A plugin's argument is the next word. A bare path there may as well be an output as an input. */
static bool plugin_may_write(const struct job *job, const struct option *option)
{
    const char *argument = job->words.items[option->first + 1];
    return argument && (option_may_write(argument) || strstr(argument, "dump") ||
                        (!strchr(argument, '=') && strpbrk(argument, "./")));
}

static bool is_written(const struct plan *plan, const char *path)
{
    for (size_t i = 0; i < plan->job_count; i++)
        if (plan->jobs[i].output && strcmp(plan->jobs[i].output, path) == 0)
            return true;
    return false;
}

/* Whether an assembler's or linker's unknown option comes with what may be the name of a file. */
static bool passes_a_name(const struct plan *plan, const struct job *job,
                          const struct option *option)
{
    size_t length = strcspn(option->name, "=:");
    char *name = string_copy_part(option->name, length);
    bool harmless = !job->dialect->harmless || option_is_listed(job->dialect->harmless, name) ||
                    text_starts_with(name, "no-") || text_starts_with(name, "no_") ||
                    text_starts_with(name, "warn-") || (length == 2 && name[0] == 'O');
    free(name);
    const char *rest = option->name + length;
    const char *next = job->words.items[option->first + 1];
    if (harmless || *rest)
        return !harmless && rest[1 + strspn(rest + 1, "0123456789")];
    return strpbrk(option->name, "./") || (next && *next != '-' && !is_written(plan, next));
}

static bool may_write(const struct plan *plan, const struct job *job, const struct option *option)
{
    if (option->effect == EFFECT_LLVM && option->value)
        return option_may_write(option->value);
    if (option->effect != EFFECT_UNKNOWN || !option->name)
        return option->effect == EFFECT_REFUSED;
    if (passes_a_name(plan, job, option) && !child_can_confine())
        return true;
    return text_starts_with(option->name, "plugin-arg-") ? plugin_may_write(job, option)
                                                         : option_may_write(option->name);
}

/* Too many options name an input to list them, so any without a rule may. */
static bool may_name_input(const struct option *option)
{
    return option->value && (option->effect == EFFECT_UNKNOWN || option->effect == EFFECT_INPUT ||
                             option->effect == EFFECT_LLVM);
}

static void read_option(struct plan *plan, struct job *job, const struct option *option)
{
    if (!option->name && strcmp(option->value, "-") == 0)
        job_reads_stdin(plan);
    if (may_name_input(option))
        job_check_input(plan, option->value);
    if (option->effect == EFFECT_OUTPUT && option->value)
        job->output =
            strcmp(option->value, "/dev/stdout") == 0 ? "-" : plan_text(plan, "%s", option->value);
    if (option->effect == EFFECT_COMPANION && option->value)
        job->companion = plan_text(plan, "%s", option->value);
    if (option->effect == EFFECT_REMARKS)
        job->has_own_remarks = true;
    if (may_write(plan, job, option))
        job_writes_unknown_files(
            plan, option->effect == EFFECT_LLVM ? option->value : job->words.items[option->first]);
}

void dialect_check_passed_on(struct plan *plan, const struct dialect *dialect,
                             const struct strings *words)
{
    const struct job job = {.dialect = dialect, .words = *words};
    for (struct option option = {0}; option_next(dialect->rules, words, &option);)
        if (option_writes(&option) || may_write(plan, &job, &option))
            job_writes_unknown_files(plan, words->items[option.first]);
}

static void mark_intermediates(struct plan *plan, const struct job *reader)
{
    for (struct job *job = plan->jobs; job < reader; job++)
        if (job->output && strcmp(job->output, "-") != 0 &&
            !(reader->output && strcmp(job->output, reader->output) == 0) &&
            strings_contain(&reader->words, job->output))
            job->intermediate = true;
}

struct job *job_add(struct plan *plan, const struct dialect *dialect, const struct strings *words)
{
    plan->jobs = memory_resize(plan->jobs, plan->job_count + 1, sizeof *plan->jobs);
    struct job *job = &plan->jobs[plan->job_count++];
    *job = (struct job){.dialect = dialect};
    strings_add_all(&job->words, words);
    for (struct option option = {0}; option_next(dialect->rules, &job->words, &option);)
        read_option(plan, job, &option);
    mark_intermediates(plan, job);
    return job;
}

void jobs_release(struct plan *plan)
{
    for (size_t i = 0; i < plan->job_count; i++) {
        strings_release(&plan->jobs[i].words);
        strings_release(&plan->jobs[i].side_words);
    }
    free(plan->jobs);
    plan->jobs = NULL;
    plan->job_count = 0;
}

static bool is_intermediate(const struct plan *plan, const char *path)
{
    for (size_t i = 0; i < plan->job_count; i++)
        if (plan->jobs[i].intermediate && strcmp(plan->jobs[i].output, path) == 0)
            return true;
    return false;
}

void job_collect_inputs(struct plan *plan, const struct job *job)
{
    for (struct option option = {0}; option_next(job->dialect->rules, &job->words, &option);) {
        if (!may_name_input(&option))
            continue;
        const char *equals = strchr(option.value, '=');
        if (!is_intermediate(plan, option.value) && !text_starts_with(option.value, "/dev/"))
            job_add_input(plan, option.value);
        if (equals && option.name)
            job_add_input(plan, equals + 1);
    }
}

bool job_find(const struct job *job, const char *name, const char **value)
{
    bool found = false;
    for (struct option option = {0}; option_next(job->dialect->rules, &job->words, &option);) {
        if (!option_is(&option, name))
            continue;
        found = true;
        if (value)
            *value = option.value ? option.value : "";
    }
    return found;
}

const char *job_output_name(struct plan *plan, const char *input, const char *extension,
                            bool beside)
{
    const char *start = beside ? input : path_base(input);
    const char *dot = strrchr(path_base(input), '.');
    int length = (int)(dot ? (size_t)(dot - start) : strlen(start));
    return plan_text(plan, "%.*s%s", length, start, extension);
}
