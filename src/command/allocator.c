/* Commands about the register allocator's values: following one, its instructions, the spills. */
#include "catalog.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/session/follow.h"
#include "mlgodb/session/inspection.h"
#include "mlgodb/session/spills.h"

/* The variant is the direction. */
static enum command_result follow(struct call *call)
{
    if (call->cancelled)
        return COMMAND_DONE;
    if (call->first &&
        !session_start_following(call->session, call->argument, call->variant, call->error))
        return COMMAND_FAILED;
    enum follow_progress progress = session_follow(call->session, call->error);
    return progress == FOLLOW_SEARCHING ? COMMAND_WAITING
                                        : command_result_of(progress == FOLLOW_MOVING);
}

static void add_location(struct table *table, const char *file, uint32_t line)
{
    if (file && line)
        table_add(table, "%s:%" PRIu32, file, line);
    else
        table_add(table, "-");
}

static void add_block(struct table *table, const struct machine_place *place)
{
    table_add(table, "%.6g", place->frequency);
    table_add(table, "bb.%" PRIu32, place->block);
    table_add(table, "%" PRIu32, place->depth);
}

static enum command_result info_mir(struct call *call)
{
    if (call->first && !session_start_mir(call->session, call->error))
        return COMMAND_FAILED;
    const struct inspection *result = session_inspection(call->session);
    if (call->cancelled || !result)
        return COMMAND_DONE;
    if (result->failure)
        return command_result_of(FAIL(call->error, "no instructions: %s", result->failure));
    if (!result->instructions)
        return COMMAND_WAITING;
    struct table table = {.layout = "rlrlll"};
    strings_split(&table.cells, "frequency block depth line role instruction", NULL);
    for (size_t i = 0; i < result->instructions->count; i++) {
        const struct range_instruction *instruction = &result->instructions->items[i];
        add_block(&table, &instruction->place);
        add_location(&table, instruction->place.file, instruction->place.line);
        table_add(&table, instruction->defines ? "def" : "use");
        table_add(&table, "%s", instruction->text);
    }
    buffer_printf(call->out, "The instructions that define and use %%%" PRIu32 "\n",
                  result->instructions->number);
    table_take(&table, call->out);
    return COMMAND_DONE;
}

static void add_spill(struct table *table, const struct spill_entry *entry)
{
    const struct spill *spill = entry->spill;
    struct buffer value = {0};
    char *function = text_demangle(entry->function, false);
    spill_format_value(spill, &value);
    if (spill->variables.count && spill->original >= 0)
        buffer_printf(&value, " (%%%" PRId64 ")", spill->original);
    add_block(table, &spill->place);
    add_location(table, spill->place.loop_file, spill->place.loop_line);
    add_location(table, spill->place.file, spill->place.line);
    table_add(table, "%s", spill_kind_name(spill->kind));
    table_add(table, "%s", buffer_text(&value));
    if (loss_has_decision(entry->loss))
        table_add(table, "decision %" PRId64 ": %s", entry->loss.index, loss_label(entry->loss));
    else
        table_add(table, "%s", loss_label(entry->loss));
    table_add(table, "%s", function);
    free(function);
    buffer_release(&value);
}

static void append_totals(const struct allocation *function, struct buffer *out)
{
    int64_t counts[SPILL_KINDS] = {0};
    spills_count(function, counts);
    text_append_symbol(out, function->function, "");
    buffer_append_byte(out, ':');
    for (int kind = 0; kind < SPILL_KINDS; kind++)
        buffer_printf(out, " %" PRId64 " %s%s,", counts[kind], spill_kind_name(kind),
                      counts[kind] == 1 ? "" : "s");
    buffer_printf(out, " allocation score %.6g\n", function->score);
}

static void append_spills(const struct spill_list *list, const char *glob, struct buffer *out)
{
    struct table table = {.layout = "rlrllllll"};
    struct buffer reasons = {0};
    unsigned explained = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct spill_entry *entry = &list->entries[i];
        if (*glob && !symbol_matches(glob, entry->function))
            continue;
        if (!table.cells.count)
            strings_split(&table.cells, "frequency block depth loop line kind value cause function",
                          NULL);
        add_spill(&table, entry);
        if (!loss_has_decision(entry->loss) && !(explained & 1U << entry->loss.kind)) {
            explained |= 1U << entry->loss.kind;
            loss_explain(entry->loss, &reasons);
            buffer_append_byte(&reasons, '\n');
        }
    }
    if (!table.cells.count)
        buffer_printf(out, "No spills or reloads%s%s.\n", *glob ? " in a function called " : "",
                      glob);
    table_take(&table, out);
    buffer_append_text(out, buffer_text(&reasons));
    buffer_release(&reasons);
}

static enum command_result info_spills(struct call *call)
{
    const struct spill_list *list = session_fetch_spills(call->session);
    if (call->cancelled || list->pending)
        return COMMAND_WAITING;
    if (list->failure)
        return command_result_of(FAIL(call->error, "%s", list->failure));
    if (list->projected)
        buffer_append_text(call->out, "With the rest as suggested:\n");
    for (size_t i = 0; i < list->function_count; i++)
        if (!*call->argument || symbol_matches(call->argument, list->functions[i]->function))
            append_totals(list->functions[i], call->out);
    append_spills(list, call->argument, call->out);
    return COMMAND_DONE;
}

static const struct command commands[] = {
    {.name = "follow",
     .usage = "[VALUE]",
     .summary = "Go on to the next decision about this value, or about a variable or %N.",
     .repeats = true,
     .yields = true,
     .traits = TRAIT_AT_CURSOR,
     .variant = 1,
     .run = follow},
    {.name = "reverse-follow",
     .usage = "[VALUE]",
     .summary = "Move back to the last decision about the value.",
     .repeats = true,
     .yields = true,
     .traits = TRAIT_AT_CURSOR,
     .variant = -1,
     .run = follow},
    {.name = "info mir",
     .usage = "",
     .summary = "Show the machine instructions that define and use the value.",
     .yields = true,
     .traits = TRAIT_AT_CURSOR,
     .run = info_mir},
    {.name = "info spills",
     .usage = "[FUNCTION]",
     .summary = "List spills and reloads, hottest first, with the decision behind each.",
     .yields = true,
     .run = info_spills},
};

const struct command_group allocator_commands = {.commands = commands, .count = COUNT_OF(commands)};
