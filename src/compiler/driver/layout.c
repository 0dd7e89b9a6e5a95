/* Turns jobs into the steps of a run. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver.h"
#include "mlgodb/base/file.h"

struct strings *layout_add_step(struct layout *layout, const char *program)
{
    struct invocation *invocation = layout->invocation;
    invocation->steps =
        memory_resize(invocation->steps, invocation->step_count + 1, sizeof *invocation->steps);
    struct strings *step = &invocation->steps[invocation->step_count++];
    *step = (struct strings){0};
    /* Behind a launcher that takes a lock, the namer and the real run would wait for each other.
     * Its observations are checked, so it needs no launcher to be trusted. */
    enum role role = layout->request->role;
    if (role != ROLE_REAL && role != ROLE_NAMER) {
        plan_add_program(layout->plan, program, step);
        return step;
    }
    if (role == ROLE_REAL)
        strings_add_all(step, &layout->plan->launcher);
    strings_add(step, program);
    return step;
}

void layout_add_command(struct layout *layout, const struct strings *options)
{
    const struct strings *command = &layout->plan->command;
    struct strings *step = layout_add_step(layout, command->items[0]);
    size_t program = step->count - 1;
    for (size_t i = 1; i < command->count; i++)
        strings_add(step, command->items[i]);
    strings_add_options(step, program, options);
}

void layout_add_llvm_options(const struct layout *layout, const struct job *job,
                             struct strings *words)
{
    (void)job;
    for (size_t i = 0; i < layout->llvm.count; i++)
        tool_add_option(layout->plan->tool.kind, layout->llvm.items[i], words);
}

char *layout_path(const struct layout *layout, const char *name)
{
    const struct invocation_request *request = layout->request;
    return path_join(
        request->scratch_for_compiler ? request->scratch_for_compiler : request->scratch, name);
}

void layout_make_folder(const struct layout *layout, const char *name)
{
    char *path = path_join(layout->request->scratch, name);
    mkdir(path, 0700); /* if it fails, so does the tool that writes there, with the cause */
    free(path);
}

char *layout_remark_path(const struct layout *layout, const struct job *job)
{
    if (layout->invocation->remark_pipe)
        return layout_path(layout, layout->invocation->remark_pipe);
    char *name = string_format("remarks.%06td", job - layout->plan->jobs);
    char *path = layout_path(layout, name);
    free(name);
    return path;
}

static void add_real_output(struct layout *layout, const char *output)
{
    struct invocation *invocation = layout->invocation;
    if (strcmp(output, "-") != 0) {
        char *path = path_join(layout->plan->recording.folder, job_path(layout->plan, output));
        strings_add(&invocation->outputs, path);
        free(path);
    } else if (!invocation->stdout_file) {
        invocation->stdout_file = string_copy("standard-output");
        strings_add(&invocation->outputs, invocation->stdout_file);
    }
}

void layout_add_real_outputs(struct layout *layout)
{
    const struct plan *plan = layout->plan;
    for (size_t i = 0; i < plan->job_count; i++) {
        const struct job *job = &plan->jobs[i];
        if (job->output && !job->intermediate)
            add_real_output(layout, job->output);
        if (job->companion && !job->intermediate)
            add_real_output(layout, job->companion);
    }
}

bool layout_real_job(struct layout *layout, struct error *error)
{
    (void)error;
    const struct job *job = &layout->plan->jobs[0];
    struct strings options = {0};
    if (!job->idle)
        job->dialect->add_options(layout, job, &options);
    layout_add_command(layout, &options);
    strings_release(&options);
    layout_add_real_outputs(layout);
    return true;
}

/* The name in scratch of a file that a job writes. Base names can end up in an output, so a
 * linker's files keep theirs, in folders, and an intermediate does where it can. */
static char *scratch_name(const struct plan *plan, const struct job *job, const char *path)
{
    const char *base = path_base(path);
    if (job->dialect->links)
        return string_format("%s/%s", path == job->output ? "linked" : "link-other", base);
    bool plain = job->intermediate && path == job->output && strchr(base, '.');
    for (const struct job *other = plan->jobs; plain && other < job; other++)
        plain = !other->output || strcmp(path_base(other->output), base) != 0;
    if (plain)
        return string_copy(base);
    /* The end of a long name is kept, for its extension. */
    size_t length = strlen(base);
    return string_format("%s%td-%s", path == job->output ? "output" : "other", job - plan->jobs,
                         length > 200 ? base + length - 200 : base);
}

