/* rustc, which names its outputs itself and gives remarks only as an unstable feature. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

static const struct option_rule rules[] = {
    {"out-dir", FORM_VALUE, EFFECT_SETTING}, {"o", FORM_JOINED, EFFECT_OUTPUT},
    {"emit", FORM_VALUE, EFFECT_SETTING},    {"C", FORM_JOINED, EFFECT_NONE},
    {"codegen", FORM_VALUE, EFFECT_NONE},    {"Z", FORM_JOINED, EFFECT_NONE},
    {"crate-name", FORM_VALUE, EFFECT_NONE}, {"crate-type", FORM_VALUE, EFFECT_NONE},
    {"extern", FORM_VALUE, EFFECT_INPUT},    {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

/* What --emit can make of generated code, the one that is measured first. */
static const struct product {
    const char *kind;
    const char *extension; /* NULL where it depends on the crate's type */
} products[] = {
    {"link", NULL}, {"obj", ".o"}, {"asm", ".s"}, {"llvm-bc", ".bc"}, {"llvm-ir", ".ll"},
};

static const struct dialect dialect = {.rules = rules, .add_options = layout_add_llvm_options};

/* The value of a -C option if it is `name`; "" for one without a value. */
static const char *setting_of(const struct option *option, const char *name)
{
    if (!option->value || !(option_is(option, "C") || option_is(option, "codegen")))
        return NULL;
    size_t i = 0;
    while (name[i] && (option->value[i] == '_' ? '-' : option->value[i]) == name[i])
        i++;
    const char *rest = option->value + i;
    return name[i] || (*rest && *rest != '=') ? NULL : rest + (*rest == '=');
}

static const char *find_setting(const struct job *job, const char *name)
{
    const char *last = NULL;
    for (struct option option = {0}; option_next(rules, &job->words, &option);)
        if (setting_of(&option, name))
            last = setting_of(&option, name);
    return last;
}

/* Adds each KIND or KIND=PATH that the command emits. */
static void list_emitted(const struct job *job, struct strings *emitted)
{
    for (struct option option = {0}; option_next(rules, &job->words, &option);) {
        for (const char *at = option_is(&option, "emit") ? option.value : NULL; at && *at;) {
            int length = (int)strcspn(at, ",");
            strings_add_format(emitted, "%.*s", length, at);
            at += length + (at[length] == ',');
        }
    }
    if (!emitted->count)
        strings_add(emitted, "link");
}

/* Returns what follows the kind in its entry: "" or "=PATH". NULL if it is not emitted. */
static const char *find_emitted(const struct strings *emitted, const char *kind)
{
    size_t length = strlen(kind);
    for (size_t i = 0; i < emitted->count; i++)
        if (strcspn(emitted->items[i], "=") == length && text_starts_with(emitted->items[i], kind))
            return emitted->items[i] + length;
    return NULL;
}

static const struct product *main_product(const struct strings *emitted)
{
    for (size_t i = 0; i < COUNT_OF(products); i++)
        if (find_emitted(emitted, products[i].kind))
            return &products[i];
    return NULL;
}

/* Asks rustc for the name of the file that it would link. */
static const char *linked_name(struct plan *plan)
{
    struct strings command = {0};
    strings_add_all(&command, &plan->command);
    strings_add(&command, "--print=file-names");
    const struct capture *answer = plan_ask(plan, plan->inquiry, &command, NULL, NULL);
    strings_release(&command);
    const char *names = answer ? buffer_text(&answer->out) : "";
    return *names ? plan_text(plan, "%.*s", (int)strcspn(names, "\n"), names) : NULL;
}

static const char *find_source(const struct job *job)
{
    for (struct option option = {0}; option_next(rules, &job->words, &option);)
        if (!option.name && (text_ends_with(option.value, ".rs") || !strcmp(option.value, "-")))
            return option.value;
    return NULL;
}

