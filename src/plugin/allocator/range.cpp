/* Describing a live range, and its instructions. */
#include "allocator.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineBranchProbabilityInfo.h"
#include "llvm/CodeGen/MachineDominators.h"
#include "llvm/IR/ModuleSlotTracker.h"

namespace mlgodb
{
namespace
{
/* Bit 0 is the first 64th of the function. */
uint64_t liveMask(SlotIndexes &indexes, const LiveInterval &range)
{
    SlotIndex zero = indexes.getZeroIndex();
    int64_t length = std::max(1, zero.distance(indexes.getLastIndex()));
    auto bit = [&](int64_t distance) { return std::clamp<int64_t>(distance * 64 / length, 0, 63); };
    uint64_t mask = 0;
    for (const LiveRange::Segment &segment : range)
        mask |= (~uint64_t(0) << bit(zero.distance(segment.start))) &
                (~uint64_t(0) >> (63 - bit(zero.distance(segment.end) - 1)));
    return mask;
}

/* Inlining can bring in several files. The lines are those in the file of the first place. */
void addLines(Record &record, ArrayRef<const DILocation *> places)
{
    if (places.empty())
        return;
    StringRef file = places.front()->getFilename();
    SmallVector<unsigned, 16> lines;
    for (const DILocation *place : places)
        if (place->getFilename() == file)
            lines.push_back(place->getLine());
    array_pod_sort(lines.begin(), lines.end());
    lines.erase(std::unique(lines.begin(), lines.end()), lines.end());
    record.addText("file", file);
    record.open("lines", '[');
    for (unsigned line : lines)
        record.addInteger(nullptr, line);
    record.close(']');
}
} // namespace

void addRange(Record &record, const char *key, const Allocation &allocation,
              const LiveInterval &range)
{
    const MachineRegisterInfo &registers = allocation.function.getRegInfo();
    Register original = allocation.map.getOriginal(range.reg());
    SmallPtrSet<const MachineInstr *, 16> users;
    SmallVector<const DILocation *, 16> places;
    /* LLVM lists the definitions first. */
    for (const MachineOperand &operand : registers.reg_nodbg_operands(range.reg())) {
        if (operand.isUse())
            users.insert(operand.getParent());
        if (const DILocation *place = operand.getParent()->getDebugLoc().get(); hasLine(place))
            places.push_back(place);
    }
    auto noted = notes().values.find(original);
    if (places.empty() && noted != notes().values.end())
        places.append(noted->second.places);

    record.open(key, '{');
    record.addInteger("register", range.reg().virtRegIndex());
    if (original != range.reg())
        record.addInteger("original", original.virtRegIndex());
    record.addText("class", registers.getTargetRegisterInfo()->getRegClassName(
                                registers.getRegClass(range.reg())));
    record.addReal("weight", range.weight());
    record.addInteger("uses", users.size());
    record.addText("live",
                   utohexstr(liveMask(*allocation.intervals.getSlotIndexes(), range), true));
    addVariables(record, original);
    addLines(record, places);
    record.close('}');
}

void reportInstructions(const Allocation &allocation, const LiveInterval &range)
{
    const MachineFunction &function = allocation.function;
    /* The priority advisor is not handed these analyses, and a request is rare. */
    MachineDominatorTree dominators(const_cast<MachineFunction &>(function));
    MachineLoopInfo loops(dominators);
    MachineBranchProbabilityInfo probabilities;
    MachineBlockFrequencyInfo frequencies;
    frequencies.calculate(function, probabilities, loops);

    ModuleSlotTracker names(function.getFunction().getParent());
    names.incorporateFunction(function.getFunction());
    Record record(PLUGIN_KIND_INSTRUCTIONS, PLUGIN_FIELD_NONE);
    record.addInteger("register", range.reg().virtRegIndex());
    record.open("instructions", '[');
    for (const MachineBasicBlock &block : function)
        for (const MachineInstr &instruction : block.instrs()) {
            auto isOurs = [&](const MachineOperand &operand) {
                return operand.isReg() && operand.getReg() == range.reg();
            };
            if (instruction.isDebugInstr() || none_of(instruction.operands(), isOurs))
                continue;
            SmallString<128> text;
            raw_svector_ostream stream(text);
            instruction.print(stream, names, /*IsStandalone=*/false, /*SkipOpers=*/false,
                              /*SkipDebugLoc=*/true, /*AddNewLine=*/false,
                              function.getSubtarget().getInstrInfo());
            record.open(nullptr, '{');
            record.addText("text", text);
            record.addBoolean("defines", any_of(instruction.all_defs(), isOurs));
            addBlock(record, block, frequencies, loops);
            addPlace(record, instruction.getDebugLoc().get(), "file", "line");
            record.close('}');
        }
    record.close(']');
    record.send();
}
} // namespace mlgodb
