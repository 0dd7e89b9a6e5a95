/* Every gloss is pinned: a tiny input shows on real LLVM what it claims. The inputs are
 * tests/data/glosses*, and the expected values are worked out from them by the gloss. */
#include "support/test.h"

#include <math.h>

#include "mlgodb/advisor/glossary.h"
#include "mlgodb/expr/expression.h"
#include "support/traces.h"

struct pin {
    const char *feature;
    const char *where; /* it must hold at some decision */
    /* At every such decision. For a feature with positions it is either a list, for the first two
     * and the last, or a condition. */
    const char *value;
};

#define CALL(caller, callee) "caller == '" #caller "' && callee == '" #callee "'"
#define ASKED(function, number) "context == '" #function "' && observation == " #number
#define FIRST(function) ASKED(function, 0)

static const struct pin calls[] = {
    {"sroa_savings", CALL(on_stack, sum), "2 * 5"},
    {"sroa_savings", CALL(just_loaded, sum), "0"},
    {"sroa_savings", CALL(on_stack, leak), "0"},
    {"sroa_losses", CALL(on_stack, leak), "5"},
    {"sroa_losses", CALL(on_stack, sum), "0"},
    {"load_elimination", CALL(reload_clean, reload), "2"},
    {"load_elimination", CALL(unknown, write), "1"},
    {"load_elimination", CALL(just_loaded, sum), "0"},
    {"call_penalty", CALL(unknown, direct), "2 * 25"},
    {"call_penalty", "callee == 'indirect'", "0"},
    {"call_penalty", CALL(unknown, copy), "0"},
    {"call_penalty", CALL(known, branch), "25"},
    {"call_argument_setup", CALL(unknown, indirect), "2 * 5"},
    {"call_argument_setup", CALL(unknown, assembly), "5"},
    {"call_argument_setup", CALL(known, indirect), "0"},
    {"call_argument_setup", CALL(unknown, direct), "0"},
    {"load_relative_intrinsic", "true", "callee == 'relative' ? 15 : 0"},
    {"lowered_call_arg_setup", CALL(unknown, direct), "2 * 5"},
    {"lowered_call_arg_setup", CALL(known, indirect), "2 * 5"},
    {"lowered_call_arg_setup", CALL(unknown, indirect), "0"},
    {"lowered_call_arg_setup", CALL(unknown, copy), "0"},
    {"indirect_call_penalty", "true", "0"},
    {"jump_table_penalty", CALL(unknown, table), "10 + 5 * 5"},
    {"jump_table_penalty", CALL(unknown, full_table), "10 + 4 * 5"},
    {"jump_table_penalty", CALL(known, table), "0"},
    {"case_cluster_penalty", "true", "callee == 'chain' ? 3 * 10 : 0"},
    {"switch_default_dest_penalty", "true", CALL(unknown, table) " ? 10 : 0"},
    {"switch_penalty", "true", "callee == 'tree' ? 60 : 0"},
    {"unsimplified_common_instructions", CALL(just_loaded, sum), "3 * 5"},
    {"unsimplified_common_instructions", CALL(on_stack, sum), "5"},
    {"num_loops", "true", CALL(for_size, loops) " ? 25 : 0"},
    {"dead_blocks", CALL(known, branch), "1"},
    {"dead_blocks", CALL(known, table), "4"},
    {"dead_blocks", CALL(unknown, branch), "0"},
    {"simplified_instructions", CALL(just_loaded, sum), "2"},
    {"simplified_instructions", CALL(on_stack, sum), "4"},
    {"constant_args", CALL(known, variadic), "1"},
    {"constant_args", "callee != 'variadic'", "nr_ctant_params"},
    {"nr_ctant_params", CALL(known, variadic), "2"},
    {"nr_ctant_params", "caller == 'unknown'", "0"},
    {"constant_offset_ptr_args", CALL(just_loaded, sum), "1"},
    {"constant_offset_ptr_args", CALL(unknown, copy), "2"},
    {"constant_offset_ptr_args", CALL(indexed, sum), "0"},
    {"callsite_cost", CALL(unknown, direct), "-(25 + 5 + 5)"},
    {"callsite_cost", CALL(unknown, copy), "-(25 + 5 + 3 * 5)"},
    {"cold_cc_penalty", "true", "callee == 'cold'"},
    {"last_call_to_static_bonus", "true", "callee == 'sole'"},
    {"is_multiple_blocks", CALL(unknown, branch), "1"},
    {"is_multiple_blocks", CALL(unknown, table), "1"},
    {"is_multiple_blocks", "caller == 'known'", "0"},
    {"nested_inlines", CALL(known, indirect), "2"},
    {"nested_inlines", CALL(costly, indirect), "2"},
    {"nested_inlines", CALL(declared, indirect), "2"},
    {"nested_inlines", CALL(unknown, indirect), "0"},
    {"nested_inline_cost_estimate", CALL(known, indirect), "2 * 35"},
    {"nested_inline_cost_estimate", CALL(costly, indirect), "2 * 2000"},
    {"threshold", CALL(unknown, direct), "7 - 2"},
    {"threshold", CALL(unknown, branch), "7 - 4 * 2"},
    {"threshold", CALL(known, branch), "7 - 2 * 2"},
    {"threshold", "callee == 'tree'", "7 - 7 * 2"},
    {"cost_estimate", CALL(unknown, direct), "35"},
    {"cost_estimate", "callee == 'tree'", "-35 + 5 * (25 + 5 + 5) + 60 + 5"},
    {"cost_estimate", CALL(linkage, borrowed), "0"},
    {"cost_estimate", CALL(linkage, sole), "-15000"},
    /* The simplified callee has one more block, in which its returns meet. */
    {"callee_basic_block_count", "callee == 'branch'", "4"},
    {"callee_basic_block_count", "callee == 'direct'", "1"},
    {"caller_basic_block_count", "true", "caller == 'linkage' ? 3 : 1"},
    {"callee_conditionally_executed_blocks", "callee == 'loops'", "2 + 2"},
    {"callee_conditionally_executed_blocks", "callee == 'table'", "5 + 1"},
    {"caller_conditionally_executed_blocks", "true", "caller == 'linkage' ? 2 : 0"},
    {"is_callee_avail_external", "true", "callee == 'borrowed'"},
    {"is_caller_avail_external", "true", "caller == 'borrowed'"},
    {"inlining_default", CALL(linkage, sole), "1"},
    {"inlining_default", CALL(unknown, cold), "0"},
};

