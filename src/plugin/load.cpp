/* Where the plugin joins LLVM, and what mlgodb has asked of it. */
#include "plugin.h"

#include <unistd.h>

#include "llvm/ADT/StringExtras.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace mlgodb
{
bool hasPart(StringRef part)
{
    static const char *const records = getenv(PLUGIN_RECORDS_VARIABLE);
    static const char *const parts = getenv(PLUGIN_PARTS_VARIABLE);
    return records && *records &&
           is_contained(split(parts ? parts : PLUGIN_PART_ALLOCATOR, ' '), part);
}

bool isCodeRequested()
{
    static const char *const request = getenv(PLUGIN_REQUEST_VARIABLE);
    return request && access(request, F_OK) == 0;
}

#if LLVM_VERSION_MAJOR >= PLUGIN_FIRST_FOR_ALLOCATOR
/* The code generator has no other hook that clang, llc and lld all call. */
__attribute__((constructor)) static void load()
{
    if (hasPart(PLUGIN_PART_ALLOCATOR))
        joinAllocator();
}
#endif
} // namespace mlgodb

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo()
{
    return {LLVM_PLUGIN_API_VERSION, "mlgodb", "1", mlgodb::joinInliner};
}
