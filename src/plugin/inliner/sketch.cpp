/* A sketch: once inlining is over, the functions that mlgodb has seen in the same state before are
 * not compiled further. The object is then good only for weighing the others. Each gets its own
 * section, since a jump to a neighbour can be shorter: so a weight depends on the function alone.
 */
#include "inliner.h"

#include <unistd.h>

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/IPO/GlobalDCE.h"

namespace mlgodb
{
namespace
{
/* LLVM's StructuralHash leaves out attributes and flags, which change the code. */
class Fingerprinter
{
  public:
    uint64_t of(const Function &function)
    {
        words.clear();
        locals.clear();
        addValue(&function);
        words.push_back(function.getLinkage());
        for (const Argument &argument : function.args())
            addValue(&argument);
        for (const Instruction &instruction : instructions(function))
            addInstruction(instruction);
        return xxh3_64bits(ArrayRef(reinterpret_cast<const uint8_t *>(words.data()),
                                    words.size() * sizeof(uint64_t)));
    }

  private:
    /* For what LLVM keeps one copy of, at an address that differs from run to run. */
    void addShared(const void *address, function_ref<void(raw_ostream &)> print)
    {
        auto [entry, isNew] = shared.try_emplace(address);
        if (isNew) {
            SmallString<256> text;
            raw_svector_ostream stream(text);
            print(stream);
            entry->second = xxh3_64bits(text);
        }
        words.push_back(entry->second);
    }

    void addType(const Type *type)
    {
        addShared(type, [&](raw_ostream &stream) { type->print(stream, false, true); });
    }

    void addAttributes(AttributeList list)
    {
        addShared(list.getRawPointer(), [&](raw_ostream &stream) { list.print(stream); });
    }

    void addValue(const Value *value)
    {
        if (isa<Constant, InlineAsm>(value))
            addShared(value, [&](raw_ostream &stream) { value->printAsOperand(stream); });
        else
            words.push_back(locals.try_emplace(value, locals.size()).first->second);
        if (const auto *function = dyn_cast<Function>(value)) {
            addType(function->getFunctionType());
            addAttributes(function->getAttributes());
            words.push_back(function->getCallingConv());
        } else if (const auto *variable = dyn_cast<GlobalVariable>(value)) {
            words.push_back(encode(variable->getAlign()) << 1 | variable->isConstant());
        }
    }

    /* Its kinds, and the numbers in them, such as ranges and the weights of branches. */
    void addMetadata(const Instruction &instruction)
    {
        SmallVector<std::pair<unsigned, MDNode *>> nodes;
        instruction.getAllMetadataOtherThanDebugLoc(nodes);
        for (auto [kind, node] : nodes) {
            words.push_back(kind);
            for (const MDOperand &operand : node->operands())
                if (const auto *constant = dyn_cast_or_null<ConstantAsMetadata>(operand.get()))
                    addValue(constant->getValue());
        }
    }

    void addInstruction(const Instruction &instruction)
    {
        words.push_back(instruction.getOpcode() << 8 | instruction.getRawSubclassOptionalData());
        addValue(instruction.getParent());
        addValue(&instruction);
        addType(instruction.getType());
        for (const Value *operand : instruction.operands())
            addValue(operand);
        addMetadata(instruction);
        addDetails(instruction);
    }

    /* What is no operand. */
    void addDetails(const Instruction &instruction)
    {
        if (const auto *call = dyn_cast<CallInst>(&instruction))
            words.push_back(call->getTailCallKind());
        if (const auto *call = dyn_cast<CallBase>(&instruction))
            addAttributes(call->getAttributes());
        else if (const auto *comparison = dyn_cast<CmpInst>(&instruction))
            words.push_back(comparison->getPredicate());
        else if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
            addType(address->getSourceElementType());
        else if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
            addType(variable->getAllocatedType());
        else if (const auto *load = dyn_cast<LoadInst>(&instruction))
            words.push_back(load->getAlign().value() << 1 | load->isSimple());
        else if (const auto *store = dyn_cast<StoreInst>(&instruction))
            words.push_back(store->getAlign().value() << 1 | store->isSimple());
        else if (const auto *part = dyn_cast<ExtractValueInst>(&instruction))
            append_range(words, part->indices());
        else if (const auto *part = dyn_cast<InsertValueInst>(&instruction))
            append_range(words, part->indices());
        else if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
            append_range(words, shuffle->getShuffleMask());
        else if (const auto *choice = dyn_cast<SwitchInst>(&instruction))
            for (const auto &option : choice->cases())
                addValue(option.getCaseValue());
        else if (const auto *phi = dyn_cast<PHINode>(&instruction))
            for (const BasicBlock *block : phi->blocks())
                addValue(block);
    }

