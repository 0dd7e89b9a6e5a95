/* The inliner: yes or no for one call site. */
#include <inttypes.h>
#include <strings.h>

#include "advisors.h"

static bool recognise(struct schema *schema)
{
    if (!spec_is_scalar(schema->advice, "inlining_decision", ELEMENT_INT64))
        return false;
    schema->default_feature = schema_find_integer(schema, "inlining_default");
    schema->block_count = schema_find_integer(schema, "callee_basic_block_count");
    return true;
}

static bool default_advice(const struct schema *schema, const void *features, struct buffer *advice)
{
    if (!schema->default_feature)
        return false;
    advice_assign_integer(advice, feature_get(schema->default_feature, features, 0).integer != 0);
    return true;
}

static bool check(const struct schema *schema, const void *features, const void *advice,
                  struct error *error)
{
    (void)schema, (void)features;
    int64_t value = advice_integer(advice);
    if (value != 0 && value != 1)
        return FAIL(error, "inlining advice is 0 (no) or 1 (yes), not %" PRId64, value);
    return true;
}

static bool parse(const struct schema *schema, const char *text, struct buffer *advice,
                  struct error *error)
{
    static const char *const words[][2] = {{"no", "yes"}, {"n", "y"}, {"false", "true"}};
    for (size_t pair = 0; pair < COUNT_OF(words); pair++) {
        for (int value = 0; value <= 1; value++) {
            if (strcasecmp(text, words[pair][value]) == 0) {
                advice_assign_integer(advice, value);
                return true;
            }
        }
    }
    if (!tensor_parse(schema->advice, text, advice, NULL))
        return FAIL(error, "inlining advice is yes, no, 1 or 0, not '%s'", text);
    return true;
}

static void label(const struct schema *schema, const void *advice, struct buffer *out)
{
    int64_t value = advice_integer(advice);
    if (value == 0 || value == 1)
        buffer_append_text(out, value ? "yes" : "no");
    else
        tensor_format(schema->advice, advice, out);
}

static size_t alternatives(const struct schema *schema, const void *features, const void *usual,
                           struct buffer *advices)
{
    (void)usual;
    (void)schema, (void)features;
    advice_assign_integer(advices, 0);
    advice_append_integer(advices, 1);
    return 2;
}

