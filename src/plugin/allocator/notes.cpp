/* The allocator strips debug values before it starts, a split leaves the original register with no
 * instructions, and the rewriter forgets whose each slot is. */
#include "allocator.h"

#include "llvm/BinaryFormat/Dwarf.h"

namespace mlgodb
{
namespace
{
/* Finds the virtual register that a debug value stands for. */
class DebugValues
{
  public:
    explicit DebugValues(const MachineFunction &function) : function(function)
    {
        for (const MachineFunction::DebugSubstitution &entry : function.DebugValueSubstitutions)
            substitutes[entry.Src] = entry.Dest;
        for (const MachineBasicBlock &block : function)
            for (const MachineInstr &instruction : block)
                if (instruction.isDebugPHI())
                    numbered[instruction.getOperand(1).getImm()] = &instruction;
                else if (unsigned number = instruction.peekDebugInstrNum())
                    numbered[number] = &instruction;
    }

    Register find(const MachineInstr &value) const
    {
        const MachineOperand &operand = value.getDebugOperand(0);
        if (!operand.isDbgInstrRef())
            return holder(value, operand);
        Reference reference{operand.getInstrRefInstrIndex(), operand.getInstrRefOpIndex()};
        for (size_t steps = substitutes.size(); steps && substitutes.count(reference); steps--)
            reference = substitutes.lookup(reference);
        const MachineInstr *source = numbered.lookup(reference.first);
        if (source && reference.second < source->getNumOperands())
            return holder(*source, source->getOperand(reference.second));
        auto join = function.DebugPHIPositions.find(reference.first);
        return join == function.DebugPHIPositions.end() ? Register() : join->second.Reg;
    }

  private:
    using Reference = MachineFunction::DebugInstrOperandPair;

    /* Arguments and the results of calls arrive in physical registers, and are copied out. */
    Register holder(const MachineInstr &instruction, const MachineOperand &operand) const
    {
        Register named = operand.isReg() ? operand.getReg() : Register();
        if (!named.isPhysical())
            return named;
        const TargetRegisterInfo *target = function.getSubtarget().getRegisterInfo();
        for (const MachineInstr *next = instruction.getNextNode(); next;
             next = next->getNextNode()) {
            if (next->isCopy() && target->regsOverlap(next->getOperand(1).getReg(), named))
                return next->getOperand(0).getReg();
            if (next->modifiesRegister(named, target))
                break;
        }
        return {};
    }

    const MachineFunction &function;
    DenseMap<Reference, Reference> substitutes;
    DenseMap<uint64_t, const MachineInstr *> numbered;
};

/* Whether the register holds the variable or a part of it, and not its address or something from
 * which a debugger could work it out. */
bool namesRegister(const MachineInstr &value)
{
    if (!value.isDebugValueLike() || value.getNumDebugOperands() != 1 ||
        value.isIndirectDebugValue())
        return false;
    /* On a GPU, the expression begins with the address space that the variable was declared in. */
    ArrayRef<uint64_t> words = value.getDebugExpression()->getElements();
    bool hasSpace = words.size() >= 4 && words[0] == dwarf::DW_OP_constu &&
                    words[2] == dwarf::DW_OP_swap && words[3] == dwarf::DW_OP_xderef;
    for (const DIExpression::ExprOperand &step :
         drop_begin(value.getDebugExpression()->expr_ops(), hasSpace ? 3 : 0))
        if (step.getOp() != dwarf::DW_OP_LLVM_arg && step.getOp() != dwarf::DW_OP_LLVM_fragment &&
            step.getOp() != dwarf::DW_OP_LLVM_convert && step.getOp() != dwarf::DW_OP_stack_value)
            return false;
    return true;
}

void noteVariable(Register holder, StringRef name)
{
    if (holder.isVirtual() && !name.empty() &&
        !is_contained(notes().values[holder].variables, name))
        notes().values[holder].variables.push_back(name);
}

void notePlaces(const MachineInstr &instruction)
{
    for (const MachineOperand &operand : instruction.operands()) {
        if (!operand.isReg() || !operand.getReg().isVirtual())
            continue;
        auto &places = notes().values[operand.getReg()].places;
        places.push_back(instruction.getDebugLoc().get());
        if (operand.isDef())
            std::swap(places.front(), places.back());
    }
}
} // namespace

/* Passes and advisors share no object, and a linker may compile on several threads. */
Notes &notes()
{
    thread_local Notes current;
    return current;
}

bool hasLine(const DILocation *place)
{
    return place && place->getLine();
}

void noteValues(const MachineFunction &function)
{
    notes() = Notes();
    DebugValues values(function);
    for (const MachineBasicBlock &block : function)
        for (const MachineInstr &instruction : block)
            if (namesRegister(instruction))
                noteVariable(values.find(instruction), instruction.getDebugVariable()->getName());
            else if (!instruction.isDebugInstr() && hasLine(instruction.getDebugLoc().get()))
                notePlaces(instruction);
}

void noteSlots(const MachineFunction &function, const VirtRegMap &map)
{
    for (unsigned index = 0; index < function.getRegInfo().getNumVirtRegs(); index++) {
        Register value = Register::index2VirtReg(index);
        if (map.getStackSlot(value) != VirtRegMap::NO_STACK_SLOT)
            notes().slots[map.getStackSlot(value)] = map.getOriginal(value);
    }
}

void addVariables(Record &record, Register original)
{
    auto found = notes().values.find(original);
    if (found == notes().values.end() || found->second.variables.empty())
        return;
    record.open("variables", '[');
    for (StringRef name : found->second.variables)
        record.addText(nullptr, name);
    record.close(']');
}

void addPlace(Record &record, const DILocation *place, const char *fileKey, const char *lineKey)
{
    if (!hasLine(place))
        return;
    record.addText(fileKey, place->getFilename());
    record.addInteger(lineKey, place->getLine());
}
} // namespace mlgodb
