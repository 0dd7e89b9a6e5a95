/* An advisor that reports, and then lets LLVM's own release-mode one ask. So the features and the
 * channel stay LLVM's. */
#include "inliner.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/MLInlineAdvisor.h"
#include "llvm/Analysis/ReplayInlineAdvisor.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#if LLVM_VERSION_MAJOR >= 21
#include "llvm/Analysis/IR2Vec.h"
#endif

namespace mlgodb
{
namespace
{
/* The hook is a bare function, and a linker has a manager on each thread. */
thread_local ModuleAnalysisManager *moduleAnalyses;

StringRef symbolOf(const Function &function)
{
    return GlobalValue::dropLLVMManglingEscape(function.getName());
}

void addStack(Record &record, const CallBase &call)
{
    const DILocation *place = call.getDebugLoc().get();
    if (!place)
        return;
    record.addText("folder", place->getDirectory());
    record.addText("location",
                   formatCallSiteLocation(call.getDebugLoc(),
                                          {CallSiteFormat::Format::LineColumnDiscriminator}));
    record.open("stack", '[');
    for (; place; place = place->getInlinedAt()) {
        const DISubprogram *function = place->getScope()->getSubprogram();
        StringRef symbol =
            place->getInlinedAt() ? function->getLinkageName() : symbolOf(*call.getCaller());
        record.open(nullptr, '{');
        record.addText("function", symbol.empty() ? function->getName() : symbol);
        record.addText("file", place->getFilename());
        record.addInteger("line", place->getLine());
        record.addInteger("column", place->getColumn());
        record.close('}');
    }
    record.close(']');
}

/* The heuristic's advice keeps the cost of a call that it accepts, but as a private member. Only an
 * explicit instantiation may name one. Counting again would take a tenth of the compile. */
const std::optional<InlineCost> &acceptedCost(const DefaultInlineAdvice &advice);

template <std::optional<InlineCost> DefaultInlineAdvice::*member> struct CostReader {
    friend const std::optional<InlineCost> &acceptedCost(const DefaultInlineAdvice &advice)
    {
        return advice.*member;
    }
};
template struct CostReader<&DefaultInlineAdvice::OIC>;

class ReportingInliner : public InlineAdvisor
{
  public:
    /* `unusual` names an inliner in which stock LLVM would not ask, or is null. */
    ReportingInliner(Module &module, FunctionAnalysisManager &analyses, const InlineParams &params,
                     InlineContext context, const char *unusual)
        : InlineAdvisor(module, analyses), params(params), unusual(unusual),
          phase(context.LTOPhase), heuristic(module, analyses, params, context),
          asking(getReleaseModeAdvisor(module, *moduleAnalyses,
                                       [this](CallBase &call) { return report(call); }))
    {
    }

    void onPassEntry(LazyCallGraph::SCC *component) override
    {
        asking->onPassEntry(component);
    }

    void onPassExit(LazyCallGraph::SCC *component) override
    {
        asking->onPassExit(component);
    }

    void print(raw_ostream &stream) const override
    {
        asking->print(stream);
    }

  protected:
    std::unique_ptr<InlineAdvice> getAdviceImpl(CallBase &call) override
    {
        reported = false;
        std::unique_ptr<InlineAdvice> advice = asking->getAdvice(call);
        if (reported && isCodeRequested()) {
            recounter.recount(call, true);
            reportCode(call, params, FAM);
        }
        if (!reported && !capped && isStoppedByCap(call)) {
            Record(PLUGIN_KIND_CAPPED, PLUGIN_FIELD_NONE).send();
            capped = true;
        }
        return note(call, std::move(advice));
    }

    std::unique_ptr<InlineAdvice> getMandatoryAdvice(CallBase &call, bool /*advice*/) override
    {
        return note(call, asking->getAdvice(call, true));
    }

  private:
    std::unique_ptr<InlineAdvice> note(CallBase &call, std::unique_ptr<InlineAdvice> advice)
    {
        if (advice->isInliningRecommended())
            recounter.noteInlining(*call.getCalledFunction());
        return advice;
    }

    /* Calls that could never be inlined are refused before the cap is looked at. */
    bool isStoppedByCap(CallBase &call)
    {
        return static_cast<MLInlineAdvisor &>(*asking).isForcedToStop() &&
               call.getCaller() != call.getCalledFunction() &&
               getMandatoryKind(call, FAM, getCallerORE(call)) != MandatoryInliningKind::Never;
    }

