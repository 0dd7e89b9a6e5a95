#include "debugger.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/build/report.h"
#include "mlgodb/ui/ui.h"

const struct option_spec option_batch = {.name = "batch",
                                         .help = "run the commands without a screen, then leave"};
const struct option_spec option_execute = {
    .name = "ex", .type = OPTION_TEXT, .value = "COMMAND", .help = "run a debugger command"};
const struct option_spec option_script = {.name = "command",
                                          .letter = 'x',
                                          .type = OPTION_TEXT,
                                          .value = "FILE",
                                          .help = "run the debugger commands in a file"};
const struct option_spec option_no_init = {.name = "no-init", .help = "do not read the init file"};

enum {
    OUTPUT_LINES_SHOWN = 20
};

bool debugger_has_terminal(void)
{
    return isatty(STDOUT_FILENO);
}

int debugger_check_terminal(const struct arguments *arguments)
{
    if (arguments_have(arguments, "batch") || debugger_has_terminal())
        return EXIT_FINE;
    cli_say("the screen needs a terminal; without one, use 'mlgodb run' or --batch");
    return EXIT_TROUBLE;
}

/* Never from the current folder, where a checkout could plant one that runs programs. */
static char *init_path(void)
{
    const char *base = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME");
    if (base && *base == '/')
        return path_join(base, "mlgodb/init");
    return home && *home == '/' ? path_join(home, ".config/mlgodb/init") : NULL;
}

static bool queue_commands(struct interpreter *interpreter, const struct arguments *arguments,
                           struct error *error)
{
    char *init = arguments_have(arguments, "no-init") ? NULL : init_path();
    bool queued = !init || !file_exists(init) || interpreter_source(interpreter, init, error);
    free(init);
    for (size_t i = 0; queued && i < arguments->option_count; i++) {
        const struct given_option *given = &arguments->options[i];
        if (given->spec == &option_script) {
            queued = interpreter_source(interpreter, given->value, error);
        } else if (given->spec == &option_execute) {
            char *origin = string_format("--ex '%.60s'", given->value);
            interpreter_submit(interpreter, given->value, origin);
            free(origin);
        }
    }
    return queued;
}

/* Commands that were given count on starting at the first decision, and so does a comparison. */
static bool wants_summary(const struct arguments *arguments, const struct session_options *options,
                          const struct timeline *compared)
{
    return !options->plan && !compared && !arguments_have(arguments, "ex") &&
           !arguments_have(arguments, "command") &&
           (timeline_kind(options->timeline) == TIMELINE_TRACE ||
            timeline_note_count(options->timeline));
}

static void on_print(void *data, const char *text)
{
    (void)data;
    fputs(text, stdout);
    fflush(stdout);
}

static void on_notice(void *data, const char *text)
{
    (void)data;
    cli_say_lines(text);
}

static void on_error(void *data, const char *message)
{
    *(bool *)data = true;
    cli_say("%s", message);
}

static void on_announce(void *data, const struct recording *recording)
{
    (void)data;
    cli_announce(recording);
}

static int run_batch(struct session *session, struct interpreter *interpreter, bool live)
{
    static const struct interpreter_events events = {
        .print = on_print, .error = on_error, .notice = on_notice};
    struct loop *loop = session_loop(session);
    bool failed = false;
    int signal_number = 0;
    interpreter_listen(interpreter, &events, &failed);
    for (interpreter_poll(interpreter);
         !failed && !signal_number && !interpreter_has_quit(interpreter) &&
         (interpreter_is_busy(interpreter) || session_is_busy(session));
         interpreter_poll(interpreter)) {
        loop_once(loop, -1);
        signal_number = cli_take_signal(loop);
    }
    interpreter_listen(interpreter, NULL, NULL);
    const struct outcome *outcome = live ? session_outcome(session) : NULL;
    if (signal_number)
        return 128 + signal_number;
    if (failed && (!outcome || outcome->ending == ENDING_EXITED))
        return EXIT_TROUBLE;
    return outcome ? outcome->status : EXIT_FINE;
}

/* The screen has gone, and with it all that it showed. */
static int report_live_end(struct session *session)
{
    struct timeline *timeline = session_timeline(session);
    const struct outcome *outcome = session_outcome(session);
    const struct buffer *output = timeline_output(timeline);
    struct buffer text = {0};
    text_append_last_lines(&text, output->data, output->length, OUTPUT_LINES_SHOWN);
    if (text.length)
        fprintf(stderr, "%s\n", text.data);
    buffer_clear(&text);
    if (outcome)
        report_ending(timeline, session_plan(session), outcome, 0, &text);
    else
        buffer_append_text(&text, "the compile was abandoned after ");
    if (outcome_succeeded(outcome))
        report_baseline(timeline, session_plan(session), outcome, timeline_baseline(timeline),
                        &text);
    report_summary(timeline, outcome, timeline_baseline(timeline), &text);
    if (timeline_path(timeline))
        buffer_printf(&text, "\nthe trace is %s", timeline_path(timeline));
    cli_say_lines(text.data);
    buffer_release(&text);
    return outcome ? outcome->status : EXIT_OWN_FAILURE;
}

static int run_screen(struct session *session, struct ui *ui, bool live)
{
    struct error error;
    int signal_number = 0;
    if (!ui_run(ui, &signal_number, &error))
        return cli_fail(live ? EXIT_OWN_FAILURE : EXIT_TROUBLE, &error);
    if (signal_number)
        return 128 + signal_number;
    return live ? report_live_end(session) : EXIT_FINE;
}

int debugger_run(const struct arguments *arguments, struct session_options options,
                 struct timeline *compared)
{
    struct error error;
    bool batch = arguments_have(arguments, "batch");
    bool live = options.plan != NULL;
    options.policy_given = arguments_have(arguments, "policy");
    options.no_checkpoints = arguments_have(arguments, "no-checkpoints");
    options.interactive = !batch;
    options.timeout = arguments_number(arguments, "timeout", 0);
    options.max_decisions = arguments_count(arguments, "max-decisions", 0);
    options.inherit_stdout = batch;
    options.output = batch ? cli_pass_output : NULL;
    options.announce = batch ? on_announce : NULL;
    struct session *session = session_new(&options, &error);
    if (!session)
        return cli_fail(live ? EXIT_OWN_FAILURE : EXIT_TROUBLE, &error);
    struct interpreter *interpreter = interpreter_new(session);
    struct ui *ui = ui_new(&(struct ui_options){.session = session,
                                                .interpreter = interpreter,
                                                .vocabulary = arguments_text(arguments, "vocab"),
                                                .compared = compared},
                           &error);
    int status = EXIT_FINE;
    if (!ui || !queue_commands(interpreter, arguments, &error)) {
        status = cli_fail(EXIT_TROUBLE, &error);
    } else {
        if (wants_summary(arguments, &options, compared))
            interpreter_submit(interpreter, "summary opening", NULL);
        status = batch ? run_batch(session, interpreter, live) : run_screen(session, ui, live);
    }
    /* A command that still waits may be one of the screen's. */
    interpreter_listen(interpreter, NULL, NULL);
    interpreter_interrupt(interpreter);
    if (ui)
        ui_free(ui);
    interpreter_free(interpreter);
    session_free(session);
    return status;
}
