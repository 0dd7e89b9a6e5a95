#include "mlgodb/advisor/glossary.h"

#include <math.h>
#include <string.h>

static const struct glossary_entry inline_features[] = {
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
     "A fixed charge, usually 25, for each call that would be left in the inlined body."},
    {"call_argument_setup", RANGE_COUNT,
     "Cost of passing arguments in the callee's calls whose target stays unknown: 5 for each."},
    {"load_relative_intrinsic", RANGE_COUNT,
     "Cost of the callee's uses of llvm.load.relative: 15 for each."},
    {"lowered_call_arg_setup", RANGE_COUNT,
     "Cost of passing arguments in the callee's calls to known functions: 5 for each."},
    {"indirect_call_penalty", RANGE_COUNT,
     "Meant for the cost of the callee's indirect calls. LLVM never sets it, so it is 0."},
    {"jump_table_penalty", RANGE_COUNT,
     "Cost of the callee's switches that would become jump tables. It grows with their entries."},
    {"case_cluster_penalty", RANGE_ANY,
     "Cost of the callee's switches with at most three groups of cases, which become a short "
     "chain of comparisons."},
    {"switch_default_dest_penalty", RANGE_COUNT,
     "Cost of the range check for each switch in the callee whose default case can be reached. "
     "LLVM 17 and 18 lack it."},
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
     "Arguments of this call that the cost analysis knows to be constants."},
    {"constant_offset_ptr_args", RANGE_COUNT,
     "Pointer arguments of this call that lie at a fixed offset from a known base."},
    {"callsite_cost", RANGE_ANY,
     "What the call and its arguments cost, as a negative number, since inlining removes them."},
    {"cold_cc_penalty", RANGE_FLAG, "1 if the callee uses the cold calling convention."},
    {"last_call_to_static_bonus", RANGE_FLAG,
     "1 if this call is the only use of a callee that is local to the module, so that inlining "
     "deletes the callee."},
    {"is_multiple_blocks", RANGE_FLAG,
     "1 if a block of the callee that can run ends in a branch with several targets."},
    {"nested_inlines", RANGE_COUNT,
     "Indirect calls in the callee whose target becomes known here, and could be inlined in turn."},
    {"nested_inline_cost_estimate", RANGE_ANY,
     "The summed cost of inlining the calls that nested_inlines counts."},
    {"threshold", RANGE_ANY,
     "A token threshold that starts near 5 and falls with each block of the callee that is "
     "analysed. It is not the one behind LLVM's default."},
    {"callee_basic_block_count", RANGE_POSITIVE, "Basic blocks in the callee."},
    {"callsite_height", RANGE_COUNT,
     "The caller's height in the call graph as it was before any inlining: its longest chain of "
     "calls down to a leaf."},
    {"node_count", RANGE_COUNT, "Functions that the module defines at this moment."},
    {"nr_ctant_params", RANGE_COUNT, "Arguments of this call that are constants in the IR."},
    {"cost_estimate", RANGE_ANY,
     "The heuristic's whole cost for inlining this call, with no threshold to cut it short. The "
     "last call of a local function gets about 15,000 off."},
    {"edge_count", RANGE_COUNT,
     "Direct calls, in the whole module at this moment, to functions that it defines."},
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