static const struct glossary_entry glossary[] = {
    {"sroa_savings", RANGE_COUNT,
     "Cost of the callee's instructions that vanish if the caller's stack objects, passed by "
     "pointer, are split into registers after inlining."},
    {"sroa_losses", RANGE_COUNT,
     "Savings of that kind that were given up, because some use in the callee keeps the stack "
     "object in memory."},
    {"load_elimination", RANGE_COUNT,
     "Repeated loads in the callee that could be removed. It is set to 1, not 0, once an "
     "instruction may write to memory."},
    {"call_penalty", RANGE_COUNT,
     "25 for each direct call in the callee that stays a call. Indirect calls and intrinsics, "
     "even a memcpy of unknown length, give 0."},
    {"call_argument_setup", RANGE_COUNT,
     "Cost of the arguments of the callee's inline assembly, and of its indirect calls whose "
     "target stays unknown: 5 for each."},
    {"load_relative_intrinsic", RANGE_COUNT,
     "Cost of the callee's uses of llvm.load.relative: 15 for each."},
    {"lowered_call_arg_setup", RANGE_COUNT,
     "5 for each argument of the calls that call_penalty counts, and of indirect calls whose "
     "target becomes known here."},
    {"indirect_call_penalty", RANGE_COUNT,
     "Meant for the cost of the callee's indirect calls. LLVM never sets it, so it is 0."},
    {"jump_table_penalty", RANGE_COUNT,
     "Cost of the callee's switches that would become jump tables: 10 for each, and 5 for each "
     "entry."},
    {"case_cluster_penalty", RANGE_ANY,
     "Cost of the callee's switches with at most three groups of cases, which become a short "
     "chain of comparisons: 10 for each."},
    {"switch_default_dest_penalty", RANGE_COUNT,
     "10 for each jump table in the callee whose default case can be reached; other switches give "
     "0. LLVM 17 and 18 lack it."},
    {"switch_penalty", RANGE_COUNT,
     "Cost of the callee's larger switches that would become a tree of comparisons."},
    {"unsimplified_common_instructions", RANGE_COUNT,
     "Cost of the callee's instructions that neither fold away nor are free at this call site: 5 "
     "for each."},
    {"num_loops", RANGE_COUNT,
     "Not a count, but 25 for each outermost loop of the callee that can run. It is 0 unless the "
     "caller is built for minimum size."},
    {"dead_blocks", RANGE_COUNT,
     "Blocks of the callee that cannot run, given the arguments of this call."},
    {"simplified_instructions", RANGE_COUNT,
     "Instructions of the callee that fold away or are free, given the arguments of this call."},
    {"constant_args", RANGE_COUNT,
     "Arguments of this call that are constants. Unlike nr_ctant_params, it leaves out the "
     "variadic ones."},
    {"constant_offset_ptr_args", RANGE_COUNT,
     "Nearly every pointer argument of this call, even one just loaded from memory. An address "
     "computed with a variable index is left out."},
    {"callsite_cost", RANGE_ANY,
     "What the call and its arguments cost, as a negative number, since inlining removes them."},
    {"cold_cc_penalty", RANGE_FLAG, "1 if the callee uses the cold calling convention."},
    {"last_call_to_static_bonus", RANGE_FLAG,
     "1 if this call is the only use of a callee that is local to the module, so that inlining "
     "deletes the callee."},
    {"is_multiple_blocks", RANGE_FLAG,
     "1 if a block of the callee that can run ends in a branch or switch that this call's "
     "arguments do not decide."},
    {"nested_inlines", RANGE_COUNT,
     "Indirect calls in the callee whose target becomes known here. LLVM counts one even if the "
     "target is too costly to inline, or has no body."},
    {"nested_inline_cost_estimate", RANGE_ANY,
     "The summed cost of inlining the calls that nested_inlines counts."},
    {"threshold", RANGE_ANY,
     "Not the threshold in LLVM's reason, but a token number. On x86-64 it is 7, less 2 for each "
     "block of the callee that can run, unless this call's arguments decide its branch."},
    {"callee_basic_block_count", RANGE_POSITIVE, "Basic blocks in the callee."},
    {"callsite_height", RANGE_COUNT,
     "The caller's longest chain of calls to defined functions, before any inlining. Functions "
     "that call each other in a cycle count as one."},
    {"node_count", RANGE_COUNT,
     "LLVM's running count of the functions that the module defines. It leaves out those that are "
     "dead but not yet erased."},
    {"nr_ctant_params", RANGE_COUNT, "Arguments of this call that are constants in the IR."},
    {"cost_estimate", RANGE_ANY,
     "The heuristic's whole cost for inlining this call, with no threshold to cut it short. The "
     "last call of a local function gets about 15,000 off."},
    {"edge_count", RANGE_COUNT,
     "LLVM's running count of the direct calls, in the whole module, to functions that it "
     "defines."},
    {"caller_users", RANGE_COUNT,
     "Uses of the caller in the module, plus 1 if other modules can see it."},
    {"caller_conditionally_executed_blocks", RANGE_COUNT,
     "Targets of the caller's conditional branches and switches, counted for each branch."},
    {"caller_basic_block_count", RANGE_POSITIVE, "Basic blocks in the caller."},
    {"callee_conditionally_executed_blocks", RANGE_COUNT,
     "Targets of the callee's conditional branches and switches, counted for each branch."},
    {"callee_users", RANGE_COUNT,
     "Uses of the callee in the module, plus 1 if other modules can see it. LLVM caches it, so it "
     "can lag behind inlining."},
    {"is_callee_avail_external", RANGE_FLAG,
     "1 if the callee's body is only a copy of another module's, which is dropped after "
     "optimisation. LLVM 17 and 18 lack it."},
    {"is_caller_avail_external", RANGE_FLAG,
     "1 if the caller's body is only a copy of another module's, which is dropped after "
     "optimisation. LLVM 17 and 18 lack it."},
    {"callee_embedding", RANGE_ANY,
     "The callee's IR2Vec vector, which sums up its opcodes, types and operands. It is sent only "
     "when LLVM is given an IR2Vec vocabulary."},
    {"caller_embedding", RANGE_ANY,
     "The caller's IR2Vec vector, which sums up its opcodes, types and operands. It is sent only "
     "when LLVM is given an IR2Vec vocabulary."},
    {"inlining_default", RANGE_FLAG,
     "1 if LLVM's own heuristic would inline this call. LLVM 17 to 20 send 0 here, and write the "
     "value over callee_basic_block_count."},
};

static const char *const leading_features[] = {"callee_basic_block_count",
                                               "callee_users",
                                               "cost_estimate",
                                               "caller_basic_block_count",
                                               "caller_users",
                                               "callsite_height",
                                               "nr_ctant_params",
                                               NULL};

const struct advisor advisor_inline = {
    .kind = ADVISOR_INLINE,
    .name = "inline",
    .stage = STAGE_INLINER,
    .never_asked = "the inliner asked about no call; 'mlgodb why' says what became of each",
    .has_sites = true,
    .mode_flag = "-enable-ml-inliner",
    .log_flag = "-training-log",
    .model_flag = "-ml-inliner-model-under-training",
    .channel_flag = "-inliner-interactive-channel-base",
    .default_flag = "-inliner-interactive-include-default",
    .glossary = glossary,
    .glossary_size = COUNT_OF(glossary),
    .leading_features = leading_features,
    .recount_definition = "LLVM goes on counting a function in a comdat, and its calls, after the "
                          "inliner has deleted it",
    .recognise = recognise,
    .default_advice = default_advice,
    .check = check,
    .saturate = advice_leave_unchanged,
    .parse = parse,
    .label = label,
    .alternatives = alternatives,
};
