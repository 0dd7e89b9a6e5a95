/* What a function's allocation came to: the counts behind its score, and its spill code. */
#include "allocator.h"

#include "llvm/CodeGen/MachineFrameInfo.h"
#include "llvm/CodeGen/PseudoSourceValue.h"

namespace mlgodb
{
namespace
{
enum Cost : uint8_t {
    Copy,
    Load,
    Store,
    LoadAndStore,
    CheapRemat,
    ExpensiveRemat,
    Free,
};
constexpr const char *costKeys[Free] = {"copies",      "loads",        "stores",
                                        "load_stores", "cheap_remats", "expensive_remats"};

/* The kinds that LLVM's allocation score tells apart. */
Cost costOf(const MachineInstr &instruction, const TargetInstrInfo &target)
{
    if (instruction.isDebugInstr() || instruction.isKill() || instruction.isInlineAsm())
        return Free;
    if (instruction.isCopy())
        return Copy;
#if LLVM_VERSION_MAJOR >= 22
    bool remade = target.isReMaterializable(instruction);
#else
    bool remade = target.isTriviallyReMaterializable(instruction);
#endif
    if (remade)
        return instruction.getDesc().isAsCheapAsAMove() ? CheapRemat : ExpensiveRemat;
    if (instruction.mayLoad())
        return instruction.mayStore() ? LoadAndStore : Load;
    return instruction.mayStore() ? Store : Free;
}

struct Access {
    const char *kind;
    int slot;
};

/* As in LLVM's remarks, what both reads and writes a slot is one folded reload. Stack maps only
 * name their slots. */
SmallVector<Access, 1> slotAccesses(const MachineInstr &instruction, const TargetInstrInfo &target)
{
    const MachineFrameInfo &frame = instruction.getMF()->getFrameInfo();
    unsigned opcode = instruction.getOpcode();
    if (opcode == TargetOpcode::STACKMAP || opcode == TargetOpcode::PATCHPOINT ||
        opcode == TargetOpcode::STATEPOINT)
        return {};
    int slot = 0;
    if (target.isLoadFromStackSlot(instruction, slot) && frame.isSpillSlotObjectIndex(slot))
        return {{"reload", slot}};
    if (target.isStoreToStackSlot(instruction, slot) && frame.isSpillSlotObjectIndex(slot))
        return {{"spill", slot}};

    SmallVector<Access, 1> accesses;
    SmallVector<const MachineMemOperand *, 2> operands;
    auto takeOperands = [&](const char *kind) {
        for (const MachineMemOperand *operand : operands) {
            slot = cast<FixedStackPseudoSourceValue>(operand->getPseudoValue())->getFrameIndex();
            if (frame.isSpillSlotObjectIndex(slot))
                accesses.push_back({kind, slot});
        }
        operands.clear();
    };
    if (target.hasLoadFromStackSlot(instruction, operands))
        takeOperands("folded reload");
    if (accesses.empty() && target.hasStoreToStackSlot(instruction, operands))
        takeOperands("folded spill");
    return accesses;
}
} // namespace

void addBlock(Record &record, const MachineBasicBlock &block,
              const MachineBlockFrequencyInfo &frequencies, const MachineLoopInfo &loops)
{
    record.addInteger("block", block.getNumber());
    record.addReal("frequency", frequencies.getBlockFreqRelativeToEntryBlock(&block));
    record.addInteger("depth", loops.getLoopDepth(&block));
    if (const MachineLoop *loop = loops.getLoopFor(&block))
        addPlace(record, loop->getStartLoc().get(), "loop_file", "loop_line");
}

void describeFunction(Record &record, const MachineFunction &function,
                      const MachineBlockFrequencyInfo &frequencies, const MachineLoopInfo &loops)
{
    const TargetInstrInfo &target = *function.getSubtarget().getInstrInfo();
    record.addText("name", function.getName());
    double counts[Free + 1] = {};
    record.open("spills", '[');
    for (const MachineBasicBlock &block : function) {
        double frequency = frequencies.getBlockFreqRelativeToEntryBlock(&block);
        for (const MachineInstr &instruction : block) {
            counts[costOf(instruction, target)] += frequency;
            for (const Access &access : slotAccesses(instruction, target)) {
                record.open(nullptr, '{');
                record.addText("kind", access.kind);
                addBlock(record, block, frequencies, loops);
                addPlace(record, instruction.getDebugLoc().get(), "file", "line");
                if (Register original = notes().slots.lookup(access.slot)) {
                    record.addInteger("original", original.virtRegIndex());
                    addVariables(record, original);
                }
                record.close('}');
            }
        }
    }
    record.close(']');
    record.open("counts", '{');
    for (int cost = 0; cost < Free; cost++)
        record.addReal(costKeys[cost], counts[cost], 12);
    record.close('}');
}
} // namespace mlgodb
