/* Advisors that report, and then let LLVM's own release-mode ones ask. So the features and the
 * channel stay LLVM's. */
#include "allocator.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/LiveRegMatrix.h"
#include "llvm/CodeGen/RegAllocEvictionAdvisor.h"
#include "llvm/CodeGen/RegAllocPriorityAdvisor.h"
#include "llvm/CodeGen/RegisterClassInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/InitializePasses.h"
#include "llvm/PassInfo.h"
#include "llvm/PassRegistry.h"

namespace llvm
{
/* A register with this many ranges in its way is no candidate. No header declares it. */
extern cl::opt<unsigned> EvictInterferenceCutoff;

/* An LLVM that was built with GCC does not export the constructors of its advisors, because they
 * name the allocator's hidden class. These take their place, and copy from an advisor that LLVM has
 * just made. Every member is constant, so the compiler objects if a later LLVM adds one. */
static thread_local const RegAllocEvictionAdvisor *stockEviction;
static thread_local const RegAllocPriorityAdvisor *stockPriority;

RegAllocEvictionAdvisor::RegAllocEvictionAdvisor(const MachineFunction &MF, const RAGreedy &RA)
    : MF(MF), RA(RA), Matrix(stockEviction->Matrix), LIS(stockEviction->LIS),
      VRM(stockEviction->VRM), MRI(stockEviction->MRI), TRI(stockEviction->TRI),
      RegClassInfo(stockEviction->RegClassInfo), RegCosts(stockEviction->RegCosts),
      EnableLocalReassign(stockEviction->EnableLocalReassign)
{
}

RegAllocPriorityAdvisor::RegAllocPriorityAdvisor(const MachineFunction & /*MF*/, const RAGreedy &RA,
                                                 SlotIndexes *const Indexes)
    : RA(RA), LIS(stockPriority->LIS), VRM(stockPriority->VRM), MRI(stockPriority->MRI),
      TRI(stockPriority->TRI), RegClassInfo(stockPriority->RegClassInfo), Indexes(Indexes),
      RegClassPriorityTrumpsGlobalness(stockPriority->RegClassPriorityTrumpsGlobalness),
      ReverseLocalAssignment(stockPriority->ReverseLocalAssignment)
{
}
} // namespace llvm

namespace mlgodb
{
namespace
{
/* LLVM's table has columns for this many registers, and no header says so. A host goes by the
 * stream's own width, and would only lack names for further columns. */
constexpr size_t describedPositions = 32;

class ReportingEviction : public RegAllocEvictionAdvisor
{
  public:
    ReportingEviction(const MachineFunction &function, const RAGreedy &allocator,
                      const MachineBlockFrequencyInfo &frequencies,
                      std::unique_ptr<RegAllocEvictionAdvisor> asking)
        : RegAllocEvictionAdvisor(function, allocator), asking(std::move(asking)),
          heuristic(std::make_unique<DefaultEvictionAdvisor>(function, allocator)),
          allocation{function, *LIS, *VRM}, frequencies(frequencies), names(function)
    {
    }

    MCRegister tryFindEvictionCandidate(const LiveInterval &range, const AllocationOrder &order,
                                        uint8_t costLimit,
                                        const SmallVirtRegSet &fixed) const override
    {
        MCRegister own = heuristic->tryFindEvictionCandidate(range, order, costLimit, fixed);
        Registers registers = rebuildOrder(range.reg());
        Record record(PLUGIN_KIND_EVICT, positionOf(own, registers));
        SmallVector<Column, 8> columns;
        record.fill([&] { columns = describe(record, range, registers, own, costLimit, fixed); });
        record.send();

        MCRegister taken = asking->tryFindEvictionCandidate(range, order, costLimit, fixed);
        Record(PLUGIN_KIND_TAKEN, positionOf(taken, registers)).sendLater();
        if (isCodeRequested()) {
            recount(range, columns);
            reportInstructions(allocation, range);
        }
        return taken;
    }

    bool canEvictHintInterference(const LiveInterval &range, MCRegister hint,
                                  const SmallVirtRegSet &fixed) const override
    {
        return asking->canEvictHintInterference(range, hint, fixed);
    }

  private:
    using Registers = SmallVector<MCPhysReg, 32>;

