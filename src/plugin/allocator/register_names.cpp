/* Physical registers, named as the target's assembly names them. */
#include "allocator.h"

#include "llvm/MC/MCInstPrinter.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"

namespace mlgodb
{
/* A target that cannot print a lone register crashes when asked to, so only those are asked that
 * can, and whose assembly has other names than getRegAsmName gives. */
RegisterNames::RegisterNames(const MachineFunction &function)
    : registers(*function.getSubtarget().getRegisterInfo())
{
    const TargetMachine &machine = function.getTarget();
    const Triple &triple = machine.getTargetTriple();
    if (triple.isAArch64() || triple.isLoongArch() || triple.isPPC() || triple.isRISCV() ||
        triple.isSPARC() || triple.isSystemZ())
        printer.reset(machine.getTarget().createMCInstPrinter(
            triple, 0, *machine.getMCAsmInfo(), *machine.getMCInstrInfo(), registers));
}

RegisterNames::~RegisterNames() = default;

std::string RegisterNames::spell(MCRegister physical) const
{
    /* A tuple such as Q0_Q1 seldom has a name in assembly, and LLVM asserts that it has. */
    StringRef own = registers.getName(physical);
    bool isTuple = any_of(registers.subregs(physical), [&](MCRegister part) {
        return own.rsplit('_').second == registers.getName(part);
    });
    SmallString<16> printed;
    raw_svector_ostream stream(printed);
    if (printer && !isTuple)
        printer->printRegName(stream, physical);
    return (printed.empty() ? registers.getRegAsmName(physical) : printed.str().ltrim("%$"))
        .lower();
}
} // namespace mlgodb
