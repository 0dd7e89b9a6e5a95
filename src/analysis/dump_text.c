/* A log or a stream reads as LLVM's log_reader.py prints it. A trace knows more of each decision,
 * which goes on lines that start with '#', so that the rest still reads the same. */
#include <inttypes.h>

#include "dump_formats.h"
#include "mlgodb/analysis/print.h"
#include "mlgodb/base/text.h"

struct state {
    struct timeline *timeline;
    const char *module; /* until it has been announced */
    struct printer printer;
};

static bool start(void *data, const struct dump_request *request, struct buffer *out,
                  struct error *error)
{
    (void)out, (void)error;
    struct state *state = data;
    state->timeline = request->selection->timeline;
    state->module = request->module;
    state->printer.vocabulary = request->vocabulary;
    return true;
}

static void add_heading(const struct decision *decision, struct buffer *out)
{
    buffer_append_text(out, "# ");
    decision_describe(decision, out);
    if (decision->module > 0)
        buffer_printf(out, " in module %" PRId64, decision->module);
    buffer_append_byte(out, '\n');
}

static void add_advice(const struct decision *decision, const char *title, const uint8_t *advice,
                       struct buffer *out)
{
    buffer_printf(out, "# %s: ", title);
    decision_spell(decision, advice, out);
}

static void add_answers(const struct decision *decision, struct buffer *out)
{
    if (decision->default_advice) {
        add_advice(decision, "default", decision->default_advice, out);
        const char *remark = decision->has_site ? decision->site.reason : NULL;
        if (decision->default_is_stand_in)
            remark = "mlgodb's stand-in";
        if (remark) {
            buffer_append_text(out, " (");
            text_append_safe(out, remark);
            buffer_append_byte(out, ')');
        }
        buffer_append_byte(out, '\n');
    }
    if (!decision->advice) {
        buffer_append_text(out, "# unanswered\n");
        return;
    }
    add_advice(decision, "advice", decision->advice, out);
    if (decision->by) {
        buffer_append_text(out, ", by ");
        text_append_safe(out, decision->by);
    }
    buffer_append_text(out, decision_is_override(decision) ? " (override)\n" : "\n");
}

/* A branch shares the notes on the decisions that it shares. */
static bool is_on_branch(const struct timeline *timeline, const struct note *note)
{
    for (int number = timeline_current_branch(timeline); number != note->branch;) {
        struct branch branch = timeline_branch(timeline, number);
        if (branch.parent < 0 || note->index > branch.start)
            return false;
        number = branch.parent;
    }
    return true;
}

static void add_notes(const struct timeline *timeline, int64_t index, struct buffer *out)
{
    for (size_t i = 0; i < timeline_note_count(timeline); i++) {
        const struct note *note = timeline_note(timeline, i);
        if (note->index != index || !is_on_branch(timeline, note))
            continue;
        buffer_append_text(out, "# note: ");
        text_append_safe(out, note->text);
        buffer_append_byte(out, '\n');
    }
}

static void add(void *data, const struct decision *decision, struct buffer *out)
{
    struct state *state = data;
    bool is_trace = timeline_kind(state->timeline) == TIMELINE_TRACE;
    if (state->module) {
        buffer_append_text(out, "# module: ");
        text_append_safe(out, state->module);
        buffer_append_byte(out, '\n');
        state->module = NULL;
    }
    if (is_trace)
        add_heading(decision, out);
    print_observation(&state->printer, decision, out);
    if (is_trace) {
        add_answers(decision, out);
        add_notes(state->timeline, decision->index, out);
    }
}

static void release(void *data)
{
    printer_release(&((struct state *)data)->printer);
}

const struct dump_format dump_text = {
    .name = "text",
    .state_size = sizeof(struct state),
    .start = start,
    .add = add,
    .release = release,
};
