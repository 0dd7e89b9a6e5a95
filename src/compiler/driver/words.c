/* The options that a command really has, once its response files are read. */
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "mlgodb/base/text.h"

static void take_files(struct plan *plan, struct expansion *expansion)
{
    for (size_t i = 0; i < expansion->files.count; i++)
        inputs_add_file(&plan->inputs, plan->recording.folder, expansion->files.items[i]);
    if (expansion->pipes.count)
        plan_refuse_side_runs(plan, plan_text(plan, "the response file %s can be read only once",
                                              expansion->pipes.items[0]));
    strings_release(&expansion->files);
    strings_release(&expansion->pipes);
}

void plan_expand(struct plan *plan, const struct strings *words, enum quoting quoting,
                 struct strings *expanded)
{
    struct expansion expansion = {.folder = plan->recording.folder,
                                  .quoting = response_quoting(words, quoting)};
    for (size_t i = 0; i < words->count; i++)
        response_expand(&expansion, words->items[i], expanded);
    take_files(plan, &expansion);
}

bool plan_is_clang_cl(const struct plan *plan)
{
    return (plan->command.count && strstr(plan->command.items[0], "clang-cl")) ||
           strings_contain(&plan->command, "--driver-mode=cl");
}

static enum quoting usual_quoting(const struct plan *plan)
{
    if (plan->driver == &driver_rustc)
        return QUOTING_LINES;
    return plan->driver == &driver_clang && plan_is_clang_cl(plan) ? QUOTING_WINDOWS : QUOTING_GNU;
}

/* Adds the word, or what it stands for if that comes from a pipe. */
static bool add_unpiped(struct plan *plan, const char *word, struct strings *command,
                        struct error *error)
{
    struct expansion expansion = {.folder = plan->recording.folder,
                                  .quoting = response_quoting(&plan->command, usual_quoting(plan)),
                                  .inquiry = plan->inquiry};
    const char *passer = text_starts_with(word, "-Wl,@")   ? "-Xlinker"
                         : text_starts_with(word, "-Wa,@") ? "-Xassembler"
                         : text_starts_with(word, "-Wp,@") ? "-Xpreprocessor"
                                                           : NULL;
    struct strings words = {0};
    response_expand(&expansion, passer ? strchr(word, '@') : word, &words);
    if (!expansion.pipes.count)
        strings_add(command, word);
    for (size_t i = 0; expansion.pipes.count && i < words.count; i++) {
        if (passer)
            strings_add(command, passer);
        strings_add(command, words.items[i]);
    }
    strings_release(&words);
    strings_release(&expansion.files);
    strings_release(&expansion.pipes);
    return !expansion.failure || FAIL(error, "cannot read %s: %s", word, expansion.failure);
}

/* What a pipe held takes its place in the command, for every run and for the trace. */
static bool take_pipes(struct plan *plan, struct error *error)
{
    struct strings *recorded = &plan->recording.command;
    struct strings command = {0};
    bool taken = true;
    for (size_t i = 0; taken && i < plan->command.count; i++)
        taken = add_unpiped(plan, plan->command.items[i], &command, error);
    for (size_t i = 0; i < plan->command.count; i++)
        strings_remove(recorded, recorded->count - 1);
    strings_add_all(recorded, &command);
    strings_release(&plan->command);
    plan->command = command;
    return taken;
}

bool plan_read_words(struct plan *plan, bool replaying, struct error *error)
{
    if (!replaying && plan->driver != &driver_channel && !take_pipes(plan, error))
        return false;
    plan_expand(plan, &plan->command, usual_quoting(plan), &plan->words);
    return true;
}

static bool any_holds(const struct strings *words, const char *text)
{
    for (size_t i = 1; i < words->count; i++)
        if (strstr(words->items[i], text))
            return true;
    return false;
}

bool plan_mentions(const struct plan *plan, const char *text)
{
    bool found = any_holds(&plan->words, text);
    for (size_t i = 0; !found && i < plan->job_count; i++)
        found = any_holds(&plan->jobs[i].words, text);
    return found;
}
