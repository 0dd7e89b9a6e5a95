#include "mlgodb/compiler/run/checkpoint.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

#include "mlgodb/base/gauge.h"
#include "run_parking.h"

enum {
    MOST_CHECKPOINTS = 128,
    /* The newest are the last to be dropped, since they are about to be used. */
    PROTECTED_CHECKPOINTS = 3,
    /* This near the focus, in decisions, a checkpoint counts for at least twice as much. */
    FOCUS_WIDTH = 200,
};
/* Processor time, much of it the page faults that follow each fork: closer is hardly quicker. */
static const double spacing_seconds = 0.035;
static const double protected_value = 1e9;

/* Forkable runs all ask for remarks, so that they can share checkpoints, unless that changes what
 * they build. Then only those that need sites do, and the two kinds are kept apart. */
enum output_kind {
    OUTPUT_UNCHANGED = 1,
    OUTPUT_CHANGED = 2,
    OUTPUT_EITHER = OUTPUT_UNCHANGED | OUTPUT_CHANGED,
};

/* A checkpoint, with what the pool knows of it. */
struct entry {
    uint64_t number; /* from 1, in order of making */
    uint64_t parent; /* the one before it on its path, or 0 */
    double saving;   /* seconds of compiling since that one */
    enum role role;
    enum output_kind output;
    uint64_t path_hash;
    uint64_t last_use;
    /* How many searches in a row have found it off their path, as after a wrong guess. */
    unsigned misses;
    struct checkpoint checkpoint;
};

struct checkpoints {
    struct entry items[MOST_CHECKPOINTS + 1];
    size_t count;
    size_t capacity;
    uint64_t made;
    uint64_t uses;
    int64_t focus; /* or -1 */
    const char *refusal;
    struct gauge *gauge;
    struct cache cache;
    struct reaper reaper;
    struct scratch family; /* holds the scratch folders of its runs; made for the first */
};

static void drop(struct checkpoints *pool, struct entry *dropped)
{
    for (size_t i = 0; i < pool->count; i++) {
        if (pool->items[i].parent == dropped->number) {
            pool->items[i].parent = dropped->parent;
            pool->items[i].saving += dropped->saving;
        }
    }
    checkpoint_release(&dropped->checkpoint, &pool->reaper);
    *dropped = pool->items[--pool->count];
}

void checkpoints_free(struct checkpoints *pool)
{
    if (!pool)
        return;
    while (pool->count)
        drop(pool, &pool->items[pool->count - 1]);
    gauge_remove_cache(pool->gauge, &pool->cache);
    reaper_release(&pool->reaper);
    scratch_release(&pool->family);
    free(pool);
}

static int64_t index_of(const struct entry *entry)
{
    return entry->checkpoint.progress.index;
}

/* The compile time that it saves, weighed by how likely it is to be used. */
static double usefulness(const struct checkpoints *pool, int64_t index, double saving,
                         unsigned misses)
{
    double distance = fabs((double)(index - pool->focus)) / FOCUS_WIDTH;
    double nearness = pool->focus < 0 ? 1 : 1 + 4 / (1 + 3 * distance);
    return saving * nearness / (1 + misses);
}

static double value_of(const struct checkpoints *pool, const struct entry *entry)
{
    uint64_t age = pool->uses - entry->last_use;
    return age < PROTECTED_CHECKPOINTS
               ? protected_value - (double)age
               : usefulness(pool, index_of(entry), entry->saving, entry->misses);
}

static struct entry *least_useful(struct checkpoints *pool, double *lowest)
{
    struct entry *least = NULL;
    *lowest = INFINITY;
    for (size_t i = 0; i < pool->count; i++) {
        double value = value_of(pool, &pool->items[i]);
        if (value < *lowest) {
            *lowest = value;
            least = &pool->items[i];
        }
    }
    return least;
}

static double least_value(void *data)
{
    double lowest = 0;
    least_useful(data, &lowest);
    return lowest;
}

