#include "mlgodb/compiler/tool/weights.h"

#include <stdlib.h>
#include <string.h>

#include "elf_file.h"

enum {
    /* An entry of .eh_frame starts with its length, a link, and then its function's address. */
    LENGTH_SIZE = 4,
    ADDRESS_OFFSET = 8,
    LEAST_LENGTH = 16,
    /* Stands in where the entries cannot be matched with the functions. */
    USUAL_ENTRY = 24,
};

/* The length of the entry for each place at which a function starts. */
struct entries {
    struct names places;
    int64_t *bytes;
};

struct place {
    uint64_t section;
    uint64_t offset;
};

static int64_t read_length(const uint8_t *bytes, bool big_endian)
{
    int64_t length = 0;
    for (int i = 0; i < LENGTH_SIZE; i++)
        length = length * 256 + bytes[big_endian ? i : LENGTH_SIZE - 1 - i];
    return length;
}

/* The table's last entry may have a word of zeros more than it would have elsewhere. */
static int64_t without_padding(const uint8_t *entry, int64_t length)
{
    while (length > LEAST_LENGTH && read_length(entry + length, false) == 0)
        length -= LENGTH_SIZE;
    return length;
}

static void read_entries(struct entries *entries, const struct elf_symbols *symbols,
                         Elf_Data *relocations, const Elf_Data *table)
{
    const char *identity = elf_getident(symbols->elf, NULL);
    bool big_endian = identity && identity[EI_DATA] == ELFDATA2MSB;
    GElf_Rela relocation;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        struct elf_symbol symbol;
        if (relocation.r_offset < ADDRESS_OFFSET || relocation.r_offset > table->d_size ||
            !elf_symbols_get(symbols, GELF_R_SYM(relocation.r_info), &symbol))
            continue;
        struct place place = {.section = symbol.section,
                              .offset = symbol.value + (uint64_t)relocation.r_addend};
        size_t start = relocation.r_offset - ADDRESS_OFFSET;
        const uint8_t *entry = (const uint8_t *)table->d_buf + start;
        int64_t length = read_length(entry, big_endian);
        if (LENGTH_SIZE + length <= (int64_t)(table->d_size - start))
            *NAMES_ENTRY(&entries->places, entries->bytes, &place, sizeof place) =
                LENGTH_SIZE + without_padding(entry, length);
    }
}

static void find_entries(struct entries *entries, const struct elf_symbols *symbols)
{
    Elf *elf = symbols->elf;
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_section_name(elf, &header) : NULL;
        if (!name || strcmp(name, ".rela.eh_frame") != 0)
            continue;
        Elf_Data *relocations = elf_getdata(section, NULL);
        const Elf_Data *table = elf_getdata(elf_getscn(elf, header.sh_info), NULL);
        if (relocations && table && table->d_buf)
            read_entries(entries, symbols, relocations, table);
    }
}

static void add_functions(struct weights *weights, Elf *elf)
{
    struct elf_symbols symbols = elf_symbols_find(elf, SHT_SYMTAB);
    struct entries entries = {0};
    find_entries(&entries, &symbols);
    struct elf_symbol symbol;
    for (size_t i = 0; elf_symbols_get(&symbols, i, &symbol); i++) {
        if (symbol.type != STT_FUNC || !symbol.section)
            continue;
        struct place place = {.section = symbol.section, .offset = symbol.value};
        int64_t entry = *NAMES_ENTRY(&entries.places, entries.bytes, &place, sizeof place);
        *NAMES_ENTRY(&weights->symbols, weights->bytes, symbol.name, strlen(symbol.name)) =
            (int64_t)symbol.size + (entry ? entry : USUAL_ENTRY);
    }
    names_release(&entries.places);
    free(entries.bytes);
}

void weights_add_object(struct weights *weights, const char *path)
{
    struct elf_file file;
    if (elf_file_open(&file, path) && elf_kind(file.elf) == ELF_K_ELF)
        add_functions(weights, file.elf);
    elf_file_close(&file);
}

int64_t weights_find(const struct weights *weights, const char *symbol)
{
    ptrdiff_t number = names_find(&weights->symbols, symbol, strlen(symbol));
    return number < 0 ? 0 : weights->bytes[number];
}

void weights_release(struct weights *weights)
{
    names_release(&weights->symbols);
    free(weights->bytes);
    *weights = (struct weights){0};
}
