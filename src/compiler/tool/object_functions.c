/* A function's bytes hold the distances to its neighbours, which change whenever one of those
 * grows. The hash leaves each distance out, and takes in the name of what it leads to. */
#include <stdlib.h>
#include <string.h>

#include "elf_file.h"
#include "mlgodb/base/text.h"

struct function {
    struct elf_symbol symbol;
    uint64_t references; /* a sum of hashes, one for each place that names something */
};

struct object {
    Elf *elf;
    GElf_Ehdr header;
    struct elf_symbols symbols;
    struct function *functions; /* by section and address */
    size_t count;
    uint64_t end; /* of a linked program's addresses; 0 for an object file */
};

static int compare_functions(const void *left, const void *right)
{
    const struct elf_symbol *a = &((const struct function *)left)->symbol;
    const struct elf_symbol *b = &((const struct function *)right)->symbol;
    if (a->section != b->section)
        return a->section < b->section ? -1 : 1;
    if (a->value != b->value)
        return a->value < b->value ? -1 : 1;
    return strcmp(a->name, b->name);
}

static void list_functions(struct object *object)
{
    size_t capacity = 0;
    struct elf_symbol symbol;
    for (size_t i = 0; elf_symbols_get(&object->symbols, i, &symbol); i++) {
        if (symbol.type != STT_FUNC || !symbol.section || !*symbol.name)
            continue;
        if (object->header.e_machine == EM_ARM)
            symbol.value &= ~(uint64_t)1; /* which marks Thumb code */
        object->functions =
            memory_grow(object->functions, &capacity, object->count + 1, sizeof(struct function));
        object->functions[object->count++] = (struct function){.symbol = symbol};
    }
    if (object->count)
        qsort(object->functions, object->count, sizeof(struct function), compare_functions);
}

static struct function *function_at(const struct object *object, size_t section, uint64_t address)
{
    size_t low = 0;
    size_t high = object->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct elf_symbol *symbol = &object->functions[middle].symbol;
        if (symbol->section < section || (symbol->section == section && symbol->value <= address))
            low = middle + 1;
        else
            high = middle;
    }
    struct function *function = low ? &object->functions[low - 1] : NULL;
    return function && function->symbol.section == section &&
                   address - function->symbol.value < function->symbol.size
               ? function
               : NULL;
}

/* Compilers number their own labels, so those names say nothing. */
static uint64_t hash_reference(uint64_t offset, const char *name)
{
    return hash_bytes(offset, name, text_starts_with(name, ".L") ? 0 : text_stem_length(name));
}

static void read_relocation(struct object *object, size_t section, const GElf_Rela *entry)
{
    struct function *function = function_at(object, section, entry->r_offset);
    struct elf_symbol target;
    if (!function || !elf_symbols_get(&object->symbols, GELF_R_SYM(entry->r_info), &target))
        return;
    /* On x86 the addend is 4 short of the target, since it counts from the instruction's end. */
    uint64_t bias = object->header.e_machine == EM_X86_64 ? 4 : 0;
    const struct function *callee =
        target.type == STT_SECTION
            ? function_at(object, target.section, (uint64_t)entry->r_addend + bias)
            : NULL;
    function->references += hash_reference(entry->r_offset - function->symbol.value,
                                           callee ? callee->symbol.name : target.name);
}

static void read_sections(struct object *object)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        if (object->header.e_type != ET_REL) {
            if (header.sh_flags & SHF_ALLOC && header.sh_addr + header.sh_size > object->end)
                object->end = header.sh_addr + header.sh_size;
        } else if (header.sh_type == SHT_RELA) {
            GElf_Shdr target;
            GElf_Rela entry;
            if (!gelf_getshdr(elf_getscn(object->elf, header.sh_info), &target) ||
                !(target.sh_flags & SHF_EXECINSTR))
                continue;
            Elf_Data *data = elf_getdata(section, NULL);
            for (int i = 0; gelf_getrela(data, i, &entry); i++)
                read_relocation(object, header.sh_info, &entry);
        }
    }
}

/* Says whether the distance at `offset` leads out of the function, and if so takes in its target.
 * Without a disassembler it may be no distance at all, but then it seldom leads anywhere. */
static bool follow(const struct object *object, struct function *function, size_t offset,
                   uint64_t target, bool may_be_data)
{
    if (target - function->symbol.value < function->symbol.size)
        return false;
    const struct function *callee = function_at(object, function->symbol.section, target);
    if (callee && callee->symbol.value == target) {
        function->references += hash_reference(offset, callee->symbol.name);
        return true;
    }
    return may_be_data && !callee && target < object->end;
}