static void shed(void *data)
{
    struct checkpoints *pool = data;
    struct entry *least = least_useful(pool, &(double){0});
    if (!least)
        return;
    gauge_before_kill(pool->gauge, least->checkpoint.parked.pid);
    drop(pool, least);
}

/* Each holds a descriptor, and they may have a quarter of those. */
static size_t capacity(void)
{
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) != 0 || descriptors.rlim_cur / 4 > MOST_CHECKPOINTS)
        return MOST_CHECKPOINTS;
    return descriptors.rlim_cur / 4;
}

struct checkpoints *checkpoints_new(struct loop *loop)
{
    struct checkpoints *pool = memory_allocate(1, sizeof *pool);
    pool->capacity = capacity();
    pool->focus = -1;
    pool->reaper.loop = loop;
    pool->gauge = loop_gauge(loop);
    pool->cache = (struct cache){.least_value = least_value, .shed = shed, .data = pool};
    gauge_add_cache(pool->gauge, &pool->cache);
    return pool;
}

static void follow(struct run_progress *progress, const struct entry *entry)
{
    progress->checkpoint = entry->number;
    progress->since_checkpoint = 0;
}

static enum output_kind output_of(const struct run_options *options)
{
    return options->sites && plan_facts(options->plan)->sites_change_output ? OUTPUT_CHANGED
                                                                            : OUTPUT_UNCHANGED;
}

static struct entry *find_state(struct checkpoints *pool, const struct run *run, uint64_t path_hash)
{
    for (size_t i = 0; i < pool->count; i++) {
        struct entry *entry = &pool->items[i];
        if (entry->path_hash == path_hash && index_of(entry) == run->progress.index &&
            entry->role == run->options.role && entry->output == output_of(&run->options))
            return entry;
    }
    return NULL;
}

static pid_t process_of(const struct run *run)
{
    return run->process.forked.pid ? run->process.forked.pid : run->process.child.pid;
}

static void add(struct checkpoints *pool, struct run *run, uint64_t path_hash, bool wanted)
{
    struct entry *added = &pool->items[pool->count];
    *added = (struct entry){
        .parent = run->progress.checkpoint,
        .saving = run->progress.since_checkpoint,
        .role = run->options.role,
        .output = output_of(&run->options),
        .path_hash = path_hash,
    };
    /* Also after a failure, so that the next attempt is not made at once. */
    run->progress.since_checkpoint = 0;
    gauge_before_fork(pool->gauge, process_of(run));
    if (!checkpoint_take(&added->checkpoint, run, wanted && run->options.prompt_sites,
                         &pool->reaper))
        return;
    pool->count++;
    added->number = ++pool->made;
    added->last_use = ++pool->uses;
    follow(&run->progress, added);
    follow(&added->checkpoint.progress, added);
    if (pool->count > pool->capacity)
        shed(pool);
}

/* Where there is no room, a fork that would be the next to go only slows the run. */
static bool is_worth_parking(struct checkpoints *pool, const struct run_progress *progress,
                             bool wanted)
{
    wanted = wanted || !progress->checkpoint;
    if (!wanted && progress->since_checkpoint < spacing_seconds)
        return false;
    double value =
        wanted ? protected_value : usefulness(pool, progress->index, progress->since_checkpoint, 0);
    return value >= gauge_price(pool->gauge) &&
           (pool->count < pool->capacity || value >= least_value(pool));
}

/* By the wall clock, a busy machine would fill the pool with checkpoints that save little. */
static void read_meter(struct run *run)
{
    struct run_process *process = &run->process;
    pid_t pid = process_of(run);
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return;
    double meter = (double)used.tv_sec + (double)used.tv_nsec / 1e9;
    /* A fork may bring time with it, but all of a fresh compiler's is this run's own. */
    if (pid == process->metered || !process->forked.pid)
        run->progress.since_checkpoint += meter - process->meter;
    process->metered = pid;
    process->meter = meter;
}