static const struct glossary_entry evict_features[] = {
    {"mask", RANGE_FLAG, "1 where the position is a legal choice."},
    {"is_free", RANGE_FLAG,
     "1 if no live range is in the way in this register, so that nothing would be evicted."},
    {"nr_urgent", RANGE_FRACTION,
     "Ranges that may be evicted only because the one being allocated cannot be spilled. Scaled."},
    {"nr_broken_hints", RANGE_FRACTION,
     "Evicted ranges that would lose the register that they prefer. Scaled."},
    {"is_hint", RANGE_FLAG, "1 if the range being allocated prefers this register."},
    {"is_local", RANGE_COUNT,
     "Not a flag, but a count of the evicted ranges that lie within one block and have no other "
     "register to go to. It is 0 unless the range being allocated lies within one block too."},
    {"nr_rematerializable", RANGE_FRACTION,
     "Evicted ranges whose value can be computed again instead of reloaded. Scaled."},
    {"nr_defs_and_uses", RANGE_FRACTION, "Operands that define or use the evicted ranges. Scaled."},
    {"weighed_reads_by_max", RANGE_FRACTION,
     "Instructions that only read the evicted ranges, weighted by how often they run. Scaled."},
    {"weighed_writes_by_max", RANGE_FRACTION,
     "Instructions that only write the evicted ranges, weighted by how often they run. Scaled."},
    {"weighed_read_writes_by_max", RANGE_FRACTION,
     "Instructions that both read and write the evicted ranges, weighted by how often they run. "
     "Scaled."},
    {"weighed_indvars_by_max", RANGE_FRACTION,
     "Writes to the evicted ranges that look like updates of a loop counter, weighted by how "
     "often they run. Scaled."},
    {"hint_weights_by_max", RANGE_FRACTION,
     "Copies that give the evicted ranges a preferred register, weighted by how often they run. "
     "Scaled."},
    {"start_bb_freq_by_max", RANGE_FRACTION,
     "How often the block runs in which the earliest evicted range starts. Scaled."},
    {"end_bb_freq_by_max", RANGE_FRACTION,
     "How often the block runs in which the latest evicted range ends. Scaled."},
    {"hottest_bb_freq_by_max", RANGE_FRACTION,
     "How often the busiest block runs that uses or defines an evicted range. Scaled."},
    {"liverange_size", RANGE_FRACTION,
     "The distance from the start of the earliest evicted range to the end of the latest. Scaled."},
    {"use_def_density", RANGE_FRACTION,
     "The largest spill weight among the evicted ranges. Scaled, so the infinite weight of a "
     "range that cannot be spilled becomes NaN, and all others 0."},
    {"max_stage", RANGE_COUNT,
     "The furthest stage that an evicted range has reached, on the way from assignment through "
     "splitting to spilling. The numbers vary between versions."},
    {"min_stage", RANGE_COUNT,
     "The earliest stage that an evicted range is in, numbered like max_stage."},
    {"progress", RANGE_COUNT,
     "Ranges still waiting, over the number at the start of the function. It falls towards 0, but "
     "splitting can raise it above 1."},
};

static const struct glossary_entry priority_features[] = {
    {"li_size", RANGE_COUNT,
     "The summed length of the live range's segments, in slot indexes: about 16 for each "
     "instruction."},
    {"stage", RANGE_COUNT,
     "How far the range has come, on the way from assignment through splitting to spilling. The "
     "numbers vary between versions."},
    {"weight", RANGE_COUNT,
     "The range's spill weight: its uses, weighted by how often they run, over its size. It is "
     "infinite for a range that cannot be spilled."},
};

static const struct {
    const struct glossary_entry *entries;
    size_t count;
} glossaries[ADVISOR_KINDS] = {
    [ADVISOR_INLINE] = {inline_features, COUNT_OF(inline_features)},
    [ADVISOR_EVICT] = {evict_features, COUNT_OF(evict_features)},
    [ADVISOR_PRIORITY] = {priority_features, COUNT_OF(priority_features)},
};

size_t glossary_count(enum advisor_kind kind)
{
    return glossaries[kind].count;
}

const struct glossary_entry *glossary_entry(enum advisor_kind kind, size_t number)
{
    return &glossaries[kind].entries[number];
}

const struct glossary_entry *glossary_find(enum advisor_kind kind, const char *feature)
{
    for (size_t number = 0; number < glossary_count(kind); number++)
        if (strcmp(glossary_entry(kind, number)->name, feature) == 0)
            return glossary_entry(kind, number);
    return NULL;
}

const char *glossary_describe(enum advisor_kind kind, const char *feature)
{
    const struct glossary_entry *entry = glossary_find(kind, feature);
    return entry ? entry->meaning : NULL;
}

const struct range_bounds *glossary_bounds(enum feature_range range)
{
    static const struct range_bounds bounds[] = {
        [RANGE_ANY] = {-INFINITY, INFINITY, "any number"},
        [RANGE_FLAG] = {0, 1, "0 or 1"},
        [RANGE_COUNT] = {0, INFINITY, "0 or more"},
        [RANGE_POSITIVE] = {1, INFINITY, "1 or more"},
        [RANGE_FRACTION] = {0, 1, "0 to 1"},
    };
    return &bounds[range];
}
