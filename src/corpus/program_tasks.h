/* Numbered tasks of one kind, run several at a time until all are done or one fails. */
#ifndef MLGODB_CORPUS_PROGRAM_TASKS_H
#define MLGODB_CORPUS_PROGRAM_TASKS_H

#include "mlgodb/corpus/program.h"

/* A task's state starts zeroed, and is released also if its start fails. */
struct tasks {
    const char *doing; /* what they make, in the plural */
    size_t count;
    size_t state_size;
    bool (*start)(void *data, void *state, size_t number, struct error *error);
    bool (*is_done)(const void *state);
    bool (*finish)(void *data, void *state, size_t number, struct error *error);
    void (*release)(void *state);
    void *data;
};

bool tasks_run(const struct tasks *tasks, const struct program_work *work, struct error *error);

#endif
