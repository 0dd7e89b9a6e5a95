#include "mlgodb/build/ir.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ir_text.h"
#include "mlgodb/build/build.h"
#include "mlgodb/build/divergence.h"

/* The compiler is blocked by then, so this only has to outlast one turn of the loop. */
#define DRAIN_SECONDS 0.002

struct ir_fetch {
    struct loop *loop;
    struct timeline *timeline; /* starts with the decisions before the wanted one */
    struct decision wanted;
    struct strings llvm;
    struct build *build;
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
    build_free(fetch->build);
    fetch->build = NULL;
    timer_stop(&fetch->drain);
    buffer_release(&fetch->dump);
    fetch->result = (struct ir_result){
        .finished = true,
        .failure = succeeded ? NULL : fetch->failure.message,
        .caller = buffer_text(&fetch->caller),
        .callee = buffer_text(&fetch->callee),
        .counted_blocks = ir_text_count_blocks(buffer_text(&fetch->callee)),
    };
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
    finish(fetch, extract(fetch, fetch->wanted.site.caller, &fetch->caller) &&
                      extract(fetch, fetch->wanted.site.callee, &fetch->callee));
}

/* The wanted dump is the last one before this decision; its end may still be in the pipe. */
static void on_decision(void *data, const struct decision *decision)
{
    struct ir_fetch *fetch = data;
    if (!divergence_exists(&fetch->wanted, decision))
        timer_start(&fetch->drain, fetch->loop, DRAIN_SECONDS, on_drained, fetch);
    else
        finish(fetch, FAIL(&fetch->failure, "the compile no longer matches the recording here"));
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
              outcome->status, (long long)fetch->wanted.index, outcome->message ? ": " : "",
              outcome->message ? outcome->message : "");
    finish(fetch, false);
}

static bool start(struct ir_fetch *fetch, struct plan *plan, struct timeline *timeline,
                  int64_t index, struct error *error)
{
    static const struct build_events events = {
        .decision = on_decision, .output = on_output, .finished = on_finished};
    if (!timeline_get(timeline, index, &fetch->wanted, error))
        return false;
    if (!fetch->wanted.has_site)
        return FAIL(error, "decision %lld has no known call site, so there is no IR to show",
                    (long long)index);
    fetch->timeline = timeline_derive(timeline, index, error);
    if (!fetch->timeline)
        return false;
    strings_split(&fetch->llvm, "-print-before=inline -print-module-scope", NULL);
    strings_add_format(&fetch->llvm, "-filter-print-funcs=%s", fetch->wanted.site.caller);
    fetch->build = build_start(&(struct build_options){.loop = fetch->loop,
                                                       .plan = plan,
                                                       .timeline = fetch->timeline,
                                                       .purpose = BUILD_TRIAL,
                                                       .printing = &fetch->llvm,
                                                       .events = &events,
                                                       .data = fetch},
                               error);
    return fetch->build != NULL;
}

struct ir_fetch *ir_fetch_start(struct loop *loop, struct plan *plan, struct timeline *timeline,
                                int64_t index, struct error *error)
{
    struct ir_fetch *fetch = memory_allocate(1, sizeof *fetch);
    fetch->loop = loop;
    if (start(fetch, plan, timeline, index, error))
        return fetch;
    ir_fetch_free(fetch);
    return NULL;
}

const struct ir_result *ir_fetch_result(const struct ir_fetch *fetch)
{
    return &fetch->result;
}

void ir_fetch_free(struct ir_fetch *fetch)
{
    if (!fetch)
        return;
    build_free(fetch->build);
    timer_stop(&fetch->drain);
    decision_release(&fetch->wanted);
    timeline_close(fetch->timeline, NULL);
    strings_release(&fetch->llvm);
    buffer_release(&fetch->dump);
    buffer_release(&fetch->caller);
    buffer_release(&fetch->callee);
    free(fetch);
}
