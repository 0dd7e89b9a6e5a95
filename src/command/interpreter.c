/* The queue of command lines, and the one command that is under way. */
#include "catalog.h"

#include <stdlib.h>

#include "mlgodb/base/text.h"
#include "mlgodb/command/display.h"
#include "script.h"

enum stage {
    STAGE_IDLE,
    STAGE_WAITING,  /* the handler wants to be called again */
    STAGE_DEFERRED, /* it runs again if the user consents */
    STAGE_ENDING,   /* the handler is done, but the session may still be carrying it out */
};

struct interpreter {
    struct session *session;
    struct catalog catalog;
    struct displays displays;
    struct interpreter_events events;
    void *data;
    bool (*guard)(void *data, struct error *error);
    void *guard_data;

    struct script queue;
    struct line *current;
    bool handling;          /* the current line's handler is running */
    struct script inserted; /* by that handler */
    enum stage stage;
    void *state;
    bool begun; /* some command has needed the session */
    bool quit;
};

static void drop_queue(struct interpreter *interpreter)
{
    script_clear(&interpreter->queue);
    script_clear(&interpreter->inserted);
}

static void end_current(struct interpreter *interpreter)
{
    line_free(interpreter->current);
    interpreter->current = NULL;
    interpreter->stage = STAGE_IDLE;
    interpreter->state = NULL;
}

static void tell(struct interpreter *interpreter, void (*listener)(void *, const char *),
                 struct buffer *text)
{
    struct buffer safe = {0};
    text_append_safe_lines(&safe, text->data, text->length);
    if (listener && safe.length)
        listener(interpreter->data, safe.data);
    buffer_release(&safe);
    buffer_release(text);
}

static void tell_aside(struct interpreter *interpreter, struct buffer *text)
{
    const struct interpreter_events *events = &interpreter->events;
    tell(interpreter, events->notice ? events->notice : events->print, text);
}

static void tell_notices(struct interpreter *interpreter)
{
    struct buffer notices = {0};
    session_take_notices(interpreter->session, &notices);
    tell_aside(interpreter, &notices);
}

static void tell_error(struct interpreter *interpreter, const struct line *line,
                       const struct error *error)
{
    struct buffer text = {0};
    if (line && line->origin)
        buffer_printf(&text, "%s: ", line->origin);
    buffer_append_text(&text, error->message);
    tell_notices(interpreter);
    tell(interpreter, interpreter->events.error, &text);
}

/* Fills in the rest of the call, and makes it. */
static enum command_result call_handler(struct interpreter *interpreter, const char *text,
                                        struct call *call)
{
    struct buffer out = {0};
    struct buffer aside = {0};
    const struct entry *entry =
        catalog_find(&interpreter->catalog, text, &call->argument, call->error);
    if (!entry)
        return COMMAND_FAILED;
    const struct command *command = entry->command;
    bool has_argument = *call->argument;
    bool needs_argument = *command->usage && *command->usage != '[';
    if (has_argument ? !*command->usage : needs_argument) {
        error_set(call->error, "usage: %s%s%s", command->name, needs_argument ? " " : "",
                  command->usage);
        return COMMAND_FAILED;
    }
    if (call->first && interpreter->guard &&
        interpreter_traits(interpreter, text) & TRAIT_AT_CURSOR &&
        !interpreter->guard(interpreter->guard_data, call->error))
        return COMMAND_FAILED;
    call->interpreter = interpreter;
    call->session = interpreter->session;
    call->data = entry->data;
    call->variant = command->variant;
    call->out = &out;
    call->aside = &aside;
    enum command_result result = command->run(call);
    tell_notices(interpreter);
    tell_aside(interpreter, &aside);
    tell(interpreter, interpreter->events.print, &out);
    call->out = call->aside = NULL;
    return result;
}

static void run_current(struct interpreter *interpreter, bool cancelled)
{
    struct error error;
    struct call call = {.error = &error,
                        .first = interpreter->stage != STAGE_WAITING,
                        .cancelled = cancelled,
                        .state = interpreter->state};
    interpreter->handling = true;
    enum command_result result = call_handler(interpreter, interpreter->current->text, &call);
    interpreter->handling = false;
    script_prepend(&interpreter->queue, &interpreter->inserted);
    interpreter->state = result == COMMAND_WAITING ? call.state : NULL;
    interpreter->stage = result == COMMAND_WAITING ? STAGE_WAITING : STAGE_ENDING;
    if (result != COMMAND_FAILED || cancelled)
        return;
    if (session_status(interpreter->session).deferring) {
        interpreter->stage = STAGE_DEFERRED;
        return;
    }
    drop_queue(interpreter);
    tell_error(interpreter, interpreter->current, &error);
}

static void cancel(struct interpreter *interpreter)
{
    drop_queue(interpreter);
    /* A handler that interrupts has nothing to be told. */
    if (interpreter->handling)
        return;
    if (interpreter->stage == STAGE_WAITING)
        run_current(interpreter, true);
    end_current(interpreter);
}

static bool is_immediate(const struct interpreter *interpreter, const char *text)
{
    const struct command *command = interpreter_find(interpreter, text, NULL);
    return command && command->immediate;
}

static bool start_next(struct interpreter *interpreter)
{
    const struct line *line = interpreter->queue.first;
    if (!line || interpreter->quit)
        return false;
    /* Key bindings from the init file should work while the compiler is starting. */
    bool early = !interpreter->begun && is_immediate(interpreter, line->text);
    if (!early && session_is_busy(interpreter->session))
        return false;
    interpreter->begun |= !early;
    interpreter->current = script_take(&interpreter->queue);
    run_current(interpreter, false);
    return interpreter->stage == STAGE_ENDING;
}

