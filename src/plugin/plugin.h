/* The plugin, which tells mlgodb what LLVM's questions are about. It only reports: what to make of
 * the facts is decided in C. mlgodb/plugin/protocol.h lists the records.
 *
 * It is installed as one source file, which build-aux/join-plugin makes of this folder, so the
 * names that are private to a file must differ from those of the others. */
#ifndef MLGODB_PLUGIN_PLUGIN_H
#define MLGODB_PLUGIN_PLUGIN_H

#include "llvm/ADT/SmallString.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/MachineBlockFrequencyInfo.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineLoopInfo.h"
#include "llvm/CodeGen/MachineRegisterInfo.h"
#include "llvm/CodeGen/TargetInstrInfo.h"
#include "llvm/CodeGen/VirtRegMap.h"
#include "llvm/IR/DebugInfoMetadata.h"

#include "mlgodb/plugin/protocol.h"

namespace llvm
{
class MCInstPrinter;
} // namespace llvm

namespace mlgodb
{
using namespace llvm;

/* record.cpp: one line for mlgodb. It starts with its outermost object open. A key is null for
 * the elements of an array. */
class Record
{
  public:
    Record(StringRef kind, StringRef field);

    void open(const char *key, char bracket);
    void close(char bracket);
    void addText(const char *key, StringRef text);
    void addInteger(const char *key, uint64_t number);
    /* What is not finite becomes null. */
    void addReal(const char *key, double number, int digits = 6);
    void addBoolean(const char *key, bool truth);

    void send();
    /* Leaves it to be written with the next record of this thread. */
    void sendLater();

  private:
    void begin(const char *key);

    SmallString<2048> line;
};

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
void reportInstructionsIfRequested(const Allocation &allocation, const LiveInterval &range);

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
void reportFunction(const MachineFunction &function, const MachineBlockFrequencyInfo &frequencies,
                    const MachineLoopInfo &loops);
} // namespace mlgodb

#endif
