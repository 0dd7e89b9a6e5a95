/* Commands that move the cursor. */
#include "catalog.h"

static enum command_result move(struct call *call, enum motion motion, int64_t amount)
{
    return command_result_of(session_move(call->session, motion, amount, call->error));
}

/* The variant is the direction. */
static enum command_result step(struct call *call)
{
    int64_t count = 1;
    return call_number(call, 1, &count) ? move(call, MOTION_STEP, call->variant * count)
                                        : COMMAND_FAILED;
}

static enum command_result go_to(struct call *call)
{
    int64_t index = 0;
    return call_number(call, 0, &index) ? move(call, MOTION_GOTO, index) : COMMAND_FAILED;
}

static enum command_result travel(struct call *call)
{
    return move(call, call->variant, 0);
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
        size_t count = decision_alternatives(&decision, &advices);
        for (size_t i = 0; i < count; i++) {
            buffer_clear(&label);
            decision_label(&decision, advices.data + i * schema->advice->size, &label);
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
     .bare_traits = TRAIT_AWAITED,
     .variant = 1,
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
     .variant = MOTION_CONTINUE,
     .run = travel},
    {.name = "complete",
     .usage = "",
     .summary = "Finish the compile as suggested, past any breakpoint.",
     .variant = MOTION_COMPLETE,
     .run = travel},
    {.name = "finish",
     .alias = "f",
     .usage = "",
     .summary = "Go on to the next context; for the inliner, the next caller.",
     .repeats = true,
     .variant = MOTION_FINISH,
     .run = travel},
    {.name = "reverse-step",
     .alias = "rs",
     .usage = "[N]",
     .summary = "Move back N decisions, changing nothing.",
     .repeats = true,
     .variant = -1,
     .run = step},
    {.name = "reverse-continue",
     .alias = "rc",
     .usage = "",
     .summary = "Move back to a breakpoint or the start.",
     .repeats = true,
     .variant = MOTION_REVERSE_CONTINUE,
     .run = travel},
    {.name = "previous-context",
     .usage = "",
     .summary = "Move back to the start of a context or caller.",
     .repeats = true,
     .variant = MOTION_PREVIOUS_CONTEXT,
     .run = travel},
    {.name = "goto",
     .alias = "g",
     .usage = "INDEX",
     .summary = "Move to a decision, accepting suggestions past the frontier.",
     .run = go_to},
};

const struct command_group motion_commands = {.commands = commands, .count = COUNT_OF(commands)};
