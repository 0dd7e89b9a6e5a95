#include "live.h"

#include <string.h>

#include "linked.h"
#include "mlgodb/base/file.h"
#include "mlgodb/build/destination.h"
#include "mlgodb/compiler/tool/tool.h"

/* With --channel, only the header will tell which advisor asks. */
static unsigned possible_advisors(const struct recording *recording)
{
    return recording->channel ? ADVISOR_BIT(ADVISOR_KINDS) - 1 : recording->advisors;
}

static const char *program_of(const struct recording *recording)
{
    return recording->command.items[tool_find_in_command(&recording->command, recording->folder)];
}

/* The name of the build tool that the command runs in place of a compiler, or NULL. */
static const char *find_build_tool(const struct recording *recording)
{
    static const struct {
        const char *name;
        bool launches; /* it can also stand in front of a compiler, as `cmake -E env` does */
    } tools[] = {{"make", false},  {"gmake", false}, {"bmake", false},     {"ninja", false},
                 {"samu", false},  {"scons", false}, {"bazel", false},     {"bazelisk", false},
                 {"buck2", false}, {"xmake", false}, {"configure", false}, {"cmake", true},
                 {"meson", true},  {"cargo", true}};
    const char *first = path_base(recording->command.items[0]);
    const char *program = path_base(program_of(recording));
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (strcmp(program, tools[i].name) == 0 ||
            (!tools[i].launches && strcmp(first, tools[i].name) == 0))
            return tools[i].name;
    return NULL;
}

static int refuse_build_tool(const char *name)
{
    cli_say("%s runs a build, and mlgodb hosts one compile", name);
    if (strcmp(name, "cargo") == 0)
        cli_say_lines("'cargo build -v' prints each rustc command; put one after --");
    else
        cli_say_lines("take one file's command from the build's compile_commands.json:\n"
                      "    mlgodb -p BUILD FILE\n"
                      "or let the build run mlgodb, to record every compile:\n"
                      "    make CC='mlgodb run -- clang'\n"
                      "    cmake -DCMAKE_C_COMPILER_LAUNCHER='mlgodb;run;--'");
    return EXIT_TROUBLE;
}

static int settle_command(const struct arguments *arguments, struct recording *recording)
{
    static const struct option_spec *const edits[] = {CORPUS_OPTIONS};
    struct error error;
    if (arguments->source)
        return database_command(arguments, recording, &error) ? EXIT_FINE
                                                              : cli_fail(EXIT_TROUBLE, &error);
    for (size_t i = 0; i < COUNT_OF(edits) && !arguments_have(arguments, "corpus"); i++)
        if (arguments_have(arguments, edits[i]->name))
            cli_say("warning: --%s does not change a command that is given after --",
                    edits[i]->name);
    if (!recording->channel && !recording->command.count)
        return cli_usage_error(arguments, "the compiler's command is missing; put it after --");
    return EXIT_FINE;
}

static int refuse_plan(const struct arguments *arguments, const struct recording *recording,
                       const struct error *error)
{
    int status = cli_fail(EXIT_OWN_FAILURE, error);
    if (arguments->source && !arguments_have(arguments, "compiler"))
        cli_say("the build uses %s; --compiler gives its flags to another, such as clang",
                program_of(recording));
    return status;
}

int live_open(struct live *live, const struct arguments *arguments, struct recording *recording)
{
    struct error error;
    *live = (struct live){.loop = cli_loop()};
    int status = settle_command(arguments, recording);
    if (status != EXIT_FINE)
        return status;
    if (arguments_have(arguments, "trace") && arguments_have(arguments, "no-trace"))
        return cli_usage_error(arguments, "--trace and --no-trace contradict each other");
    if (!arguments_have(arguments, "quiet"))
        linked_say_if_alone(&recording->link);

    /* The plan settles the advisors, which settle the policies, which may settle the size cap. */
    live->plan = plan_new(recording, false, &error);
    /* The name alone does not tell: a script around a compiler can have any. */
    bool is_compiler = live->plan && !plan_tool(live->plan)->mute;
    const char *tool = is_compiler || recording->channel ? NULL : find_build_tool(recording);
    if (tool)
        return refuse_build_tool(tool);
    if (!live->plan)
        return refuse_plan(arguments, recording, &error);
    unsigned advisors = possible_advisors(plan_recording(live->plan));
    live->policies = cli_policies(arguments, live->loop, advisors, &error);
    if (!live->policies)
        return cli_fail(EXIT_TROUBLE, &error);
    if (!arguments_have(arguments, "size-cap") && policies_keep_size_cap(live->policies))
        plan_keep_size_cap(live->plan);
    struct destination destination = {
        .path = arguments_text(arguments, "trace"), .content = CONTENT_TRACE, .plan = live->plan};
    if (destination.path && !destination_check(&destination, &error))
        return cli_fail(EXIT_OWN_FAILURE, &error);
    live->timeline = cli_create_trace(arguments, plan_recording(live->plan), &error);
    return live->timeline ? EXIT_FINE : cli_fail(EXIT_OWN_FAILURE, &error);
}

struct build_options live_build_options(const struct live *live, const struct arguments *arguments)
{
    return (struct build_options){
        .loop = live->loop,
        .plan = live->plan,
        .timeline = live->timeline,
        .purpose = BUILD_REAL,
        .sites = SITES_RECORDED,
        .policies = live->policies,
        .inherit_stdout = !arguments_have(arguments, "print") && !arguments_have(arguments, "json"),
        .timeout = arguments_number(arguments, "timeout", 0),
        .max_decisions = arguments_count(arguments, "max-decisions", 0),
    };
}

int live_close(struct live *live, int status)
{
    struct error error;
    if (!timeline_close(live->timeline, &error) && status != EXIT_OWN_FAILURE)
        status = cli_fail(EXIT_OWN_FAILURE, &error);
    policies_free(live->policies);
    plan_free(live->plan);
    loop_free(live->loop);
    return status;
}
