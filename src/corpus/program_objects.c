/* The objects of a results folder: where they lie, and building those that it lacks. */
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/build/baseline.h"
#include "mlgodb/build/build.h"
#include "mlgodb/build/rerun.h"
#include "mlgodb/build/summary.h"
#include "mlgodb/corpus/out_folder.h"
#include "out_files.h"
#include "program_tasks.h"

struct missing {
    const struct module_result **modules;
    enum kept_object kind;
    const struct program_work *work;
};

/* One module's compile, run again. */
struct rebuild {
    const struct module_result *module;
    struct timeline *trace;
    struct timeline *timeline;
    struct rerun rerun;
    struct baseline baseline;
    struct policies *policies;
    struct build *build;
};

bool kept_object_store(const char *folder, const char *module, enum kept_object kind,
                       const struct strings *outputs, struct error *error)
{
    char *path = out_object_path(folder, module, kind);
    char *parent = path_folder(path);
    bool stored = (outputs->count || FAIL(error, "%s has no object to link", module)) &&
                  folder_make(parent, 0777, error) && file_copy(outputs->items[0], path, error);
    free(parent);
    free(path);
    return stored;
}

static int compare_places(const void *left, const void *right)
{
    const struct module_result *first = left;
    const struct module_result *second = right;
    return (first->place > second->place) - (first->place < second->place);
}

void program_list(const struct results *results, enum kept_object kind, const char *own,
                  struct strings *objects, struct strings *modules)
{
    if (!results->count)
        return;
    struct module_result *ordered = memory_copy(results->items, results->count * sizeof *ordered);
    qsort(ordered, results->count, sizeof *ordered, compare_places);
    for (const struct module_result *module = ordered; module < ordered + results->count;
         module++) {
        char *path = out_object_path(module->home, module->name, kind);
        strings_add(objects, own && strcmp(own, module->name) == 0 ? LINK_OWN_OBJECT : path);
        if (modules)
            strings_add(modules, module->name);
        free(path);
    }
    free(ordered);
}

static bool is_stale(const struct module_result *module, struct timeline *trace,
                     struct error *cause)
{
    struct strings changed = {0};
    const struct recording *recording = trace ? timeline_recording(trace) : NULL;
    bool stale =
        recording && inputs_find_changed(timeline_inputs(trace), recording->folder, &changed);
    if (stale)
        error_set(cause, "%s has changed since %s was recorded", changed.items[0], module->trace);
    strings_release(&changed);
    return stale;
}

size_t program_find_stale(const struct results *results, struct error *first)
{
    size_t count = 0;
    for (size_t i = 0; i < results->count; i++) {
        const struct module_result *module = &results->items[i];
        struct timeline *trace = module->trace ? timeline_open(module->trace, NULL) : NULL;
        count += is_stale(module, trace, count ? NULL : first);
        timeline_close(trace, NULL);
    }
    return count;
}

static bool plan_rebuild(struct rebuild *rebuild, const struct program_work *work,
                         struct error *error)
{
    const struct module_result *module = rebuild->module;
    if (!module->trace)
        return FAIL(error, "its trace is missing");
    rebuild->trace = out_trace_open(module->trace, error);
    if (!rebuild->trace || !rerun_prepare(&rebuild->rerun, rebuild->trace, error))
        return false;
    if (is_stale(module, rebuild->trace, error))
        return FAIL_PREFIX(error, "the results are stale, so make them again");
    recording_drop_scoring(&rebuild->rerun.recording);
    work->announce(work->data, &rebuild->rerun.recording);
    struct plan *plan = plan_new(&rebuild->rerun.recording, true, error);
    return plan && rerun_adopt(&rebuild->rerun, rebuild->trace, plan, error);
}

static bool start_advised(struct rebuild *rebuild, const struct program_work *work,
                          struct error *error)
{
    static const struct build_events no_events = {0};
    rebuild->timeline = timeline_derive(rebuild->trace, timeline_answered(rebuild->trace), error);
    if (!rebuild->timeline)
        return false;
    rebuild->policies = policies_new(&(struct policy_options){.loop = work->loop});
    rebuild->build = build_start(&(struct build_options){.loop = work->loop,
                                                         .plan = rebuild->rerun.plan,
                                                         .timeline = rebuild->timeline,
                                                         .purpose = BUILD_TRIAL,
                                                         .policies = rebuild->policies,
                                                         .timeout = work->timeout,
                                                         .events = &no_events},
                                 error);
    return rebuild->build != NULL;
}