/* Only the calls of `leaf` are inlined, at decisions 0 to 2. */
static const struct pin graph[] = {
    {"callsite_height", "caller == 'thrice'", "1"},
    {"callsite_height", "caller == 'first'", "2"},
    {"callsite_height", "caller ~ 'p?ng'", "3"},
    {"node_count", "true", "index <= 2 ? 5 : 4"},
    {"edge_count", "true", "7 - min(index, 3)"},
    {"caller_users", "caller == 'first'", "1"},
    {"caller_users", "caller == 'thrice'", "1 + 1"},
    {"callee_users", "callee == 'first'", "1"},
    {"callee_users", "callee == 'thrice'", "1 + 1"},
    {"callee_users", "index == 2 && last_call_to_static_bonus", "3"},
};

/* The vocabulary has the returns in element 0 and the calls in element 1, where operands add a
 * little. */
static const struct pin embeddings[] = {
    {"callee_embedding", CALL(unknown, write), "[1, 0, 0]"},
    {"callee_embedding", CALL(unknown, direct), "[1, 2.1, 0]"},
    {"caller_embedding", "caller == 'unknown'", "[1, 13.55, 0]"},
};

/* A loop's block runs four times. */
static const struct pin evictions[] = {
    {"mask", FIRST(operands), "[1, 1, 1]"},
    {"mask", ASKED(operands, 1), "[0, 1, 1]"},
    {"mask", ASKED(unspillable, 1), "[1, 1, 0]"},
    {"is_free", "true", "[0, 0, 0]"},
    {"nr_urgent", ASKED(unspillable, 1), "[1, 0, 0]"},
    {"nr_urgent", FIRST(unspillable), "[0, 0, 0]"},
    {"nr_broken_hints", FIRST(hints), "[1, 0, 0]"},
    {"is_hint", FIRST(hints), "[1, 0, 0]"},
    {"is_hint", FIRST(movable), "[0, 0, 0]"},
    {"is_local", FIRST(operands), "[3, 3, 0]"},
    {"is_local", FIRST(live_out), "[0, 3, 0]"},
    {"is_local", FIRST(movable), "[0, 3, 0]"},
    {"is_local", ASKED(live_out, 1), "[0, 0, 0]"},
    {"nr_rematerializable", FIRST(operands), "[1, 0, 0]"},
    {"nr_rematerializable", FIRST(constants), "[3, 3, 1] / 3.0"},
    {"nr_defs_and_uses", FIRST(operands), "[3 * 2, 3 * 4, 6] / 12.0"},
    {"weighed_reads_by_max", FIRST(operands), "[3 * 1, 3 * 3, 1] / 9.0"},
    {"weighed_reads_by_max", FIRST(blocks), "[3 * 1, 0, 4] / 4.0"},
    {"weighed_writes_by_max", FIRST(blocks), "[3 * 1, 3 * 1, 4] / 4.0"},
    {"weighed_read_writes_by_max", FIRST(operands), "[0, 0, 1]"},
    {"weighed_read_writes_by_max", FIRST(counters), "[3 * 1, 3 * 4, 4] / 12.0"},
    {"weighed_indvars_by_max", FIRST(blocks), "[0, 1, 0]"},
    {"weighed_indvars_by_max", FIRST(counters), "[0, 3 * 4, 2 * 4] / 12.0"},
    {"hint_weights_by_max", FIRST(hints), "[3 * 1, 3 * 2, 1] / 6.0"},
    {"start_bb_freq_by_max", FIRST(blocks), "[1, 1, 4] / 4.0"},
    {"end_bb_freq_by_max", FIRST(blocks), "[1, 1, 4] / 4.0"},
    /* %0 is live nowhere after the loop. */
    {"end_bb_freq_by_max", FIRST(live_out), "[1, 4, 4] / 4.0"},
    {"hottest_bb_freq_by_max", FIRST(blocks), "[1, 4, 4] / 4.0"},
    {"liverange_size", FIRST(operands), "[9, 7, 5] / 9.0"},
    {"use_def_density", FIRST(operands), "[1 / 544.0, 4 / 512.0, 6 / 480.0] / (6 / 480.0)"},
    {"use_def_density", FIRST(unspillable), "[nan, 0, 0]"},
    {"max_stage", FIRST(operands), "[1, 1, 1]"},
    {"min_stage", FIRST(operands), "[1, 1, 1]"},
    {"progress", FIRST(waiting), "2 / 5.0"},
    {"progress", ASKED(crowded, 2), "7 / 3.0"},
};

