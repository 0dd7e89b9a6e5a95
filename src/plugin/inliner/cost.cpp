/* The cost of inlining a call, and the IR from which it arises. */
#include "inliner.h"

#include <list>

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/BlockFrequencyInfo.h"
#include "llvm/Analysis/BranchProbabilityInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ProfileSummaryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/FormattedStream.h"

namespace mlgodb
{
namespace
{
struct OwnFrequencies {
    OwnFrequencies(Function &function, const TargetLibraryInfo &library)
        : dominators(function), loops(dominators), probabilities(function, loops, &library),
          frequencies(function, probabilities, loops)
    {
    }

    DominatorTree dominators;
    LoopInfo loops;
    BranchProbabilityInfo probabilities;
    BlockFrequencyInfo frequencies;
};

struct LineFinder : AssemblyAnnotationWriter {
    explicit LineFinder(const Instruction &wanted) : wanted(wanted)
    {
    }

    void printInfoComment(const Value &value, formatted_raw_ostream &stream) override
    {
        if (&value == &wanted)
            line = stream.getLine();
    }

    const Instruction &wanted;
    int64_t line = -1;
};

/* LLVM itemises costs only in a pass that prints those of every call in a function, and in some
 * releases of no invoke. So a twin of the call gets a function of its own for the while. */
std::string itemise(CallBase &call, FunctionAnalysisManager &analyses)
{
    Function &caller = *call.getCaller();
    LLVMContext &context = call.getContext();
    Function *holder = Function::Create(caller.getFunctionType(), GlobalValue::PrivateLinkage,
                                        caller.getAddressSpace(), "", caller.getParent());
    holder->setAttributes(caller.getAttributes());
    BasicBlock *block = BasicBlock::Create(context, "", holder);
    CallInst *twin = CallInst::Create(call.getCalledFunction(), SmallVector<Value *>(call.args()));
    twin->setAttributes(call.getAttributes());
    twin->insertInto(block, block->end());
    (new UnreachableInst(context))->insertInto(block, block->end());

    std::string text;
    raw_string_ostream stream(text);
    InlineCostAnnotationPrinterPass(stream).run(*holder, analyses);
    analyses.clear(*holder, "");
    holder->eraseFromParent();
    return text;
}
} // namespace

InlineCost costOf(CallBase &call, InlineParams params, bool whole,
                  FunctionAnalysisManager &analyses)
{
    Function &caller = *call.getCaller();
    std::list<OwnFrequencies> own;
    auto assumptions = [&](Function &function) -> AssumptionCache & {
        return analyses.getResult<AssumptionAnalysis>(function);
    };
    auto library = [&](Function &function) -> const TargetLibraryInfo & {
        return analyses.getResult<TargetLibraryAnalysis>(function);
    };
    auto frequencies = [&](Function &function) -> BlockFrequencyInfo & {
        if (auto *cached = analyses.getCachedResult<BlockFrequencyAnalysis>(function))
            return *cached;
        for (OwnFrequencies &known : own)
            if (known.frequencies.getFunction() == &function)
                return known.frequencies;
        return own.emplace_back(function, library(function)).frequencies;
    };
    if (whole)
        params.ComputeFullInlineCost = true;
    return getInlineCost(call, params,
                         analyses.getResult<TargetIRAnalysis>(*call.getCalledFunction()),
                         assumptions, library, frequencies,
                         analyses.getResult<ModuleAnalysisManagerFunctionProxy>(caller)
                             .getCachedResult<ProfileSummaryAnalysis>(*caller.getParent()));
}

void reportCode(CallBase &call, const InlineParams &params, FunctionAnalysisManager &analyses)
{
    Record record(PLUGIN_KIND_INSTRUCTIONS, PLUGIN_FIELD_NONE);
    std::string caller;
    raw_string_ostream stream(caller);
    LineFinder finder(call);
    call.getCaller()->print(stream, &finder);
    record.addText("caller", caller);
    record.addInteger("call_line", finder.line);
    record.addText("callee", itemise(call, analyses));
    InlineCost cost = costOf(call, params, true, analyses);
    if (cost.isVariable()) {
        record.addInteger("cost", cost.getCost());
        record.addInteger("threshold", cost.getThreshold());
        record.addInteger("last_call_bonus", cost.getStaticBonusApplied());
    }
    record.addInteger("call_cost", getCallsiteCost(analyses.getResult<TargetIRAnalysis>(
                                                       *call.getCalledFunction()),
                                                   call, call.getModule()->getDataLayout()));
    record.send();
}
} // namespace mlgodb
