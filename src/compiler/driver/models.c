/* Commands that ask for a model embedded in the compiler, as MLGO's production builds do. */
#include <string.h>

#include "driver.h"
#include "mlgodb/base/text.h"

/* Whether the last value that the job gives the option is "release". The option may stand within a
 * word, as in -plugin-opt=OPTION=release, and its value may be the next word for LLVM. */
static bool asks_for_model(const struct job *job, const char *flag)
{
    bool asks = false;
    for (char *const *word = job->words.items; *word; word++) {
        for (const char *at = *word; (at = strstr(at, flag));) {
            at += strlen(flag);
            char *const *next = word + 1 + (word[1] && strcmp(word[1], "-mllvm") == 0);
            if (*at == '=' || *at == ' ')
                asks = text_starts_with(at + 1, "release");
            else if (!*at && *next)
                asks = text_ends_with(*next, "release");
        }
    }
    return asks;
}

void plan_judge_models(struct plan *plan, const struct job *job, const struct tool *tool)
{
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        const struct advisor *advisor = advisor_get(kind);
        const char *undoing = plan_text(plan, "%s=default", advisor->mode_flag);
        if (!(tool->channels & ADVISOR_BIT(kind)) || !asks_for_model(job, advisor->mode_flag) ||
            strings_contain(&plan->without_models, undoing))
            continue;
        const struct tool_place place =
            plan_place(plan, tool == &plan->tool ? plan->command.items[0] : tool->path);
        if (!tool_lacks_model(tool, &place, advisor)) {
            if (plan->recording.advisors & ADVISOR_BIT(kind))
                plan->facts.unlike_baseline = plan_text(
                    plan,
                    "the plain build follows the compiler's embedded model (%s=release), and "
                    "the default does not",
                    advisor->mode_flag);
            continue;
        }
        strings_add(&plan->without_models, undoing);
        strings_add_format(&plan->facts.notes,
                           "dropped %s=release, since %s has no embedded model; the plain build "
                           "uses LLVM's heuristic",
                           advisor->mode_flag, tool_kind_name(tool->kind));
    }
}
