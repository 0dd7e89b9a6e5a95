#include "mlgodb/build/verify.h"

#include <stdio.h>
#include <string.h>

#include "mlgodb/base/text.h"
#include "mlgodb/build/rerun.h"
#include "mlgodb/trace/packed.h"
#include "mlgodb/wire/json_file.h"
#include "source.h"

/* The other command runs here and now, with the trace's advisors and size cap. */
static bool plan_other(const struct arguments *arguments, const struct timeline *timeline,
                       struct rerun *rerun, struct error *error)
{
    const struct recording *recorded = timeline_recording(timeline);
    struct recording recording;
    if (cli_recording(arguments, recorded && recorded->size_cap, &recording, error)) {
        recording.advisors |= timeline_advisors(timeline) | (recorded ? recorded->advisors : 0);
        recording.advisors &= ~ADVISOR_BIT(ADVISOR_UNKNOWN);
        recording.plugin = recorded && recorded->plugin;
        recording.every_inliner = recorded && recorded->every_inliner;
        recording.inliner_plugin = recording.every_inliner;
        rerun->plan = plan_new(&recording, false, error);
    }
    recording_release(&recording);
    return rerun->plan != NULL;
}

static bool make_plan(const struct arguments *arguments, struct timeline *timeline,
                      struct rerun *rerun, struct error *error)
{
    if (!source_select_branch(timeline, arguments, error))
        return false;
    if (arguments->command.count && timeline_kind(timeline) == TIMELINE_TRACE)
        return plan_other(arguments, timeline, rerun, error);
    if (!rerun_prepare(rerun, timeline, error))
        return false;
    cli_announce(&rerun->recording);
    rerun->plan = plan_new(&rerun->recording, true, error);
    return rerun->plan != NULL;
}

static void print_json(const struct verdict *verdict, const struct strings *changed)
{
    json_t *first = verdict->first < 0
                        ? json_null()
                        : json_pack("{sIso}", "index", (json_int_t)verdict->first, "features",
                                    json_from_strings(&verdict->features));
    cli_print_json(json_pack("{sbsosIso}", "same", verdict->same, "first", first, "decisions",
                             (json_int_t)verdict->compared, "changed_inputs",
                             json_from_strings(changed)));
}

static void print_text(const struct verdict *verdict, const struct strings *changed,
                       const char *old_compiler, const char *new_compiler)
{
    struct buffer text = {0};
    for (size_t i = 0; i < changed->count; i++)
        buffer_printf(&text, "input changed: %s\n", changed->items[i]);
    if (old_compiler && new_compiler && strcmp(old_compiler, new_compiler) != 0)
        buffer_printf(&text, "compiler recorded: %s\ncompiler now: %s\n", old_compiler,
                      new_compiler);
    struct buffer safe = {0};
    text_append_safe_lines(&safe, text.data, text.length);
    printf("%s%s", buffer_text(&verdict->report), buffer_text(&safe));
    buffer_release(&text);
    buffer_release(&safe);
}

static int report(const struct arguments *arguments, struct timeline *timeline,
                  const struct plan *plan, const struct verdict *verdict)
{
    if (verdict->trouble) {
        cli_say("%s", buffer_text(&verdict->report));
        return EXIT_TROUBLE;
    }
    const struct recording *recording = timeline_recording(timeline);
    struct strings changed = {0};
    if (!timeline_is_packed(timeline))
        inputs_find_changed(timeline_inputs(timeline), recording->folder, &changed);
    if (arguments_have(arguments, "json"))
        print_json(verdict, &changed);
    else
        print_text(verdict, &changed, recording->compiler, plan_recording(plan)->compiler);
    strings_release(&changed);
    return verdict->same ? EXIT_FINE : EXIT_FINDING;
}

static int verify(const struct arguments *arguments, struct timeline *timeline, struct plan *plan)
{
    struct error error;
    struct loop *loop = cli_loop();
    struct verification *verification =
        verification_start(loop, timeline, plan, arguments_number(arguments, "timeout", 0), &error);
    int signal_number = 0;
    while (verification && !signal_number && !verification_verdict(verification)) {
        loop_once(loop, -1);
        signal_number = cli_take_signal(loop);
    }
    int status = 128 + signal_number;
    if (!verification)
        status = cli_fail(EXIT_TROUBLE, &error);
    else if (!signal_number)
        status = report(arguments, timeline, plan, verification_verdict(verification));
    verification_free(verification);
    loop_free(loop);
    return status;
}

static int run(const struct arguments *arguments)
{
    struct error error;
    struct rerun rerun = {0};
    struct timeline *timeline =
        cli_open(arguments->operands.count ? arguments->operands.items[0] : NULL, &error);
    int status = timeline && make_plan(arguments, timeline, &rerun, &error)
                     ? verify(arguments, timeline, rerun.plan)
                     : cli_fail(EXIT_TROUBLE, &error);
    rerun_release(&rerun);
    return cli_close(timeline, status);
}

const struct subcommand subcommand_verify = {
    .name = "verify",
    .usage = "[OPTIONS] [TRACE] [-- COMPILER ARGS...]",
    .summary = "repeat a recorded compile in scratch, and compare",
    .example = "mlgodb verify image.trace -- build/bin/clang -Oz -c image.c",
    .options =
        (const struct option_spec *const[]){&option_branch, &option_timeout, &option_launcher,
                                            &option_size_cap, &option_json, NULL},
    .most_operands = 1,
    .command = COMMAND_OPTIONAL,
    .run = run,
};
