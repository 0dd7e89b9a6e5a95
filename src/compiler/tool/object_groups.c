/* The sections of an object that lie in groups, of which a linker keeps one for each name. */
#include <endian.h>
#include <string.h>

#include "elf_file.h"

bool elf_is_grouped(Elf *elf, size_t section)
{
    GElf_Shdr header;
    return gelf_getshdr(elf_getscn(elf, section), &header) && header.sh_flags & SHF_GROUP;
}

/* An entry of .eh_frame starts with its length, and names its function 8 bytes further on. */
static int64_t count_grouped_unwinding(Elf *elf, Elf_Scn *relocations, const GElf_Shdr *header)
{
    Elf_Data *table = elf_getdata(elf_getscn(elf, header->sh_info), NULL);
    Elf_Data *data = elf_getdata(relocations, NULL);
    struct elf_symbols symbols = elf_symbols_find(elf, SHT_SYMTAB);
    bool is_big = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;
    int64_t bytes = 0;
    uint64_t start = 0;
    GElf_Rela entry;
    GElf_Rel short_entry;
    for (int i = 0; table && table->d_buf; i++) {
        if (gelf_getrel(data, i, &short_entry))
            entry = (GElf_Rela){.r_offset = short_entry.r_offset, .r_info = short_entry.r_info};
        else if (!gelf_getrela(data, i, &entry))
            break;
        while (start + 8 <= entry.r_offset && start + 4 <= table->d_size) {
            uint32_t length;
            memcpy(&length, (const char *)table->d_buf + start, sizeof length);
            length = is_big ? be32toh(length) : le32toh(length);
            struct elf_symbol target;
            if (start + 8 < entry.r_offset && entry.r_offset < start + 4 + length)
                break;
            if (start + 8 == entry.r_offset &&
                elf_symbols_get(&symbols, GELF_R_SYM(entry.r_info), &target) &&
                elf_is_grouped(elf, target.section))
                bytes += 4 + (int64_t)length;
            start += 4 + (uint64_t)length;
        }
    }
    return bytes;
}

int64_t elf_count_grouped_bytes(Elf *elf)
{
    int64_t bytes = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        const char *name = elf_section_name(elf, &header);
        if (header.sh_flags & SHF_GROUP && elf_section_counts(&header))
            bytes += (int64_t)header.sh_size;
        else if (name && (!strcmp(name, ".rela.eh_frame") || !strcmp(name, ".rel.eh_frame")))
            bytes += count_grouped_unwinding(elf, section, &header);
    }
    return bytes;
}
