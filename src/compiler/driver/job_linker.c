/* The jobs of linkers: GNU's family, which includes wasm-ld, and those for Mach-O and COFF. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/trace/packed.h"

static const struct option_rule gnu_rules[] = {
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

    /* With these, lld adds an object to the link even where no module needs one. */
    {"lto-obj-path", FORM_FLAG, EFFECT_MOVED},
    {"plugin-opt=obj-path", FORM_FLAG, EFFECT_MOVED},
    {"base-file", FORM_VALUE, EFFECT_DROPPED},
    {"output-def", FORM_VALUE, EFFECT_DROPPED},
    {"print-symbol-counts", FORM_VALUE, EFFECT_DROPPED},
    {"Map", FORM_VALUE, EFFECT_DROPPED},
    {"dependency-file", FORM_VALUE, EFFECT_DROPPED},
    {"out-implib", FORM_VALUE, EFFECT_DROPPED},
    {"plugin-opt=cache-dir", FORM_FLAG, EFFECT_DROPPED},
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
    /* So is the name of a database of symbols for Windows. */
    {"pdb", FORM_VALUE, EFFECT_REFUSED},

    {"version-script", FORM_VALUE, EFFECT_INPUT},
    {"call-graph-ordering-file", FORM_VALUE, EFFECT_INPUT},
    {"lto-cs-profile-file", FORM_FLAG, EFFECT_INPUT},
    {"retain-symbols-file", FORM_VALUE, EFFECT_INPUT},
    {"symbol-ordering-file", FORM_VALUE, EFFECT_INPUT},

    {"plugin-opt=lto-partitions", FORM_FLAG, EFFECT_NONE},
    {"plugin-opt=thinlto", FORM_FLAG, EFFECT_NONE},
    {"plugin-opt", FORM_VALUE, EFFECT_LLVM},
    {"lto-partitions", FORM_FLAG, EFFECT_NONE},
    {"m", FORM_VALUE, EFFECT_NONE},
    {"soname", FORM_VALUE, EFFECT_NONE},
    {"h", FORM_VALUE, EFFECT_NONE},
    {"L", FORM_JOINED, EFFECT_NONE},
    {"l", FORM_JOINED, EFFECT_NONE},
    {"omagic", FORM_FLAG, EFFECT_NONE},
    {"orphan-handling", FORM_VALUE, EFFECT_NONE},
    {"o", FORM_JOINED, EFFECT_OUTPUT},
    {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

static const char gnu_harmless[] =
    " Bdynamic Bstatic Bsymbolic Bsymbolic-functions E EB EL O S T X ( ) allow-multiple-definition "
    "allow-shlib-undefined allow-undefined as-needed build-id color-diagnostics "
    "compress-debug-sections defsym disable-new-dtags discard-all discard-locals dynamic-linker "
    "dynamic-list e eh-frame-hdr emit-relocs enable-auto-image-base enable-new-dtags end-group "
    "end-lib entry exclude-libs export export-all export-all-symbols export-dynamic "
    "export-dynamic-symbol fat-lto-objects fatal-warnings fix-cortex-a53-843419 gc-sections "
    "gdb-index hash-style icf image-base nostdlib pack-dyn-relocs pie plugin pop-state push-state "
    "r "
    "relax rpath rpath-link s script shared sort-common sort-section start-group start-lib static "
    "strip-all strip-debug subsystem sysroot thinlto-jobs threads u undefined undefined-version "
    "unresolved-symbols whole-archive wrap x z ";

static const struct option_rule mach_o_rules[] = {
    {"o", FORM_VALUE, EFFECT_OUTPUT},
    {"mllvm", FORM_VALUE, EFFECT_LLVM},
    {"object_path_lto", FORM_VALUE, EFFECT_MOVED},
    {"cache_path_lto", FORM_VALUE, EFFECT_DROPPED},
    {"dependency_info", FORM_VALUE, EFFECT_DROPPED},
    {"map", FORM_VALUE, EFFECT_DROPPED},
    {"reproduce", FORM_VALUE, EFFECT_DROPPED},
    {"time-trace", FORM_FLAG, EFFECT_DROPPED},
    {"save-temps", FORM_FLAG, EFFECT_SETTING},
    {"thinlto-index-only", FORM_FLAG, EFFECT_REFUSED},
    {"final_output", FORM_VALUE, EFFECT_NONE},
    {"install_name", FORM_VALUE, EFFECT_NONE},
    {"L", FORM_JOINED, EFFECT_NONE},
    {"l", FORM_JOINED, EFFECT_NONE},
    {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

static const char mach_o_harmless[] =
    " ObjC all_load arch bundle compatibility_version current_version dead_strip demangle dylib "
    "dynamic e exported_symbol exported_symbols_list filelist force_load framework icf "
    "macosx_version_min order_file pie platform_version rpath syslibroot u undefined ";

static const struct option_rule coff_rules[] = {
    {"out:", FORM_JOINED, EFFECT_OUTPUT},
    {"mllvm:", FORM_JOINED, EFFECT_LLVM},
    {"lto-obj-path:", FORM_JOINED, EFFECT_MOVED},
    {"manifestfile:", FORM_JOINED, EFFECT_MOVED},
    {"pdb:", FORM_JOINED, EFFECT_MOVED},
    {"implib:", FORM_JOINED, EFFECT_DROPPED},
    {"linkrepro:", FORM_JOINED, EFFECT_DROPPED},
    {"lldltocache:", FORM_JOINED, EFFECT_DROPPED},
    {"lldmap:", FORM_JOINED, EFFECT_DROPPED},
    {"map:", FORM_JOINED, EFFECT_DROPPED},
    {"output-def:", FORM_JOINED, EFFECT_DROPPED},
    {"reproduce:", FORM_JOINED, EFFECT_DROPPED},
    {"time-trace", FORM_FLAG, EFFECT_DROPPED},
    {"lldsavetemps", FORM_LETTERS, EFFECT_SETTING},
    {"dwodir:", FORM_JOINED, EFFECT_REFUSED},
    {"thinlto-index-only", FORM_LETTERS, EFFECT_REFUSED},
    {"debug:", FORM_JOINED, EFFECT_NONE},
    {"pdbaltpath:", FORM_JOINED, EFFECT_NONE},
    {"timestamp:", FORM_JOINED, EFFECT_NONE},
    {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

static const char coff_harmless[] =
    " base brepro debug def defaultlib dll entry export force include incremental libpath machine "
    "nodefaultlib noentry nologo opt stack subsystem wholearchive ";

static void add_options(const struct layout *layout, const struct job *job, struct strings *words)
{
    for (size_t i = 0; i < layout->llvm.count; i++)
        tool_add_option(TOOL_LLD, layout->llvm.items[i], words);
    const struct plan *plan = layout->plan;
    layout_add_plugin(layout, plan->linker.path ? &plan->linker_plugin : &plan->plugin, TOOL_LLD,
                      words);
    if (!layout->is_plain)
        strings_split(words, "--thinlto-jobs=1 --thinlto-cache-dir= --lto-partitions=1", NULL);
    if (!layout->remark_passes)
        return;
    char *path = layout_remark_path(layout, job);
    strings_add(words, "--opt-remarks-filename");
    strings_add(words, path);
    strings_add(words, "--opt-remarks-passes");
    strings_add(words, layout->remark_passes);
    free(path);
}

const struct dialect dialect_linker = {
    .rules = gnu_rules, .harmless = gnu_harmless, .add_options = add_options, .links = true};
static const struct dialect dialect_mach_o = {
    .rules = mach_o_rules, .harmless = mach_o_harmless, .links = true};
static const struct dialect dialect_coff = {
    .rules = coff_rules, .harmless = coff_harmless, .output_prefix = "-out:", .links = true};

enum {
    LARGEST_SCRIPT = 64 << 20
};

/* A script that names no version begins, after its comments, with a brace. */
static bool names_versions(const struct plan *plan, const char *script)
{
    char *path = path_join(plan->recording.folder, script);
    struct buffer text = {0};
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        file_read(path, LARGEST_SCRIPT, &text, NULL);
    const char *at = buffer_text(&text);
    while (*(at += strspn(at, " \t\r\n")) == '#' ||
           (text_starts_with(at, "/*") && strstr(at, "*/")))
        at = *at == '#' ? strchrnul(at, '\n') : strstr(at, "*/") + 2;
    bool named = *at && *at != '{';
    buffer_release(&text);
    free(path);
    return named;
}

static void judge_gnu(struct plan *plan, struct job *job)
{
    const char *emulation = "";
    const char *script = NULL;
    job_find(job, "m", &emulation);
    if (text_ends_with(emulation, "pe") || text_ends_with(emulation, "pep"))
        job->embeds_flags = !job_find(job, "no-insert-timestamp", NULL);
    if (strstr(path_base(job->words.items[0]), "lld") && job_find(job, "version-script", &script) &&
        !job_find(job, "soname", NULL) && !job_find(job, "h", NULL) && names_versions(plan, script))
        plan_refuse_side_runs(plan,
                              "without -soname, lld puts the output's path among its versions");
}

/* lld-link takes /OUT:x for -out:x. */
static void respell_for_coff(const struct plan *plan, struct strings *words)
{
    for (size_t i = 1; i < words->count; i++) {
        char *word = words->items[i];
        size_t length = *word ? 1 + strcspn(word + 1, ":=/.") : 0;
        if (*word == '/' && word[length] != '/' && word[length] != '.' && !job_is_file(plan, word))
            *word = '-';
        for (size_t j = 0; *word == '-' && j < length; j++)
            word[j] = (char)tolower((unsigned char)word[j]);
    }
}

/* A DLL or program holds the time of its link, and the path and identity of its symbols' file. */
static void judge_coff(struct plan *plan, struct job *job)
{
    const char *debug = job_find(job, "debug", NULL) ? "full" : "none";
    job_find(job, "debug:", &debug);
    bool has_symbols = strcasecmp(debug, "none") != 0;
    job->embeds_flags =
        has_symbols || !(job_find(job, "brepro", NULL) || job_find(job, "timestamp:", NULL));
    if (!has_symbols || !job->output || job_find(job, "pdbaltpath:", NULL))
        return;
    const char *name = job_output_name(plan, job->output, ".pdb", true);
    job_find(job, "pdb:", &name);
    char *path = path_join(plan->recording.folder, name);
    char *simple = path_simplify(path);
    strings_add_format(&job->side_words, "-pdbaltpath:%s", simple);
    free(simple);
    free(path);
}

static void judge_mach_o(struct job *job)
{
    /* The install name, the signature and the UUID all follow this name. */
    if (job->output && !job_find(job, "final_output", NULL)) {
        strings_add(&job->side_words, "-final_output");
        strings_add(&job->side_words, job->output);
    }
    /* Debug information is a list of objects' paths and times. */
    job->embeds_flags = job_find(job, "object_path_lto", NULL);
}

struct job *job_add_linker(struct plan *plan, const struct strings *words)
{
    struct strings expanded = {0};
    bool is_coff = strstr(path_base(words->items[0]), "lld-link") != NULL;
    plan_expand(plan, words, is_coff ? QUOTING_WINDOWS : QUOTING_GNU, &expanded);
    bool is_mach_o = !is_coff && strings_contain(&expanded, "-arch");
    if (is_coff)
        respell_for_coff(plan, &expanded);
    struct job *job = job_add(plan,
                              is_coff     ? &dialect_coff
                              : is_mach_o ? &dialect_mach_o
                                          : &dialect_linker,
                              &expanded);
    job->idle = "the command only links, without link-time optimisation";
    if (is_coff)
        judge_coff(plan, job);
    else if (is_mach_o)
        judge_mach_o(job);
    else
        judge_gnu(plan, job);
    strings_release(&expanded);
    return job;
}
