/* clang's driver, whose jobs come from `-###`, and `clang -cc1`, which is its own job. */
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "dry_run.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

bool words_are_cc1(const struct strings *words)
{
    return words->count > 1 && strcmp(words->items[1], "-cc1") == 0;
}

static bool is_linker(const char *program)
{
    const char *name = path_base(program);
    return strstr(name, "lld") || strstr(name, "-ld") || text_starts_with(name, "ld") ||
           strstr(name, "mold");
}

static void add_link(struct plan *plan, const struct strings *words)
{
    struct job *job = job_add_linker(plan, words);
    if (!job_links_bitcode(plan, job))
        return;
    if (!plan_examine_tool(plan, words->items[0], &plan->linker, NULL) ||
        plan->linker.kind != TOOL_LLD) {
        tool_release(&plan->linker);
        job->idle = "link-time optimisation is followed only through lld for ELF; add -fuse-ld=lld";
        return;
    }
    plan->facts.driver = driver_link.name;
    bool is_full = job_find(job, "plugin-opt", NULL) && !job_find(job, "plugin-opt=thinlto", NULL);
    if (is_full && plan->job_count == 1 && !plan->recording.every_inliner)
        plan_default_to(plan, STAGE_ALLOCATOR);
    job_optimises_at_link(plan, job);
}

/* Under -fembed-bitcode the back end is a job of its own, which gets no -mllvm or -Xclang. */
static void check_reach(struct plan *plan, struct job *job)
{
    if (!job_find(job, "fembed-bitcode", NULL) || !job_find(job, "disable-llvm-passes", NULL) ||
        job->ends_in_ir || job->idle)
        return;
    job->idle = "under -fembed-bitcode clang passes no options to its back end, so the register "
                "allocator cannot be advised";
    if (job > plan->jobs && job[-1].hint)
        job[-1].hint = job->idle;
    else if (!strings_contain(&plan->facts.notes, job->idle))
        strings_add(&plan->facts.notes, job->idle);
}

static void add_job(struct plan *plan, const struct strings *words)
{
    const char *name = path_base(words->items[0]);
    if (words_are_cc1(words)) {
        struct strings expanded = {0};
        plan_expand(plan, words, QUOTING_GNU, &expanded);
        check_reach(plan, job_add_cc1(plan, &expanded));
        strings_release(&expanded);
    } else if (is_linker(name)) {
        add_link(plan, words);
    } else {
        bool is_integrated = strings_contain(words, "-cc1as");
        struct strings expanded = {0};
        plan_expand(plan, words, QUOTING_GNU, &expanded);
        struct job *job =
            job_add(plan, is_integrated ? &dialect_cc1as : &dialect_assembler, &expanded);
        strings_release(&expanded);
        job->idle = "the command only assembles";
        if (!is_integrated && strcmp(name, "as") != 0 && !text_ends_with(name, "-as")) {
            job->idle = plan_text(plan, "the command only runs %s", name);
            plan_refuse_side_runs(plan, plan_text(plan, "the outputs of %s are not known", name));
        }
    }
}

/* A job is a line of quoted words, which may hold newlines of their own. */
static void read_jobs(struct plan *plan, const char *text)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        if (text_starts_with(text, " \"")) {
            bool quoted = false;
            for (length = 0; text[length] && (quoted || text[length] != '\n'); length++) {
                if (text[length] == '\\' && text[length + 1])
                    length++;
                else if (text[length] == '"')
                    quoted = !quoted;
            }
            struct strings words = {0};
            response_split(text, length, &words);
            add_job(plan, &words);
            strings_release(&words);
        }
        text += length + (text[length] == '\n');
    }
}

static void read_complaint(struct plan *plan, const struct capture *answer)
{
    static const char mark[] = "error: ";
    const char *printed = buffer_text(&answer->err);
    const char *found = answer->status ? strstr(printed, mark) : NULL;
    /* A launcher may have failed, or be waiting for the real run. */
    if (!found && answer->status && plan->tool.direct) {
        const char *cause = answer->timed_out ? "it timed out" : printed;
        plan_refuse_side_runs(plan, plan_text(plan, "clang did not list its jobs (status %d): %.*s",
                                              answer->status, (int)strcspn(cause, "\n"), cause));
    }
    if (!found)
        return;
    found += strlen(mark);
    plan_refuse_side_runs(
        plan, plan_text(plan, "clang rejects the command: %.*s", (int)strcspn(found, "\n"), found));
}

