#include "debugger.h"
#include "live.h"
#include "mlgodb/cli/corpus_options.h"

static int choose_command(const struct arguments *arguments, struct recording *recording)
{
    struct error error;
    bool from_corpus = arguments_have(arguments, "corpus");
    if (!cli_recording(arguments, false, recording, &error))
        return cli_usage_error(arguments, "%s", error.message);
    if (!from_corpus && arguments->operands.count)
        return cli_usage_error(arguments,
                               "unexpected argument '%s'; put the compiler's command after --",
                               arguments->operands.items[0]);
    if (from_corpus && (!arguments->operands.count || arguments->command.count))
        return cli_usage_error(arguments, "--corpus takes a module's name in place of a command");
    if (from_corpus &&
        !cli_corpus_module(arguments, arguments->operands.items[0], recording, &error))
        return cli_fail(EXIT_TROUBLE, &error);
    return EXIT_FINE;
}

int debugger_host(const struct arguments *arguments, const char *folder)
{
    struct recording recording = {0};
    struct live live = {0};
    int status = choose_command(arguments, &recording);
    if (status == EXIT_FINE && (recording.command.count || recording.channel || arguments->source))
        status = debugger_check_terminal(arguments);
    if (folder)
        recording.folder = string_copy(folder);
    if (status == EXIT_FINE)
        status = live_open(&live, arguments, &recording);
    if (status == EXIT_FINE)
        status = debugger_run(arguments,
                              (struct session_options){.loop = live.loop,
                                                       .timeline = live.timeline,
                                                       .plan = live.plan,
                                                       .policies = live.policies,
                                                       .in_scratch = arguments->operands.count > 0},
                              NULL);
    recording_release(&recording);
    return live_close(&live, status);
}

static int run(const struct arguments *arguments)
{
    return debugger_host(arguments, NULL);
}

const struct subcommand subcommand_debug = {
    .name = "debug",
    .usage = "[OPTIONS] -- COMPILER ARGS... | [-p BUILD] FILE | --corpus PATH MODULE",
    .summary = "step through a compile's decisions by hand",
    .example = "mlgodb debug --ex 'break get16le' --ex continue -- clang-22 -Oz -c image.c",
    .options =
        (const struct option_spec *const[]){LIVE_OPTIONS, DEBUGGER_OPTIONS, &option_corpus, NULL},
    .most_operands = 1,
    .command = COMMAND_OPTIONAL,
    .run = run,
};