void checkpoints_offer(struct checkpoints *pool, struct run *run, uint64_t path_hash, bool wanted)
{
    if (!pool || pool->refusal)
        return;
    if (checkpoint_is_possible(run)) {
        struct run_progress *progress = &run->progress;
        read_meter(run);
        struct entry *known = find_state(pool, run, path_hash);
        if (known)
            follow(progress, known);
        else if (is_worth_parking(pool, progress, wanted))
            add(pool, run, path_hash, wanted);
        if (known && wanted)
            known->last_use = ++pool->uses;
    }
    pool->refusal = run->refusal;
}

void checkpoints_focus(struct checkpoints *pool, int64_t index)
{
    if (pool)
        pool->focus = index;
}

static struct entry *find_latest(struct checkpoints *pool, enum role role, enum output_kind outputs,
                                 struct timeline *timeline, int64_t limit)
{
    struct entry *latest = NULL;
    for (size_t i = 0; pool && i < pool->count; i++) {
        struct entry *entry = &pool->items[i];
        int64_t index = index_of(entry);
        if (entry->role != role || !(entry->output & outputs) ||
            index > timeline_answered(timeline))
            continue;
        bool on_path = timeline_path_hash(timeline, index) == entry->path_hash;
        entry->misses = on_path ? 0 : entry->misses + 1;
        if (on_path && index <= limit && (!latest || index > index_of(latest)))
            latest = entry;
    }
    return latest;
}

int64_t checkpoints_find(struct checkpoints *pool, enum role role, struct timeline *timeline,
                         int64_t limit)
{
    const struct entry *latest = find_latest(pool, role, OUTPUT_EITHER, timeline, limit);
    return latest ? index_of(latest) : -1;
}

/* A scout uses up a checkpoint that lies close behind another, since it is about to leave a new one
 * a little further on. That halves its forks. */
static struct run *resume(struct checkpoints *pool, struct entry *entry,
                          const struct run_options *options)
{
    enum resumption how = options->prompt_sites ? RESUME_ORIGINAL : RESUME_FORK;
    if (options->prompt_sites && entry->parent && entry->saving < spacing_seconds)
        how = RESUME_FOR_GOOD;
    struct run *run = checkpoint_resume(&entry->checkpoint, options, how, &pool->reaper);
    entry->last_use = ++pool->uses;
    if (run && how == RESUME_FOR_GOOD) {
        run->progress.checkpoint = entry->parent;
        run->progress.since_checkpoint += entry->saving;
    }
    if (!run || how == RESUME_FOR_GOOD)
        drop(pool, entry);
    return run;
}

struct run *checkpoints_start(struct checkpoints *pool, const struct run_options *options,
                              struct timeline *timeline, int64_t limit, struct error *error)
{
    enum output_kind output = output_of(options);
    for (struct entry *latest;
         (latest = find_latest(pool, options->role, output, timeline, limit));) {
        struct run *resumed = resume(pool, latest, options);
        if (resumed)
            return resumed;
    }
    struct run_options afresh = *options;
    afresh.forkable = afresh.forkable && pool && !pool->refusal;
    if (afresh.forkable && !pool->family.path && !scratch_make(&pool->family, error))
        return NULL;
    struct run *run = run_start_in(&afresh, afresh.forkable ? pool->family.path : NULL, error);
    if (run && pool)
        run->reaper = &pool->reaper;
    if (run && pool && run->refusal)
        pool->refusal = run->refusal;
    return run;
}

size_t checkpoints_count(const struct checkpoints *pool)
{
    return pool ? pool->count : 0;
}

const char *checkpoints_refusal(const struct checkpoints *pool)
{
    if (pool && !pool->refusal && !pool->count && gauge_is_exhausted(pool->gauge))
        return "the runs alone leave no room in the bound on memory; " GAUGE_VARIABLE " sets it";
    return pool ? pool->refusal : NULL;
}
