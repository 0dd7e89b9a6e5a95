#include "mlgodb/compiler/tool/object.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elf_file.h"
#include "mlgodb/base/text.h"

struct measuring {
    struct outcome *outcome;
    int64_t size;
};

static const char *output_section(const char *name)
{
    static const char *const wholes[] = {".text",    ".rodata",  ".gcc_except_table", ".ltext",
                                         ".lrodata", ".srodata", ".ARM.exidx",        ".ARM.extab"};
    for (size_t i = 0; name && i < COUNT_OF(wholes); i++)
        if (text_starts_with(name, wholes[i]) && name[strlen(wholes[i])] == '.')
            return wholes[i];
    return name ? name : "";
}

static void measure_elf(Elf *elf, void *data)
{
    struct measuring *measuring = data;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !elf_section_counts(&header) || !header.sh_size)
            continue;
        measuring->size += (int64_t)header.sh_size;
        if (header.sh_flags & SHF_EXECINSTR)
            measuring->outcome->code_size += (int64_t)header.sh_size;
        outcome_add_section(measuring->outcome, output_section(elf_section_name(elf, &header)),
                            (int64_t)header.sh_size);
    }
    elf_measure_functions(elf, measuring->outcome);
}

bool object_measure_elf(const char *path, struct outcome *outcome)
{
    struct elf_file file;
    struct measuring measuring = {.outcome = outcome};
    bool is_elf = elf_file_open(&file, path) && elf_file_visit(&file, measure_elf, &measuring);
    elf_file_close(&file);
    if (is_elf)
        outcome->size = measuring.size;
    return is_elf;
}

static bool is_for_unwinding(const char *section)
{
    static const char *const starts[] = {".eh_frame", ".gcc_except_table", ".ARM.ex", ".sframe"};
    for (size_t i = 0; section && i < COUNT_OF(starts); i++)
        if (text_starts_with(section, starts[i]))
            return true;
    return false;
}

static void add_parts(Elf *elf, void *data)
{
    struct object_parts *parts = data;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || !elf_section_counts(&header))
            continue;
        if (header.sh_flags & SHF_EXECINSTR)
            parts->code += (int64_t)header.sh_size;
        else if (is_for_unwinding(elf_section_name(elf, &header)))
            parts->unwinding += (int64_t)header.sh_size;
        else if (header.sh_type == SHT_PROGBITS)
            parts->data += (int64_t)header.sh_size;
    }
    parts->functions += elf_count_function_bytes(elf);
}

void object_add_parts(const char *path, struct object_parts *parts)
{
    struct elf_file file;
    if (elf_file_open(&file, path))
        elf_file_visit(&file, add_parts, parts);
    elf_file_close(&file);
}

/* Bitcode and text are common outputs, and not worth starting llvm-size for. */
static bool may_have_sections(int descriptor)
{
    char start[64];
    ssize_t got = pread(descriptor, start, sizeof start, 0);
    if (got < 8 || memcmp(start, "BC\xc0\xde", 4) == 0 || memcmp(start, "\xde\xc0\x17\x0b", 4) == 0)
        return false;
    return memchr(start, '\0', (size_t)got) || memcmp(start, "!<arch>\n", 8) == 0;
}

static bool ask_llvm_size(const char *path, const struct tool *tool, struct inquiry *inquiry,
                          int64_t *size)
{
    char *program = tool_find_sibling(tool, "llvm-size");
    if (!program)
        return false;
    struct strings command = {0};

    strings_add(&command, program);
    strings_add(&command, path);
    bool found = false;
    const struct capture *answer = inquiry_ask(
        inquiry, &(struct child_options){.command = &command}, INQUIRY_SECONDS, false, NULL);
    for (const char *line = answer ? buffer_text(&answer->out) : ""; (line = strchr(line, '\n'));) {
        char *end;
        *size += strtoll(++line, &end, 10);
        found = found || end != line;
    }
    strings_release(&command);
    free(program);
    return found;
}

bool object_measure(const char *path, const struct tool *tool, struct inquiry *inquiry,
                    struct outcome *outcome, struct object_size *size)
{
    struct elf_file file;
    struct stat status;
    *size = (struct object_size){0};
    bool opened = elf_file_open(&file, path) && fstat(file.descriptor, &status) == 0;
    struct measuring measuring = {.outcome = outcome};
    if (opened && elf_file_visit(&file, measure_elf, &measuring))
        size->bytes = measuring.size;
    else if (opened && !(may_have_sections(file.descriptor) &&
                         ask_llvm_size(path, tool, inquiry, &size->bytes)))
        *size = (struct object_size){.bytes = status.st_size, .is_whole_file = true};
    elf_file_close(&file);
    return opened;
}

static bool starts_with_bitcode(int descriptor, off_t offset)
{
    char magic[4];
    return pread(descriptor, magic, sizeof magic, offset) == sizeof magic &&
           memcmp(magic, "BC\xc0\xde", sizeof magic) == 0;
}

static bool has_bitcode_member(const struct elf_file *archive)
{
    bool found = false;
    Elf_Cmd command = ELF_C_READ;
    for (Elf *member; !found && (member = elf_begin(archive->descriptor, command, archive->elf));) {
        found = starts_with_bitcode(archive->descriptor, elf_getbase(member));
        command = elf_next(member);
        elf_end(member);
    }
    return found;
}

bool object_holds_bitcode(const char *path)
{
    struct elf_file file;
    bool holds = elf_file_open(&file, path) &&
                 (elf_kind(file.elf) == ELF_K_AR ? has_bitcode_member(&file)
                                                 : starts_with_bitcode(file.descriptor, 0));
    elf_file_close(&file);
    return holds;
}