/* Thumb's high registers cost more, and hot_loop.c has ranges of every stage. */
static const struct pin thumb[] = {
    {"is_free", "is_free", "!max(is_free != (mask && !liverange_size))"},
    {"max_stage", "max_stage > min_stage", "max_stage[32] == min_stage[32]"},
    {"min_stage", "true", "!max(min_stage > max_stage)"},
};

static const struct pin priorities[] = {
    {"li_size", FIRST(operands), "9 * 16"},
    {"li_size", ASKED(operands, 2), "5 * 16"},
    {"stage", FIRST(operands), "1"},
    {"stage", ASKED(operands, 4), "2"},
    {"weight", ASKED(operands, 1), "4 / (li_size + 400.0)"},
    {"weight", ASKED(blocks, 2), "2 * 4 / (li_size + 400.0)"},
    {"weight", FIRST(hints), "1.01 * 2 / (li_size + 400)"},
    {"weight", ASKED(blocks, 1), "(1 + 3 * 2 * 4) / (li_size + 400.0)"},
    {"weight", FIRST(operands), "0.5 * 2 / (li_size + 400)"},
    {"weight", FIRST(unspillable), "inf"},
};

static const struct pin last_stage_19[] = {{"stage", ASKED(operands, 5), "6"}};
static const struct pin last_stage_22[] = {{"stage", ASKED(operands, 5), "5"}};

