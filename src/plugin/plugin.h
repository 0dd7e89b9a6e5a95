/* The plugin, which tells mlgodb what LLVM's questions are about. It only reports: what to make of
 * the facts is decided in C. mlgodb/plugin/protocol.h lists the records.
 *
 * It is installed as one source file, which build-aux/join-plugin makes of this folder, so the
 * names that are private to a file must differ from those of the others. */
#ifndef MLGODB_PLUGIN_PLUGIN_H
#define MLGODB_PLUGIN_PLUGIN_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/DebugInfoMetadata.h"

#include "mlgodb/plugin/protocol.h"

namespace llvm
{
class PassBuilder;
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
    void addInteger(const char *key, int64_t number);
    /* What is not finite becomes null. */
    void addReal(const char *key, double number, int digits = 6);
    void addBoolean(const char *key, bool truth);

    /* Runs the code that adds to a new record. If that crashes, the record stays empty. */
    void fill(function_ref<void()> describe);
    void send();
    /* Leaves it to be written with the next record of this thread. */
    void sendLater();

  private:
    void begin(const char *key);

    SmallString<2048> line;
};

/* Runs code that only looks at the program, and returns false if it crashed. The compile goes on.
 */
bool survive(function_ref<void()> look);

/* load.cpp */
/* Whether mlgodb wants that PLUGIN_PART. */
bool hasPart(StringRef part);
/* Whether it has asked to see the code behind the decision that was just answered. */
bool isCodeRequested();

/* Where each part joins LLVM. */
void joinAllocator();
void joinInliner(PassBuilder &builder);
} // namespace mlgodb

#endif
