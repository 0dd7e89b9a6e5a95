/* What a tool's own file shows, and which libraries and configuration files go with it. */
#include "examine.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "elf_file.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

bool tool_is_native(const char *path)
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

void tool_read_program(struct tool *tool)
{
    struct elf_file file;
    if (elf_file_open(&file, tool->real_path)) {
        tool->preloads = has_interpreter(file.elf) &&
                         gelf_getclass(file.elf) == (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32);
        tool->sanitized = has_sanitizer(file.elf);
    }
    elf_file_close(&file);
}

/* The loader does not try a missing folder again for the next library, so that folder counts. */
static void add_attempt(const char *path, struct strings *paths)
{
    char *folder = path_folder(path);
    bool is_llvm = strstr(path_base(path), "LLVM") || strstr(path_base(path), "clang");
    const char *watched = !folder_exists(folder) ? folder : is_llvm ? path : NULL;
    if (watched && !strings_contain(paths, watched))
        strings_add(paths, watched);
    free(folder);
}

/* Whoever works on LLVM often rebuilds a library and leaves the program as it was. */
void tool_list_libraries(const struct tool *tool, const struct tool_place *place,
                         const struct strings *start, struct strings *paths)
{
    static const char mark[] = "trying file=";
    struct strings command = {0};
    struct strings environment = {0};
    strings_add_all(&command, start);
    strings_add(&command, "--version");
    if (place->environment)
        strings_add_all(&environment, place->environment);
    strings_split(&environment, "LD_DEBUG=libs LD_DEBUG_OUTPUT", NULL);
    struct tool_place traced = *place;
    traced.environment = &environment;
    const struct capture *answer = tool_ask(tool, &traced, &command, NULL);

    char *folder = path_absolute(place->folder ? place->folder : ".");
    for (const char *at = answer ? buffer_text(&answer->err) : ""; (at = strstr(at, mark));) {
        at += strlen(mark);
        char *tried = string_copy_part(at, strcspn(at, "\n"));
        char *path = path_join(folder, tried);
        add_attempt(path, paths);
        free(path);
        free(tried);
    }
    free(folder);
    strings_release(&environment);
    strings_release(&command);
}

/* Which file clang reads depends on the command's target, so any counts. */
static void search_configuration(struct tool *tool, char *path, struct strings *paths)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        tool->configured |= text_ends_with(entry->d_name, ".cfg");
    if (folder)
        closedir(folder);
    strings_add(paths, path);
    free(path);
}

void tool_find_configuration(struct tool *tool, const struct tool_place *place,
                             const struct strings *start, struct strings *paths)
{
    static const char mark[] = " configuration file directory: ";
    struct strings command = {0};
    strings_add_all(&command, start);
    strings_add(&command, "-v");
    const struct capture *answer = tool_ask(tool, place, &command, NULL);
    search_configuration(tool, path_folder(tool->real_path), paths);
    for (const char *at = answer ? buffer_text(&answer->err) : ""; (at = strstr(at, mark));) {
        at += strlen(mark);
        search_configuration(tool, string_copy_part(at, strcspn(at, "\n")), paths);
    }
    strings_release(&command);
}
