/* Links in which lld compiles the bitcode among its inputs, and ld.lld as a command of its own. */
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/object.h"

static bool holds_bitcode(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    bool holds = object_holds_bitcode(path);
    free(path);
    return holds;
}

/* The archive that -lLIBRARY stands for, or NULL: a shared library gives the optimiser nothing to
 * work on. The caller frees it. */
static char *find_archive(const struct plan *plan, const struct job *job, const char *library)
{
    for (struct option option = {0}; option_next(job->dialect->rules, &job->words, &option);) {
        if (!option_is(&option, "L") || !option.value)
            continue;
        char *shared = string_format("%s/lib%s.so", option.value, library);
        bool is_shared = job_is_file(plan, shared) && !job_find(job, "static", NULL);
        free(shared);
        if (is_shared)
            return NULL;
        char *archive = library[0] == ':' ? path_join(option.value, library + 1)
                                          : string_format("%s/lib%s.a", option.value, library);
        if (job_is_file(plan, archive))
            return archive;
        free(archive);
    }
    return NULL;
}

static void list_archives(const struct plan *plan, const struct job *job, struct strings *archives)
{
    for (struct option option = {0}; option_next(job->dialect->rules, &job->words, &option);) {
        char *archive =
            option_is(&option, "l") && option.value ? find_archive(plan, job, option.value) : NULL;
        if (archive && !strings_contain(archives, archive))
            strings_add(archives, archive);
        free(archive);
    }
}

bool job_links_bitcode(const struct plan *plan, const struct job *job)
{
    for (struct option option = {0}; option_next(job->dialect->rules, &job->words, &option);)
        if (option.name ? option_is(&option, "plugin-opt")
                        : holds_bitcode(plan->recording.folder, option.value))
            return true;
    struct strings archives = {0};
    bool found = false;
    list_archives(plan, job, &archives);
    for (size_t i = 0; !found && i < archives.count; i++)
        found = holds_bitcode(plan->recording.folder, archives.items[i]);
    strings_release(&archives);
    return found;
}

void job_optimises_at_link(struct plan *plan, struct job *job)
{
    job->idle = NULL;
    job->remarks_per_module = true;
    if (!job_links_bitcode(plan, job))
        job->hint = "no input is bitcode; compile them with -flto=thin";
    else if (!plan_advises(plan, STAGE_ALLOCATOR) && plan->job_count == 1)
        job->hint = "the link asked about no call ('mlgodb why' says what became of each); only "
                    "ThinLTO asks the inliner's advisor, and full LTO only the allocator's "
                    "(--advisor evict), unless --every-inliner is given";
    plan_refuse_checkpoints(plan, "lld runs several threads");
    strings_add(&plan->facts.notes, "made the link's back ends serial (--thinlto-jobs=1), since "
                                    "parallel ones would take each other's advice");
    const char *partitions = "1";
    for (struct option option = {0}; option_next(job->dialect->rules, &job->words, &option);)
        if (option.value && (option_is(&option, "lto-partitions") ||
                             option_is(&option, "plugin-opt=lto-partitions")))
            partitions = option.value;
    job->partitioned = strcmp(partitions, "1") != 0;
    if (job->partitioned) {
        strings_add(&plan->facts.notes, "made code generation serial (--lto-partitions=1)");
        plan->facts.unlike_baseline = plan_text(
            plan, "lld generates code in one partition under mlgodb, and %s in the plain build",
            partitions);
    }
    if (job_find(job, "thinlto-cache-dir", NULL))
        strings_add(&plan->facts.notes, "turned the ThinLTO cache off, since it skips compiles");
    struct strings archives = {0};
    list_archives(plan, job, &archives);
    for (size_t i = 0; i < archives.count; i++)
        inputs_add_file(&plan->inputs, plan->recording.folder, archives.items[i]);
    strings_release(&archives);
}

static bool understand(struct plan *plan, struct error *error)
{
    (void)error;
    struct job *job = job_add_linker(plan, &plan->words);
    if (!job->output && job_find(job, "version", NULL))
        return true;
    if (!job->output)
        job->output = "a.out";
    /* A thin archive may hold bitcode too, and the options are harmless if none does. */
    job_optimises_at_link(plan, job);
    return true;
}

const struct driver driver_link = {
    .name = "link",
    .understand = understand,
    .lay_out_real = layout_real_job,
    .lay_out_side = layout_side_jobs,
};
