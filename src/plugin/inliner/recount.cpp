/* The inliner's features that are plain facts about the IR, counted with none of LLVM's caches. */
#include "inliner.h"

#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"

namespace mlgodb
{
namespace
{
/* Walking this many takes a fraction of the time that LLVM spends on a decision. */
constexpr int64_t instructionsPerDecision = 2000;

bool callsDefinition(const Instruction &instruction)
{
    const auto *call = dyn_cast<CallBase>(&instruction);
    const Function *callee = call ? call->getCalledFunction() : nullptr;
    return callee && !callee->isDeclaration();
}

/* Here and below, a block that cannot be reached does not count, as in LLVM's features. */
int64_t countCalls(const Function &function, int64_t &instructions)
{
    int64_t calls = 0;
    for (const BasicBlock *block : depth_first(&function.getEntryBlock()))
        for (const Instruction &instruction : *block) {
            calls += callsDefinition(instruction);
            instructions++;
        }
    return calls;
}

void addFunction(Record &record, const Function &function, const std::string &role)
{
    int64_t blocks = 0;
    int64_t targets = 0;
    for (const BasicBlock *block : depth_first(&function.getEntryBlock())) {
        const Instruction *last = block->getTerminator();
        blocks++;
        if (isa<SwitchInst>(last) || (isa<BranchInst>(last) && last->getNumSuccessors() > 1))
            targets += last->getNumSuccessors();
    }
    record.addInteger((role + "_basic_block_count").c_str(), blocks);
    record.addInteger((role + "_conditionally_executed_blocks").c_str(), targets);
    record.addInteger((role + "_users").c_str(),
                      function.getNumUses() + !function.hasLocalLinkage());
    record.addInteger(("is_" + role + "_avail_external").c_str(),
                      function.hasAvailableExternallyLinkage());
}

/* The inliner leaves this much of a function that it deletes, until it has been over the module. */
bool isHusk(const Function &function)
{
    return isa<UnreachableInst>(function.front().front()) && function.isDiscardableIfUnused() &&
           function.hasZeroLiveUses();
}
} // namespace

void Recounter::noteInlining(Function &callee)
{
    int64_t instructions = 0;
    if (callee.isDiscardableIfUnused())
        inlined[&callee] = callee.hasComdat() ? countCalls(callee, instructions) : 0;
}

/* The inliner deletes a function in a comdat only at the end of its pass, and does not tell the
 * advisor. Those are the overlooked ones. */
void Recounter::countModule(const Module &module, ModuleCounts &live, ModuleCounts &overlooked)
{
    for (const Function &function : module) {
        if (function.isDeclaration())
            continue;
        if (!isHusk(function) || !inlined.count(&function)) {
            live.functions++;
            live.calls += countCalls(function, walked);
        } else if (function.hasComdat() && !function.hasLocalLinkage()) {
            overlooked.functions++;
            overlooked.calls += inlined.lookup(&function);
        }
    }
}

void Recounter::recount(const CallBase &call, bool everything)
{
    const Function &callee = *call.getCalledFunction();
    int64_t constants =
        count_if(call.args(), [](const Value *value) { return isa<Constant>(value); });
    Record record(PLUGIN_KIND_RECOUNT, PLUGIN_FIELD_NONE);
    record.open("counted", '{');
    addFunction(record, *call.getCaller(), "caller");
    addFunction(record, callee, "callee");
    record.addInteger("nr_ctant_params", constants);
    record.addInteger("last_call_to_static_bonus",
                      callee.hasLocalLinkage() && callee.hasOneLiveUse());
    record.addInteger("cold_cc_penalty", callee.getCallingConv() == CallingConv::Cold);
    allowed += instructionsPerDecision;
    bool whole = everything || walked < allowed;
    if (whole) {
        ModuleCounts live;
        ModuleCounts overlooked;
        countModule(*call.getModule(), live, overlooked);
        record.addInteger("node_count", live.functions);
        record.addInteger("edge_count", live.calls);
        record.close('}');
        record.open("defined", '{');
        record.addInteger("node_count", live.functions + overlooked.functions);
        record.addInteger("edge_count", live.calls + overlooked.calls);
    }
    record.close('}');
    if (!whole)
        record.addBoolean("partial", true);
    record.sendLater();
}
} // namespace mlgodb
