/* A linker's job, and ld.lld as a command of its own. lld compiles the bitcode among its inputs. */
#include <stdlib.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/object.h"

static const struct option_rule linker_rules[] = {
    {"o", FORM_VALUE, EFFECT_OUTPUT},
    {"output", FORM_VALUE, EFFECT_OUTPUT},
    {"mllvm", FORM_VALUE, EFFECT_LLVM},

    {"opt-remarks-filename", FORM_VALUE, EFFECT_REMARKS},
    {"opt-remarks-format", FORM_VALUE, EFFECT_REMARKS},
    {"opt-remarks-hotness-threshold", FORM_VALUE, EFFECT_REMARKS},
    {"opt-remarks-passes", FORM_VALUE, EFFECT_REMARKS},
    {"plugin-opt=opt-remarks-filename", FORM_FLAG, EFFECT_REMARKS},
    {"plugin-opt=opt-remarks-format", FORM_FLAG, EFFECT_REMARKS},
    {"plugin-opt=opt-remarks-hotness-threshold", FORM_FLAG, EFFECT_REMARKS},
    {"plugin-opt=opt-remarks-passes", FORM_FLAG, EFFECT_REMARKS},

    {"Map", FORM_VALUE, EFFECT_DROPPED},
    {"dependency-file", FORM_VALUE, EFFECT_DROPPED},
    {"lto-obj-path", FORM_FLAG, EFFECT_DROPPED},
    {"out-implib", FORM_VALUE, EFFECT_DROPPED},
    {"plugin-opt=cache-dir", FORM_FLAG, EFFECT_DROPPED},
    {"plugin-opt=obj-path", FORM_FLAG, EFFECT_DROPPED},
    {"plugin-opt=save-temps", FORM_FLAG, EFFECT_SETTING},
    {"plugin-opt=stats-file", FORM_FLAG, EFFECT_DROPPED},
    {"print-archive-stats", FORM_FLAG, EFFECT_DROPPED},
    {"print-gc-sections", FORM_FLAG, EFFECT_DROPPED},
    {"print-symbol-order", FORM_VALUE, EFFECT_DROPPED},
    {"reproduce", FORM_VALUE, EFFECT_DROPPED},
    {"save-temps", FORM_FLAG, EFFECT_SETTING},
    {"thinlto-cache-dir", FORM_FLAG, EFFECT_DROPPED},
    {"thinlto-cache-policy", FORM_VALUE, EFFECT_SETTING},
    {"time-trace", FORM_FLAG, EFFECT_DROPPED},
    {"time-trace-file", FORM_FLAG, EFFECT_DROPPED},
    {"why-extract", FORM_FLAG, EFFECT_DROPPED},

    /* The names of split debug files are part of the output. */
    {"plugin-opt=dwo_dir", FORM_FLAG, EFFECT_REFUSED},
    {"plugin-opt=thinlto-emit-imports-files", FORM_FLAG, EFFECT_REFUSED},
    {"plugin-opt=thinlto-index-only", FORM_FLAG, EFFECT_REFUSED},
    {"thinlto-distributor", FORM_FLAG, EFFECT_REFUSED},
    {"thinlto-emit-imports-files", FORM_FLAG, EFFECT_REFUSED},
    {"thinlto-emit-index-files", FORM_FLAG, EFFECT_REFUSED},
    {"thinlto-index-only", FORM_FLAG, EFFECT_REFUSED},
    /* These belong to the linkers for Mach-O and Windows. */
    {"cache_path_lto", FORM_VALUE, EFFECT_REFUSED},
    {"dependency_info", FORM_VALUE, EFFECT_REFUSED},
    {"map", FORM_VALUE, EFFECT_REFUSED},
    {"object_path_lto", FORM_VALUE, EFFECT_REFUSED},
    {"out:", FORM_JOINED, EFFECT_REFUSED},
    {"pdb", FORM_VALUE, EFFECT_REFUSED},

    {"call-graph-ordering-file", FORM_VALUE, EFFECT_INPUT},
    {"lto-cs-profile-file", FORM_FLAG, EFFECT_INPUT},
    {"retain-symbols-file", FORM_VALUE, EFFECT_INPUT},
    {"symbol-ordering-file", FORM_VALUE, EFFECT_INPUT},

    {"plugin-opt=lto-partitions", FORM_FLAG, EFFECT_NONE},
    {"plugin-opt=thinlto", FORM_FLAG, EFFECT_NONE},
    {"plugin-opt", FORM_VALUE, EFFECT_LLVM},
    {"lto-partitions", FORM_FLAG, EFFECT_NONE},
    {"soname", FORM_VALUE, EFFECT_NONE},
    {"h", FORM_VALUE, EFFECT_NONE},
    {"L", FORM_JOINED, EFFECT_NONE},
    {"l", FORM_JOINED, EFFECT_NONE},
    {"omagic", FORM_FLAG, EFFECT_NONE},
    {"orphan-handling", FORM_VALUE, EFFECT_NONE},
    {"o", FORM_JOINED, EFFECT_OUTPUT},
    {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

static void add_options(const struct layout *layout, const struct job *job, struct strings *words)
{
    for (size_t i = 0; i < layout->llvm.count; i++)
        tool_add_option(TOOL_LLD, layout->llvm.items[i], words);
    strings_add(words, "--thinlto-jobs=1");
    strings_add(words, "--thinlto-cache-dir=");
    strings_add(words, "--lto-partitions=1");
    if (!layout->remark_passes)
        return;
    char *path = layout_remark_path(layout, job);
    strings_add(words, "--opt-remarks-filename");
    strings_add(words, path);
    strings_add(words, "--opt-remarks-passes");
    strings_add(words, layout->remark_passes);
    free(path);
}

const struct dialect dialect_linker = {.rules = linker_rules, .add_options = add_options};

struct job *job_add_linker(struct plan *plan, const struct strings *words)
{
    struct strings expanded = {0};
    struct strings files = {0};
    options_expand(words, plan->recording.folder, false, &expanded, &files);
    for (size_t i = 0; i < files.count; i++)
        inputs_add_file(&plan->inputs, plan->recording.folder, files.items[i]);
    struct job *job = job_add(plan, &dialect_linker, &expanded);
    job->idle = "the command only links, without link-time optimisation";
    strings_release(&files);
    strings_release(&expanded);
    return job;
}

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
    for (struct option option = {0}; option_next(linker_rules, &job->words, &option);) {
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
    for (struct option option = {0}; option_next(linker_rules, &job->words, &option);) {
        char *archive =
            option_is(&option, "l") && option.value ? find_archive(plan, job, option.value) : NULL;
        if (archive && !strings_contain(archives, archive))
            strings_add(archives, archive);
        free(archive);
    }
}

bool job_links_bitcode(const struct plan *plan, const struct job *job)
{
    for (struct option option = {0}; option_next(linker_rules, &job->words, &option);)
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
        job->hint = "the link had no calls to inline; note that only ThinLTO asks the inliner's "
                    "advisor, and full LTO only the allocator's (--advisor evict)";
    plan_refuse_checkpoints(plan, "lld runs several threads");
    strings_add(&plan->facts.notes, "made the link's back ends serial (--thinlto-jobs=1), since "
                                    "parallel ones would take each other's advice");
    if (job_find(job, "lto-partitions", NULL) || job_find(job, "plugin-opt=lto-partitions", NULL))
        strings_add(&plan->facts.notes, "made code generation serial (--lto-partitions=1)");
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
