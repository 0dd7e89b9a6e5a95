/* opt and llc, which take LLVM's options as their own. */
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "mlgodb/base/text.h"

static const struct option_rule rules[] = {
    {"o", FORM_VALUE, EFFECT_OUTPUT},
    {"split-dwarf-output", FORM_VALUE, EFFECT_COMPANION},

    {"pass-remarks-filter", FORM_VALUE, EFFECT_REMARKS},
    {"pass-remarks-format", FORM_VALUE, EFFECT_REMARKS},
    {"pass-remarks-hotness-threshold", FORM_VALUE, EFFECT_REMARKS},
    {"pass-remarks-output", FORM_VALUE, EFFECT_REMARKS},

    {"stack-usage-file", FORM_VALUE, EFFECT_MOVED},
    {"thin-link-bitcode-file", FORM_VALUE, EFFECT_MOVED},

    {"info-output-file", FORM_VALUE, EFFECT_DROPPED},
    {"ir-dump-directory", FORM_VALUE, EFFECT_DROPPED},
    {"print-on-crash-path", FORM_VALUE, EFFECT_DROPPED},
    {"save-stats", FORM_FLAG, EFFECT_SETTING},
    {"time-trace", FORM_FLAG, EFFECT_DROPPED},
    {"time-trace-file", FORM_VALUE, EFFECT_DROPPED},

    {"debugify-export", FORM_VALUE, EFFECT_REFUSED},
    {"verify-di-preserve-export", FORM_VALUE, EFFECT_REFUSED},

    {"ml-inliner-ir2vec-vocab-file", FORM_VALUE, EFFECT_INPUT},
    {"pgo-test-profile-file", FORM_VALUE, EFFECT_INPUT},
    {"profile-file", FORM_VALUE, EFFECT_INPUT},
    {"sample-profile-file", FORM_VALUE, EFFECT_INPUT},
    {"summary-file", FORM_VALUE, EFFECT_INPUT},

    {"disable-output", FORM_FLAG, EFFECT_NONE},
    {"filetype", FORM_VALUE, EFFECT_NONE},
    {"p", FORM_VALUE, EFFECT_NONE},
    {"passes", FORM_VALUE, EFFECT_NONE},
    {"split-dwarf-file", FORM_VALUE, EFFECT_NONE},
    {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

static void add_options(const struct layout *layout, const struct job *job, struct strings *words)
{
    strings_add_all(words, &layout->llvm);
    layout_add_plugin(layout, &layout->plan->plugin, layout->plan->tool.kind, words);
    if (!layout->remark_passes)
        return;
    char *path = layout_remark_path(layout, job);
    strings_add_format(words, "-pass-remarks-output=%s", path);
    strings_add_format(words, "-pass-remarks-filter=%s", layout->remark_passes);
    free(path);
}

static const struct dialect dialect = {.rules = rules, .add_options = add_options};

/* Returns the input file, or NULL for standard input. */
static const char *read_input(struct plan *plan, struct job *job)
{
    if (job_find(job, "version", NULL) || job_find(job, "help", NULL)) {
        job->idle = "the command compiles nothing";
        plan_refuse_side_runs(plan, job->idle);
        return NULL;
    }
    for (struct option option = {0}; option_next(rules, &job->words, &option);)
        if (!option.name && job_is_file(plan, option.value))
            return option.value;
    job_reads_stdin(plan);
    return NULL;
}

static bool pipeline_is_advised(const char *passes)
{
    static const char *const advised[] = {"scc-oz-module-inliner", "default<", "thinlto<",
                                          "pre-link<", "inliner-ml-advisor-release"};
    for (size_t i = 0; i < COUNT_OF(advised); i++)
        if (strstr(passes, advised[i]))
            return !strstr(passes, "<O0>");
    return false;
}

static bool has_level(const struct job *job)
{
    for (struct option option = {0}; option_next(rules, &job->words, &option);)
        if (option.name && option.name[0] == 'O' && !option_is(&option, "O0"))
            return true;
    return false;
}

static bool understand_opt(struct plan *plan, struct error *error)
{
    (void)error;
    struct job *job = job_add(plan, &dialect, &plan->words);
    read_input(plan, job);
    job->ends_in_ir = true;
    if (job->idle || job_find(job, "disable-output", NULL))
        job->output = NULL;
    else if (!job->output)
        job->output = "-";
    const char *passes = "";
    if (!job_find(job, "passes", &passes))
        job_find(job, "p", &passes);
    if (strstr(passes, "dot-"))
        plan_refuse_side_runs(plan, "the pass pipeline writes graphs");
    if (!pipeline_is_advised(passes) && !has_level(job) && !plan->recording.every_inliner)
        job->hint = plan_text(plan,
                              "the pass pipeline '%s' ignores the advisor; 'default<Oz>', "
                              "'thinlto<O2>' and 'scc-oz-module-inliner' use it",
                              passes);
    return true;
}

static bool understand_llc(struct plan *plan, struct error *error)
{
    (void)error;
    struct job *job = job_add(plan, &dialect, &plan->words);
    const char *input = read_input(plan, job);
    const char *type = "asm";
    const char *allocator = "greedy";
    job_find(job, "filetype", &type);
    job_find(job, "regalloc", &allocator);
    plan_default_to(plan, STAGE_ALLOCATOR);
    if (!job->output && !job->idle && strcmp(type, "null") != 0) {
        const char *extension = strcmp(type, "obj") == 0 ? ".o" : ".s";
        if (!input)
            job->output = "-";
        else if (text_ends_with(input, ".ll") || text_ends_with(input, ".bc") ||
                 text_ends_with(input, ".mir"))
            job->output = job_output_name(plan, input, extension, true);
        else
            job->output = plan_text(plan, "%s%s", input, extension);
    }
    if (job_find(job, "O0", NULL))
        job->hint = "the compile does not optimise (-O0); try -O2";
    else if (strcmp(allocator, "greedy") != 0)
        job->hint = "only the greedy register allocator has advisors";
    return true;
}

const struct driver driver_opt = {
    .name = "opt",
    .understand = understand_opt,
    .lay_out_real = layout_real_job,
    .lay_out_side = layout_side_jobs,
};

const struct driver driver_llc = {
    .name = "llc",
    .understand = understand_llc,
    .lay_out_real = layout_real_job,
    .lay_out_side = layout_side_jobs,
};
