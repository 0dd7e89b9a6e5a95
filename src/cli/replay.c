#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "debugger.h"
#include "mlgodb/base/file.h"
#include "mlgodb/corpus/out_folder.h"
#include "mlgodb/trace/packed.h"
#include "mlgodb/trace/store.h"
#include "mlgodb/ui/ui.h"

static const struct option_spec option_other_compiler = {
    .name = "compiler",
    .type = OPTION_TEXT,
    .value = "PATH",
    .help = "re-execute with this one, in a copy of the trace"};

/* The compile runs in its own folder, so a path is made absolute. The caller frees it. */
static char *find_compiler(const char *given, struct error *error)
{
    char *found = path_find_program(given, NULL);
    char *path = !found ? NULL : strchr(given, '/') ? path_absolute(given) : string_copy(given);
    if (!found)
        error_set(error, "--compiler: cannot find the program %s", given);
    free(found);
    return path;
}

static unsigned advisors_of(const struct timeline *timeline)
{
    const struct recording *recording = timeline_recording(timeline);
    return recording && !recording->channel ? recording->advisors : ADVISOR_BIT(ADVISOR_KINDS) - 1;
}

static int debug_timeline(const struct arguments *arguments, struct timeline *timeline,
                          struct timeline *compared)
{
    struct error error;
    const char *given = arguments_text(arguments, "compiler");
    char *compiler = given ? find_compiler(given, &error) : NULL;
    if (given && !compiler)
        return cli_fail(EXIT_TROUBLE, &error);
    struct loop *loop = cli_loop();
    /* The recorded policy is never taken up: an exec: policy would run a program. */
    struct policies *policies = cli_policies(arguments, loop, advisors_of(timeline), &error);
    int status = EXIT_FINE;
    if (policies &&
        (!arguments_have(arguments, "policy") || policies_prepare(policies, timeline, &error)))
        status = debugger_run(
            arguments,
            (struct session_options){
                .loop = loop, .timeline = timeline, .policies = policies, .compiler = compiler},
            compared);
    else
        status = cli_fail(EXIT_TROUBLE, &error);
    policies_free(policies);
    free(compiler);
    loop_free(loop);
    return status;
}

/* The recorded sizes are of another kind, so the session goes on in a copy without them. */
static struct timeline *copy_for_link(const struct arguments *arguments, struct timeline *timeline,
                                      struct error *error)
{
    if (!timeline_recording(timeline) || timeline_is_packed(timeline)) {
        error_set(error, "--link needs a trace that is not packed");
        return NULL;
    }
    struct recording recording;
    recording_copy(&recording, timeline_recording(timeline));
    struct timeline *copy = NULL;
    if (cli_scoring(arguments, timeline_path(timeline), &recording, error))
        copy = store_copy_as(timeline, &recording, &recording.command, error);
    recording_release(&recording);
    if (copy && timeline_add_inputs(copy, timeline_inputs(timeline), error)) {
        cli_say("sizes will now be linked ones; going on in the copy %s", timeline_path(copy));
        return copy;
    }
    timeline_close(copy, NULL);
    return NULL;
}

static struct timeline *open_first(const struct arguments *arguments, const char *path,
                                   struct error *error)
{
    if (!arguments_have(arguments, "link"))
        return cli_open_with(timeline_open_lazily, path, error);
    struct timeline *opened = cli_open(path, error);
    struct timeline *copy = opened ? copy_for_link(arguments, opened, error) : NULL;
    timeline_close(opened, NULL);
    return copy;
}

int cli_replay(const struct arguments *arguments, const char *path, const char *compared)
{
    struct error error;
    struct timeline *first = open_first(arguments, path, &error);
    struct timeline *second = first && compared ? cli_open(compared, &error) : NULL;
    int status = first && (second || !compared) ? debugger_check_terminal(arguments)
                                                : cli_fail(EXIT_TROUBLE, &error);
    if (status == EXIT_FINE)
        status = debug_timeline(arguments, first, second);
    timeline_close(second, NULL);
    return timeline_close(first, &error) ? status : cli_fail(EXIT_TROUBLE, &error);
}

static int browse(const struct arguments *arguments, const struct module_listing *listing)
{
    struct error error;
    int status = EXIT_FINE;
    for (ptrdiff_t chosen = 0; status == EXIT_FINE;) {
        struct loop *loop = cli_loop();
        int signal_number = 0;
        bool shown = ui_choose(loop, listing->title, listing->heading, &listing->lines, &chosen,
                               &signal_number, &error);
        loop_free(loop);
        if (!shown)
            return cli_fail(EXIT_TROUBLE, &error);
        if (chosen < 0)
            return signal_number ? 128 + signal_number : EXIT_FINE;
        if (*listing->traces.items[chosen])
            status = cli_replay(arguments, listing->traces.items[chosen], NULL);
    }
    return status;
}

static int replay_module(const struct arguments *arguments, const char *folder, const char *name)
{
    char *plain = out_folder_trace(folder, name);
    int status = cli_replay(arguments, plain, NULL);
    free(plain);
    return status;
}

static int replay_folder(const struct arguments *arguments, const char *folder)
{
    struct module_listing listing = {0};
    struct error error;
    int status = EXIT_FINE;
    if (!out_folder_list(folder, &listing, &error)) {
        status = cli_fail(EXIT_TROUBLE, &error);
    } else if (debugger_has_terminal() && !arguments_have(arguments, "batch")) {
        status = browse(arguments, &listing);
    } else {
        printf("%s\n%s\n", listing.title, listing.heading);
        for (size_t i = 0; i < listing.lines.count; i++)
            puts(listing.lines.items[i]);
    }
    module_listing_release(&listing);
    return status;
}

static int run(const struct arguments *arguments)
{
    const struct strings *operands = &arguments->operands;
    const char *path = operands->count ? operands->items[0] : NULL;
    if (path && folder_exists(path))
        return operands->count > 1 ? replay_module(arguments, path, operands->items[1])
                                   : replay_folder(arguments, path);
    if (operands->count > 1)
        return cli_usage_error(arguments,
                               "a module can be named only after a corpus's --out folder");
    return cli_replay(arguments, path, NULL);
}

const struct subcommand subcommand_replay = {
    .name = "replay",
    .usage = "[OPTIONS] [FILE | FOLDER [MODULE]]",
    .summary = "open a trace, a log or a corpus's results in the debugger",
    .example = "mlgodb replay --ex 'break if advice != default' --ex continue",
    .options = (const struct option_spec *const[]){DEBUGGER_OPTIONS, &option_policy, &option_seed,
                                                   &option_sites, &option_timeout,
                                                   &option_max_decisions, &option_no_checkpoints,
                                                   &option_other_compiler, &option_link, NULL},
    .most_operands = 2,
    .run = run,
};
