#include "mlgodb/base/gauge.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "mlgodb/base/cgroup.h"
#include "mlgodb/base/loop.h"
#include "mlgodb/base/memory.h"
#include "mlgodb/base/text.h"
#include "processes.h"

enum {
    MEBIBYTE = 1 << 20,
    DEFAULT_MEBIBYTES = 2048,
    /* So that the default leaves no core of a large machine idle. */
    DEFAULT_FOR_A_JOB = 512 * MEBIBYTE,
    /* Until a compile has been seen to its end. */
    UNSEEN_JOB = 256 * MEBIBYTE,
    LEAST_COMPILE_NANOSECONDS = 100 * 1000 * 1000,
    /* Kept free for what the runs take between two looks, and while a killed process dies. */
    LEAST_HEADROOM = 48 * MEBIBYTE,
    HEADROOM_FRACTION = 8,
    /* Looks, and surveys, each take at most one part in this many of the time. */
    PACE = 20,
    /* A survey under way takes one part in this many, so that decisions are served meanwhile. */
    SURVEY_PACE = 4,
};
static const double look_seconds = 0.01;
/* Without a cache there is nothing to shed in time. */
static const double job_look_seconds = 0.05;

struct member {
    pid_t pid;
    bool foreign; /* of the same session, but no descendant */
    bool listed;  /* /proc still has it */
    bool ended;
    bool dying;
    bool weighed; /* by the survey under way */
    int64_t time;
    uint64_t last_work; /* the number of the look that last found it changed */
    struct process_status status;
    int64_t own; /* the part of the level that will go with it */
};

struct gauge {
    struct loop *loop;
    struct cache *caches;
    int64_t bound;
    struct member *members;
    size_t count;
    size_t capacity;
    uint64_t looks;
    int64_t level;    /* the last survey's sum, and the changes since */
    int64_t surveyed; /* the same, of those that the survey under way has weighed */
    bool exhausted;
    size_t most_jobs;    /* that have been asked for */
    size_t granted_jobs; /* the most that have been allowed */
    int64_t job_bytes;
    int64_t code_bytes; /* of the largest program, which its processes share */
    int64_t host_bytes;
    bool seen_compile;
    double survey_cost;
    double next_survey;
    struct timer look_timer;
    struct timer survey_timer;
};

/* Leaves 0 if the variable is not set. */
static bool read_variable(int64_t *mebibytes, struct error *error)
{
    const char *text = getenv(GAUGE_VARIABLE);
    *mebibytes = 0;
    return !text || !*text ||
           (text_parse_integer(text, mebibytes) && *mebibytes > 0 &&
            *mebibytes <= INT64_MAX / MEBIBYTE / 2) ||
           FAIL(error, "%s must be a positive number of mebibytes, such as %d, not '%s'",
                GAUGE_VARIABLE, DEFAULT_MEBIBYTES, text);
}

bool gauge_check_variable(struct error *error)
{
    return read_variable(&(int64_t){0}, error);
}

int64_t gauge_bound(const char *root, size_t jobs)
{
    int64_t chosen = 0;
    double group = cgroup_memory(root);
    if (read_variable(&chosen, NULL) && chosen)
        return (int64_t)fmin((double)chosen * MEBIBYTE, group);
    double machine = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double wish = fmax((double)DEFAULT_MEBIBYTES * MEBIBYTE, (double)jobs * DEFAULT_FOR_A_JOB);
    return (int64_t)fmin(wish, fmin(machine / 4, group / 2));
}

struct gauge *gauge_new(struct loop *loop)
{
    struct gauge *gauge = memory_allocate(1, sizeof *gauge);
    gauge->loop = loop;
    return gauge;
}

static void stop(struct gauge *gauge)
{
    timer_stop(&gauge->look_timer);
    timer_stop(&gauge->survey_timer);
}

void gauge_free(struct gauge *gauge)
{
    stop(gauge);
    free(gauge->members);
    free(gauge);
}

static void allow_for(struct gauge *gauge, size_t jobs)
{
    if (jobs > gauge->most_jobs) {
        gauge->most_jobs = jobs;
        gauge->bound = gauge_bound("", jobs);
    }
}

void gauge_add_cache(struct gauge *gauge, struct cache *cache)
{
    allow_for(gauge, 1);
    cache->next = gauge->caches;
    gauge->caches = cache;
}

void gauge_remove_cache(struct gauge *gauge, const struct cache *cache)
{
    struct cache **link = &gauge->caches;
    while (*link != cache)
        link = &(*link)->next;
    *link = cache->next;
    if (!gauge->caches && !gauge->granted_jobs)
        stop(gauge);
}

