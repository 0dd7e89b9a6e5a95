/* The little that lies between libelf and its users here. */
#ifndef MLGODB_COMPILER_TOOL_ELF_FILE_H
#define MLGODB_COMPILER_TOOL_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>

#include "mlgodb/trace/outcome.h"

struct elf_file {
    int descriptor;
    Elf *elf; /* of kind ELF_K_NONE if the file is neither ELF nor an archive */
};

/* Opens any regular file. Close it even on failure. */
bool elf_file_open(struct elf_file *file, const char *path);
void elf_file_close(struct elf_file *file);
/* Visits the file, or an archive's members. False if none is ELF. */
bool elf_file_visit(const struct elf_file *file, void (*visit)(Elf *, void *), void *data);
/* NULL if it cannot be read. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* llvm-size's "text": what is loaded, and is code or cannot be written. */
bool elf_section_counts(const GElf_Shdr *header);

/* These point into their Elf. */
struct elf_symbols {
    Elf *elf;
    Elf_Data *entries;  /* NULL if there is no such table */
    Elf_Data *sections; /* section numbers too large for an entry */
    size_t names;
};

struct elf_symbol {
    const char *name;
    int type;
    int binding;
    size_t section; /* 0 if it lies in none */
    uint64_t value;
    uint64_t size;
};

/* The type is SHT_SYMTAB or SHT_DYNSYM. */
struct elf_symbols elf_symbols_find(Elf *elf, unsigned type);
/* False past the last. */
bool elf_symbols_get(const struct elf_symbols *symbols, size_t number, struct elf_symbol *symbol);
/* The defined symbol of that name; its section is 0 if there is none. */
struct elf_symbol elf_symbols_named(const struct elf_symbols *symbols, const char *name);

/* Adds each function's size, and a hash of its code that holds when other code moves. */
void elf_measure_functions(Elf *elf, struct outcome *outcome);
/* The bytes that lie in some function. Aliases share theirs, so it may be less than the sum. */
int64_t elf_count_function_bytes(Elf *elf);

bool elf_is_grouped(Elf *elf, size_t section);
/* Of the size, what lies in groups, with the entries of .eh_frame that go where those go. */
int64_t elf_count_grouped_bytes(Elf *elf);

#endif
