#include "mlgodb/compiler/tool/object_labels.h"

#include <stdlib.h>
#include <string.h>

#include "elf_file.h"
#include "mlgodb/base/text.h"

static int compare_uses(const void *left, const void *right)
{
    uint64_t first = ((const struct label_use *)left)->address;
    uint64_t second = ((const struct label_use *)right)->address;
    return (first > second) - (first < second);
}

/* A static function in another section is reached through that section's symbol. */
static const char *function_behind(const struct elf_symbols *symbols, size_t section,
                                   uint64_t address)
{
    struct elf_symbol symbol;
    for (size_t i = 0; elf_symbols_get(symbols, i, &symbol); i++)
        if (symbol.type == STT_FUNC && symbol.section == section && symbol.value == address)
            return symbol.name;
    return NULL;
}

static void read_relocations(Elf_Data *data, bool is_x86, const struct elf_symbols *symbols,
                             const struct elf_symbol *function, struct object_labels *labels)
{
    GElf_Rela entry;
    struct elf_symbol label;
    for (int i = 0; gelf_getrela(data, i, &entry); i++) {
        if (entry.r_offset - function->value >= function->size ||
            !elf_symbols_get(symbols, GELF_R_SYM(entry.r_info), &label))
            continue;
        struct label_use use = {.address = entry.r_offset,
                                .destination = label.value + (uint64_t)entry.r_addend};
        uint64_t type = GELF_R_TYPE(entry.r_info);
        /* These count from the instruction's end. */
        uint64_t bias = is_x86 && (type == R_X86_64_PC32 || type == R_X86_64_PLT32) ? 4 : 0;
        const char *callee = label.type == STT_SECTION
                                 ? function_behind(symbols, label.section, use.destination + bias)
                                 : NULL;
        if (callee)
            use.function = names_intern(&labels->callees, callee);
        else if (!text_starts_with(label.name, ".L") || label.section != function->section ||
                 label.value - function->value >= function->size)
            continue;
        labels->uses = memory_grow(labels->uses, &labels->use_capacity, labels->use_count + 1,
                                   sizeof *labels->uses);
        labels->uses[labels->use_count++] = use;
    }
}

/* "$x" and ".L0 " recur all over a file, and llvm-objdump passes over them. */
static void read_symbols(const struct elf_symbols *symbols, const struct elf_symbol *function,
                         struct object_labels *labels)
{
    struct elf_symbol label;
    for (size_t i = 0; elf_symbols_get(symbols, i, &label); i++)
        if (label.section == function->section && label.value - function->value < function->size &&
            *label.name && *label.name != '$' && !strpbrk(label.name, " ,"))
            names_intern(label.value == function->value ? &labels->entries : &labels->inner,
                         label.name);
}

void object_find_labels(const char *path, const char *function, struct object_labels *labels)
{
    struct elf_file file;
    names_intern(&labels->entries, function);
    if (elf_file_open(&file, path)) {
        struct elf_symbols symbols = elf_symbols_find(file.elf, SHT_SYMTAB);
        struct elf_symbol symbol = elf_symbols_named(&symbols, function);
        read_symbols(&symbols, &symbol, labels);
        GElf_Ehdr top;
        bool is_x86 = gelf_getehdr(file.elf, &top) && top.e_machine == EM_X86_64;
        GElf_Shdr header;
        for (Elf_Scn *section = NULL; symbol.section && (section = elf_nextscn(file.elf, section));)
            if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
                header.sh_info == symbol.section)
                read_relocations(elf_getdata(section, NULL), is_x86, &symbols, &symbol, labels);
    }
    elf_file_close(&file);
    if (labels->use_count)
        qsort(labels->uses, labels->use_count, sizeof *labels->uses, compare_uses);
}

void object_labels_release(struct object_labels *labels)
{
    names_release(&labels->entries);
    names_release(&labels->inner);
    names_release(&labels->callees);
    free(labels->uses);
}

const struct label_use *label_use_at(const struct object_labels *labels, uint64_t address)
{
    return labels->use_count ? bsearch(&(struct label_use){.address = address}, labels->uses,
                                       labels->use_count, sizeof *labels->uses, compare_uses)
                             : NULL;
}
