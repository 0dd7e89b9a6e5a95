#include "mlgodb/compiler/driver/portable.h"

#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/wire/json.h"

#define OVERLAY_NAME ".mlgodb-overlay.json"

struct restating {
    struct plan *plan;
    struct pack_contents *contents;
    char *root; /* the way from the compile's folder to the tree's root, ending in a slash */
};

static char *way_to_root(const char *folder)
{
    struct buffer way = {0};
    char *simple = path_simplify(folder);
    for (const char *at = simple; *at; at++)
        if (*at == '/' && at[1])
            buffer_append_text(&way, "../");
    if (!way.length)
        buffer_append_text(&way, "./");
    free(simple);
    return buffer_take(&way);
}

/* A bare name is looked up again wherever the pack is opened. */
static void add_program(const struct restating *restating)
{
    const struct plan *plan = restating->plan;
    const char *word = plan->words.items[0];
    char *path = strchr(word, '/') ? path_join(plan->recording.folder, word) : string_copy(word);
    strings_add(&restating->contents->command, path);
    free(path);
}

/* Adds the user's words, with the absolute paths of inputs led into the tree. Says if any was. */
static bool add_redirected_words(const struct restating *restating)
{
    const struct strings *words = &restating->plan->words;
    struct pack_contents *contents = restating->contents;
    bool redirected = false;
    for (size_t i = 1; i < words->count; i++) {
        const char *word = words->items[i];
        const char *path = *word == '-' && strchr(word, '=') ? strrchr(word, '=') + 1 : word;
        char *simple = path_simplify(path);
        if (*path == '/' && names_find(&contents->paths, simple, strlen(simple)) >= 0) {
            strings_add_format(&contents->command, "%.*s%s%s", (int)(path - word), word,
                               restating->root, simple + 1);
            redirected = true;
        } else {
            strings_add(&contents->command, word);
        }
        free(simple);
    }
    return redirected;
}

/* Makes clang read the copies under their original names, so that __FILE__ and debug information
 * stay as they were. */
static void add_overlay(const struct restating *restating)
{
    struct pack_contents *contents = restating->contents;
    struct buffer overlay = {0};
    buffer_append_text(&overlay, "{\"version\":0,\"use-external-names\":false,\"roots\":[");
    for (size_t i = 0; i < contents->paths.count; i++) {
        const char *path = contents->paths.items[i].text;
        char *copy = string_format("%s%s", restating->root, path + 1);
        buffer_printf(&overlay, "%s\n{\"type\":\"file\",\"name\":", i ? "," : "");
        json_append_string(&overlay, path);
        buffer_append_text(&overlay, ",\"external-contents\":");
        json_append_string(&overlay, copy);
        buffer_append_byte(&overlay, '}');
        free(copy);
    }
    buffer_append_text(&overlay, "]}\n");
    char *path = path_join(restating->plan->recording.folder, OVERLAY_NAME);
    pack_contents_add(contents, path, &overlay);
    free(path);
    strings_add(&contents->command, "-ivfsoverlay");
    strings_add(&contents->command, OVERLAY_NAME);
}

/* Reads the paths of a rule for make, as clang writes it. */
static void add_prerequisites(const struct restating *restating, const char *rule)
{
    struct buffer word = {0};
    for (const char *at = strchr(rule, ':'); at && *at++;) {
        bool escaped =
            (*at == '\\' && (at[1] == ' ' || at[1] == '#')) || (*at == '$' && at[1] == '$');
        if (escaped || (*at && *at != ' ' && *at != '\n')) {
            at += escaped;
            buffer_append_byte(&word, *at);
        } else if (word.length) {
            char *path = path_join(restating->plan->recording.folder, word.data);
            pack_contents_add_file(restating->contents, path, NULL);
            free(path);
            buffer_clear(&word);
        }
    }
    buffer_release(&word);
}

/* A trace lists the headers that were entered. The preprocessor also knows the files that were
 * only tested for, embedded, or skipped as guarded under another name. */
static void add_dependencies(const struct restating *restating, const struct job *job)
{
    const struct plan *plan = restating->plan;
    struct strings command = {0};
    strings_add(&command, job->words.items[0]);
    for (struct option option = {0}; option_next(job->dialect->rules, &job->words, &option);)
        if (option.effect == EFFECT_UNKNOWN || option.effect == EFFECT_NONE ||
            option.effect == EFFECT_INPUT)
            for (size_t i = 0; i < option.count; i++)
                strings_add(&command, job->words.items[option.first + i]);
    strings_split(&command, "-Eonly -dependency-file - -MT all -sys-header-deps", NULL);
    struct inquiry blocking = {0};
    const struct capture *answer = plan_ask(plan, &blocking, &command, NULL, NULL);
    if (answer && answer->status == 0)
        add_prerequisites(restating, buffer_text(&answer->out));
    inquiry_release(&blocking);
    strings_release(&command);
}

static void restate_clang(const struct restating *restating)
{
    const struct plan *plan = restating->plan;
    struct pack_contents *contents = restating->contents;
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++)
        if (job->dialect == &dialect_cc1)
            add_dependencies(restating, job);
    if (plan->job_count == 1) {
        /* The job's line holds what the driver found on this machine, such as header folders. */
        const struct strings *words = &plan->jobs[0].words;
        if (plan->tool.direct)
            add_program(restating);
        for (size_t i = plan->tool.direct; i < words->count; i++)
            strings_add(&contents->command, words->items[i]);
        /* The copies are newer than a precompiled header, but have the same content. */
        if (job_find(&plan->jobs[0], "include-pch", NULL))
            strings_add(&contents->command, "-fno-validate-pch");
        add_overlay(restating);
        return;
    }
    add_program(restating);
    add_overlay(restating);
    strings_add_format(&contents->command, "-ffile-compilation-dir=%s", plan->recording.folder);
    /* The driver looks for its inputs without the overlay. */
    contents->sizes_only = add_redirected_words(restating);
    if (contents->sizes_only)
        strings_add_format(&contents->command, "-ffile-prefix-map=%s=/", restating->root);
}

bool portable_leaves_out(const struct plan *plan, const char *input)
{
    return (plan->tool.real_path && strcmp(input, plan->tool.real_path) == 0) ||
           (plan->linker.real_path && strcmp(input, plan->linker.real_path) == 0);
}

bool portable_check(struct plan *plan, struct error *error)
{
    bool is_clang = plan->driver == &driver_clang && !plan->linker.path;
    if (!is_clang && plan->driver != &driver_opt && plan->driver != &driver_llc)
        return FAIL(error,
                    "only clang, opt and llc commands can be packed, and this is a %s command",
                    plan->facts.driver);
    /* A clang command's jobs are known for certain only once a side run has been laid out. */
    struct invocation invocation;
    struct inquiry blocking = {0};
    const struct invocation_request request = {
        .role = ROLE_BASELINE, .scratch = "/nonexistent", .inquiry = &blocking};
    bool settled = invocation_make(&invocation, plan, &request, error);
    invocation_release(&invocation);
    inquiry_release(&blocking);
    return settled;
}

void portable_restate(struct plan *plan, struct pack_contents *contents)
{
    const struct restating restating = {
        .plan = plan, .contents = contents, .root = way_to_root(plan->recording.folder)};
    if (plan->driver == &driver_clang) {
        restate_clang(&restating);
    } else {
        add_program(&restating);
        /* opt can write its input's path into the module. */
        contents->sizes_only = add_redirected_words(&restating) && plan->driver == &driver_opt;
    }
    free(restating.root);
}