#define OPT " -- opt-$V -passes=scc-oz-module-inliner -o out.bc $DATA/"
#define LLC " -- llc-$V -mtriple=x86_64 -run-pass=greedy -o out.mir $DATA/glosses.mir"
#define PINS(pins) pins, COUNT_OF(pins)

static const struct sample {
    enum advisor_kind advisor;
    int only_version; /* or 0 */
    const char *arguments;
    const struct pin *pins;
    size_t count;
} samples[] = {
    {ADVISOR_INLINE, 0, "--policy never" OPT "glosses.ll", PINS(calls)},
    {ADVISOR_INLINE, 0, "--policy 'expr:index <= 2'" OPT "glosses_graph.ll", PINS(graph)},
    {ADVISOR_INLINE, 22,
     "--policy never" OPT "glosses.ll -ir2vec-vocab-path=$DATA/ir2vec-vocabulary.json "
     "-ml-inliner-ir2vec-vocab-file=$DATA/ir2vec-vocabulary.json",
     PINS(embeddings)},
    {ADVISOR_EVICT, 0, "--policy 'expr:argmax(mask)'" LLC, PINS(evictions)},
    {ADVISOR_EVICT, 0, "-- clang-$V --target=thumbv7-eabi -O2 -c hot_loop.c", PINS(thumb)},
    {ADVISOR_PRIORITY, 0, LLC, PINS(priorities)},
    {ADVISOR_PRIORITY, 19, LLC, PINS(last_stage_19)},
    {ADVISOR_PRIORITY, 22, LLC, PINS(last_stage_22)},
};

static struct timeline *record(struct sandbox *box, const struct sample *sample, int version)
{
    shell(box, 0,
          "V=%d; ln -sfn \"$TESTS\"/data data; DATA=data\n"
          "mlgodb run -q --no-plugin --force --trace pins.trace --advisor %s %s",
          version, advisor_get(sample->advisor)->name, sample->arguments);
    return traces_open("pins.trace");
}

static struct expression *parse(const char *text)
{
    struct error error;
    struct expression *expression = expression_parse(text, &error);
    assert_succeeds(expression);
    return expression;
}

static bool is_near(struct number sent, struct number claimed)
{
    double left = number_to_real(sent);
    double right = number_to_real(claimed);
    return left == right || (isnan(left) && isnan(right)) || fabs(left / right - 1) < 1e-5;
}

static bool agrees(const struct value *sent, const struct value *claimed)
{
    size_t count = value_count(claimed);
    if (value_count(sent) > count && claimed->kind == VALUE_NUMBER)
        return number_to_real(claimed->number) == 1;
    for (size_t i = 0; i < count; i++)
        if (!is_near(value_element(sent, i + 1 < count ? i : value_count(sent) - 1),
                     value_element(claimed, i)))
            return false;
    return true;
}

static void check(const struct pin *pin, struct timeline *timeline, struct buffer *faults)
{
    struct expression *feature = parse(pin->feature);
    struct expression *where = parse(pin->where);
    struct expression *value = parse(pin->value);
    struct decision decision = {0};
    struct error error;
    bool found = false;
    for (int64_t index = 0; index < timeline_count(timeline); index++) {
        bool holds = false;
        assert_succeeds(timeline_get(timeline, index, &decision, &error));
        assert_succeeds(expression_test(where, &decision, &holds, &error));
        if (!holds)
            continue;
        found = true;
        struct value sent;
        struct value claimed;
        assert_succeeds(expression_evaluate(feature, &decision, &sent, &error));
        assert_succeeds(expression_evaluate(value, &decision, &claimed, &error));
        if (sent.kind != VALUE_UNKNOWN && claimed.kind != VALUE_UNKNOWN && agrees(&sent, &claimed))
            continue;
        decision_describe(&decision, faults);
        buffer_printf(faults, ": %s is ", pin->feature);
        value_format(&sent, faults);
        buffer_printf(faults, ", against %s\n", pin->value);
        break;
    }
    if (!found)
        buffer_printf(faults, "%s: no decision has %s\n", pin->feature, pin->where);
    decision_release(&decision);
    expression_free(feature);
    expression_free(where);
    expression_free(value);
}