/* Returns whether there may be more to do at once. */
static bool carry_on(struct interpreter *interpreter)
{
    struct session *session = interpreter->session;
    struct error error;
    if (session_take_failure(session, &error)) {
        tell_error(interpreter, interpreter->current, &error);
        cancel(interpreter);
    }
    tell_notices(interpreter);
    switch (interpreter->stage) {
    case STAGE_IDLE:
        return start_next(interpreter);
    case STAGE_ENDING:
        if (interpreter->begun && session_is_busy(session))
            return false;
        end_current(interpreter);
        if (displays_are_due(&interpreter->displays, session)) {
            script_add(&interpreter->inserted, "display", NULL, 0);
            script_prepend(&interpreter->queue, &interpreter->inserted);
        }
        return true;
    case STAGE_DEFERRED:
        if (session_status(session).deferring)
            return false;
        if (!session_has_consent(session)) {
            cancel(interpreter);
            return false;
        }
        break;
    case STAGE_WAITING:
        break;
    }
    run_current(interpreter, false);
    return interpreter->stage == STAGE_ENDING;
}

void interpreter_poll(struct interpreter *interpreter)
{
    while (!interpreter->handling && carry_on(interpreter))
        continue;
}

void interpreter_submit(struct interpreter *interpreter, const char *text, const char *origin)
{
    if (origin || !is_immediate(interpreter, text)) {
        script_add(&interpreter->queue, text, origin, 0);
        return;
    }
    struct error error;
    struct call call = {.error = &error, .first = true};
    char *copy = string_copy(text);
    if (call_handler(interpreter, text_trim(copy), &call) == COMMAND_FAILED)
        tell_error(interpreter, NULL, &error);
    free(copy);
}

void interpreter_insert(struct interpreter *interpreter, const char *text)
{
    const struct line *by = interpreter->current;
    if (interpreter->handling)
        script_add(&interpreter->inserted, text, by->origin, by->depth);
    else
        script_add(&interpreter->queue, text, NULL, 0);
}

bool interpreter_source(struct interpreter *interpreter, const char *path, struct error *error)
{
    if (interpreter->handling)
        return script_add_file(&interpreter->inserted, path, interpreter->current->depth + 1,
                               error);
    return script_add_file(&interpreter->queue, path, 1, error);
}

size_t interpreter_complete(struct interpreter *interpreter, const char *line,
                            struct strings *words)
{
    struct call call = {.interpreter = interpreter, .session = interpreter->session};
    return catalog_complete(&interpreter->catalog, line, &call, words);
}

struct interpreter *interpreter_new(struct session *session)
{
    struct interpreter *interpreter = memory_allocate(1, sizeof *interpreter);
    interpreter->session = session;
    static const struct command_group *const groups[] = {
        &motion_commands,    &breakpoint_commands, &policy_commands, &whatif_commands,
        &why_commands,       &branch_commands,     &info_commands,   &inliner_commands,
        &allocator_commands, &code_commands,       &export_commands, &general_commands};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        catalog_add(&interpreter->catalog, groups[i]->commands, groups[i]->count, NULL);
    displays_add_commands(&interpreter->displays, interpreter);
    return interpreter;
}

const struct displays *interpreter_displays(const struct interpreter *interpreter)
{
    return &interpreter->displays;
}

void interpreter_free(struct interpreter *interpreter)
{
    if (!interpreter)
        return;
    interpreter->events = (struct interpreter_events){0};
    cancel(interpreter);
    displays_release(&interpreter->displays);
    free(interpreter->catalog.entries);
    free(interpreter);
}

void interpreter_listen(struct interpreter *interpreter, const struct interpreter_events *events,
                        void *data)
{
    interpreter->events = events ? *events : (struct interpreter_events){0};
    interpreter->data = data;
}

void interpreter_add_commands(struct interpreter *interpreter, const struct command *commands,
                              size_t count, void *data)
{
    catalog_add(&interpreter->catalog, commands, count, data);
}

size_t interpreter_command_count(const struct interpreter *interpreter)
{
    return interpreter->catalog.count;
}

const struct command *interpreter_command(const struct interpreter *interpreter, size_t number)
{
    return interpreter->catalog.entries[number].command;
}

const struct command *interpreter_find(const struct interpreter *interpreter, const char *line,
                                       struct error *error)
{
    const char *argument = NULL;
    const struct entry *entry = catalog_find(&interpreter->catalog, line, &argument, error);
    return entry ? entry->command : NULL;
}

unsigned interpreter_traits(const struct interpreter *interpreter, const char *line)
{
    const char *argument = NULL;
    const struct entry *entry = catalog_find(&interpreter->catalog, line, &argument, NULL);
    return entry ? entry->command->traits | (*argument ? 0 : entry->command->bare_traits) : 0;
}

void interpreter_guard(struct interpreter *interpreter,
                       bool (*guard)(void *data, struct error *error), void *data)
{
    interpreter->guard = guard;
    interpreter->guard_data = data;
}

bool interpreter_is_busy(const struct interpreter *interpreter)
{
    return interpreter->current || interpreter->queue.first;
}

void interpreter_interrupt(struct interpreter *interpreter)
{
    session_interrupt(interpreter->session);
    cancel(interpreter);
}

void interpreter_quit(struct interpreter *interpreter)
{
    interpreter->quit = true;
}

bool interpreter_has_quit(const struct interpreter *interpreter)
{
    return interpreter->quit;
}