static void mask_x86(const struct object *object, struct function *function, uint8_t *code)
{
    size_t size = function->symbol.size;
    for (size_t i = 1; i + 4 <= size; i++) {
        uint8_t before = code[i - 1];
        bool is_branch = before == 0xe8 || before == 0xe9 ||
                         (i > 1 && code[i - 2] == 0x0f && (before & 0xf0) == 0x80);
        bool is_operand = (before & 0xc7) == 0x05;
        int32_t distance;
        memcpy(&distance, code + i, sizeof distance);
        /* A distance of 0 is one that a relocation will fill in. */
        if ((is_branch || is_operand) && distance &&
            follow(object, function, i, function->symbol.value + i + 4 + (uint64_t)distance,
                   true)) {
            memset(code + i, 0, sizeof distance);
            i += 3;
        }
    }
    for (size_t i = 1; i < size; i++)
        if ((code[i - 1] == 0xeb || (code[i - 1] & 0xf0) == 0x70) &&
            follow(object, function, i, function->symbol.value + i + 1 + (uint64_t)(int8_t)code[i],
                   false))
            code[i] = 0;
}

static void mask_aarch64(const struct object *object, struct function *function, uint8_t *code)
{
    for (size_t i = 0; i + 4 <= function->symbol.size; i += 4) {
        uint32_t word;
        memcpy(&word, code + i, sizeof word);
        int64_t distance = (int32_t)(word << 6) / 16;
        bool is_branch = (word & 0x7c000000) == 0x14000000;
        if (is_branch && distance &&
            follow(object, function, i, function->symbol.value + i + (uint64_t)distance, true))
            word &= 0xfc000000;
        memcpy(code + i, &word, sizeof word);
    }
}

static uint64_t hash_function(const struct object *object, struct function *function)
{
    Elf_Scn *section = elf_getscn(object->elf, function->symbol.section);
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Shdr header;
    if (!data || !data->d_buf || !gelf_getshdr(section, &header))
        return 0;
    uint64_t start = function->symbol.value - header.sh_addr;
    size_t size = function->symbol.size;
    if (!size || start > data->d_size || size > data->d_size - start)
        return 0;
    uint8_t *code = memory_copy((const uint8_t *)data->d_buf + start, size);
    if (object->header.e_machine == EM_X86_64 || object->header.e_machine == EM_386)
        mask_x86(object, function, code);
    else if (object->header.e_machine == EM_AARCH64)
        mask_aarch64(object, function, code);
    uint64_t hash = hash_bytes(function->references, code, size);
    free(code);
    return hash;
}

static bool read_object(Elf *elf, struct object *object)
{
    *object = (struct object){.elf = elf, .symbols = elf_symbols_find(elf, SHT_SYMTAB)};
    if (!gelf_getehdr(elf, &object->header))
        return false;
    if (!object->symbols.entries)
        object->symbols = elf_symbols_find(elf, SHT_DYNSYM);
    list_functions(object);
    return true;
}

/* The bytes of a function that none before it has. `reached` carries on from one to the next. */
static int64_t own_bytes(const struct object *object, size_t number, uint64_t *reached)
{
    const struct elf_symbol *symbol = &object->functions[number].symbol;
    if (!number || symbol->section != object->functions[number - 1].symbol.section ||
        *reached < symbol->value)
        *reached = symbol->value;
    uint64_t start = *reached;
    if (*reached < symbol->value + symbol->size)
        *reached = symbol->value + symbol->size;
    return (int64_t)(*reached - start);
}

int64_t elf_count_function_bytes(Elf *elf)
{
    struct object object;
    if (!read_object(elf, &object))
        return 0;
    int64_t bytes = 0;
    uint64_t reached = 0;
    for (size_t i = 0; i < object.count; i++)
        bytes += own_bytes(&object, i, &reached);
    free(object.functions);
    return bytes;
}

static bool share_code(const struct function *left, const struct function *right)
{
    return left->symbol.section == right->symbol.section &&
           left->symbol.value == right->symbol.value;
}

/* An alias that is not weak holds the code in place. */
static bool is_mergeable(const struct object *object, const struct function *function)
{
    const struct function *alias = function;
    while (alias > object->functions && share_code(function, alias - 1))
        alias--;
    bool weak = true;
    for (; alias < object->functions + object->count && share_code(function, alias); alias++)
        weak = weak && alias->symbol.binding == STB_WEAK;
    return object->header.e_type == ET_REL &&
           (weak || elf_is_grouped(object->elf, function->symbol.section));
}

void elf_measure_functions(Elf *elf, struct outcome *outcome)
{
    struct object object;
    if (!read_object(elf, &object))
        return;
    read_sections(&object);
    outcome->mergeable_size =
        (outcome->mergeable_size < 0 ? 0 : outcome->mergeable_size) + elf_count_grouped_bytes(elf);
    uint64_t reached = 0;
    for (size_t i = 0; i < object.count; i++) {
        struct function *function = &object.functions[i];
        /* Local functions of several modules can share a name, and then share a measure. */
        struct measure *measure = outcome_measure(outcome, function->symbol.name);
        measure->size = (measure->size < 0 ? 0 : measure->size) + (int64_t)function->symbol.size;
        int64_t own = own_bytes(&object, i, &reached);
        measure->shared += (int64_t)function->symbol.size - own;
        measure->mergeable = is_mergeable(&object, function);
        if (measure->mergeable && !elf_is_grouped(elf, function->symbol.section))
            outcome->mergeable_size += own;
        measure->hash += hash_function(&object, function);
    }
    free(object.functions);
}
