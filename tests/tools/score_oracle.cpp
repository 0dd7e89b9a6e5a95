/* Prints "NAME SCORE" for each function, as LLVM's own scorer has it, straight after the pass that
 * would call that scorer in training. */
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

/* libLLVM exports these, and installs no header for them. */
namespace llvm
{
struct RegAllocScore {
    double counts[6];
    double getScore() const;
};
RegAllocScore calculateRegAllocScore(const MachineFunction &, const MachineBlockFrequencyInfo &);
} // namespace llvm

using namespace llvm;

namespace
{
struct PrintScore : MachineFunctionPass {
    static inline char ID;

    PrintScore() : MachineFunctionPass(ID)
    {
    }

    void getAnalysisUsage(AnalysisUsage &usage) const override
    {
        usage.setPreservesAll();
        usage.addRequired<MachineBlockFrequencyInfoWrapperPass>();
        MachineFunctionPass::getAnalysisUsage(usage);
    }

    bool runOnMachineFunction(MachineFunction &function) override
    {
        auto &frequencies = getAnalysis<MachineBlockFrequencyInfoWrapperPass>().getMBFI();
        printf("%s %.17g\n", function.getName().str().c_str(),
               calculateRegAllocScore(function, frequencies).getScore());
        return false;
    }
};

void insertPass(TargetMachine & /*machine*/, PassManagerBase & /*manager*/,
                TargetPassConfig *passes)
{
    std::unique_ptr<Pass> scoring(createRegAllocScoringPass());
    passes->insertPass(scoring->getPassID(), IdentifyingPassPtr(new PrintScore));
}

__attribute__((constructor)) void load()
{
    static const RegisterTargetPassConfigCallback registration(insertPass);
}
} // namespace
