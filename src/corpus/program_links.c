/* The links that measure a corpus: all plain, all advised, and each module's alone. */
#include <stdlib.h>
#include <string.h>

#include "mlgodb/compiler/tool/linking.h"
#include "out_files.h"
#include "program_tasks.h"

/* The first tasks are numbered as the kinds of object are, and link all of that kind. */
enum {
    WHOLE_LINKS = KEPT_ADVISED + 1
};

struct links {
    struct results *results;
    const struct program_work *work;
    size_t *modules; /* for each task after the whole links */
    int64_t *sizes;  /* for each task */
};

static struct module_result *module_of(const struct links *links, size_t number)
{
    return number < WHOLE_LINKS ? NULL : &links->results->items[links->modules[number]];
}

static bool start_link(void *data, void *state, size_t number, struct error *error)
{
    const struct links *links = data;
    const struct module_result *module = module_of(links, number);
    struct link_recipe recipe;
    struct strings own = {0};
    link_copy(&recipe, &links->results->link);
    program_list(links->results, number == KEPT_ADVISED ? KEPT_ADVISED : KEPT_PLAIN,
                 module ? module->name : NULL, &recipe.objects, NULL);
    if (module) {
        char *path = out_object_path(module->home, module->name, KEPT_ADVISED);
        strings_add(&own, path);
        free(path);
    }
    bool started = linking_start(state, links->work->loop, &recipe, &own, links->work->timeout,
                                 NULL, NULL, error);
    strings_release(&own);
    link_release(&recipe);
    return started;
}

static bool is_linked(const void *state)
{
    const struct linking *linking = state;
    return linking->capture.finished;
}

static bool take_size(void *data, void *state, size_t number, struct error *error)
{
    const struct links *links = data;
    const struct linking *linking = state;
    if (!linking->program)
        return FAIL(error, "%s", linking->failure.message);
    links->sizes[number] = linking->program->size;
    return true;
}

static void release_link(void *state)
{
    linking_release(state);
}

static bool is_unchanged(const struct module_result *module)
{
    struct digest digests[2];
    bool read = module->cost == module->baseline;
    for (enum kept_object kind = KEPT_PLAIN; read && kind <= KEPT_ADVISED; kind++) {
        char *path = out_object_path(module->home, module->name, kind);
        read = digest_file(path, &digests[kind], NULL);
        free(path);
    }
    return read && strcmp(digests[KEPT_PLAIN].text, digests[KEPT_ADVISED].text) == 0;
}

bool program_measure(struct results *results, size_t top, const struct program_work *work,
                     struct error *error)
{
    results_forget_links(results);
    if (!program_build(results, KEPT_ADVISED, NULL, work, error) ||
        !program_build(results, KEPT_PLAIN, NULL, work, error))
        return false;
    struct links links = {.results = results,
                          .work = work,
                          .modules = memory_allocate(results->count + WHOLE_LINKS, sizeof(size_t)),
                          .sizes = memory_allocate(results->count + WHOLE_LINKS, sizeof(int64_t))};
    struct tasks tasks = {.doing = "links",
                          .count = WHOLE_LINKS,
                          .state_size = sizeof(struct linking),
                          .start = start_link,
                          .is_done = is_linked,
                          .finish = take_size,
                          .release = release_link,
                          .data = &links};
    for (size_t i = 0; i < results->count; i++) {
        struct module_result *module = &results->items[i];
        module->is_linked = is_unchanged(module);
        if (!module->is_linked && results_lists(results->count, top, i))
            links.modules[tasks.count++] = i;
    }
    results->is_linked = tasks_run(&tasks, work, error);
    results->linked = links.sizes[KEPT_ADVISED];
    results->linked_baseline = links.sizes[KEPT_PLAIN];
    for (size_t i = WHOLE_LINKS; i < tasks.count; i++) {
        module_of(&links, i)->is_linked = true;
        module_of(&links, i)->linked_change = links.sizes[i] - results->linked_baseline;
    }
    if (!results->is_linked)
        results_forget_links(results);
    results_rank(results);
    free(links.modules);
    free(links.sizes);
    return results->is_linked;
}