static const char *find_output(struct plan *plan, const struct job *job,
                               const struct strings *emitted, const struct product *product)
{
    const char *given = find_emitted(emitted, product->kind);
    if (given && *given)
        return plan_text(plan, "%s", given + 1);
    if (job->output && emitted->count == 1)
        return job->output;
    const char *extra = find_setting(job, "extra-filename");
    const char *name =
        job_output_name(plan, job->output ? job->output : find_source(job), "", false);
    if (!job->output)
        job_find(job, "crate-name", &name);
    if (strcmp(product->kind, "metadata") == 0)
        name = plan_text(plan, "lib%s", name);
    name = product->extension
               ? plan_text(plan, "%s%s%s", name, extra ? extra : "", product->extension)
               : linked_name(plan);
    if (!name)
        return NULL;
    const char *given_folder = NULL;
    job_find(job, "out-dir", &given_folder);
    char *folder = job->output ? path_folder(job->output) : string_copy(given_folder);
    const char *output = folder ? plan_text(plan, "%s/%s", folder, name) : name;
    free(folder);
    return output;
}

static void list_by_products(struct plan *plan, const struct job *job,
                             const struct strings *emitted)
{
    static const struct product others[] = {
        {"dep-info", ".d"}, {"metadata", ".rmeta"}, {"mir", ".mir"}};
    for (size_t i = 0; i < COUNT_OF(products) + COUNT_OF(others); i++) {
        const struct product *product =
            i < COUNT_OF(products) ? &products[i] : &others[i - COUNT_OF(products)];
        const char *path =
            find_emitted(emitted, product->kind) ? find_output(plan, job, emitted, product) : NULL;
        if (path)
            strings_add(&plan->by_products, path);
    }
}

static bool may_write(const struct option *option)
{
    static const char *const passed_on[] = {"link-arg", "link-args", "llvm-args"};
    static const char *const signs[] = {"-Map", "-dir", "-file", "-out"};
    if (option->value && option_is(option, "Z"))
        return option_may_write(option->value) || strstr(option->value, "dump") ||
               strstr(option->value, "self-profile");
    for (size_t i = 0; i < COUNT_OF(passed_on); i++) {
        const char *words = setting_of(option, passed_on[i]);
        for (size_t j = 0; words && j < COUNT_OF(signs); j++)
            if (strstr(words, signs[j]))
                return true;
    }
    return false;
}

static void check_link_arguments(struct plan *plan, const struct job *job)
{
    struct strings words = {0};
    strings_add(&words, "ld");
    for (struct option option = {0}; option_next(rules, &job->words, &option);) {
        const char *one = setting_of(&option, "link-arg");
        char *text = string_copy(one ? one : setting_of(&option, "link-args"));
        for (char *rest = text, *word; (word = strsep(&rest, one ? "," : ", "));)
            if (*word && strcmp(word, "-Wl") != 0 && strcmp(word, "-Xlinker") != 0 &&
                !text_starts_with(word, "-fuse-ld="))
                strings_add(&words, word);
        free(text);
    }
    dialect_check_passed_on(plan, &dialect_linker, &words);
    strings_release(&words);
}

/* How many codegen units the user's own build has at most. */
static const char *count_units(const struct job *job)
{
    const char *given = find_setting(job, "codegen-units");
    struct strings emitted = {0};
    list_emitted(job, &emitted);
    bool needs_one_file = find_emitted(&emitted, "mir");
    for (size_t i = 0; i < COUNT_OF(products); i++)
        needs_one_file |= products[i].extension && find_emitted(&emitted, products[i].kind);
    strings_release(&emitted);
    if (needs_one_file && (!given || job_find(job, "o", NULL)))
        return "1";
    return given ? given : find_setting(job, "incremental") ? "256" : "16";
}

