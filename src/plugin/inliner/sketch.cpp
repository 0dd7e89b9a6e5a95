/* A sketch: once inlining is over, the functions that mlgodb has seen in the same state before are
 * not compiled further. The object is then good only for weighing the others. */
#include "inliner.h"

#include <unistd.h>

#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/xxhash.h"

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

struct SketchState {
    std::unique_ptr<raw_fd_ostream> reply; /* null unless a sketch was asked for */
    bool hasDropped = false;
};

struct SketchPass : PassInfoMixin<SketchPass> {
    std::shared_ptr<SketchState> state;

    /* So that it takes no number in -opt-bisect-limit. */
    static bool isRequired()
    {
        return true;
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager & /*analyses*/) const
    {
        static const char *const request = getenv(PLUGIN_REQUEST_VARIABLE);
        if (!request)
            return PreservedAnalyses::all();
        std::string path = std::string(request) + PLUGIN_SKETCH_KNOWN;
        auto file = MemoryBuffer::getFile(path);
        if (!file)
            return PreservedAnalyses::all();
        unlink(path.c_str());
        DenseSet<uint64_t> known;
        for (StringRef rest = (*file)->getBuffer(); rest.size() >= sizeof(uint64_t);
             rest = rest.drop_front(sizeof(uint64_t)))
            known.insert(support::endian::read64(rest.data(), endianness::native));

        std::error_code failure;
        auto reply =
            std::make_unique<raw_fd_ostream>(std::string(request) + PLUGIN_SKETCH_REPLY, failure);
        if (failure)
            return PreservedAnalyses::all();
        std::vector<Function *> dropped = choose(module, known, *reply);
        reply->flush();
        state->reply = std::move(reply);
        state->hasDropped = !dropped.empty();
        for (Function *function : dropped) {
            function->deleteBody();
            function->setComdat(nullptr);
        }
        return dropped.empty() ? PreservedAnalyses::all() : PreservedAnalyses::none();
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
    builder.registerOptimizerEarlyEPCallback([state](ModulePassManager &passes, auto...) {
        passes.addPass(SketchPass{{}, state});
    });
    callbacks->registerShouldRunOptionalPassCallback([state](StringRef pass, const Any &) {
        if (state->reply && pass == "MergeFunctionsPass") {
            *state->reply << PLUGIN_SKETCH_ENTANGLED << '\n';
            state->reply->flush();
        }
        /* It would take the functions that only the dropped ones call. */
        return !state->hasDropped || pass != "GlobalDCEPass";
    });
}
} // namespace mlgodb