/* Adds a word of `prefix_length` bytes of `prefix`, then the scratch path for the job's file. */
static void add_moved(const struct layout *layout, const struct job *job, const char *path,
                      const char *prefix, size_t prefix_length, struct strings *step)
{
    char *name = scratch_name(layout->plan, job, path);
    char *moved = layout_path(layout, name);
    strings_add_format(step, "%.*s%s", (int)prefix_length, prefix, moved);
    free(moved);
    free(name);
}

static const struct job *find_writer(const struct plan *plan, const struct job *reader,
                                     const struct option *option)
{
    for (const struct job *job = reader; !option->name && job-- > plan->jobs;)
        if (job->intermediate && strcmp(job->output, option->value) == 0)
            return job;
    return NULL;
}

static void add_side_option(const struct layout *layout, const struct job *job,
                            const struct option *option, struct strings *step)
{
    if (option->effect == EFFECT_OUTPUT || option->effect == EFFECT_DROPPED ||
        option->effect == EFFECT_SETTING || option->effect == EFFECT_REMARKS)
        return;
    const struct job *writer = find_writer(layout->plan, job, option);
    const char *last = job->words.items[option->first + option->count - 1];
    if (option->count > 1)
        strings_add(step, job->words.items[option->first]);
    if (writer)
        add_moved(layout, writer, writer->output, "", 0, step);
    else if (option->value &&
             (option->effect == EFFECT_COMPANION || option->effect == EFFECT_MOVED))
        add_moved(layout, job, option->value, last, (size_t)(option->value - last), step);
    else
        strings_add(step, last);
}

static void add_side_output(struct layout *layout, const struct job *job, const char *path)
{
    if (!path || job->intermediate)
        return;
    char *name = scratch_name(layout->plan, job, path);
    strings_add(&layout->invocation->outputs, name);
    free(name);
}

static void add_namer_options(const struct plan *plan, struct strings *step)
{
    strings_add(step, "-debug-info-kind=constructor");
    /* Stopping once registers are allocated wins back what the debug information costs. */
    if (plan->job_count > 1 || plan_mentions(plan, "-stop-") || plan_mentions(plan, "ipra"))
        return;
    for (size_t i = 0; i < step->count; i++) {
        if (strcmp(step->items[i], "-emit-obj") == 0) {
            strings_remove(step, i);
            strings_split(step, "-emit-codegen-only -mllvm -stop-before=prologepilog", NULL);
            return;
        }
    }
}

bool layout_side_jobs(struct layout *layout, struct error *error)
{
    (void)error;
    const struct plan *plan = layout->plan;
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        struct strings *step = layout_add_step(layout, job->words.items[0]);
        struct option option = {0};
        bool more;
        while ((more = option_next(job->dialect->rules, &job->words, &option)) &&
               !option_is(&option, ""))
            add_side_option(layout, job, &option, step);
        if (job->dialect->links) {
            layout_make_folder(layout, "linked");
            layout_make_folder(layout, "link-other");
        }
        const char *prefix = job->dialect->output_prefix ? job->dialect->output_prefix : "";
        if (job->output && !*prefix)
            strings_add(step, "-o");
        if (job->output)
            add_moved(layout, job, job->output, prefix, strlen(prefix), step);
        strings_add_all(step, &job->side_words);
        if (!job->idle)
            job->dialect->add_options(layout, job, step);
        /* Also in an idle job, which may make the IR that a later one compiles. */
        if (layout->request->role == ROLE_NAMER && job->lacks_variables)
            add_namer_options(plan, step);
        /* Every word after "--" is an input. */
        for (size_t i = option.first; more && i < job->words.count; i++)
            strings_add(step, job->words.items[i]);
        add_side_output(layout, job, job->output);
        add_side_output(layout, job, job->companion);
    }
    return true;
}