    std::vector<uint64_t> words;
    DenseMap<const Value *, uint64_t> locals;
    DenseMap<const void *, uint64_t> shared;
};

void writeLine(raw_ostream &reply, uint64_t fingerprint, char fate, const GlobalValue &value)
{
    reply << fate << ' ' << fingerprint << ' '
          << GlobalValue::dropLLVMManglingEscape(value.getName()) << '\n';
}

/* Whether the code generator looks across functions. Those for other targets outline, merge
 * variables, or call a definition otherwise than a declaration; AArch64's, at some levels. */
bool isEntangled(const Module &module, OptimizationLevel level)
{
    for (StringRef name : {"enable-machine-outliner", "enable-ipra"})
        if (const cl::Option *option = cl::getRegisteredOptions().lookup(name))
            if (option->getNumOccurrences())
                return true;
    /* Before LLVM 21, the module gives a string. */
    if (!Triple(module.getTargetTriple()).isAArch64())
        return !Triple(module.getTargetTriple()).isX86();
    return level == OptimizationLevel::O3 ||
           any_of(module, [](const Function &function) { return function.hasMinSize(); });
}

struct SketchState {
    std::unique_ptr<raw_fd_ostream> reply; /* null unless one was asked for */
    bool sketches = false;                 /* or only lists the functions */

    void sayEntangled() const
    {
        *reply << PLUGIN_SKETCH_ENTANGLED << '\n';
        reply->flush();
    }
};

struct SketchPass : PassInfoMixin<SketchPass> {
    std::shared_ptr<SketchState> state;
    OptimizationLevel level;

    /* So that it takes no number in -opt-bisect-limit. */
    static bool isRequired()
    {
        return true;
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) const
    {
        DenseSet<uint64_t> known;
        if (!takeRequest(known))
            return PreservedAnalyses::all();
        if (isEntangled(module, level))
            state->sayEntangled();
        state->sketches = !known.empty();
        /* Its turn comes too late, when it would take what only the dropped functions call. */
        if (state->sketches)
            GlobalDCEPass().run(module, analyses);
        std::vector<Function *> dropped = choose(module, known, *state->reply);
        state->reply->flush();
        if (!state->sketches)
            return PreservedAnalyses::all();
        for (Function *function : dropped) {
            function->deleteBody();
            function->setComdat(nullptr);
        }
        unsigned number = 0;
        for (Function &function : module)
            if (!function.isDeclaration())
                function.setSection(".text." + std::to_string(number++));
        return PreservedAnalyses::none();
    }

    bool takeRequest(DenseSet<uint64_t> &known) const
    {
        static const char *const request = getenv(PLUGIN_REQUEST_VARIABLE);
        if (!request)
            return false;
        std::string path = std::string(request) + PLUGIN_SKETCH_KNOWN;
        auto file = MemoryBuffer::getFile(path);
        if (!file)
            return false;
        unlink(path.c_str());
        for (StringRef rest = (*file)->getBuffer(); rest.size() >= sizeof(uint64_t);
             rest = rest.drop_front(sizeof(uint64_t)))
            known.insert(support::endian::read64(rest.data(), endianness::native));
        std::error_code failure;
        state->reply =
            std::make_unique<raw_fd_ostream>(std::string(request) + PLUGIN_SKETCH_REPLY, failure);
        if (failure)
            state->reply.reset();
        return !failure;
    }

    static std::vector<Function *> choose(Module &module, const DenseSet<uint64_t> &known,
                                          raw_ostream &reply)
    {
        /* These need a definition to stand for. */
        DenseSet<const GlobalValue *> needed;
        for (const GlobalAlias &alias : module.aliases()) {
            needed.insert(alias.getAliaseeObject());
            writeLine(reply, 0, PLUGIN_SKETCH_COMPILED, alias);
        }
        for (const GlobalIFunc &indirect : module.ifuncs())
            needed.insert(indirect.getResolverFunction());
        Fingerprinter fingerprinter;
        std::vector<Function *> dropped;
        for (Function &function : module) {
            if (function.isDeclarationForLinker())
                continue;
            uint64_t fingerprint =
                fingerprinter.of(function) >> 1; /* not one of a set's own keys */
            bool drops = known.contains(fingerprint) && !needed.contains(&function);
            writeLine(reply, fingerprint, drops ? PLUGIN_SKETCH_DROPPED : PLUGIN_SKETCH_COMPILED,
                      function);
            if (drops)
                dropped.push_back(&function);
        }
        return dropped;
    }
};
} // namespace

void joinSketch(PassBuilder &builder)
{
    PassInstrumentationCallbacks *callbacks = builder.getPassInstrumentationCallbacks();
    if (!callbacks || !hasPart(PLUGIN_PART_INLINER))
        return;
    auto state = std::make_shared<SketchState>();
    builder.registerOptimizerEarlyEPCallback(
        [state](ModulePassManager &passes, OptimizationLevel level, auto...) {
            passes.addPass(SketchPass{{}, state, level});
        });
    callbacks->registerShouldRunOptionalPassCallback([state](StringRef pass, const Any &) {
        static constexpr StringLiteral entangling[] = {"MergeFunctionsPass", "IROutlinerPass",
                                                       "HotColdSplittingPass", "InlinerPass",
                                                       "ModuleInlinerPass"};
        if (state->reply && is_contained(entangling, pass))
            state->sayEntangled();
        return !state->sketches || pass != "GlobalDCEPass";
    });
}
} // namespace mlgodb