static bool start_rebuild(void *data, void *state, size_t number, struct error *error)
{
    const struct missing *missing = data;
    const struct program_work *work = missing->work;
    struct rebuild *rebuild = state;
    rebuild->module = missing->modules[number];
    return (plan_rebuild(rebuild, work, error) &&
            (missing->kind == KEPT_ADVISED
                 ? start_advised(rebuild, work, error)
                 : baseline_start(&rebuild->baseline, work->loop, rebuild->rerun.plan,
                                  work->timeout, NULL, NULL, error))) ||
           FAIL_PREFIX(error, "cannot build the object of %s", rebuild->module->name);
}

static const struct outcome *rebuilt(const struct rebuild *rebuild)
{
    return rebuild->build ? build_outcome(rebuild->build) : rebuild->baseline.outcome;
}

static bool is_rebuilt(const void *state)
{
    return rebuilt(state) != NULL;
}

static bool check_rebuilt(const struct rebuild *rebuild, struct error *error)
{
    const struct outcome *outcome = rebuilt(rebuild);
    const struct outcome *recorded =
        rebuild->build ? timeline_outcome(rebuild->trace) : timeline_baseline(rebuild->trace);
    if (!outcome_succeeded(outcome)) {
        summary_failure(outcome, "", error);
        return false;
    }
    return !outcome_succeeded(recorded) || recorded->size == outcome->size ||
           FAIL(error, "it now has %lld bytes, not the recorded %lld; make the results again",
                (long long)outcome->size, (long long)recorded->size);
}

static bool keep_rebuilt(void *data, void *state, size_t number, struct error *error)
{
    const struct missing *missing = data;
    const struct rebuild *rebuild = state;
    const struct module_result *module = missing->modules[number];
    struct strings outputs = {0};
    if (rebuild->build)
        build_outputs(rebuild->build, &outputs);
    else
        run_outputs(rebuild->baseline.run, &outputs);
    bool kept = check_rebuilt(rebuild, error) &&
                kept_object_store(module->home, module->name, missing->kind, &outputs, error);
    strings_release(&outputs);
    return kept || FAIL_PREFIX(error, "cannot build the object of %s", module->name);
}

static void release_rebuild(void *state)
{
    struct rebuild *rebuild = state;
    build_free(rebuild->build);
    policies_free(rebuild->policies);
    baseline_release(&rebuild->baseline);
    timeline_close(rebuild->timeline, NULL);
    rerun_release(&rebuild->rerun);
    timeline_close(rebuild->trace, NULL);
}

bool program_build(const struct results *results, enum kept_object kind, const char *own,
                   const struct program_work *work, struct error *error)
{
    struct missing missing = {
        .modules = memory_allocate(results->count + 1, sizeof(const struct module_result *)),
        .kind = kind,
        .work = work};
    struct tasks tasks = {.doing = "objects",
                          .state_size = sizeof(struct rebuild),
                          .start = start_rebuild,
                          .is_done = is_rebuilt,
                          .finish = keep_rebuilt,
                          .release = release_rebuild,
                          .data = &missing};
    bool sound = true;
    for (size_t i = 0; sound && i < results->count; i++) {
        const struct module_result *module = &results->items[i];
        char *path = out_object_path(module->home, module->name, kind);
        bool lacks = !file_exists(path) && !(own && strcmp(own, module->name) == 0);
        free(path);
        if (lacks)
            missing.modules[tasks.count++] = module;
        if (lacks && module->failure && (kind == KEPT_ADVISED || !module->trace))
            sound = FAIL(error, "the program cannot be linked without %s, which failed: %s",
                         module->name, module->failure);
    }
    bool built = sound && tasks_run(&tasks, work, error);
    free((void *)missing.modules);
    return built;
}