static bool counts(const struct member *member)
{
    return member && !member->foreign && !member->ended;
}

static void charge(struct gauge *gauge, struct member *member, int64_t bytes)
{
    member->own += bytes;
    gauge->level += bytes;
    if (member->weighed)
        gauge->surveyed += bytes;
}

/* NULL if there is no such process. The members may move. */
static struct member *member_for(struct gauge *gauge, pid_t pid)
{
    for (size_t i = 0; i < gauge->count; i++)
        if (gauge->members[i].pid == pid)
            return &gauge->members[i];
    struct process_status status;
    if (!process_read_status(pid, &status))
        return NULL;
    bool ours = pid == getpid() || counts(member_for(gauge, status.parent));
    gauge->members =
        memory_grow(gauge->members, &gauge->capacity, gauge->count + 1, sizeof *gauge->members);
    struct member *member = &gauge->members[gauge->count++];
    /* What a fork starts with has been counted for its parent. */
    *member = (struct member){
        .pid = pid, .foreign = !ours, .status.resident = status.is_fork ? status.resident : 0};
    return member;
}

static void bury(struct gauge *gauge, struct member *member)
{
    charge(gauge, member, -member->own);
    member->ended = true;
    gauge->seen_compile |= !member->foreign && member->time >= LEAST_COMPILE_NANOSECONDS;
}

static int64_t larger(int64_t left, int64_t right)
{
    return left > right ? left : right;
}

/* A fork shares most of its heap at first, but not once its checkpoint has been shed. */
static void note_size(struct gauge *gauge, const struct member *member)
{
    int64_t heap = process_heap(member->pid);
    if (member->pid == getpid()) {
        gauge->host_bytes = member->status.resident;
    } else if (heap) {
        gauge->job_bytes = larger(gauge->job_bytes, heap);
        gauge->code_bytes = larger(gauge->code_bytes, member->status.resident - heap);
    }
}

/* A fault that copies a page leaves the resident size as it was; one for a huge page adds more. */
static void update(struct gauge *gauge, struct member *member)
{
    struct process_status before = member->status;
    member->time = larger(member->time, process_time(member->pid));
    member->last_work = gauge->looks;
    if (!process_read_status(member->pid, &member->status)) {
        bury(gauge, member);
        return;
    }
    int64_t copied = (member->status.faults - before.faults) * sysconf(_SC_PAGESIZE);
    int64_t grown = member->status.resident - before.resident;
    charge(gauge, member, larger(copied, grown));
    note_size(gauge, member);
}

static void visit(void *data, pid_t pid)
{
    struct member *member = member_for(data, pid);
    if (member)
        member->listed = true;
    if (counts(member) &&
        (member->status.wants_core || member->dying || process_time(pid) != member->time))
        update(data, member);
}

/* Returns whether any other process has been at work since the last look. */
static bool look(struct gauge *gauge)
{
    gauge->looks++;
    processes_visit(visit, gauge);
    bool working = false;
    int64_t at_work = 0;
    size_t kept = 0;
    for (size_t i = 0; i < gauge->count; i++) {
        struct member member = gauge->members[i];
        if (member.last_work == gauge->looks && member.pid != getpid()) {
            working = true;
            at_work += member.dying ? 0 : larger(member.own - gauge->code_bytes, 0);
        }
        if (!member.listed)
            bury(gauge, &member);
        if (member.listed) {
            member.listed = false;
            gauge->members[kept++] = member;
        }
    }
    gauge->count = kept;
    /* A job can be several compiles. */
    if (gauge->granted_jobs)
        gauge->job_bytes = larger(gauge->job_bytes, at_work / (int64_t)gauge->granted_jobs);
    return working;
}

static void weigh(struct gauge *gauge, struct member *member)
{
    struct process_weight weight;
    update(gauge, member);
    if (member->ended)
        return;
    /* It is on its way out, or else hides its pages. */
    if (!process_weigh(member->pid, &weight))
        weight.share = weight.own = member->dying ? member->own : member->status.resident;
    if (!member->weighed)
        gauge->surveyed += weight.share;
    member->weighed = true;
    member->own = weight.own;
}

static int64_t usable(const struct gauge *gauge)
{
    return gauge->bound - larger(gauge->bound / HEADROOM_FRACTION, LEAST_HEADROOM);
}

/* Negative when something must go. */
static int64_t room(const struct gauge *gauge)
{
    int64_t room = usable(gauge);
    for (size_t i = 0; i < gauge->count; i++)
        room += gauge->members[i].dying ? gauge->members[i].own : 0;
    return room - gauge->level;
}