static void check_settings(struct plan *plan, const struct job *job)
{
    check_link_arguments(plan, job);
    if (strcmp(count_units(job), "1") != 0)
        plan->facts.unlike_baseline =
            plan_text(plan, "rustc builds one codegen unit under mlgodb, and %s in the plain build",
                      count_units(job));
    else if (find_setting(job, "incremental"))
        plan->facts.unlike_baseline = "only the plain build is incremental";
    const char *split = find_setting(job, "split-debuginfo");
    if (split && strcmp(split, "off") != 0)
        plan_refuse_side_runs(plan, "-Csplit-debuginfo puts the output's path in the output");
    for (struct option option = {0}; option_next(rules, &job->words, &option);)
        if (may_write(&option))
            job_writes_unknown_files(plan, option.value);
    strings_add(&plan->facts.notes, "made rustc's back end serial (-Ccodegen-units=1), since "
                                    "parallel ones would take each other's advice");
    if (find_setting(job, "incremental"))
        strings_add(&plan->facts.notes, "turned -Cincremental off, since it skips compiles");
}

static bool understand(struct plan *plan, struct error *error)
{
    (void)error;
    struct job *job = job_add(plan, &dialect, &plan->words);
    struct strings emitted = {0};
    list_emitted(job, &emitted);
    const struct product *product = main_product(&emitted);
    const char *level = find_setting(job, "opt-level");
    plan_refuse_checkpoints(plan, "rustc runs several threads");
    if (find_source(job) && !job_find(job, "print", NULL))
        list_by_products(plan, job, &emitted);
    if (!product || !find_source(job) || job_find(job, "print", NULL)) {
        job->idle = "the command generates no code";
        job->output = NULL;
        plan_refuse_side_runs(plan, job->idle);
    } else if (level ? strcmp(level, "0") == 0 : !job_find(job, "O", NULL)) {
        job->idle = "the compile does not optimise (opt-level 0); try -O or -Copt-level=z";
        job->output = NULL;
        plan_refuse_side_runs(plan, job->idle);
    } else {
        job->output = find_output(plan, job, &emitted, product);
        job->remarks_change_output = true;
        job->remarks_per_module = true;
        /* A crate's metadata holds a hash of the options, and a program the names of its parts. */
        job->embeds_flags = !product->extension;
        check_settings(plan, job);
    }
    strings_release(&emitted);
    return true;
}

static void add_remarks(struct layout *layout, struct strings *step)
{
    const struct plan *plan = layout->plan;
    struct invocation *invocation = layout->invocation;
    char *folder = layout_path(layout, "remarks");
    free(invocation->remark_files);
    invocation->remark_files = string_copy("remarks/*.yaml");
    strings_add(&invocation->environment, "RUSTC_BOOTSTRAP=1");
    strings_add_format(step, "-Zremark-dir=%s", folder);
    free(folder);
    if (strstr(layout->remark_passes, "inline"))
        strings_add(step, "-Cremark=inline-ml inline");
    if (strstr(layout->remark_passes, "regalloc"))
        strings_add(step, "-Cremark=regalloc");
    /* Unstable features bring another default for symbol names, which would reorder the module. */
    if (plan->tool.legacy_mangling && !find_setting(plan->jobs, "symbol-mangling-version"))
        strings_split(step, "-Zunstable-options -Csymbol-mangling-version=legacy", NULL);
}

static bool add_options(struct layout *layout, struct strings *step, struct error *error)
{
    for (size_t i = 0; i < layout->llvm.count; i++)
        if (strpbrk(layout->llvm.items[i], " \t\n"))
            return FAIL(error,
                        "rustc cannot pass on an LLVM option that holds a space, as in "
                        "'%s'; set TMPDIR to a plainer path",
                        layout->llvm.items[i]);
    layout_add_llvm_options(layout, NULL, step);
    const struct job *job = layout->plan->jobs;
    if (!layout->is_plain || strcmp(count_units(job), "1") == 0)
        strings_add(step, "-Ccodegen-units=1");
    if (layout->is_plain && find_setting(job, "incremental"))
        strings_add_format(step, "-Cincremental=%s/incremental", layout->request->scratch);
    if (layout->remark_passes)
        add_remarks(layout, step);

    /* Even one unit has company, from the allocator's shim and from LTO. A job server that has no
     * tokens makes rustc take its modules one at a time. */
    char *server = path_join(layout->request->scratch, "job-server");
    bool made = mkfifo(server, 0600) == 0 || FAIL_ERRNO(error, "cannot make %s", server);
    strings_add_format(&layout->invocation->environment, "CARGO_MAKEFLAGS=--jobserver-auth=fifo:%s",
                       server);
    free(server);
    return made;
}

