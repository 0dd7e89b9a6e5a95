#include "program_tasks.h"

#include <stdlib.h>

#include "mlgodb/base/gauge.h"
#include "mlgodb/base/jobs.h"

struct slot {
    void *state; /* NULL while it is free */
    size_t number;
};

static void free_slot(const struct tasks *tasks, struct slot *slot)
{
    if (slot->state)
        tasks->release(slot->state);
    free(slot->state);
    slot->state = NULL;
}

bool tasks_run(const struct tasks *tasks, const struct program_work *work, struct error *error)
{
    size_t jobs = jobs_at_once(work->jobs);
    size_t count = jobs < tasks->count ? jobs : tasks->count;
    struct slot *slots = memory_allocate(count + 1, sizeof *slots);
    size_t next = 0;
    size_t done = 0;
    bool fine = true;
    while (fine && done < tasks->count) {
        for (struct slot *slot = slots; fine && slot < slots + count; slot++) {
            if (slot->state || next == tasks->count ||
                next - done >= gauge_jobs(loop_gauge(work->loop), count))
                continue;
            *slot = (struct slot){memory_allocate(1, tasks->state_size), next++};
            fine = tasks->start(tasks->data, slot->state, slot->number, error);
        }
        if (fine)
            loop_once(work->loop, -1);
        for (struct slot *slot = slots; fine && slot < slots + count; slot++) {
            if (!slot->state || !tasks->is_done(slot->state))
                continue;
            fine = tasks->finish(tasks->data, slot->state, slot->number, error);
            free_slot(tasks, slot);
            done++;
        }
        fine = fine && (work->go_on(work->data, tasks->doing, done, tasks->count) ||
                        FAIL(error, "interrupted"));
    }
    for (size_t i = 0; i < count; i++)
        free_slot(tasks, &slots[i]);
    free(slots);
    return fine;
}
