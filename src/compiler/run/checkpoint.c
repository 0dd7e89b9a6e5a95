#include "mlgodb/compiler/run/checkpoint.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "run_parking.h"

enum {
    MOST_CHECKPOINTS = 128,
    FEWEST_CHECKPOINTS = 4,
    /* The newest are safe from being dropped, since they are about to be used. */
    PROTECTED_CHECKPOINTS = 3,
    /* Neighbours share the rest of their memory, as measured on clang. */
    PRIVATE_FRACTION = 5,
    /* This near the focus, in decisions, a checkpoint counts for at least twice as much. */
    FOCUS_WIDTH = 200,
};
/* Processor time, much of it the page faults that follow each fork: closer is hardly quicker. */
static const double spacing_seconds = 0.035;
static const double most_memory = 2.0 * (1 << 30);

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
    uint64_t made;
    uint64_t uses;
    int64_t focus; /* or -1 */
    const char *refusal;
    struct reaper reaper;
    struct scratch family; /* holds the scratch folders of its runs; made for the first */
};

struct checkpoints *checkpoints_new(struct loop *loop)
{
    struct checkpoints *pool = memory_allocate(1, sizeof *pool);
    pool->focus = -1;
    pool->reaper.loop = loop;
    return pool;
}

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
    reaper_release(&pool->reaper);
    scratch_release(&pool->family);
    free(pool);
}

static int64_t index_of(const struct entry *entry)
{
    return entry->checkpoint.progress.index;
}

/* The compile time that it saves, weighed by how likely it is to be used. */
static double usefulness(const struct checkpoints *pool, const struct entry *entry)
{
    if (entry->last_use + PROTECTED_CHECKPOINTS > pool->uses)
        return INFINITY;
    double distance = fabs((double)(index_of(entry) - pool->focus)) / FOCUS_WIDTH;
    double nearness = pool->focus < 0 ? 1 : 1 + 4 / (1 + 3 * distance);
    return entry->saving * nearness / (1 + entry->misses);
}

static void drop_least_useful(struct checkpoints *pool)
{
    struct entry *least = &pool->items[0];
    double lowest = INFINITY;
    for (size_t i = 0; i < pool->count; i++) {
        double value = usefulness(pool, &pool->items[i]);
        if (value < lowest) {
            lowest = value;
            least = &pool->items[i];
        }
    }
    drop(pool, least);
}

/* A fork starts with only its parent's private pages, so its resident size leaves out code. */
static double resident_bytes(pid_t pid)
{
    char *path = string_format("/proc/%d/statm", (int)pid);
    struct buffer text = {0};
    char *rest = NULL;
    file_read(path, 256, &text, NULL);
    strtol(buffer_text(&text), &rest, 10);
    double pages = (double)strtol(rest, NULL, 10);
    buffer_release(&text);
    free(path);
    return pages * (double)sysconf(_SC_PAGESIZE);
}

/* How many the size of this one fit in a quarter of the memory and of the descriptors. */
static size_t capacity_for(const struct checkpoint *checkpoint)
{
    double memory = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    double each =
        resident_bytes(checkpoint->parked.pid) / PRIVATE_FRACTION + (double)checkpoint->file_bytes;
    double capacity = fmin(fmin(memory / 4, most_memory) / fmax(each, 1), MOST_CHECKPOINTS);
    struct rlimit descriptors;
    if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0)
        capacity = fmin(capacity, (double)descriptors.rlim_cur / 4);
    return (size_t)fmax(capacity, FEWEST_CHECKPOINTS);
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
    if (!checkpoint_take(&added->checkpoint, run, wanted && run->options.prompt_sites,
                         &pool->reaper))
        return;
    pool->count++;
    added->number = ++pool->made;
    added->last_use = ++pool->uses;
    follow(&run->progress, added);
    follow(&added->checkpoint.progress, added);
    for (size_t capacity = capacity_for(&added->checkpoint); pool->count > capacity;)
        drop_least_useful(pool);
}

/* By the wall clock, a busy machine would fill the pool with checkpoints that save little. */
static void read_meter(struct run *run)
{
    struct run_process *process = &run->process;
    pid_t pid = process->forked.pid ? process->forked.pid : process->child.pid;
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
        else if (wanted || !progress->checkpoint || progress->since_checkpoint >= spacing_seconds)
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
    return pool ? pool->refusal : NULL;
}
