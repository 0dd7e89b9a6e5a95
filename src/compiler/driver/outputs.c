/* The files that the user's command writes. */
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "mlgodb/base/file.h"

static void add_output(struct plan *plan, const char *name, struct strings *paths)
{
    if (!name || !*name || strcmp(name, "-") == 0)
        return;
    char *path = path_join(plan->recording.folder, job_path(plan, name));
    if (!strings_contain(paths, path))
        strings_add(paths, path);
    free(path);
}

/* The file that the option has its job write, or NULL. */
static const char *written_by(const struct option *option)
{
    switch (option->effect) {
    case EFFECT_COMPANION:
    case EFFECT_MOVED:
    case EFFECT_DROPPED:
    case EFFECT_REFUSED:
        return option->value;
    case EFFECT_REMARKS:
        return option_may_write(option->name) ? option->value : NULL;
    case EFFECT_LLVM: {
        const char *equals = option->value ? strchr(option->value, '=') : NULL;
        return equals && option_may_write(option->value) ? equals + 1 : NULL;
    }
    case EFFECT_UNKNOWN:
        return option->name && option_may_write(option->name) ? option->value : NULL;
    default:
        return NULL;
    }
}

void plan_outputs(struct plan *plan, struct strings *paths)
{
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        add_output(plan, job->output, paths);
        for (struct option option = {0}; option_next(job->dialect->rules, &job->words, &option);)
            add_output(plan, written_by(&option), paths);
    }
    for (size_t i = 0; i < plan->by_products.count; i++)
        add_output(plan, plan->by_products.items[i], paths);
}
