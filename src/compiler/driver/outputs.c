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

void plan_outputs(struct plan *plan, struct strings *paths)
{
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        add_output(plan, job->output, paths);
        for (struct option option = {0}; option_next(job->dialect->rules, &job->words, &option);)
            add_output(plan, option_writes(&option), paths);
    }
    for (size_t i = 0; i < plan->by_products.count; i++)
        add_output(plan, plan->by_products.items[i], paths);
}
