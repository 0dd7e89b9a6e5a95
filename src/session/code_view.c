#include "code_view.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/build/notes.h"
#include "state.h"

enum {
    SIDES = 2
};

struct code_view {
    struct session *session;
    struct compiled sides[SIDES];
    struct notes_fetch *notes[SIDES]; /* they serve every function of their compile */
    enum notes_detail detail;
    char *function;
    struct assembly_diff *shown;
    struct assembly_diff *coming;
    bool noted; /* the latest of those was started with the notes */
    struct assembly_line *lines;
    struct error failure;
    struct buffer caveat;
    struct code code;
};

struct code_view *code_view_new(struct session *session)
{
    struct code_view *view = memory_allocate(1, sizeof *view);
    view->session = session;
    return view;
}

static void forget_function(struct code_view *view)
{
    assembly_diff_free(view->shown);
    assembly_diff_free(view->coming);
    free(view->lines);
    free(view->function);
    view->shown = view->coming = NULL;
    view->lines = NULL;
    view->function = NULL;
    view->noted = false;
    view->code = (struct code){0};
}

void code_view_free(struct code_view *view)
{
    if (!view)
        return;
    forget_function(view);
    for (int side = 0; side < SIDES; side++)
        notes_fetch_free(view->notes[side]);
    buffer_release(&view->caveat);
    free(view);
}

static bool has_notes(const struct code_view *view)
{
    for (int side = 0; side < SIDES; side++)
        if (view->notes[side] && !notes_fetch_result(view->notes[side])->finished)
            return false;
    return true;
}

bool code_view_is_running(const struct code_view *view)
{
    return view && (!has_notes(view) || (view->coming && !assembly_diff_result(view->coming)));
}

static void turn_to(struct code_view *view, int side, struct compiled compiled,
                    enum notes_detail detail)
{
    if (view->sides[side].build == compiled.build && view->detail == detail)
        return;
    forget_function(view);
    notes_fetch_free(view->notes[side]);
    struct build_options options = compiles_trial_options(view->session);
    options.timeline = compiled.timeline;
    view->sides[side] = compiled;
    view->notes[side] = compiled.build ? notes_fetch_start(&options, detail) : NULL;
}

static void fail(struct code_view *view, const char *failure)
{
    view->code = (struct code){
        .function = view->function, .failure = failure, .ready = true, .finished = true};
}

static void start_diff(struct code_view *view)
{
    struct strings outputs[SIDES] = {0};
    const struct assembly_notes *notes[SIDES] = {0};
    view->noted = has_notes(view);
    for (int side = 0; side < SIDES; side++) {
        if (view->sides[side].build)
            build_outputs(view->sides[side].build, &outputs[side]);
        if (view->noted && view->notes[side])
            notes[side] = &notes_fetch_result(view->notes[side])->notes;
    }
    error_set(&view->failure, "the compile has no output to disassemble");
    if (outputs[1].count && (outputs[0].count || !view->sides[0].build))
        view->coming = assembly_diff_start(
            view->session->options.loop, view->session->plan,
            &(struct assembly_request){.function = view->function,
                                       .before = outputs[0].count ? outputs[0].items[0] : NULL,
                                       .after = outputs[1].items[0],
                                       .before_notes = notes[0],
                                       .after_notes = notes[1]},
            &view->failure);
    if (!view->coming)
        fail(view, view->failure.message);
    for (int side = 0; side < SIDES; side++)
        strings_release(&outputs[side]);
}

static const char *word_caveat(struct code_view *view, const struct assembly_result *result)
{
    struct buffer *out = &view->caveat;
    if (!result->lacks_lines && !result->lacks_spills)
        return NULL;
    buffer_clear(out);
    buffer_append_text(out, !result->lacks_lines    ? "Spills are not marked"
                            : !result->lacks_spills ? "There are no source lines"
                                                    : "No source lines or marks of spills");
    const char *failure = NULL;
    for (int side = 0; side < SIDES && !failure; side++)
        failure = view->notes[side] ? notes_fetch_result(view->notes[side])->failure : NULL;
    if (failure)
        buffer_printf(out, ", since a second compile for them failed: %.*s",
                      (int)strcspn(failure, "\n"), failure);
    else if (result->notes_differ)
        buffer_append_text(out, ", since a second compile for them gave other code");
    else if (result->lacks_lines)
        buffer_append_text(out, ": they need debug information and llvm-symbolizer");
    else
        buffer_append_text(out, ", since the compiler's own assembly of this code is not at hand");
    buffer_append_byte(out, '.');
    return out->data;
}

static void present(struct code_view *view, enum assembly_extent extent)
{
    const struct assembly_result *result = assembly_diff_result(view->shown);
    if (result->failure) {
        fail(view, result->failure);
        return;
    }
    struct code *code = &view->code;
    bool finished = view->noted && !view->coming;
    *code = (struct code){.function = view->function,
                          .caveat = finished ? word_caveat(view, result) : NULL,
                          .extent = extent,
                          .ready = true,
                          .finished = finished};
    free(view->lines);
    code->lines = view->lines = assembly_lines(result, extent, &code->count);
    for (size_t i = 0; i < result->count; i++)
        code->renamed += result->rows[i].renamed && result->rows[i].sign == '+';
}

const struct code *code_view_fetch(struct code_view *view, const struct code_request *request)
{
    turn_to(view, 0, request->before, request->detail);
    turn_to(view, 1, request->after, request->detail);
    view->detail = request->detail;
    if (!view->function || strcmp(view->function, request->function) != 0) {
        char *function = string_copy(request->function);
        forget_function(view);
        view->code.function = view->function = function;
        start_diff(view);
    }
    if (view->coming && assembly_diff_result(view->coming)) {
        assembly_diff_free(view->shown);
        view->shown = view->coming;
        view->coming = NULL;
        present(view, request->extent);
    } else if (view->shown && !view->code.failure && view->code.extent != request->extent) {
        present(view, request->extent);
    }
    if (!view->code.finished && !view->coming && has_notes(view))
        start_diff(view);
    return &view->code;
}

bool session_hides_renaming(const struct session *session)
{
    return session->hides_renaming;
}

void session_hide_renaming(struct session *session, bool hides)
{
    session->hides_renaming = hides;
}
