/* Two branches side by side: the decisions that they answer differently, and the functions that
 * come out differently. */
#include "handover.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/session/changes.h"
#include "mlgodb/trace/branch_names.h"
#include "walk.h"

enum {
    SIDES = 2
};

/* Each time that the first branch was asked one question. */
struct askings {
    int64_t *indexes;
    size_t count;
    size_t capacity;
    size_t paired;
};

struct comparison {
    int branches[SIDES];
    struct timeline *views[SIDES];
    int64_t fork; /* the first decision whose advice they do not share */
    int side;     /* the one that is being walked */
    struct walk walk;
    struct names questions;
    struct askings *askings;
    struct buffer text;
    struct decision partner;
    int64_t named[SIDES]; /* answered decisions from the fork on */
    int64_t unnamed[SIDES];
    int64_t pairs;
    int64_t differing;
    struct table table;
};

/* An override shifts the numbers of later decisions, and adds calls of the same callee. So a call
 * is known by its place too, and the allocator's question by its value. */
static bool identify(const struct decision *decision, int64_t fork, struct buffer *key)
{
    const struct site *site = &decision->site;
    buffer_clear(key);
    buffer_printf(key, "%s %" PRId64, decision->schema->advisor->name, decision->module);
    struct decision_subject *subject = decision_range(decision);
    bool known = decision->has_site || subject;
    if (decision->has_site)
        buffer_printf(key, " %s %s %s:%" PRId64 ":%" PRId64, site->caller, site->callee,
                      site->file ? site->file : "", site->line, site->column);
    else if (subject)
        buffer_printf(key, " %s %" PRIu32 " %" PRIu32, decision->context, subject->range.number,
                      subject->range.original);
    subject_free(subject);
    return known || decision->index == fork;
}

static void add_answer(struct comparison *state, const struct decision *decision)
{
    buffer_clear(&state->text);
    decision_label(decision, decision->advice, &state->text);
    table_add(&state->table, "%" PRId64 ": %s", decision->index, buffer_text(&state->text));
}

static void pair(struct comparison *state, int64_t index, const struct decision *decision)
{
    struct decision *partner = &state->partner;
    if (!timeline_get(state->views[0], index, partner, NULL))
        return;
    state->pairs++;
    size_t size = decision->schema->advice->size;
    if (size == partner->schema->advice->size &&
        memcmp(partner->advice, decision->advice, size) == 0)
        return;
    state->differing++;
    add_answer(state, partner);
    add_answer(state, decision);
    buffer_clear(&state->text);
    format_question(decision, &state->text);
    table_add(&state->table, "%s", buffer_text(&state->text));
}

static bool visit(struct call *call, const struct decision *decision)
{
    struct comparison *state = call->state;
    if (!decision->advice)
        return false;
    if (!identify(decision, state->fork, &state->text)) {
        state->unnamed[state->side]++;
        return true;
    }
    state->named[state->side]++;
    struct askings *askings =
        NAMES_ENTRY(&state->questions, state->askings, state->text.data, state->text.length);
    if (!state->side) {
        askings->indexes = memory_grow(askings->indexes, &askings->capacity, askings->count + 1,
                                       sizeof *askings->indexes);
        askings->indexes[askings->count++] = decision->index;
    } else if (askings->paired < askings->count) {
        pair(state, askings->indexes[askings->paired++], decision);
    }
    return true;
}

static void add_titles(struct table *table, const struct comparison *state)
{
    for (int side = 0; side < SIDES; side++)
        table_add(table, "branch %d", state->branches[side]);
}

static void report_decisions(struct comparison *state, struct buffer *out)
{
    buffer_printf(out,
                  "\nDecisions: %" PRId64 " shared, then %" PRId64 " asked in both, %" PRId64
                  " answered differently\n",
                  state->fork, state->pairs, state->differing);
    if (state->differing)
        table_take(&state->table, out);
    for (int side = 0; side < SIDES; side++) {
        if (state->named[side] > state->pairs)
            buffer_printf(out, "  only in branch %d: %" PRId64 "\n", state->branches[side],
                          state->named[side] - state->pairs);
        if (state->unnamed[side])
            buffer_printf(out, "  not compared in branch %d, for lack of names: %" PRId64 "\n",
                          state->branches[side], state->unnamed[side]);
    }
}

static void add_function(struct table *table, const struct function_change *change)
{
    const int64_t sizes[SIDES] = {change->before, change->after};
    int64_t growth = 0;
    for (int side = 0; side < SIDES; side++) {
        table_add(table, "%s", sizes[side] < 0 ? "absent" : text_size(sizes[side], false).text);
        growth += sizes[side] < 0 ? 0 : side ? sizes[side] : -sizes[side];
    }
    char *name = text_demangle(change->name, true);
    table_add(table, "%s", text_size(growth, true).text);
    table_add(table, "%s", name);
    free(name);
}