static bool ask_for_jobs(struct plan *plan, struct inquiry *inquiry, struct error *error)
{
    const struct capture *answer = dry_run_ask(plan, inquiry, error);
    if (!answer)
        return false;
    jobs_release(plan);
    plan->jobs_are_guessed = false;
    read_complaint(plan, answer);
    read_jobs(plan, buffer_text(&answer->err));
    if (!plan->tool.direct && !plan->job_count && !dry_run_answered(answer))
        plan_make_opaque(plan, answer->timed_out ? "-### (it timed out)" : "-###");
    return true;
}

static bool understand(struct plan *plan, struct error *error)
{
    if (words_are_cc1(&plan->words)) {
        job_add_cc1(plan, &plan->words);
        return true;
    }
    /* The namer will need the jobs, and by then the real run may hold a launcher's lock. */
    bool asks_now = plan->side_launcher.count && plan_advises(plan, STAGE_ALLOCATOR);
    if (!asks_now && !dry_run_has_hidden_options(plan) && !dry_run_has_logs(plan) &&
        job_guess_cc1(plan))
        return true;
    if (plan->tool.direct || plan->tool.probed || dry_run_is_known(plan))
        return ask_for_jobs(plan, plan->inquiry, error);
    plan_make_opaque(plan, "-###");
    return true;
}

/* The driver hands the same options to every cc1, so they must suit all that can be advised. */
static void add_cc1_options(const struct layout *layout, struct strings *step)
{
    const struct plan *plan = layout->plan;
    const struct job *job = plan->jobs;
    while (job < plan->jobs + plan->job_count && (job->idle || job->dialect != &dialect_cc1))
        job++;
    if (job == plan->jobs + plan->job_count)
        return;
    struct strings options = {0};
    dialect_cc1.add_options(layout, job, &options);
    /* The driver's own -mllvm comes last, so it wins, but it is refused beside this option. */
    bool takes_llvm = !plan_mentions(plan, "-fembed-bitcode");
    for (size_t i = 0; i < options.count; i++) {
        bool is_llvm = takes_llvm && strcmp(options.items[i], "-mllvm") == 0;
        strings_add(step, is_llvm ? options.items[i++] : "-Xclang");
        strings_add(step, options.items[i]);
    }
    strings_release(&options);
}

static void add_linker_options(const struct layout *layout, struct strings *step)
{
    const struct plan *plan = layout->plan;
    const struct job *job = plan->job_count ? &plan->jobs[plan->job_count - 1] : NULL;
    if (!job || job->idle || job->dialect != &dialect_linker)
        return;
    struct strings options = {0};
    dialect_linker.add_options(layout, job, &options);
    for (size_t i = 0; i < options.count; i++) {
        strings_add(step, "-Xlinker");
        strings_add(step, options.items[i]);
    }
    strings_release(&options);
}

static bool lay_out_real(struct layout *layout, struct error *error)
{
    if (words_are_cc1(&layout->plan->words))
        return layout_real_job(layout, error);
    struct strings options = {0};
    add_cc1_options(layout, &options);
    add_linker_options(layout, &options);
    layout_add_command(layout, &options);
    strings_add_all(&layout->invocation->added, &options);
    strings_release(&options);
    layout_add_real_outputs(layout);
    return true;
}

static bool lay_out_side(struct layout *layout, struct error *error)
{
    struct plan *plan = layout->plan;
    if (plan->jobs_are_guessed && !ask_for_jobs(plan, layout->request->inquiry, error))
        return false;
    if (!plan->job_count)
        plan_refuse_side_runs(plan, "clang rejects the command");
    if (plan->facts.no_side_runs)
        return FAIL(error, "the compile cannot be repeated: %s", plan->facts.no_side_runs);
    return layout_side_jobs(layout, error);
}

/* One path a line, with backslashes before quotes and backslashes. */
static void collect_inputs(struct plan *plan, char *list)
{
    for (char *line; (line = strsep(&list, "\n")) && list;) {
        char *to = line;
        for (const char *from = line; *from; from++)
            *to++ = *(*from == '\\' && from[1] ? ++from : from);
        *to = '\0';
        job_add_input(plan, line);
    }
}

const struct driver driver_clang = {
    .name = "clang",
    .understand = understand,
    .lay_out_real = lay_out_real,
    .lay_out_side = lay_out_side,
    .collect_inputs = collect_inputs,
};
