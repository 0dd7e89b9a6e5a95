#include "mlgodb/trace/recording.h"

#include <stdlib.h>
#include <string.h>

void link_copy(struct link_recipe *to, const struct link_recipe *from)
{
    *to = (struct link_recipe){.command = string_copy(from->command),
                               .folder = string_copy(from->folder)};
    strings_add_all(&to->objects, &from->objects);
}

void link_release(struct link_recipe *link)
{
    free(link->command);
    free(link->folder);
    strings_release(&link->objects);
    *link = (struct link_recipe){0};
}

void recording_copy(struct recording *to, const struct recording *from)
{
    *to = (struct recording){
        .folder = string_copy(from->folder),
        .compiler = string_copy(from->compiler),
        .channel = string_copy(from->channel),
        .score = string_copy(from->score),
        .advisors = from->advisors,
        .size_cap = from->size_cap,
        .plugin = from->plugin,
        .inliner_plugin = from->inliner_plugin,
        .every_inliner = from->every_inliner,
        .audit = from->audit,
        .objective = from->objective,
        .has_seed = from->has_seed,
        .seed = from->seed,
        .timeout = from->timeout,
    };
    strings_add_all(&to->command, &from->command);
    strings_add_all(&to->launcher, &from->launcher);
    strings_add_all(&to->environment, &from->environment);
    strings_add_all(&to->policies, &from->policies);
    strings_add_all(&to->models, &from->models);
    link_copy(&to->link, &from->link);
}

void recording_release(struct recording *recording)
{
    strings_release(&recording->command);
    strings_release(&recording->launcher);
    strings_release(&recording->environment);
    strings_release(&recording->policies);
    strings_release(&recording->models);
    free(recording->folder);
    free(recording->compiler);
    free(recording->channel);
    free(recording->score);
    link_release(&recording->link);
    *recording = (struct recording){0};
}

void recording_drop_plugin(struct recording *recording)
{
    recording->plugin = recording->inliner_plugin = false;
    recording->every_inliner = recording->audit = false;
}

void recording_drop_scoring(struct recording *recording)
{
    free(recording->score);
    recording->score = NULL;
    recording->objective = OBJECTIVE_SIZE;
    link_release(&recording->link);
}

static bool same_text(const char *left, const char *right)
{
    return strcmp(left ? left : "", right ? right : "") == 0;
}

/* What else went into a link may have changed, so linked sizes never compare. */
bool recording_scores_alike(const struct recording *left, const struct recording *right)
{
    return left->objective == right->objective && same_text(left->score, right->score) &&
           !left->link.command && !right->link.command;
}

bool recording_is_scored(const struct recording *recording)
{
    return recording->score || recording->objective != OBJECTIVE_SIZE;
}

const char *objective_name(enum objective objective)
{
    static const char *const names[OBJECTIVES] = {"size", "allocation", "frame"};
    return names[objective];
}