static void report_outcomes(const struct comparison *state, const struct outcome *outcomes[SIDES],
                            struct buffer *out)
{
    struct table table = {.layout = "rrrl", .indent = "  "};
    size_t count = 0;
    struct function_change *changes = changes_between(outcomes[0], outcomes[1], &count);
    buffer_printf(out, "\nFunctions: %zu differ%s", count, count == 1 ? "s" : "");
    if (outcomes[0]->size >= 0 && outcomes[1]->size >= 0)
        buffer_printf(out, "; the whole output changes by %s",
                      text_size(outcomes[1]->size - outcomes[0]->size, true).text);
    buffer_append_byte(out, '\n');
    if (count) {
        add_titles(&table, state);
        strings_split(&table.cells, "change function", NULL);
    }
    for (size_t i = 0; i < count; i++)
        add_function(&table, &changes[i]);
    table_take(&table, out);
    free(changes);
    if (outcome_has_allocation(outcomes[0]) && outcome_has_allocation(outcomes[1]))
        buffer_printf(out, "Allocation score: %.6g against %.6g\n", outcome_allocation(outcomes[0]),
                      outcome_allocation(outcomes[1]));
}

static void report(struct call *call, struct comparison *state)
{
    const struct timeline *timeline = session_timeline(call->session);
    const struct outcome *outcomes[SIDES];
    for (int side = 0; side < SIDES; side++)
        format_branch(call->session, state->branches[side], call->out);
    report_decisions(state, call->out);
    for (int side = 0; side < SIDES; side++) {
        int number = state->branches[side];
        outcomes[side] = number == timeline_current_branch(timeline)
                             ? session_status(call->session).projected
                             : timeline_branch(timeline, number).outcome;
        if (!outcome_succeeded(outcomes[side])) {
            buffer_printf(call->out,
                          "\nFunctions: unknown until branch %d is finished ('branch %d', then "
                          "'complete')\n",
                          number, number);
            return;
        }
    }
    report_outcomes(state, outcomes, call->out);
}

/* Without a second, the other is the current one; without either, the first is its parent. */
static bool choose_branches(struct call *call, int branches[SIDES])
{
    const struct timeline *timeline = session_timeline(call->session);
    int count = timeline_branch_count(timeline);
    if (count == 1)
        return FAIL(call->error,
                    "there is only one branch; changing a past decision starts another");
    branches[1] = timeline_current_branch(timeline);
    branches[0] = branches[1] ? timeline_branch(timeline, branches[1]).parent : count - 1;
    struct strings words = {0};
    bool chosen = strings_split(&words, call->argument, call->error) &&
                  (words.count <= SIDES || FAIL(call->error, "compare takes at most two branches"));
    for (size_t i = 0; chosen && i < words.count && i < SIDES; i++)
        chosen = branch_find(timeline, words.items[i], &branches[i], call->error);
    strings_release(&words);
    return chosen && (branches[0] != branches[1] ||
                      FAIL(call->error, "both are branch %d; name another", branches[0]));
}

/* A parent's number is lower than its child's. */
static int64_t find_fork(const struct timeline *timeline, int left, int right)
{
    int64_t fork = INT64_MAX;
    while (left != right) {
        int *later = left > right ? &left : &right;
        struct branch branch = timeline_branch(timeline, *later);
        fork = branch.start < fork ? branch.start : fork;
        *later = branch.parent;
    }
    return fork;
}

static struct comparison *begin(struct call *call)
{
    struct timeline *timeline = session_timeline(call->session);
    int branches[SIDES];
    if (!choose_branches(call, branches))
        return NULL;
    struct comparison *state = memory_allocate(1, sizeof *state);
    for (int side = 0; side < SIDES; side++) {
        state->branches[side] = branches[side];
        state->views[side] = timeline_view(timeline, branches[side]);
    }
    state->fork = state->walk.next = find_fork(timeline, branches[0], branches[1]);
    state->table = (struct table){.layout = "lll", .indent = "  "};
    add_titles(&state->table, state);
    table_add(&state->table, "question");
    return state;
}

static void release(struct comparison *state)
{
    for (int side = 0; side < SIDES; side++)
        timeline_close(state->views[side], NULL);
    for (size_t i = 0; i < state->questions.count; i++)
        free(state->askings[i].indexes);
    free(state->askings);
    names_release(&state->questions);
    walk_release(&state->walk);
    buffer_release(&state->text);
    decision_release(&state->partner);
    strings_release(&state->table.cells);
    free(state);
}

enum command_result compare_branches(struct call *call)
{
    if (call->first && !(call->state = begin(call)))
        return COMMAND_FAILED;
    if (!call->cancelled && !session_fetch_sizes(call->session))
        return COMMAND_WAITING;
    struct comparison *state = call->state;
    enum command_result result = walk_on(&state->walk, call, state->views[state->side], visit);
    if (result == COMMAND_DONE && !state->side) {
        state->side = 1;
        state->walk.next = state->fork;
        result = walk_on(&state->walk, call, state->views[1], visit);
    }
    if (result == COMMAND_DONE)
        report(call, state);
    if (result != COMMAND_WAITING)
        release(state);
    return result;
}