    SmallVector<Column, 8> describe(Record &record, const LiveInterval &range,
                                    const Registers &registers, MCRegister own, uint8_t costLimit,
                                    const SmallVirtRegSet &fixed) const
    {
        addRange(record, "range", allocation, range);
        record.addInteger("order", static_cast<int64_t>(registers.size()));
        if (size_t position = find(registers, own.id()) - registers.begin();
            position < registers.size())
            record.addInteger("own", static_cast<int64_t>(position));
        SmallVector<Column, 8> columns;
        record.open("candidates", '[');
        for (size_t position = 0; position < registers.size(); position++) {
            MCRegister candidate = registers[position];
            Ranges evicted;
            if ((position >= describedPositions && candidate != own) ||
                !canAllocatePhysReg(costLimit, candidate) ||
                !findEvicted(range, candidate, fixed, evicted))
                continue;
            record.open(nullptr, '{');
            record.addInteger("position", static_cast<int64_t>(position));
            record.addText("register", names.spell(candidate));
            record.open("evicts", '[');
            for (const LiveInterval *other : evicted)
                addRange(record, nullptr, allocation, *other);
            record.close(']');
            record.close('}');
            columns.push_back({static_cast<int>(position), std::move(evicted), {}, candidate});
        }
        record.close(']');
        if (audits)
            recount(range, columns);
        return columns;
    }

    void recount(const LiveInterval &range, SmallVector<Column, 8> columns) const
    {
        for (Column &column : columns)
            for (const LiveInterval *other : column.ranges)
                if (LIS->intervalIsInOneMBB(range) && LIS->intervalIsInOneMBB(*other) &&
                    (!EnableLocalReassign || !canReassign(*other, column.candidate)))
                    column.local.push_back(other);
        columns.push_back({-1, {&range}, {}, {}});
        recountColumns(allocation, frequencies, columns);
    }

    /* AllocationOrder is private to LLVM. It has the hints first, and then, unless they are
     * binding, the rest of the class. */
    Registers rebuildOrder(Register value) const
    {
        ArrayRef<MCPhysReg> all = RegClassInfo.getOrder(MRI->getRegClass(value));
        Registers registers;
        if (TRI->getRegAllocationHints(value, all, registers, MF, VRM, Matrix))
            return registers;
        size_t hints = registers.size();
        for (MCPhysReg other : all)
            if (!is_contained(ArrayRef(registers).take_front(hints), other))
                registers.push_back(other);
        return registers;
    }

    static std::string positionOf(MCRegister wanted, const Registers &registers)
    {
        if (!wanted)
            return PLUGIN_FIELD_NONE;
        const MCPhysReg *found = find(registers, wanted.id());
        return found == registers.end() ? PLUGIN_FIELD_UNKNOWN : utostr(found - registers.begin());
    }

    /* False where the register cannot be legal. Some of the rest are masked too, for reasons that
     * are private to the allocator. */
    bool findEvicted(const LiveInterval &range, MCRegister candidate, const SmallVirtRegSet &fixed,
                     Ranges &evicted) const
    {
        if (Matrix->checkInterference(range, candidate) > LiveRegMatrix::IK_VirtReg)
            return false;
        for (MCRegUnit unit : TRI->regunits(candidate)) {
            const auto &others =
                Matrix->query(range, unit).interferingVRegs(EvictInterferenceCutoff);
            if (!others.empty() && others.size() >= EvictInterferenceCutoff)
                return false;
            for (const LiveInterval *other : others) {
                if (fixed.count(other->reg()))
                    return false;
                if (!is_contained(evicted, other))
                    evicted.push_back(other);
            }
        }
        return true;
    }

    std::unique_ptr<RegAllocEvictionAdvisor> asking;
    std::unique_ptr<RegAllocEvictionAdvisor> heuristic;
    Allocation allocation;
    const MachineBlockFrequencyInfo &frequencies;
    RegisterNames names;
    const bool audits = hasPart(PLUGIN_PART_AUDIT);
};

class ReportingPriority : public RegAllocPriorityAdvisor
{
  public:
    ReportingPriority(const MachineFunction &function, const RAGreedy &allocator,
                      SlotIndexes &indexes, std::unique_ptr<RegAllocPriorityAdvisor> asking)
        : RegAllocPriorityAdvisor(function, allocator, &indexes), asking(std::move(asking)),
          heuristic(std::make_unique<DefaultPriorityAdvisor>(function, allocator, &indexes)),
          allocation{function, *LIS, *VRM}
    {
    }

    unsigned getPriority(const LiveInterval &range) const override
    {
        unsigned own = heuristic->getPriority(range);
        Record record(PLUGIN_KIND_PRIORITY, utostr(own));
        record.fill([&] { describe(record, range, own); });
        record.send();

        unsigned given = asking->getPriority(range);
        if (isCodeRequested()) {
            recountRange(range);
            reportInstructions(allocation, range);
        }
        return given == static_cast<unsigned>(plugin_carry_priority(own)) ? own : given;
    }

