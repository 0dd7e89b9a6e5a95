#include "mlgodb/compiler/tool/object.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "elf_file.h"

/* llvm-size's "text": what is loaded, and is code or cannot be written. */
static int64_t measure_elf(Elf *elf, struct outcome *outcome)
{
    int64_t size = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_ALLOC &&
            (header.sh_flags & SHF_EXECINSTR || !(header.sh_flags & SHF_WRITE)))
            size += (int64_t)header.sh_size;
    elf_measure_functions(elf, outcome);
    return size;
}

/* False if it has no ELF member. */
static bool measure_archive(const struct elf_file *file, struct outcome *outcome, int64_t *size)
{
    bool found = false;
    Elf_Cmd command = ELF_C_READ;
    for (Elf *member; (member = elf_begin(file->descriptor, command, file->elf));) {
        if (elf_kind(member) == ELF_K_ELF) {
            *size += measure_elf(member, outcome);
            found = true;
        }
        command = elf_next(member);
        elf_end(member);
    }
    return found;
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
    if (opened && elf_kind(file.elf) == ELF_K_ELF)
        size->bytes = measure_elf(file.elf, outcome);
    else if (opened &&
             !(elf_kind(file.elf) == ELF_K_AR && measure_archive(&file, outcome, &size->bytes)) &&
             !(may_have_sections(file.descriptor) &&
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
