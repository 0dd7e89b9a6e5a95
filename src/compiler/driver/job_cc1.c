/* The jobs of clang's own program: `clang -cc1` and `clang -cc1as`. */
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "mlgodb/base/text.h"

static const struct option_rule cc1_rules[] = {
    {"o", FORM_VALUE, EFFECT_OUTPUT},
    {"split-dwarf-output", FORM_VALUE, EFFECT_COMPANION},
    {"mllvm", FORM_VALUE, EFFECT_LLVM},

    {"opt-record-file", FORM_VALUE, EFFECT_REMARKS},
    {"opt-record-format", FORM_VALUE, EFFECT_REMARKS},
    {"opt-record-passes", FORM_VALUE, EFFECT_REMARKS},

    {"coverage-notes-file", FORM_VALUE, EFFECT_MOVED},
    {"fmodule-output", FORM_FLAG, EFFECT_MOVED},
    {"fmodules-cache-path", FORM_FLAG, EFFECT_MOVED},
    {"fthin-link-bitcode", FORM_FLAG, EFFECT_MOVED},
    {"stack-usage-file", FORM_VALUE, EFFECT_MOVED},

    {"as-secure-log-file", FORM_VALUE, EFFECT_MOVED},
    {"dependency-dot", FORM_VALUE, EFFECT_DROPPED},
    {"dependency-file", FORM_VALUE, EFFECT_DROPPED},
    {"diagnostic-log-file", FORM_VALUE, EFFECT_DROPPED},
    {"ftime-trace", FORM_FLAG, EFFECT_DROPPED},
    {"header-include-file", FORM_VALUE, EFFECT_DROPPED},
    {"header-include-filtering", FORM_FLAG, EFFECT_SETTING},
    {"header-include-format", FORM_FLAG, EFFECT_SETTING},
    {"index-store-path", FORM_VALUE, EFFECT_DROPPED},
    {"module-dependency-dir", FORM_VALUE, EFFECT_DROPPED},
    {"save-temps", FORM_FLAG, EFFECT_SETTING},
    {"serialize-diagnostic-file", FORM_VALUE, EFFECT_DROPPED},
    {"stats-file", FORM_FLAG, EFFECT_DROPPED},
    {"stats-file-append", FORM_FLAG, EFFECT_SETTING},

    {"dump-minimization-hints", FORM_FLAG, EFFECT_REFUSED},
    {"emit-symbol-graph", FORM_FLAG, EFFECT_REFUSED},
    {"fixit", FORM_FLAG, EFFECT_REFUSED},

    /* These only put a name in the output, or in the program that it becomes. */
    {"D", FORM_JOINED, EFFECT_NONE},
    {"MT", FORM_VALUE, EFFECT_NONE},
    {"R", FORM_JOINED, EFFECT_NONE},
    {"U", FORM_JOINED, EFFECT_NONE},
    {"W", FORM_JOINED, EFFECT_NONE},
    {"I", FORM_JOINED, EFFECT_NONE},
    {"coverage-data-file", FORM_VALUE, EFFECT_NONE},
    {"dumpdir", FORM_VALUE, EFFECT_NONE},
    {"dwarf-debug-flags", FORM_VALUE, EFFECT_NONE},
    {"fcoverage-compilation-dir", FORM_VALUE, EFFECT_NONE},
    {"fdebug-compilation-dir", FORM_VALUE, EFFECT_NONE},
    {"ffile-compilation-dir", FORM_VALUE, EFFECT_NONE},
    {"fprofile-instrument-path", FORM_FLAG, EFFECT_NONE},
    {"main-file-name", FORM_VALUE, EFFECT_NONE},
    {"object-file-name", FORM_VALUE, EFFECT_NONE},
    {"record-command-line", FORM_VALUE, EFFECT_NONE},
    {"resource-dir", FORM_VALUE, EFFECT_NONE},
    {"split-dwarf-file", FORM_VALUE, EFFECT_NONE},
    {"target-feature", FORM_VALUE, EFFECT_NONE},
    {"triple", FORM_VALUE, EFFECT_NONE},
    {"working-directory", FORM_VALUE, EFFECT_NONE},
    {"x", FORM_VALUE, EFFECT_NONE},

    {"fmodule-file", FORM_FLAG, EFFECT_INPUT},
    {"fmodule-map-file", FORM_FLAG, EFFECT_INPUT},
    {"fprofile-remapping-file", FORM_FLAG, EFFECT_INPUT},
    {"frandomize-layout-seed-file", FORM_FLAG, EFFECT_INPUT},
    {"imacros", FORM_VALUE, EFFECT_INPUT},
    {"include", FORM_VALUE, EFFECT_INPUT},
    {"include-pch", FORM_VALUE, EFFECT_INPUT},
    {"ivfsoverlay", FORM_VALUE, EFFECT_INPUT},
    {"mlink-bitcode-file", FORM_VALUE, EFFECT_INPUT},
    {"plugin-arg-unsafe-buffers", FORM_VALUE, EFFECT_INPUT},
    {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

/* What cc1 makes, by the last of these options. Without one it only checks the syntax. */
static const struct action {
    const char *name;
    const char *extension; /* NULL if it generates no code */
    bool has_back_end;
} actions[] = {
    {"fsyntax-only", NULL, false}, {"E", NULL, false},
    {"emit-obj", ".o", true},      {"S", ".s", true},
    {"emit-llvm", ".ll", false},   {"emit-llvm-bc", ".bc", false},
    {"emit-llvm-only", "", false}, {"emit-codegen-only", "", true},
};

static void add_remarks(const struct layout *layout, const struct job *job, struct strings *words)
{
    bool side = layout->request->role != ROLE_REAL;
    /* A record makes clang track locations, so one is kept wherever the user's build has one. */
    bool has_file = layout->remark_passes || (side && job->has_own_remarks);
    if (has_file) {
        char *path =
            layout->remark_passes ? layout_remark_path(layout, job) : string_copy("/dev/null");
        strings_add(words, "-opt-record-file");
        strings_add(words, path);
        free(path);
    }
    /* So does a filter, which alone has no remark made. */
    if (has_file || layout->tracks_locations) {
        strings_add(words, "-opt-record-passes");
        strings_add(words, layout->remark_passes ? layout->remark_passes : "none");
    }
}

static void add_options(const struct layout *layout, const struct job *job, struct strings *words)
{
    bool side = layout->request->role != ROLE_REAL;
    for (size_t i = 0; i < layout->llvm.count; i++)
        tool_add_option(TOOL_CLANG, layout->llvm.items[i], words);
    layout_add_plugin(layout, &layout->plan->plugin, TOOL_CLANG, words);
    add_remarks(layout, job, words);
    layout_add_frames(layout, words);
    if (side)
        strings_add(words, "-fno-temp-file");
    if (!side && (layout->is_plain || job_find(job, "header-include-file", NULL)))
        return;
    char *list = layout_path(layout, INCLUDED_FILES);
    strings_add(words, "-header-include-file");
    strings_add(words, list);
    free(list);
    /* This option also puts system headers in the user's dependency file. */
    if (side || !job->omits_system_headers)
        strings_add(words, "-sys-header-deps");
}

const struct dialect dialect_cc1 = {.rules = cc1_rules, .add_options = add_options};
const struct dialect dialect_cc1as = {.rules = cc1_rules};

static bool has_any(const struct job *job, const char *const *names)
{
    while (*names && !job_find(job, *names, NULL))
        names++;
    return *names != NULL;
}

static void judge_advisors(struct plan *plan, struct job *job, const struct action *action,
                           bool optimises)
{
    bool wants_allocator = plan_advises(plan, STAGE_ALLOCATOR);
    const char *triple = "";
    job_find(job, "triple", &triple);
    if (strcmp(action->name, "E") == 0)
        job->idle = "the command only preprocesses (-E)";
    else if (!action->extension)
        job->idle = "the command generates no code, as with -fsyntax-only";
    else if (!optimises)
        job->idle = "the compile does not optimise (-O0); try -Oz or -O2";
    else if (has_any(job,
                     (const char *const[]){"disable-llvm-passes", "disable-llvm-optzns", NULL}) &&
             !(wants_allocator && action->has_back_end))
        job->idle = "-disable-llvm-passes turns the optimiser off";
    else if (wants_allocator && !plan_advises(plan, STAGE_INLINER) && !action->has_back_end)
        job->hint = "the output is IR (-emit-llvm or -flto), so no registers are allocated";
    else if (wants_allocator && !plan_advises(plan, STAGE_INLINER) &&
             text_starts_with(triple, "wasm"))
        job->hint = "WebAssembly has no register allocator";
}

/* Whether the output holds the command, a scratch path or the time, and so differs in every run. */
static bool output_varies(const struct job *job, bool holds_ir)
{
    static const char *const always[] = {"dwarf-debug-flags", "dwarf-ext-refs",
                                         "mincremental-linker-compatible", "record-command-line",
                                         NULL};
    const char *embedded = "off";
    job_find(job, "fembed-bitcode", &embedded);
    return has_any(job, always) ||
           (strcmp(embedded, "off") != 0 && strcmp(embedded, "bitcode") != 0) ||
           (job_find(job, "gcodeview", NULL) &&
            !job_find(job, "gno-codeview-command-line", NULL)) ||
           (job_find(job, "save-temps", NULL) && job_find(job, "debug-info-kind", NULL)) ||
           (holds_ir && job_find(job, "coverage-notes-file", NULL));
}

static void judge_output(struct job *job, const struct action *action)
{
    /* Remarks make clang track source locations, which show in IR and through these features. */
    static const char *const locating[] = {
        "fembed-bitcode", "fopenmp",          "fpseudo-probe-for-profiling",
        "fsanitize",      "stack-usage-file", NULL};
    static const char *const listing[] = {"H", "dependency-file", "show-includes", NULL};
    const char *triple = "";
    job_find(job, "triple", &triple);
    bool holds_ir = !action->has_back_end || job_find(job, "ffat-lto-objects", NULL);
    bool shows_locations = holds_ir || strcmp(action->name, "emit-obj") != 0 ||
                           text_starts_with(triple, "wasm") || has_any(job, locating);
    job->embeds_flags = output_varies(job, holds_ir && action->extension);
    job->remarks_change_output = shows_locations && !job->has_own_remarks;
    job->omits_system_headers = has_any(job, listing) && !job_find(job, "sys-header-deps", NULL);
}

static bool lacks_variables(const struct job *job)
{
    const char *kind = "line";
    job_find(job, "debug-info-kind", &kind);
    for (size_t i = 1; i + 1 < job->words.count; i++)
        if (!strcmp(job->words.items[i], "-x") && !strcmp(job->words.items[i + 1], "ir"))
            return false;
    return text_starts_with(kind, "line");
}

struct job *job_add_cc1(struct plan *plan, const struct strings *words)
{
    struct job *job = job_add(plan, &dialect_cc1, words);
    const struct action *action = &actions[0];
    const char *input = NULL;
    bool optimises = false;
    const char *folder = NULL;
    if (job_find(job, "working-directory", &folder))
        plan->working_folder = plan_text(plan, "%s", folder);
    for (struct option option = {0}; option_next(cc1_rules, &job->words, &option);) {
        bool follows_language = option.first > 2 && !strcmp(words->items[option.first - 2], "-x");
        if (!option.name && (follows_language || job_is_file(plan, job_path(plan, option.value))))
            input = option.value;
        else if (option.name && option.name[0] == 'O')
            optimises = strcmp(option.name, "O0") != 0;
        for (size_t i = 0; i < COUNT_OF(actions); i++)
            if (option_is(&option, actions[i].name))
                action = &actions[i];
    }
    if (!input && action->extension && !job_find(job, "ivfsoverlay", NULL))
        job_reads_stdin(plan);
    if (input && strcmp(input, "-") == 0)
        input = NULL;
    if (!job->output && action->extension && *action->extension)
        job->output = input ? job_output_name(plan, input, action->extension, true) : "-";
    judge_advisors(plan, job, action, optimises);
    judge_output(job, action);
    job->ends_in_ir = !action->has_back_end;
    job->lacks_variables = action->extension && lacks_variables(job);
    return job;
}
