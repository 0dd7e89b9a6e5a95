/* The part of the plugin that reports on the inliner.
 *
 * An analysis that is cached can change what later passes do. So nothing here asks LLVM's manager
 * for one that its own advisor has not just asked for. */
#ifndef MLGODB_PLUGIN_INLINER_H
#define MLGODB_PLUGIN_INLINER_H

#include "../plugin.h"

#include "llvm/Analysis/InlineAdvisor.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueMap.h"

namespace mlgodb
{
/* cost.cpp */
/* The heuristic's verdict. Unless `whole`, it stops counting at the threshold, as LLVM's does. */
InlineCost costOf(CallBase &call, InlineParams params, bool whole,
                  FunctionAnalysisManager &analyses);
/* Sends the IR of both functions, the callee's with each instruction's cost. */
void reportCode(CallBase &call, const InlineParams &params, FunctionAnalysisManager &analyses);

/* sketch.cpp */
void joinSketch(PassBuilder &builder);

/* recount.cpp: counts a call's features again, from the IR alone. */
class Recounter
{
  public:
    /* Call it before each inlining, so that what the inliner deletes can be told apart. */
    void noteInlining(Function &callee);
    /* Counting the whole module at each call would take quadratic time. So unless `everything`,
     * that is left out as often as it takes to stay within a budget. */
    void recount(const CallBase &call, bool everything);

  private:
    struct ModuleCounts {
        int64_t functions = 0;
        int64_t calls = 0;
    };
    void countModule(const Module &module, ModuleCounts &live, ModuleCounts &overlooked);

    ValueMap<const Function *, int64_t> inlined; /* how many calls each made when it last was */
    int64_t walked = 0;                          /* instructions, in counting the module */
    int64_t allowed = 2000000; /* enough for a small module to be counted at every decision */
};
} // namespace mlgodb

#endif
