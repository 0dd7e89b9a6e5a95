/* Taking the current branch's overrides out of the debugger. */
#include "catalog.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "mlgodb/build/export.h"

struct exporting {
    char *path;
    struct export_options options;
    struct export *export;
};

static bool start(struct call *call, struct exporting *state)
{
    struct session *session = call->session;
    const char *rest = call->argument;
    size_t length = strcspn(rest, " \t");
    char *word = string_copy_part(rest, length);
    if (rest[length] && export_parse_format(word, &state->options.format, NULL))
        rest += length + strspn(rest + length, " \t");
    free(word);
    if (!*rest)
        return FAIL(call->error, "give the file to write: export [advice|replay] FILE");
    state->path = call_path(&(struct call){.argument = rest});
    struct build_options trials = {0};
    if (!session_may_write(session, state->path, CONTENT_REPORT, call->error) ||
        (state->options.format == EXPORT_REPLAY &&
         !session_prepare_trials(session, &trials, call->error)))
        return false;
    state->options.loop = session_loop(session);
    state->options.path = state->path;
    state->options.timeline = session_timeline(session);
    state->options.timeout = trials.timeout;
    state->export = export_start(&state->options);
    return true;
}

static bool report(struct call *call, const struct exporting *state)
{
    const struct export_result *result = export_result(state->export);
    if (result->failure)
        return FAIL(call->error, "%s", result->failure);
    export_describe(&state->options, result, call->aside);
    strings_quote(&result->flags, call->out);
    buffer_append_text(call->out, result->flags.count ? "\n" : "");
    return export_is_whole(result) ||
           FAIL(call->error, "the file does not give this branch's output");
}

static enum command_result run_export(struct call *call)
{
    if (call->first)
        call->state = memory_allocate(1, sizeof(struct exporting));
    struct exporting *state = call->state;
    bool fine = !call->first || start(call, state);
    if (fine && !call->cancelled && !export_result(state->export))
        return COMMAND_WAITING;
    fine = fine && (call->cancelled || report(call, state));
    export_free(state->export);
    free(state->path);
    free(state);
    return command_result_of(fine);
}

static void complete(struct call *call, struct strings *words)
{
    (void)call;
    strings_add(words, "advice");
    strings_add(words, "replay");
}

static const struct command commands[] = {
    {.name = "export",
     .usage = "[advice|replay] FILE",
     .summary = "Write this branch's overrides to a file that a build can use.",
     .yields = true,
     .traits = TRAIT_AWAITED,
     .run = run_export,
     .complete = complete},
};

const struct command_group export_commands = {.commands = commands, .count = COUNT_OF(commands)};
