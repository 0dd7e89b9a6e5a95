#include "dry_run.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

/* The driver itself writes these files, and deletes some even in a dry run. */
static const struct option_rule rules[] = {
    {"MJ", FORM_JOINED, EFFECT_DROPPED},
    {"fproc-stat-report", FORM_FLAG, EFFECT_DROPPED},
    {"gen-cdb-fragment-path", FORM_VALUE, EFFECT_DROPPED},
    {"gen-reproducer", FORM_FLAG, EFFECT_SETTING},
    {"serialize-diagnostics", FORM_VALUE, EFFECT_DROPPED},
    {NULL, FORM_FLAG, EFFECT_UNKNOWN},
};

/* The driver makes these edits last, so they also reach what a script or an earlier edit added. */
static const char removals[] = "X-MJ s/^-MJ.+// s/^-gen-reproducer.*// X-serialize-diagnostics "
                               "X--serialize-diagnostics";
/* No edit reaches a configuration file, but only the last -MJ counts. This one names no file. */
static const char decoy[] =
    "^--end-no-unused-arguments ^-MJ/proc/self/absent ^--start-no-unused-arguments";

static bool launcher_sets(const struct plan *plan, const char *prefix)
{
    for (size_t i = 0; i < plan->launcher.count; i++)
        if (text_starts_with(plan->launcher.items[i], prefix))
            return true;
    return false;
}

/* What a launcher such as env sets takes the place of the environment's. */
static const char *own_edits(const struct plan *plan)
{
    static const char prefix[] = "CCC_OVERRIDE_OPTIONS=";
    for (size_t i = plan->launcher.count; i-- > 0;)
        if (text_starts_with(plan->launcher.items[i], prefix))
            return plan->launcher.items[i] + strlen(prefix);
    return plan_variable(plan, "CCC_OVERRIDE_OPTIONS");
}

bool dry_run_has_hidden_options(const struct plan *plan)
{
    return !plan->tool.direct || plan->tool.configured || plan_mentions(plan, "--config") ||
           own_edits(plan);
}

bool dry_run_has_logs(const struct plan *plan)
{
    for (const char *const *name = tool_log_variables; *name; name++)
        if (getenv(*name))
            return true;
    return launcher_sets(plan, "CC_");
}

/* The driver begins every dry run with its version. */
bool dry_run_answered(const struct capture *answer)
{
    return !answer->timed_out && strstr(buffer_text(&answer->err), "\nThread model: ");
}

static const struct capture *ask(const struct plan *plan, struct inquiry *inquiry,
                                 const struct strings *command, struct error *error)
{
    const char *own = own_edits(plan);
    char *edits =
        dry_run_has_hidden_options(plan)
            ? string_format("CCC_OVERRIDE_OPTIONS=#%s %s %s", own ? own + (*own == '#') : "",
                            removals, plan_is_clang_cl(plan) ? "" : decoy)
            : NULL;
    const struct capture *answer = plan_ask(plan, inquiry, command, edits, error);
    free(edits);
    return answer;
}

bool dry_run_is_known(const struct plan *plan)
{
    struct strings command = {0};
    strings_add(&command, plan->command.items[0]);
    strings_add(&command, "-###");
    const struct capture *answer = ask(plan, plan->inquiry, &command, NULL);
    strings_release(&command);
    return answer && dry_run_answered(answer);
}

static void add_configured(struct plan *plan, const char *printed, struct strings *words)
{
    static const char mark[] = "\nConfiguration file: ";
    struct strings files = {0};
    while ((printed = strstr(printed, mark))) {
        printed += strlen(mark);
        strings_add_format(&files, "@%.*s", (int)strcspn(printed, "\n"), printed);
    }
    plan_expand(plan, &files, QUOTING_CONFIGURATION, words);
    strings_release(&files);
}

/* Adds the words that CCC_OVERRIDE_OPTIONS appends with + and prepends with ^. */
static void add_overrides(const struct plan *plan, struct strings *words)
{
    const char *own = own_edits(plan);
    struct strings edits = {0};
    if (own)
        response_split(own + (*own == '#'), strlen(own) - (*own == '#'), &edits);
    for (size_t i = 0; i < edits.count; i++)
        if (edits.items[i][0] == '+')
            strings_add(words, edits.items[i] + 1);
    for (size_t i = edits.count; i-- > 0;)
        if (edits.items[i][0] == '^')
            strings_add(words, edits.items[i] + 1);
    strings_release(&edits);
}

static void note_own_files(struct plan *plan, const char *printed)
{
    struct strings words = {0};
    strings_add_all(&words, &plan->words);
    add_configured(plan, printed, &words);
    add_overrides(plan, &words);
    for (struct option option = {0}; option_next(rules, &words, &option);) {
        if (option.effect != EFFECT_DROPPED || !option.value)
            continue;
        strings_add(&plan->by_products, option.value);
        if (option_is(&option, "MJ") || option_is(&option, "gen-cdb-fragment-path"))
            strings_add(&plan->databases, option.value);
        if (option_is(&option, "MJ") &&
            (strcmp(option.value, "-") == 0 || strcmp(option.value, "/dev/stdout") == 0))
            strings_add(&plan->facts.notes, "the entry of -MJ holds mlgodb's flags, since it does "
                                            "not go to a file");
    }
    for (const char *const *name = tool_log_variables; *name; name++)
        if (text_ends_with(*name, "_FILE") && getenv(*name))
            strings_add(&plan->by_products, getenv(*name));
    strings_release(&words);
}

const struct capture *dry_run_ask(struct plan *plan, struct inquiry *inquiry, struct error *error)
{
    /* Response files stay as they are where they can, since they may hold more than a command. */
    const struct strings *words = &plan->command;
    for (struct option option = {0}; option_next(rules, &plan->words, &option);)
        if (option.effect != EFFECT_UNKNOWN)
            words = &plan->words;
    struct strings command = {0};
    strings_add(&command, words->items[0]);
    strings_add(&command, "-###");
    for (struct option option = {0}; option_next(rules, words, &option);)
        if (option.effect == EFFECT_UNKNOWN)
            strings_add(&command, words->items[option.first]);
    const struct capture *answer = ask(plan, inquiry, &command, error);
    strings_release(&command);
    if (answer)
        note_own_files(plan, buffer_text(&answer->err));
    return answer;
}
