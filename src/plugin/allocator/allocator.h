/* The part of the plugin that reports on the register allocator. */
#ifndef MLGODB_PLUGIN_ALLOCATOR_H
#define MLGODB_PLUGIN_ALLOCATOR_H

#include "../plugin.h"

#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/VirtRegMap.h"

namespace llvm
{
class MCInstPrinter;
} // namespace llvm

namespace mlgodb
{
/* notes.cpp: what is lost during a function's allocation, noted while it is still there. */
struct Notes {
    struct Value {
        SmallVector<StringRef, 1> variables;
        SmallVector<const DILocation *, 2> places; /* of its instructions, a definition first */
    };
    DenseMap<Register, Value> values; /* by the register from before any split */
    DenseMap<int, Register> slots;    /* whose each spill slot is */
};
/* Those of the function that this thread is allocating. */
Notes &notes();
void noteValues(const MachineFunction &function);
void noteSlots(const MachineFunction &function, const VirtRegMap &map);
/* Both add keys to the open object, or none where nothing is known. */
void addVariables(Record &record, Register original);
void addPlace(Record &record, const DILocation *place, const char *fileKey, const char *lineKey);
bool hasLine(const DILocation *place);

/* range.cpp */
struct Allocation {
    const MachineFunction &function;
    const LiveIntervals &intervals;
    const VirtRegMap &map;
};
void addRange(Record &record, const char *key, const Allocation &allocation,
              const LiveInterval &range);
void reportInstructions(const Allocation &allocation, const LiveInterval &range);

/* recount.cpp */
using Ranges = SmallVector<const LiveInterval *, 8>;
/* One column of an eviction's table. */
struct Column {
    int position; /* -1 for the last, which has the range that needs a register */
    Ranges ranges;
    Ranges local;         /* those that LLVM calls local here */
    MCRegister candidate; /* none in the last */
};
void recountColumns(const Allocation &allocation, const MachineBlockFrequencyInfo &frequencies,
                    ArrayRef<Column> columns);
void recountRange(const LiveInterval &range);

/* register_names.cpp */
class RegisterNames
{
  public:
    explicit RegisterNames(const MachineFunction &function);
    ~RegisterNames();
    /* In lower case and without a sigil: rsi, x19, a0. */
    std::string spell(MCRegister physical) const;

  private:
    const TargetRegisterInfo &registers;
    std::unique_ptr<MCInstPrinter> printer;
};

/* advisors.cpp: wraps the allocator's advisors wherever they are in release mode. */
void wrapAdvisors();

/* function.cpp */
/* Adds the block's number and frequency, and its loop, to the open object. */
void addBlock(Record &record, const MachineBasicBlock &block,
              const MachineBlockFrequencyInfo &frequencies, const MachineLoopInfo &loops);
void describeFunction(Record &record, const MachineFunction &function,
                      const MachineBlockFrequencyInfo &frequencies, const MachineLoopInfo &loops);
} // namespace mlgodb

#endif
