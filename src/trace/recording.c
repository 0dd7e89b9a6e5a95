#include "mlgodb/trace/recording.h"

#include <stdlib.h>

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
        .timeout = from->timeout,
    };
    strings_add_all(&to->command, &from->command);
    strings_add_all(&to->launcher, &from->launcher);
    strings_add_all(&to->environment, &from->environment);
    strings_add_all(&to->policies, &from->policies);
}

void recording_release(struct recording *recording)
{
    strings_release(&recording->command);
    strings_release(&recording->launcher);
    strings_release(&recording->environment);
    strings_release(&recording->policies);
    free(recording->folder);
    free(recording->compiler);
    free(recording->channel);
    free(recording->score);
    *recording = (struct recording){0};
}

void recording_drop_plugin(struct recording *recording)
{
    recording->plugin = recording->inliner_plugin = false;
    recording->every_inliner = recording->audit = false;
}

bool recording_is_scored(const struct recording *recording)
{
    return recording->score || recording->objective != OBJECTIVE_SIZE;
}

const char *objective_name(enum objective objective)
{
    static const char *const names[OBJECTIVES] = {"size", "allocation"};
    return names[objective];
}
