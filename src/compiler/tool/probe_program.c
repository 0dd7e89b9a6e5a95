#include "mlgodb/compiler/tool/probe.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/capture.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/compiler/tool/elf_file.h"

bool probe_is_native_program(const char *path)
{
    struct elf_file file;
    bool native = elf_file_open(&file, path) && elf_kind(file.elf) == ELF_K_ELF;
    elf_file_close(&file);
    return native;
}

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

/* A sanitizer must come first among the libraries, and must see every fork. */
static bool has_sanitizer(Elf *elf)
{
    static const char *const entries[] = {"__asan_init", "__hwasan_init", "__lsan_init",
                                          "__msan_init", "__tsan_init"};
    struct elf_symbols symbols = elf_symbols_find(elf, SHT_DYNSYM);
    struct elf_symbol symbol;
    for (size_t i = 0; elf_symbols_get(&symbols, i, &symbol); i++)
        for (size_t j = 0; j < COUNT_OF(entries); j++)
            if (strcmp(symbol.name, entries[j]) == 0)
                return true;
    return false;
}

/* Whoever works on LLVM often rebuilds a library and leaves the program as it was. */
static void list_libraries(const struct tool *tool, const struct tool_place *place,
                           struct strings *libraries)
{
    struct strings command = {0};
    struct strings environment = {0};
    struct capture listing = {0};
    strings_add(&command, tool->real_path);
    if (place->environment)
        strings_add_all(&environment, place->environment);
    strings_add(&environment, "LD_TRACE_LOADED_OBJECTS=1");
    struct child_options options = {.command = &command, .environment = &environment};
    char *rest = capture_run(&listing, &options, PROBE_SECONDS, NULL) ? listing.out.data : NULL;
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *path = strstr(line, "=> /");
        char *end = path ? strrchr(path, '(') : NULL;
        if (!end)
            continue;
        *end = '\0';
        path = text_trim(path + 2);
        if (strstr(path_base(path), "LLVM") || strstr(path_base(path), "clang"))
            strings_add(libraries, path);
    }
    capture_release(&listing);
    strings_release(&environment);
    strings_release(&command);
}

void probe_program(struct tool *tool, const struct tool_place *place, struct strings *libraries)
{
    struct elf_file file;
    if (elf_file_open(&file, tool->real_path)) {
        tool->preloads = has_interpreter(file.elf) &&
                         gelf_getclass(file.elf) == (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32);
        tool->sanitized = has_sanitizer(file.elf);
    }
    elf_file_close(&file);
    if (tool->preloads)
        list_libraries(tool, place, libraries);
}
