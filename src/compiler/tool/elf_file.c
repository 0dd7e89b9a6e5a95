#include "elf_file.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"

bool elf_file_open(struct elf_file *file, const char *path)
{
    struct stat status;
    *file = (struct elf_file){.descriptor = -1};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    elf_version(EV_CURRENT);
    file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (file->descriptor >= 0)
        file->elf = elf_begin(file->descriptor, ELF_C_READ, NULL);
    return file->elf != NULL;
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    file->elf = NULL;
    file_close(&file->descriptor);
}

bool elf_file_visit(const struct elf_file *file, void (*visit)(Elf *, void *), void *data)
{
    bool found = elf_kind(file->elf) == ELF_K_ELF;
    if (found)
        visit(file->elf, data);
    if (elf_kind(file->elf) != ELF_K_AR)
        return found;
    Elf_Cmd command = ELF_C_READ;
    for (Elf *member; (member = elf_begin(file->descriptor, command, file->elf));) {
        if (elf_kind(member) == ELF_K_ELF) {
            visit(member, data);
            found = true;
        }
        command = elf_next(member);
        elf_end(member);
    }
    return found;
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header)
{
    size_t names = 0;
    return elf_getshdrstrndx(elf, &names) == 0 ? elf_strptr(elf, names, header->sh_name) : NULL;
}

bool elf_section_counts(const GElf_Shdr *header)
{
    return header->sh_flags & SHF_ALLOC &&
           (header->sh_flags & SHF_EXECINSTR || !(header->sh_flags & SHF_WRITE));
}

struct elf_symbols elf_symbols_find(Elf *elf, unsigned type)
{
    struct elf_symbols symbols = {.elf = elf};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (header.sh_type == type) {
            symbols.entries = elf_getdata(section, NULL);
            symbols.names = header.sh_link;
        } else if (header.sh_type == SHT_SYMTAB_SHNDX && type == SHT_SYMTAB) {
            symbols.sections = elf_getdata(section, NULL);
        }
    }
    return symbols;
}

bool elf_symbols_get(const struct elf_symbols *symbols, size_t number, struct elf_symbol *symbol)
{
    GElf_Sym entry;
    Elf32_Word extended = 0;
    if (!symbols->entries || number > INT_MAX ||
        !gelf_getsymshndx(symbols->entries, symbols->sections, (int)number, &entry, &extended))
        return false;
    const char *name = elf_strptr(symbols->elf, symbols->names, entry.st_name);
    *symbol = (struct elf_symbol){
        .name = name ? name : "",
        .type = GELF_ST_TYPE(entry.st_info),
        .binding = GELF_ST_BIND(entry.st_info),
        .section = entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : extended,
        .value = entry.st_value,
        .size = entry.st_size,
    };
    return true;
}

struct elf_symbol elf_symbols_named(const struct elf_symbols *symbols, const char *name)
{
    struct elf_symbol symbol;
    for (size_t i = 0; elf_symbols_get(symbols, i, &symbol); i++)
        if (symbol.section && strcmp(symbol.name, name) == 0)
            return symbol;
    return (struct elf_symbol){0};
}
