/* Commands that move the cursor. */
#include "catalog.h"

static enum command_result move(struct call *call, enum motion motion, int64_t amount)
{
    return command_result_of(session_move(call->session, motion, amount, call->error));
}

static enum command_result step(struct call *call)
{
    int64_t count = 1;
    return call_number(call, 1, &count) ? move(call, MOTION_STEP, count) : COMMAND_FAILED;
}

static enum command_result reverse_step(struct call *call)
{
    int64_t count = 1;
    return call_number(call, 1, &count) ? move(call, MOTION_STEP, -count) : COMMAND_FAILED;
}

static enum command_result go_to(struct call *call)
{
    int64_t index = 0;
    return call_number(call, 0, &index) ? move(call, MOTION_GOTO, index) : COMMAND_FAILED;
}

static enum command_result go_on(struct call *call)
{
    return move(call, MOTION_CONTINUE, 0);
}

static enum command_result go_back(struct call *call)
{
    return move(call, MOTION_REVERSE_CONTINUE, 0);
}

static enum command_result complete(struct call *call)
{
    return move(call, MOTION_COMPLETE, 0);
}

static enum command_result finish(struct call *call)
{
    return move(call, MOTION_FINISH, 0);
}

static enum command_result previous_context(struct call *call)
{
    return move(call, MOTION_PREVIOUS_CONTEXT, 0);
}

static enum command_result advise(struct call *call)
{
    return command_result_of(session_advise(call->session, call->argument, call->error));
}

static void complete_advice(struct call *call, struct strings *words)
{
    struct decision decision = {0};
    struct buffer advices = {0};
    struct buffer label = {0};
    if (session_current(call->session, &decision, NULL) && decision.schema->advice) {
        const struct schema *schema = decision.schema;
        size_t count = schema->advisor->alternatives(schema, decision.features, &advices);
        for (size_t i = 0; i < count; i++) {
            buffer_clear(&label);
            schema->advisor->label(schema, advices.data + i * schema->advice->size, &label);
            strings_add(words, buffer_text(&label));
        }
    }
    buffer_release(&label);
    buffer_release(&advices);
    decision_release(&decision);
}

static const struct command commands[] = {
    {.name = "step",
     .alias = "s",
     .usage = "[N]",
     .summary = "Accept the suggestion and move on, N times.",
     .repeats = true,
     .traits = TRAIT_AT_CURSOR,
     .bare_traits = TRAIT_AWAITED,
     .run = step},
    {.name = "advise",
     .alias = "a",
     .usage = "VALUE",
     .summary = "Answer at the cursor and move on; changing the past starts a branch.",
     .repeats = true,
     .traits = TRAIT_AT_CURSOR | TRAIT_AWAITED,
     .run = advise,
     .complete = complete_advice},
    {.name = "continue",
     .alias = "c",
     .usage = "",
     .summary = "Go on to a breakpoint or the end.",
     .repeats = true,
     .run = go_on},
    {.name = "complete",
     .usage = "",
     .summary = "Finish the compile as suggested, past any breakpoint.",
     .run = complete},
    {.name = "finish",
     .alias = "f",
     .usage = "",
     .summary = "Go on to the next context; for the inliner, the next caller.",
     .repeats = true,
     .traits = TRAIT_AT_CURSOR,
     .run = finish},
    {.name = "reverse-step",
     .alias = "rs",
     .usage = "[N]",
     .summary = "Move back N decisions, changing nothing.",
     .repeats = true,
     .run = reverse_step},
    {.name = "reverse-continue",
     .alias = "rc",
     .usage = "",
     .summary = "Move back to a breakpoint or the start.",
     .repeats = true,
     .run = go_back},
    {.name = "previous-context",
     .usage = "",
     .summary = "Move back to the start of a context or caller.",
     .repeats = true,
     .run = previous_context},
    {.name = "goto",
     .alias = "g",
     .usage = "INDEX",
     .summary = "Move to a decision, accepting suggestions past the frontier.",
     .run = go_to},
};

const struct command_group motion_commands = {.commands = commands, .count = COUNT_OF(commands)};
