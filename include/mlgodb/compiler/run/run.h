/* One execution of the compiler. It owns its scratch folder, FIFOs, processes and parsers, and
 * knows nothing of policies or traces.
 *
 * It never waits for another program's work. Three short waits remain: for a fork's reply, which
 * takes a millisecond unless someone has stopped the process; for killed processes to go, also
 * those that left the process group; and at most a second for a real run that is freed early to
 * remove its files.
 *
 * Where child_can_confine, only the real run can write outside scratch. */
#ifndef MLGODB_COMPILER_RUN_RUN_H
#define MLGODB_COMPILER_RUN_RUN_H

#include <sys/types.h>

#include "mlgodb/base/loop.h"
#include "mlgodb/compiler/driver/plan.h"
#include "mlgodb/trace/decision.h"

struct fates;
struct run;

/* Events come only from the loop, never from inside a call on the run. Any may be NULL. Any may
 * call run_answer or run_free; none comes after run_free. */
struct run_events {
    /* The compiler waits. The observation lasts until it is answered. */
    void (*decision)(void *data, int64_t index, const struct observation *observation);
    /* The site of an answered decision. They come in order, some time after the answer, and all
     * before `finished`; in a forkable run that loaded the library, before the next decision. One
     * that cannot be known for certain is left out. A resumed run names those from its first
     * decision on. */
    void (*site)(void *data, int64_t index, const struct site *site);
    /* The answer to run_request_instructions, before the next decision or `finished`. */
    void (*instructions)(void *data, int64_t index, const char *text, const char *recount);
    /* What the compiler printed on descriptor 1 or 2. */
    void (*output)(void *data, int descriptor, const char *bytes, size_t size);
    /* The last event. The outcome is measured and scored, and lasts as long as the run. Its message
     * names a shortage or a refused write, for which any run but the real one ends as
     * ENDING_FAILED. That of a successful baseline says why the advisor's defaults build
     * something else, if that is known. */
    void (*finished)(void *data, const struct outcome *outcome);
};

struct run_options {
    struct loop *loop;
    struct plan *plan; /* must outlive the run and its checkpoints */
    enum role role;
    bool forkable;        /* allow checkpoints, if the plan does */
    bool sites;           /* report sites, if this role can */
    bool prompt_sites;    /* a scout: report each as early as possible, and expect restarts */
    bool spills;          /* measure spills, if the allocator is advised */
    bool answers_at_once; /* no person does, so the compiler may spin for its advice */
    bool unlinked;        /* leave out --link, so that the cost is the size of its own output */
    bool inherit_stdout;  /* the compiler writes to mlgodb's, and no event tells of it */
    double timeout;       /* seconds, not counting those spent waiting for advice; 0 for none */
    const struct strings *llvm; /* further LLVM options, read only by run_start; may be NULL */
    struct fates *fates;        /* gets the inliners' remarks, without `before`; may be NULL */
    const struct run_events *events;
    void *data;
};

/* A side run may first have to ask clang for its jobs. If that fails, it ends as ENDING_FAILED. */
struct run *run_start(const struct run_options *options, struct error *error);
/* Ends its processes, the real run's gently, and removes its scratch folder. Accepts NULL. */
void run_free(struct run *run);

/* Sends advice for the waiting decision. The caller has checked that it is legal. */
void run_answer(struct run *run, const void *advice);
/* Makes that the index of the waiting decision, for a run that has left its timeline and rejoins.
 */
void run_renumber(struct run *run, int64_t index);
/* Asks for the code behind the waiting decision. False if the plugin has not described it. */
bool run_request_instructions(struct run *run);
const char *run_scratch(const struct run *run);
/* The last header on that channel, or NULL. */
const struct schema *run_schema(const struct run *run, enum advisor_kind kind);
/* The process that reads the advice, for attaching a debugger; 0 if it is not known. */
pid_t run_pid(const struct run *run);
/* Adds the absolute paths of its outputs, the main one first. A side run's last until run_free. */
void run_outputs(const struct run *run, struct strings *paths);

#endif