  private:
    void describe(Record &record, const LiveInterval &range, unsigned own) const
    {
        addRange(record, "range", allocation, range);
        record.addInteger("priority", own);
        record.addInteger("size", range.getSize());
        /* The flags are rare, and there are many of these records. */
        if (unsigned rank = MRI->getRegClass(range.reg())->AllocationPriority)
            record.addInteger("class_priority", rank);
        if (VRM->hasKnownPreference(range.reg()))
            record.addBoolean("hinted", true);
        if (RegClassPriorityTrumpsGlobalness)
            record.addBoolean("class_first", true);
        if (ReverseLocalAssignment)
            record.addBoolean("bottom_up", true);
        if (audits)
            recountRange(range);
    }

    std::unique_ptr<RegAllocPriorityAdvisor> asking;
    std::unique_ptr<RegAllocPriorityAdvisor> heuristic;
    Allocation allocation;
    const bool audits = hasPart(PLUGIN_PART_AUDIT);
};

struct EvictionProvider : RegAllocEvictionAdvisorProvider {
    EvictionProvider(RegAllocEvictionAdvisorProvider &inner, LLVMContext &context)
        : RegAllocEvictionAdvisorProvider(inner.getAdvisorMode(), context), inner(inner)
    {
    }

    std::unique_ptr<RegAllocEvictionAdvisor> getAdvisor(const MachineFunction &function,
                                                        const RAGreedy &allocator,
                                                        MachineBlockFrequencyInfo *frequencies,
                                                        MachineLoopInfo *loops) override
    {
        auto asking = inner.getAdvisor(function, allocator, frequencies, loops);
        stockEviction = asking.get();
        return std::make_unique<ReportingEviction>(function, allocator, *frequencies,
                                                   std::move(asking));
    }

    RegAllocEvictionAdvisorProvider &inner;
};

struct PriorityProvider : RegAllocPriorityAdvisorProvider {
    PriorityProvider(RegAllocPriorityAdvisorProvider &inner, LLVMContext & /*context*/)
        : RegAllocPriorityAdvisorProvider(inner.getAdvisorMode()), inner(inner)
    {
    }

    std::unique_ptr<RegAllocPriorityAdvisor> getAdvisor(const MachineFunction &function,
                                                        const RAGreedy &allocator,
                                                        SlotIndexes &indexes) override
    {
        auto asking = inner.getAdvisor(function, allocator, indexes);
        stockPriority = asking.get();
        return std::make_unique<ReportingPriority>(function, allocator, indexes, std::move(asking));
    }

    RegAllocPriorityAdvisorProvider &inner;
};

/* Stands in for the analysis pass from which the allocator gets a provider of advisors. */
template <class Analysis, class Wrapper> class WrappedAnalysis : public Analysis
{
  public:
    static void install()
    {
        const PassInfo *entry = PassRegistry::getPassRegistry()->getPassInfo(&Analysis::ID);
        const_cast<PassInfo *>(entry)->setNormalCtor(create);
    }

  private:
    explicit WrappedAnalysis(Analysis *inner) : Analysis(inner->getAdvisorMode()), inner(inner)
    {
    }

    static Pass *create()
    {
        auto *stock = static_cast<Analysis *>(callDefaultCtor<Analysis>());
        bool asks = stock->getAdvisorMode() == Analysis::AdvisorMode::Release;
        return asks ? new WrappedAnalysis(stock) : stock;
    }

    void getAnalysisUsage(AnalysisUsage &usage) const override
    {
        static_cast<const Pass &>(*inner).getAnalysisUsage(usage);
    }

    bool doInitialization(Module &module) override
    {
        inner->doInitialization(module);
        this->Provider = std::make_unique<Wrapper>(inner->getProvider(), module.getContext());
        return false;
    }

    std::unique_ptr<Analysis> inner;
};
} // namespace

void wrapAdvisors()
{
    initializeRegAllocEvictionAdvisorAnalysisLegacyPass(*PassRegistry::getPassRegistry());
    initializeRegAllocPriorityAdvisorAnalysisLegacyPass(*PassRegistry::getPassRegistry());
    WrappedAnalysis<RegAllocEvictionAdvisorAnalysisLegacy, EvictionProvider>::install();
    WrappedAnalysis<RegAllocPriorityAdvisorAnalysisLegacy, PriorityProvider>::install();
}
} // namespace mlgodb
