#include "mlgodb/compiler/driver/plan.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

struct planning {
    struct recording recording;
    bool replaying;
    struct inquiry inquiry;
    struct timer start;
    planning_callback *done;
    void *data;
};

/* No other variable is recorded, since the rest may hold secrets. */
static const char *const recorded_variables[] = {
    "CCC_OVERRIDE_OPTIONS",
    "CLANG_NO_DEFAULT_CONFIG",
    "COMPILER_PATH",
    "CPATH",
    "CPLUS_INCLUDE_PATH",
    "C_INCLUDE_PATH",
    "LD_LIBRARY_PATH",
    "LIBRARY_PATH",
    "MACOSX_DEPLOYMENT_TARGET",
    "OBJC_INCLUDE_PATH",
    "RUSTC_BOOTSTRAP",
    "RUSTUP_TOOLCHAIN",
    "SDKROOT",
    "SOURCE_DATE_EPOCH",
};

static const struct driver *const drivers[TOOL_KINDS] = {
    [TOOL_CLANG] = &driver_clang, [TOOL_OPT] = &driver_opt,     [TOOL_LLC] = &driver_llc,
    [TOOL_LLD] = &driver_link,    [TOOL_RUSTC] = &driver_rustc,
};

const char *plan_text(struct plan *plan, const char *format, ...)
{
    struct buffer text = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&text, format, values);
    va_end(values);
    const char *kept = names_intern(&plan->texts, buffer_text(&text));
    buffer_release(&text);
    return kept;
}

void plan_refuse_side_runs(struct plan *plan, const char *reason)
{
    if (!plan->facts.no_side_runs)
        plan->facts.no_side_runs = reason;
    plan_refuse_checkpoints(plan, reason);
}

void plan_refuse_checkpoints(struct plan *plan, const char *reason)
{
    if (!plan->facts.no_checkpoints)
        plan->facts.no_checkpoints = reason;
}

bool plan_advises(const struct plan *plan, enum advisor_stage stage)
{
    return plan->recording.advisors & advisors_at(stage);
}

void plan_default_to(struct plan *plan, enum advisor_stage stage)
{
    if (!plan->recording.advisors)
        plan->recording.advisors = ADVISOR_BIT(advisors_first(advisors_at(stage))->kind);
}

struct tool_place plan_place(const struct plan *plan, const char *program)
{
    return (struct tool_place){.inquiry = plan->inquiry,
                               .program = program,
                               .folder = plan->recording.folder,
                               .environment = &plan->environment,
                               .launcher = &plan->side_launcher,
                               .timeout = plan->recording.timeout};
}

bool plan_examine_tool(const struct plan *plan, const char *program, struct tool *tool,
                       struct error *error)
{
    struct tool_place place = plan_place(plan, program);
    return tool_examine(tool, &place, error);
}

void plan_add_program(const struct plan *plan, const char *program, struct strings *command)
{
    size_t count = plan->side_launcher.count;
    if (strcmp(program, plan->command.items[0]) != 0)
        count -= tool_count_interpreter_words(&plan->side_launcher);
    for (size_t i = 0; i < count; i++)
        strings_add(command, plan->side_launcher.items[i]);
    strings_add(command, program);
}

const struct capture *plan_ask(const struct plan *plan, struct inquiry *inquiry,
                               const struct strings *words, const char *change, struct error *error)
{
    struct strings command = {0};
    plan_add_program(plan, words->items[0], &command);
    /* A launcher such as env would set the variable back. */
    for (size_t i = 1; change && i + 1 < command.count; i++) {
        if (strncmp(command.items[i], change, strcspn(change, "=") + 1) == 0) {
            free(command.items[i]);
            command.items[i] = string_copy(change);
        }
    }
    for (size_t i = 1; i < words->count; i++)
        strings_add(&command, words->items[i]);
    struct tool_place place = plan_place(plan, words->items[0]);
    struct strings environment = {0};
    strings_add_all(&environment, &plan->environment);
    if (change)
        strings_add(&environment, change);
    place.environment = &environment;
    place.inquiry = inquiry;
    const struct capture *answer = tool_ask(&plan->tool, &place, &command, error);
    strings_release(&environment);
    strings_release(&command);
    return answer;
}