/* NULL if all are empty. */
static struct cache *cheapest(const struct gauge *gauge, double *value)
{
    struct cache *found = NULL;
    *value = INFINITY;
    for (struct cache *cache = gauge->caches; cache; cache = cache->next) {
        double least = cache->least_value(cache->data);
        found = least < *value ? cache : found;
        *value = fmin(least, *value);
    }
    return found;
}

static void begin_survey(struct gauge *gauge)
{
    gauge->surveyed = 0;
    gauge->survey_cost = 0;
    for (size_t i = 0; i < gauge->count; i++)
        gauge->members[i].weighed = false;
}

/* Those at work come first. When one lets go of a page, the shares of the others grow, which would
 * be missed if they had been weighed before it. Returns false at the end. */
static bool weigh_next(struct gauge *gauge)
{
    struct member *next = NULL;
    for (size_t i = 0; i < gauge->count; i++) {
        struct member *member = &gauge->members[i];
        if (counts(member) && !member->weighed && (!next || member->last_work > next->last_work))
            next = member;
    }
    if (next)
        weigh(gauge, next);
    return next != NULL;
}

static void end_survey(struct gauge *gauge)
{
    gauge->level = gauge->surveyed;
    gauge->exhausted = isinf(gauge_price(gauge));
    gauge->next_survey = clock_now() + gauge->survey_cost * PACE;
}

static double seconds_used(void)
{
    return (double)process_time(0) / 1e9;
}

static void on_survey(void *data)
{
    struct gauge *gauge = data;
    double began = seconds_used();
    bool goes_on = weigh_next(gauge);
    double cost = seconds_used() - began;
    gauge->survey_cost += cost;
    if (goes_on)
        timer_start(&gauge->survey_timer, gauge->loop, cost * (SURVEY_PACE - 1), on_survey, gauge);
    else
        end_survey(gauge);
}

static void on_look(void *data)
{
    struct gauge *gauge = data;
    double began = seconds_used();
    bool working = look(gauge);
    double pause =
        fmax(gauge->caches ? look_seconds : job_look_seconds, (seconds_used() - began) * PACE);
    if (gauge->caches && gauge->level > gauge->bound / 2 && !gauge->survey_timer.loop &&
        clock_now() >= gauge->next_survey) {
        begin_survey(gauge);
        on_survey(gauge);
    }
    for (struct cache *cache; room(gauge) < 0 && (cache = cheapest(gauge, &(double){0}));) {
        cache->shed(cache->data);
        working = true;
    }
    gauge->exhausted &= room(gauge) < 0;
    if (working)
        timer_start(&gauge->look_timer, gauge->loop, pause, on_look, gauge);
}

size_t gauge_fit(struct gauge *gauge, size_t jobs)
{
    if (jobs <= 1)
        return 1;
    allow_for(gauge, 1);
    int64_t each = larger(gauge->job_bytes, gauge->seen_compile ? 1 : UNSEEN_JOB);
    size_t fit = (size_t)larger((usable(gauge) - gauge->host_bytes - gauge->code_bytes) / each, 1);
    jobs = fit < jobs ? fit : jobs;
    gauge->granted_jobs = jobs > gauge->granted_jobs ? jobs : gauge->granted_jobs;
    return jobs;
}

size_t gauge_jobs(struct gauge *gauge, size_t jobs)
{
    allow_for(gauge, jobs);
    return gauge_fit(gauge, jobs);
}

void gauge_wake(struct gauge *gauge)
{
    if ((gauge->caches || gauge->granted_jobs) && !gauge->look_timer.loop)
        timer_start(&gauge->look_timer, gauge->loop, look_seconds, on_look, gauge);
}

void gauge_before_fork(struct gauge *gauge, pid_t pid)
{
    struct member *member = member_for(gauge, pid);
    if (!counts(member))
        return;
    update(gauge, member);
    member->own = 0;
}

void gauge_before_kill(struct gauge *gauge, pid_t pid)
{
    struct member *member = member_for(gauge, pid);
    if (!counts(member))
        return;
    weigh(gauge, member);
    member->dying = true;
}

double gauge_price(const struct gauge *gauge)
{
    double price = 0;
    if (room(gauge) < gauge->bound / PACE)
        cheapest(gauge, &price);
    return price;
}

bool gauge_is_exhausted(const struct gauge *gauge)
{
    return gauge->exhausted;
}

struct gauge_figures gauge_measure(struct gauge *gauge)
{
    struct gauge_figures figures = {.bound = gauge->bound};
    timer_stop(&gauge->survey_timer);
    look(gauge);
    begin_survey(gauge);
    while (weigh_next(gauge))
        figures.processes++;
    end_survey(gauge);
    figures.bytes = gauge->level;
    return figures;
}