static void check_all(struct sandbox *box, int version)
{
    struct buffer faults = {0};
    for (const struct sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        if (sample->only_version && sample->only_version != version)
            continue;
        struct timeline *timeline = record(box, sample, version);
        for (size_t i = 0; i < sample->count; i++)
            check(&sample->pins[i], timeline, &faults);
        traces_close(timeline);
    }
    if (faults.length)
        fail_msg("%s", buffer_text(&faults));
    buffer_release(&faults);
}

static void the_glosses_hold_on_llvm_22(void **state)
{
    check_all(*state, 22);
}

static void the_glosses_hold_on_llvm_19(void **state)
{
    check_all(*state, 19);
}

static bool is_pinned(enum advisor_kind kind, const char *feature)
{
    for (const struct sample *sample = samples; sample < samples + COUNT_OF(samples); sample++)
        for (size_t i = 0; sample->advisor == kind && i < sample->count; i++)
            if (strcmp(sample->pins[i].feature, feature) == 0)
                return true;
    return false;
}

static void every_gloss_has_a_pin(void **state)
{
    (void)state;
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        const struct advisor *advisor = advisor_get(kind);
        for (size_t i = 0; i < advisor->glossary_size; i++)
            if (!is_pinned(kind, advisor->glossary[i].name))
                fail_msg("no input shows what %s means", advisor->glossary[i].name);
    }
}

static void the_threshold_is_not_the_one_in_the_reason(void **state)
{
    struct sandbox *box = *state;
    traces_close(record(box, &samples[0], 22));
    shell(box, 0, "mlgodb dump pins.trace --format jsonl --where \"%s\"", CALL(unknown, direct));
    assert_int_equal(integer_at(box, "features.threshold"), 5);
    assert_contains(text_at(box, "site.reason"), "threshold at most 14");
    for (const char *const *name = advisor_get(ADVISOR_INLINE)->leading_features; *name; name++)
        assert_string_not_equal(*name, "threshold");
}

static int64_t raw_value(const struct decision *decision, const struct tensor_spec *spec)
{
    return tensor_get(spec, decision->raw + spec->offset, 0).integer;
}

static void llvm_19_sends_its_default_as_the_block_count(void **state)
{
    struct timeline *timeline = record(*state, &samples[0], 19);
    struct decision decision = {0};
    struct error error;
    int64_t inlined = 0;
    for (int64_t index = 0; index < timeline_count(timeline); index++) {
        assert_succeeds(timeline_get(timeline, index, &decision, &error));
        const struct schema *schema = decision.schema;
        int64_t count = raw_value(&decision, schema->block_count);
        assert_int_equal(raw_value(&decision, schema->default_feature), 0);
        /* LLVM gives a reason only for a refusal. */
        assert_int_equal(count, decision.site.reason == NULL);
        inlined += count;
    }
    assert_in_range(inlined, 1, timeline_count(timeline) - 1);
    decision_release(&decision);
    traces_close(timeline);
}

static void the_glosses_say_which_features_llvm_17_lacks(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "cat \"$TESTS\"/headers/llvm17-inliner-include-default.json");
    const struct advisor *advisor = advisor_get(ADVISOR_INLINE);
    for (size_t i = 0; i < advisor->glossary_size; i++) {
        const struct glossary_entry *entry = &advisor->glossary[i];
        bool lacked =
            strstr(entry->meaning, "17 and 18 lack") || strstr(entry->meaning, "only when");
        if (lacked == (strstr(box->out, entry->name) != NULL))
            fail_msg("the gloss of %s disagrees with LLVM 17's header", entry->name);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_gloss_has_a_pin),
        sandbox_test(the_glosses_hold_on_llvm_22),
        sandbox_test(the_glosses_hold_on_llvm_19),
        sandbox_test(the_threshold_is_not_the_one_in_the_reason),
        sandbox_test(llvm_19_sends_its_default_as_the_block_count),
        sandbox_test(the_glosses_say_which_features_llvm_17_lacks),
    };
    return RUN_TESTS(tests);
}
