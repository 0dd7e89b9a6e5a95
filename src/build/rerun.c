#include "mlgodb/build/rerun.h"

#include <stdlib.h>

#include "mlgodb/compiler/driver/portable.h"
#include "mlgodb/compiler/tool/tool.h"
#include "mlgodb/trace/packed.h"
#include "mlgodb/trace/store.h"

static bool has_command(const struct timeline *timeline, struct error *error)
{
    const struct recording *recording = timeline_recording(timeline);
    if (!recording)
        return FAIL(error, "a %s holds no command to run again; record a trace with 'mlgodb run'",
                    timeline_kind(timeline) == TIMELINE_LOG ? "training log" : "saved stream");
    if (!recording->command.count)
        return FAIL(error, "this trace holds no command, since the compiler was started by hand");
    return true;
}

bool rerun_prepare(struct rerun *rerun, struct timeline *timeline, struct error *error)
{
    if (rerun->recording.command.count)
        return true;
    if (!has_command(timeline, error))
        return false;
    if (!timeline_is_packed(timeline)) {
        recording_copy(&rerun->recording, timeline_recording(timeline));
        return true;
    }
    if (scratch_make(&rerun->unpacked, error) &&
        timeline_unpack(timeline, rerun->unpacked.path, &rerun->recording, error))
        return true;
    rerun_release(rerun);
    return false;
}

static char **compiler_in(const struct recording *recording)
{
    return &recording->command.items[tool_find_in_command(&recording->command, recording->folder)];
}

static void change_compiler(struct recording *recording, const char *compiler, const char *identity)
{
    char **word = compiler_in(recording);
    free(*word);
    *word = string_copy(compiler);
    free(recording->compiler);
    recording->compiler = string_copy(identity);
}

void rerun_change_compiler(struct rerun *rerun, const char *compiler)
{
    rerun->other_compiler = compiler != NULL;
    if (compiler)
        change_compiler(&rerun->recording, compiler, NULL);
}

struct timeline *rerun_copy_trace(const struct rerun *rerun, struct timeline *timeline,
                                  struct error *error)
{
    struct recording recording = {0};
    recording_copy(&recording, timeline_recording(timeline));
    change_compiler(&recording, *compiler_in(&rerun->recording),
                    plan_recording(rerun->plan)->compiler);
    struct timeline *copy = store_copy_as(timeline, &recording, &rerun->recording.command, error);
    recording_release(&recording);
    if (!copy || timeline_add_inputs(copy, plan_inputs(rerun->plan), error))
        return copy;
    timeline_close(copy, NULL);
    return NULL;
}

/* The recorded compiler and its headers need not be on this machine. */
static void expect_named_inputs(struct plan *plan, const struct inputs *recorded)
{
    struct inputs *inputs = plan_inputs(plan);
    for (size_t i = 0; i < recorded->paths.count; i++) {
        const struct name *path = &recorded->paths.items[i];
        ptrdiff_t number = names_find(&inputs->paths, path->text, path->length);
        if (number >= 0 && !portable_leaves_out(plan, path->text))
            inputs->items[number] = (struct input){.digest = recorded->items[i].digest};
    }
}

bool rerun_adopt(struct rerun *rerun, struct timeline *timeline, struct plan *plan,
                 struct error *error)
{
    struct inputs *inputs = plan_inputs(plan);
    const struct inputs *recorded = timeline_inputs(timeline);
    rerun->plan = plan;
    if (rerun->other_compiler) {
        expect_named_inputs(plan, recorded);
    } else {
        inputs_release(inputs);
        for (size_t i = 0; i < recorded->paths.count; i++)
            inputs_add(inputs, recorded->paths.items[i].text, &recorded->items[i].digest);
    }
    return plan_check_inputs(plan, error);
}

bool rerun_lacks_compiler(const struct rerun *rerun)
{
    struct strings changed = {0};
    inputs_find_changed(plan_inputs(rerun->plan), plan_recording(rerun->plan)->folder, &changed);
    bool lacks = false;
    for (size_t i = 0; i < changed.count; i++)
        lacks |= portable_leaves_out(rerun->plan, changed.items[i]);
    strings_release(&changed);
    return lacks;
}

void rerun_release(struct rerun *rerun)
{
    plan_free(rerun->plan);
    recording_release(&rerun->recording);
    scratch_release(&rerun->unpacked);
    *rerun = (struct rerun){0};
}