static bool settle_folder(struct plan *plan, struct error *error)
{
    char *given = plan->recording.folder;
    /* The shell's spelling of the folder is the one that clang puts in debug information. */
    plan->recording.folder = given ? path_absolute(given) : get_current_dir_name();
    free(given);
    if (!plan->recording.folder)
        return FAIL_ERRNO(error, "cannot find the current folder");
    strings_add_format(&plan->environment, "PWD=%s", plan->recording.folder);
    return folder_exists(plan->recording.folder) ||
           FAIL(error, "the compile's folder %s does not exist", plan->recording.folder);
}

static const char *recorded_value(const struct strings *environment, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < environment->count; i++)
        if (text_starts_with(environment->items[i], name) && environment->items[i][length] == '=')
            return environment->items[i] + length + 1;
    return NULL;
}

const char *plan_variable(const struct plan *plan, const char *name)
{
    return recorded_value(&plan->recording.environment, name);
}

static void settle_environment(struct plan *plan, bool replaying)
{
    struct strings settled = {0};
    for (size_t i = 0; i < COUNT_OF(recorded_variables); i++) {
        const char *name = recorded_variables[i];
        const char *value =
            replaying ? recorded_value(&plan->recording.environment, name) : getenv(name);
        if (value)
            strings_add_format(&settled, "%s=%s", name, value);
        else
            strings_add(&plan->environment, name);
    }
    strings_add_all(&plan->environment, &settled);
    strings_release(&plan->recording.environment);
    plan->recording.environment = settled;
}

static void split_command(struct plan *plan)
{
    const struct strings *command = &plan->recording.command;
    size_t compiler = tool_find_in_command(command, plan->recording.folder);
    strings_add_all(&plan->launcher, &plan->recording.launcher);
    for (size_t i = 0; i < command->count; i++)
        strings_add(i < compiler ? &plan->launcher : &plan->command, command->items[i]);
    for (size_t i = 0; i < plan->launcher.count; i++)
        if (!tool_is_cache(plan->launcher.items[i]))
            strings_add(&plan->side_launcher, plan->launcher.items[i]);
}

/* A launcher such as `time -o FILE` gives up when it may not write. */
static void try_launcher(struct plan *plan)
{
    if (!plan->side_launcher.count || tool_count_interpreter_words(&plan->side_launcher) ||
        !child_can_confine())
        return;
    struct strings words = {0};
    strings_add(&words, plan->command.items[0]);
    strings_add(&words, "--version");
    const struct capture *answer = plan_ask(plan, plan->inquiry, &words, NULL, NULL);
    strings_release(&words);
    if (!answer || answer->status == 0 || !strstr(buffer_text(&answer->err), "Permission denied"))
        return;
    strings_release(&plan->side_launcher);
    strings_add(&plan->facts.notes, "side runs go without the launcher, which fails unless it can "
                                    "write outside scratch; MLGODB_NO_LANDLOCK=1 keeps it");
}

static bool choose_driver(struct plan *plan, struct error *error)
{
    if (plan->recording.channel)
        plan->driver = &driver_channel;
    else if (!plan->command.count)
        return FAIL(error, "there is no command: give one after --, or use --channel");
    else if (plan_examine_tool(plan, plan->command.items[0], &plan->tool, error))
        plan->driver = drivers[plan->tool.kind];
    else if (plan->tool.mute)
        plan->driver = &driver_opaque;
    else
        return false;
    plan->facts.driver = plan->driver->name;
    if (plan->driver != &driver_channel && plan->driver != &driver_opaque)
        try_launcher(plan);
    return true;
}

