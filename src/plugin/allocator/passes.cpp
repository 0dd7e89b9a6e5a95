/* The passes that watch a function before and after its allocation. */
#include "allocator.h"

#include "llvm/CodeGen/Passes.h"
#include "llvm/CodeGen/TargetPassConfig.h"
#include "llvm/Target/RegisterTargetPassConfigCallback.h"

namespace mlgodb
{
namespace
{
/* A pass that changes nothing. It is registered, and inserted by its ID, because some targets run
 * the allocator several times and need a pass after each. */
template <class Self, class... Needed> struct Observer : MachineFunctionPass {
    static inline char ID;

    static void insertAfter(AnalysisID anchor, TargetPassConfig &passes)
    {
        static const RegisterPass<Self> registration(Self::name, Self::name);
        passes.insertPass(anchor, &ID);
    }

    void getAnalysisUsage(AnalysisUsage &usage) const override
    {
        usage.setPreservesAll();
        (usage.addRequired<Needed>(), ...);
        MachineFunctionPass::getAnalysisUsage(usage);
    }

    bool runOnMachineFunction(MachineFunction &function) override
    {
        static_cast<Self *>(this)->observe(function);
        return false;
    }

  private:
    friend Self;

    Observer() : MachineFunctionPass(ID)
    {
    }
};

struct BeforeAllocation : Observer<BeforeAllocation> {
    static constexpr const char *name = "mlgodb-values";

    void observe(const MachineFunction &function)
    {
        survive([&] { noteValues(function); });
    }
};

struct AfterAllocation : Observer<AfterAllocation, VirtRegMapWrapperLegacy> {
    static constexpr const char *name = "mlgodb-slots";

    void observe(const MachineFunction &function)
    {
        survive([&] { noteSlots(function, getAnalysis<VirtRegMapWrapperLegacy>().getVRM()); });
    }
};

/* LLVM scores a function straight after the rewriter that leaves no virtual register. */
struct AfterRewriting
    : Observer<AfterRewriting, MachineBlockFrequencyInfoWrapperPass, MachineLoopInfoWrapperPass> {
    static constexpr const char *name = "mlgodb-function";

    void observe(const MachineFunction &function)
    {
        if (!function.getProperties().hasProperty(MachineFunctionProperties::Property::NoVRegs))
            return;
        Record record(PLUGIN_KIND_FUNCTION, PLUGIN_FIELD_NONE);
        record.fill([&] {
            describeFunction(record, function,
                             getAnalysis<MachineBlockFrequencyInfoWrapperPass>().getMBFI(),
                             getAnalysis<MachineLoopInfoWrapperPass>().getLI());
        });
        record.send();
        notes() = Notes();
    }
};

void insertPasses(TargetMachine & /*machine*/, PassManagerBase & /*manager*/,
                  TargetPassConfig *passes)
{
    BeforeAllocation::insertAfter(&MachineSchedulerID, *passes);
    AfterAllocation::insertAfter(&RAGreedyLegacyID, *passes);
    AfterRewriting::insertAfter(&VirtRegRewriterID, *passes);
}
} // namespace

void joinAllocator()
{
    wrapAdvisors();
    static const RegisterTargetPassConfigCallback registration(insertPasses);
}
} // namespace mlgodb
