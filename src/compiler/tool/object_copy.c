#include "mlgodb/compiler/tool/object_copy.h"

#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "elf_file.h"
#include "mlgodb/base/file.h"

enum {
    DISTANCE = 1 << 30
};

static size_t find_section(Elf *elf, const char *function)
{
    struct elf_symbols symbols = elf_symbols_find(elf, SHT_SYMTAB);
    return elf_symbols_named(&symbols, function).section;
}

/* llvm-symbolizer would go by that table, which does not follow the move. */
static void hide_address_ranges(Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name = gelf_getshdr(section, &header) ? elf_section_name(elf, &header) : NULL;
        if (name && strcmp(name, ".debug_aranges") == 0) {
            header.sh_name = 0;
            gelf_update_shdr(section, &header);
        }
    }
}

static bool move_section(int descriptor, size_t number)
{
    Elf *elf = elf_begin(descriptor, ELF_C_RDWR, NULL);
    Elf_Scn *section = elf_getscn(elf, number);
    GElf_Shdr header;
    bool moved = number && gelf_getshdr(section, &header);
    header.sh_addr = DISTANCE;
    hide_address_ranges(elf);
    moved = moved && gelf_update_shdr(section, &header) &&
            elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT) && elf_update(elf, ELF_C_WRITE) >= 0;
    elf_end(elf);
    return moved;
}

int object_copy_apart(const char *path, const char *function, uint64_t *distance)
{
    struct elf_file file;
    GElf_Ehdr header;
    bool is_elf = elf_file_open(&file, path) && gelf_getehdr(file.elf, &header);
    int copy = is_elf ? memfd_create("object", MFD_CLOEXEC) : -1;
    ssize_t sent = -1;
    for (off_t offset = 0;
         copy >= 0 && (sent = sendfile(copy, file.descriptor, &offset, INT_MAX)) > 0;)
        continue;
    *distance = is_elf && header.e_type == ET_REL ? DISTANCE : 0;
    if (sent < 0 || (*distance && !move_section(copy, find_section(file.elf, function))))
        file_close(&copy);
    elf_file_close(&file);
    return copy;
}