    /* Only for a call that it accepts has the heuristic counted to the end. */
    void addCost(Record &record, CallBase &call, const std::optional<InlineCost> &accepted)
    {
        InlineCost cost = accepted ? *accepted : costOf(call, params, true, FAM);
        if (!cost.isVariable()) {
            record.addText("verdict", cost.getReason());
            return;
        }
        record.addInteger("cost", cost.getCost());
        record.addInteger("threshold", cost.getThreshold());
        if (cost && !accepted)
            record.addBoolean("gave_up", !costOf(call, params, false, FAM));
    }

    void describe(Record &record, CallBase &call, const std::optional<InlineCost> &accepted)
    {
        const Function &callee = *call.getCalledFunction();
        record.addText("caller", symbolOf(*call.getCaller()));
        record.addText("callee", symbolOf(callee));
        addStack(record, call);
        record.addText("source", call.getModule()->getSourceFileName());
        if (const DISubprogram *definition = callee.getSubprogram()) {
            record.addText("callee_file", definition->getFilename());
            record.addInteger("callee_line", definition->getLine());
        }
        if (unusual)
            record.addText("inliner", unusual);
        if (phase == ThinOrFullLTOPhase::ThinLTOPostLink ||
            phase == ThinOrFullLTOPhase::FullLTOPostLink)
            record.addBoolean("at_link", true);
        addCost(record, call, accepted);
        if (audits)
            recounter.recount(call, false);
    }

    /* LLVM calls this for its default, just before it asks. */
    bool report(CallBase &call)
    {
        std::unique_ptr<InlineAdvice> own = heuristic.getAdvice(call);
        bool inlines = own->isInliningRecommended();
        own->recordUnattemptedInlining();

        Record record(PLUGIN_KIND_INLINE, utostr(inlines));
        record.fill([&] {
            describe(record, call, acceptedCost(static_cast<DefaultInlineAdvice &>(*own)));
        });
        record.send();
        reported = true;
        return inlines;
    }

    const InlineParams params;
    const char *const unusual;
    const ThinOrFullLTOPhase phase;
    const bool audits = hasPart(PLUGIN_PART_AUDIT);
    DefaultInlineAdvisor heuristic;
    std::unique_ptr<InlineAdvisor> asking;
    Recounter recounter;
    bool reported = false;
    bool capped = false;
};

bool isOptionGiven(StringRef name)
{
    const cl::Option *option = cl::getRegisteredOptions().lookup(name);
    return option && option->getNumOccurrences();
}

/* A plugin's advisor is given every inliner, and is not told which would have had LLVM's. */
const char *nameIfUnusual(InlineContext context)
{
    switch (context.Pass) {
    case InlinePass::CGSCCInliner:
        return context.LTOPhase == ThinOrFullLTOPhase::FullLTOPostLink ? "full LTO" : nullptr;
    case InlinePass::ModuleInliner:
        return isOptionGiven("enable-module-inliner") ? nullptr : "module";
    case InlinePass::EarlyInliner:
        return "early";
    default:
        return "standalone";
    }
}

InlineAdvisor *makeAdvisor(Module &module, FunctionAnalysisManager &analyses, InlineParams params,
                           InlineContext context)
{
    const char *unusual = nameIfUnusual(context);
    if (unusual && !hasPart(PLUGIN_PART_EVERY_INLINER))
        return new DefaultInlineAdvisor(module, analyses, params, context);
#if LLVM_VERSION_MAJOR >= 21
    if (isOptionGiven("ml-inliner-ir2vec-vocab-file") &&
        !moduleAnalyses->getResult<IR2VecVocabAnalysis>(module).isValid())
        return nullptr;
#endif
    return new ReportingInliner(module, analyses, params, context, unusual);
}
} // namespace

void joinInliner(PassBuilder &builder)
{
    joinSketch(builder);
    builder.registerAnalysisRegistrationCallback([](ModuleAnalysisManager &analyses) {
        /* Without its channel, LLVM's advisor could not be made. */
        if (!hasPart(PLUGIN_PART_INLINER) || !isOptionGiven("inliner-interactive-channel-base"))
            return;
        moduleAnalyses = &analyses;
        analyses.registerPass([] { return PluginInlineAdvisorAnalysis(makeAdvisor); });
    });
}
} // namespace mlgodb
