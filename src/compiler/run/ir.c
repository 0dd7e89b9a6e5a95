#include "mlgodb/compiler/run/ir.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ir_text.h"
#include "mlgodb/compiler/run/run.h"

/* The compiler is blocked by then, so this only has to outlast one turn of the loop. */
#define DRAIN_SECONDS 0.002

struct ir_fetch {
    struct loop *loop;
    struct timeline *earlier; /* the decisions before the wanted one */
    int64_t index;
    char *caller_name;
    char *callee_name;
    struct buffer features; /* of the wanted decision, as recorded */
    struct decision decision;
    loop_callback *callback;
    void *data;

    struct run *run; /* NULL once it is done */
    struct timer drain;
    bool heard;         /* the compiler printed more since the timer started */
    struct buffer dump; /* what it printed, from its latest dump on */

    struct error failure;
    struct buffer caller;
    struct buffer callee;
    struct ir_result result;
};

static void finish(struct ir_fetch *fetch, bool succeeded)
{
    run_free(fetch->run);
    fetch->run = NULL;
    timer_stop(&fetch->drain);
    buffer_release(&fetch->dump);
    fetch->result = (struct ir_result){
        .failure = succeeded ? NULL : fetch->failure.message,
        .caller = buffer_text(&fetch->caller),
        .callee = buffer_text(&fetch->callee),
        .callee_blocks = succeeded ? ir_text_count_blocks(buffer_text(&fetch->callee)) : -1,
    };
    if (fetch->callback)
        fetch->callback(fetch->data);
}

static bool extract(struct ir_fetch *fetch, const char *name, struct buffer *out)
{
    return ir_text_find_function(buffer_text(&fetch->dump), name, out) ||
           FAIL(&fetch->failure, "the compiler printed no IR for %s", name);
}

static void on_drained(void *data)
{
    struct ir_fetch *fetch = data;
    if (fetch->heard) {
        fetch->heard = false;
        timer_start(&fetch->drain, fetch->loop, DRAIN_SECONDS, on_drained, fetch);
        return;
    }
    finish(fetch, extract(fetch, fetch->caller_name, &fetch->caller) &&
                      extract(fetch, fetch->callee_name, &fetch->callee));
}

static bool repeats(struct ir_fetch *fetch, int64_t index, const struct observation *observation,
                    const void *recorded, size_t size)
{
    return (observation->schema->header.observation_size == size &&
            memcmp(observation->bytes, recorded, size) == 0) ||
           FAIL(&fetch->failure, "the compile no longer matches the recording at decision %lld",
                (long long)index);
}

static void on_decision(void *data, int64_t index, const struct observation *observation)
{
    struct ir_fetch *fetch = data;
    struct decision *recorded = &fetch->decision;
    if (index == fetch->index &&
        repeats(fetch, index, observation, fetch->features.data, fetch->features.length)) {
        /* The wanted dump is the last one before this decision; its end may still be in the pipe.
         */
        fetch->heard = true;
        on_drained(fetch);
    } else if (index < fetch->index &&
               timeline_get(fetch->earlier, index, recorded, &fetch->failure) &&
               repeats(fetch, index, observation, recorded->raw,
                       recorded->schema->header.observation_size)) {
        run_answer(fetch->run, recorded->advice);
    } else {
        finish(fetch, false);
    }
}

static void on_output(void *data, int descriptor, const char *bytes, size_t size)
{
    static const char banner[] = "*** IR Dump Before ";
    struct ir_fetch *fetch = data;
    struct buffer *dump = &fetch->dump;
    if (descriptor != STDERR_FILENO)
        return;
    fetch->heard = true;
    size_t from = dump->length > sizeof banner ? dump->length - sizeof banner : 0;
    buffer_append(dump, bytes, size);
    for (const char *found; (found = strstr(dump->data + from, banner));) {
        from = (size_t)(found - dump->data);
        /* A string constant may hold those words too, but not at the start of a line. */
        size_t line = from >= 2 && found[-2] == ';' ? from - 2 : from;
        if (line && dump->data[line - 1] == '\n') {
            buffer_consume(dump, line);
            from -= line;
        }
        from++;
    }
}

static void on_finished(void *data, const struct outcome *outcome)
{
    struct ir_fetch *fetch = data;
    error_set(&fetch->failure, "the compile ended with status %d before decision %lld%s%s",
              outcome->status, (long long)fetch->index, outcome->message ? ": " : "",
              outcome->message ? outcome->message : "");
    finish(fetch, false);
}

static bool read_decision(struct ir_fetch *fetch, struct timeline *timeline, struct error *error)
{
    struct decision *decision = &fetch->decision;
    if (!timeline_get(timeline, fetch->index, decision, error))
        return false;
    if (!decision->has_site)
        return FAIL(error, "decision %lld has no known call site, so there is no IR to show",
                    (long long)fetch->index);
    fetch->caller_name = string_copy(decision->site.caller);
    fetch->callee_name = string_copy(decision->site.callee);
    buffer_assign(&fetch->features, decision->raw, decision->schema->header.observation_size);
    fetch->earlier = timeline_derive(timeline, fetch->index, error);
    return fetch->earlier != NULL;
}

static bool start_run(struct ir_fetch *fetch, struct plan *plan, struct error *error)
{
    static const struct run_events events = {
        .decision = on_decision, .output = on_output, .finished = on_finished};
    struct strings llvm = {0};
    strings_add(&llvm, "-print-before=inline");
    strings_add(&llvm, "-print-module-scope");
    strings_add_format(&llvm, "-filter-print-funcs=%s", fetch->caller_name);
    struct run_options options = {.loop = fetch->loop,
                                  .plan = plan,
                                  .role = ROLE_SIDE,
                                  .llvm = &llvm,
                                  .events = &events,
                                  .data = fetch};
    fetch->run = run_start(&options, error);
    strings_release(&llvm);
    return fetch->run != NULL;
}

struct ir_fetch *ir_fetch_start(struct loop *loop, struct plan *plan, struct timeline *timeline,
                                int64_t index, loop_callback *callback, void *data,
                                struct error *error)
{
    struct ir_fetch *fetch = memory_allocate(1, sizeof *fetch);
    *fetch = (struct ir_fetch){.loop = loop, .index = index, .callback = callback, .data = data};
    if (read_decision(fetch, timeline, error) && plan_check_inputs(plan, error) &&
        start_run(fetch, plan, error))
        return fetch;
    ir_fetch_free(fetch);
    return NULL;
}

const struct ir_result *ir_fetch_result(const struct ir_fetch *fetch)
{
    return fetch->run ? NULL : &fetch->result;
}

void ir_fetch_free(struct ir_fetch *fetch)
{
    if (!fetch)
        return;
    run_free(fetch->run);
    timer_stop(&fetch->drain);
    decision_release(&fetch->decision);
    timeline_close(fetch->earlier, NULL);
    free(fetch->caller_name);
    free(fetch->callee_name);
    buffer_release(&fetch->features);
    buffer_release(&fetch->dump);
    buffer_release(&fetch->caller);
    buffer_release(&fetch->callee);
    free(fetch);
}