/* NULL if the command is refused, or the inquiry is waiting. */
static struct plan *attempt(const struct recording *recording, bool replaying,
                            struct inquiry *inquiry, struct error *error)
{
    struct plan *plan = memory_allocate(1, sizeof *plan);
    plan->inquiry = inquiry;
    recording_copy(&plan->recording, recording);
    settle_environment(plan, replaying);
    if (settle_folder(plan, error)) {
        split_command(plan);
        if (choose_driver(plan, error) && !inquiry->waiting &&
            plan_read_words(plan, replaying, error) && plan->driver->understand(plan, error) &&
            !inquiry->waiting && plan_conclude(plan, error) && !inquiry->waiting &&
            plan_check_frames(plan, error) && plan_settle_plugin(plan, replaying, error) &&
            !inquiry->waiting &&
            inquiry_check(inquiry, plan->command.count ? plan->command.items[0] : "", error)) {
            plan->inquiry = NULL;
            return plan;
        }
    }
    plan_free(plan);
    return NULL;
}

struct plan *plan_new(const struct recording *recording, bool replaying, struct error *error)
{
    struct inquiry blocking = {0};
    struct plan *plan = attempt(recording, replaying, &blocking, error);
    inquiry_release(&blocking);
    return plan;
}

static void try_planning(void *data)
{
    struct planning *planning = data;
    struct error error;
    struct plan *plan =
        attempt(&planning->recording, planning->replaying, &planning->inquiry, &error);
    if (planning->inquiry.waiting)
        return;
    inquiry_release(&planning->inquiry);
    planning->done(planning->data, plan, plan ? NULL : &error);
}

struct planning *planning_start(struct loop *loop, const struct recording *recording,
                                bool replaying, planning_callback *done, void *data)
{
    struct planning *planning = memory_allocate(1, sizeof *planning);
    *planning =
        (struct planning){.replaying = replaying,
                          .inquiry = {.loop = loop, .retry = try_planning, .data = planning},
                          .done = done,
                          .data = data};
    recording_copy(&planning->recording, recording);
    timer_start(&planning->start, loop, 0, try_planning, planning);
    return planning;
}

void planning_free(struct planning *planning)
{
    if (!planning)
        return;
    timer_stop(&planning->start);
    inquiry_release(&planning->inquiry);
    recording_release(&planning->recording);
    free(planning);
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    jobs_release(plan);
    recording_release(&plan->recording);
    strings_release(&plan->facts.notes);
    inputs_release(&plan->inputs);
    tool_release(&plan->tool);
    tool_release(&plan->linker);
    plugin_release(&plan->plugin);
    plugin_release(&plan->linker_plugin);
    strings_release(&plan->environment);
    strings_release(&plan->launcher);
    strings_release(&plan->side_launcher);
    strings_release(&plan->command);
    strings_release(&plan->words);
    strings_release(&plan->by_products);
    strings_release(&plan->databases);
    strings_release(&plan->without_models);
    names_release(&plan->texts);
    free(plan);
}

void plan_keep_size_cap(struct plan *plan)
{
    plan->recording.size_cap = true;
}

void plan_make_bare(struct plan *plan)
{
    plan->is_bare = true;
}

void plan_stand_aside(struct plan *plan)
{
    plan->stands_aside = true;
}

const struct recording *plan_recording(const struct plan *plan)
{
    return &plan->recording;
}

const struct plan_facts *plan_facts(const struct plan *plan)
{
    return &plan->facts;
}

struct inputs *plan_inputs(struct plan *plan)
{
    return &plan->inputs;
}

const struct tool *plan_tool(const struct plan *plan)
{
    return &plan->tool;
}

bool plan_check_inputs(struct plan *plan, struct error *error)
{
    struct strings changed = {0};
    bool same = !inputs_find_changed(&plan->inputs, plan->recording.folder, &changed) ||
                FAIL(error, "%s%s changed since the compile began, so it cannot be repeated",
                     changed.items[0], changed.count > 1 ? " and other inputs have" : " has");
    strings_release(&changed);
    return same;
}
