/* The memory of mlgodb and of every process that descends from it, and the bound on that.
 *
 * The measure is the sum of their proportional set sizes. Taking it is slow, so a survey weighs one
 * process at a time, and only past half of the bound. In between, every page fault counts as a new
 * page, which errs on the safe side. Near the bound, what the caches value least is given up.
 * Nothing else is ended, so a compile that needs more than the bound still gets it.
 *
 * Each loop has one. It does nothing until it has a cache or is asked about jobs, nor while no
 * process is at work. */
#ifndef MLGODB_BASE_GAUGE_H
#define MLGODB_BASE_GAUGE_H

#include <stdint.h>
#include <sys/types.h>

#include "mlgodb/base/error.h"

#define GAUGE_VARIABLE "MLGODB_MEMORY_MIB"

struct loop;
struct gauge;

/* Processes that can be done without. Its owner keeps it until it has been removed. */
struct cache {
    /* The value of the least useful one, or infinity if there is none. */
    double (*least_value)(void *data);
    /* Ends that one, after gauge_before_kill. */
    void (*shed)(void *data);
    void *data;
    struct cache *next;
};

struct gauge_figures {
    int64_t bytes;
    size_t processes;
    int64_t bound;
};

/* Fails if the variable is set to no valid bound; the default then holds. */
bool gauge_check_variable(struct error *error);
/* In bytes, for that many jobs at once. `root` is as for cgroup_memory. */
int64_t gauge_bound(const char *root, size_t jobs);

struct gauge *gauge_new(struct loop *loop);
void gauge_free(struct gauge *gauge);
void gauge_add_cache(struct gauge *gauge, struct cache *cache);
void gauge_remove_cache(struct gauge *gauge, const struct cache *cache);

/* How many of `jobs` may run at once, going by the largest so far; at least one. The answer
 * changes, so ask before each start. It is cheap. */
size_t gauge_fit(struct gauge *gauge, size_t jobs);
/* The same for a command whose work is those jobs, where the default bound grows with them. */
size_t gauge_jobs(struct gauge *gauge, size_t jobs);

/* Says that a process has been set to work. It is cheap. */
void gauge_wake(struct gauge *gauge);
/* What the process has now will outlive it. */
void gauge_before_fork(struct gauge *gauge, pid_t pid);
/* Its memory still counts until it has gone, but nothing more is shed on its account. */
void gauge_before_kill(struct gauge *gauge, pid_t pid);

/* What a new process must be worth to be cached: 0 while there is room, and else more than the one
 * that would make way for it. */
double gauge_price(const struct gauge *gauge);
/* Whether the last survey found no room, with nothing left to shed. */
bool gauge_is_exhausted(const struct gauge *gauge);
/* Weighs them all now, which can take a tenth of a second. */
struct gauge_figures gauge_measure(struct gauge *gauge);

#endif
