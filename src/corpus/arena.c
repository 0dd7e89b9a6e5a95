#include "arena.h"

#include <stdlib.h>
#include <string.h>

struct arena *arena_new(const struct environment_options *options, const char *name, bool is_module,
                        const struct recording *recording)
{
    struct arena *arena = memory_allocate(1, sizeof *arena);
    *arena = (struct arena){
        .options = options, .name = string_copy(name), .is_module = is_module, .references = 1};
    recording_copy(&arena->recording, recording);
    return arena;
}

struct arena *arena_hold(struct arena *arena)
{
    arena->references++;
    return arena;
}

void arena_drop(struct arena *arena)
{
    if (!arena || --arena->references)
        return;
    arena_leave(arena);
    outcome_free(arena->baseline);
    plan_free(arena->plan);
    recording_release(&arena->recording);
    free(arena->name);
    free(arena);
}

bool arena_serves(struct arena *arena, const struct strings *command)
{
    const struct strings *own = &arena->recording.command;
    bool same = arena->plan && !arena->failed && own->count == command->count;
    for (size_t i = 0; same && i < own->count; i++)
        same = strcmp(own->items[i], command->items[i]) == 0;
    return same && plan_check_inputs(arena->plan, NULL);
}

static void on_baseline(void *data)
{
    struct arena *arena = data;
    arena->failed = !baseline_check(&arena->running, &arena->failure);
    if (!arena->failed)
        arena->baseline = outcome_copy(arena->running.outcome);
    arena->input_count = plan_inputs(arena->plan)->paths.count;
    baseline_release(&arena->running);
    arena->changed(arena->data);
}

const struct outcome *arena_baseline(struct arena *arena)
{
    /* A compile has since read a file that the baseline did not, as when a header shadows one. */
    if (arena->baseline && arena->input_count != plan_inputs(arena->plan)->paths.count) {
        outcome_free(arena->baseline);
        arena->baseline = NULL;
    }
    if (!arena->baseline && !arena->running.run && !arena->failed)
        arena->failed =
            !plan_check_inputs(arena->plan, &arena->failure) ||
            !baseline_start(&arena->running, arena->options->loop, arena->plan,
                            arena->options->timeout, on_baseline, arena, &arena->failure);
    return arena->baseline;
}

static void on_planned(void *data, struct plan *plan, const struct error *failure)
{
    struct arena *arena = data;
    arena->plan = plan;
    arena->failed = failure != NULL;
    if (failure)
        arena->failure = *failure;
    else
        arena_baseline(arena);
    arena->changed(arena->data);
}

void arena_enter(struct arena *arena, loop_callback *changed, void *data)
{
    arena->changed = changed;
    arena->data = data;
    if (arena->plan) {
        arena->failed = false;
        arena_baseline(arena);
    } else if (!arena->failed) {
        arena->planning =
            planning_start(arena->options->loop, &arena->recording, false, on_planned, arena);
    }
}

void arena_leave(struct arena *arena)
{
    planning_free(arena->planning);
    arena->planning = NULL;
    baseline_release(&arena->running);
}
