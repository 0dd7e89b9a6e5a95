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

static void read_relocations(Elf_Data *data, const struct elf_symbols *symbols,
                             const struct elf_symbol *function, struct object_labels *labels)
{
    GElf_Rela entry;
    struct elf_symbol label;
    for (int i = 0; gelf_getrela(data, i, &entry); i++) {
        if (entry.r_offset - function->value >= function->size ||
            !elf_symbols_get(symbols, GELF_R_SYM(entry.r_info), &label) ||
            !text_starts_with(label.name, ".L") || label.section != function->section ||
            label.value - function->value >= function->size)
            continue;
        labels->uses = memory_grow(labels->uses, &labels->use_capacity, labels->use_count + 1,
                                   sizeof *labels->uses);
        labels->uses[labels->use_count++] = (struct label_use){
            .address = entry.r_offset, .destination = label.value + (uint64_t)entry.r_addend};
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
        GElf_Shdr header;
        for (Elf_Scn *section = NULL; symbol.section && (section = elf_nextscn(file.elf, section));)
            if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
                header.sh_info == symbol.section)
                read_relocations(elf_getdata(section, NULL), &symbols, &symbol, labels);
    }
    elf_file_close(&file);
    if (labels->use_count)
        qsort(labels->uses, labels->use_count, sizeof *labels->uses, compare_uses);
}

void object_labels_release(struct object_labels *labels)
{
    names_release(&labels->entries);
    names_release(&labels->inner);
    free(labels->uses);
}

const struct label_use *label_use_at(const struct object_labels *labels, uint64_t address)
{
    return labels->use_count ? bsearch(&(struct label_use){.address = address}, labels->uses,
                                       labels->use_count, sizeof *labels->uses, compare_uses)
                             : NULL;
}