/* Starts the step with the user's words, less those that the role must not have. */
static struct strings *start_step(struct layout *layout)
{
    const struct strings *words = &layout->plan->jobs[0].words;
    bool side = layout->request->role != ROLE_REAL;
    struct strings *step = layout_add_step(layout, words->items[0]);
    for (struct option option = {0}; option_next(rules, words, &option);) {
        if (setting_of(&option, "incremental") ||
            (side && (option.effect == EFFECT_OUTPUT || option.effect == EFFECT_SETTING)))
            continue;
        for (size_t i = 0; i < option.count; i++)
            strings_add(step, words->items[option.first + i]);
    }
    return step;
}

static bool lay_out_real(struct layout *layout, struct error *error)
{
    const struct job *job = &layout->plan->jobs[0];
    if (job->idle || layout->is_plain)
        return layout_real_job(layout, error);
    struct strings *step = start_step(layout);
    struct strings emitted = {0};
    list_emitted(job, &emitted);
    if (!find_emitted(&emitted, "dep-info") && !strchr(layout->request->scratch, ','))
        strings_add_format(step, "--emit=%sdep-info=%s/" INCLUDED_FILES,
                           job_find(job, "emit", NULL) ? "" : "link,", layout->request->scratch);
    strings_release(&emitted);
    layout_add_real_outputs(layout);
    return add_options(layout, step, error);
}

static bool lay_out_side(struct layout *layout, struct error *error)
{
    const struct job *job = &layout->plan->jobs[0];
    const char *scratch = layout->request->scratch;
    if (strchr(scratch, ','))
        return FAIL(error, "rustc cannot write to %s, which holds a comma", scratch);
    struct strings *step = start_step(layout);
    struct strings emitted = {0};
    list_emitted(job, &emitted);
    const struct product *product = main_product(&emitted);
    char *name = string_format("output/%s", job->output ? path_base(job->output) : "unnamed");
    layout_make_folder(layout, "output");
    if (layout->is_plain && product && product->extension)
        layout->invocation->output_parts = string_format("*.rcgu%s", product->extension);
    for (size_t i = 0; i < emitted.count; i++)
        strings_add_format(step, "--emit=%.*s", (int)strcspn(emitted.items[i], "="),
                           emitted.items[i]);
    if (product)
        strings_add_format(step, "--emit=%s=%s/%s", product->kind, scratch, name);
    strings_add_format(step, "--emit=dep-info=%s/" INCLUDED_FILES, scratch);
    strings_add_format(step, "--out-dir=%s", scratch);
    strings_add(&layout->invocation->outputs, name);
    free(name);
    strings_release(&emitted);
    return add_options(layout, step, error);
}

/* A dependency file, in which each input also has a line of its own: "PATH:". */
static void collect_inputs(struct plan *plan, char *list)
{
    for (char *line; (line = strsep(&list, "\n"));) {
        if (line[0] == '#' || !text_ends_with(line, ":"))
            continue;
        char *to = line;
        for (const char *from = line; from[1]; from++)
            if (from[0] != '\\' || from[1] != ' ')
                *to++ = *from;
        *to = '\0';
        inputs_add_file(&plan->inputs, plan->recording.folder, line);
    }
}

const struct driver driver_rustc = {
    .name = "rustc",
    .understand = understand,
    .lay_out_real = lay_out_real,
    .lay_out_side = lay_out_side,
    .collect_inputs = collect_inputs,
};
