/* Finding the preloaded library, and telling whether a program can take it. */
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "forking.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

#define LIBRARY "mlgodb-preload.so"
#define PRELOADS "LD_PRELOAD="

static int open_ours(const char *folder, const char *relative)
{
    char *path = string_format("%s/%s" LIBRARY, folder, relative);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
    return descriptor;
}

static int find_library(void)
{
    char *program = realpath("/proc/self/exe", NULL);
    char *folder = path_folder(program ? program : PKGLIBDIR "/");
    int library = open_ours(folder, "");
    if (library < 0)
        library = open_ours(folder, "../lib/mlgodb/");
    /* Only from a build's tests/KIND: elsewhere a parent folder may be anyone's to write in. */
    char *parent = path_folder(folder);
    if (library < 0 && strcmp(path_base(parent), "tests") == 0)
        library = open_ours(parent, "../");
    if (library < 0)
        library = open_ours(PKGLIBDIR, "");
    free(parent);
    free(folder);
    free(program);
    return library;
}

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP)
            return true;
    return false;
}

static bool names_sanitizer(const Elf_Data *names)
{
    static const char *const starters[] = {"__asan_init", "__hwasan_init", "__msan_init",
                                           "__tsan_init", "__lsan_init",   "liblsan.so"};
    for (size_t i = 0; names && names->d_buf && i < COUNT_OF(starters); i++)
        if (memmem(names->d_buf, names->d_size, starters[i], strlen(starters[i])))
            return true;
    return false;
}

/* A sanitizer must come first among the libraries, and must see every fork. */
static bool has_sanitizer(Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_DYNSYM)
            return names_sanitizer(elf_getdata(elf_getscn(elf, header.sh_link), NULL));
    }
    return false;
}

static const char *judge_program(const char *name, const char *folder)
{
    char *path = path_find_program(name, folder);
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    free(path);
    elf_version(EV_CURRENT);
    Elf *elf = descriptor >= 0 ? elf_begin(descriptor, ELF_C_READ_MMAP, NULL) : NULL;
    const char *refusal = NULL;
    if (!elf || elf_kind(elf) != ELF_K_ELF)
        refusal = "the compiler is a script that wraps another program";
    else if (!has_interpreter(elf))
        refusal = "the compiler is linked statically";
    else if (has_sanitizer(elf))
        refusal = "the compiler has a sanitizer's runtime";
    else if (gelf_getclass(elf) != (sizeof(void *) == 8 ? ELFCLASS64 : ELFCLASS32))
        refusal = "the compiler is built for another word size than mlgodb";
    elf_end(elf);
    file_close(&descriptor);
    return refusal;
}

int forking_open_library(const struct invocation *invocation, const char *folder,
                         const char **refusal)
{
    *refusal = invocation->remark_files && !invocation->remark_pipe
                   ? "the compiler's remarks come in files of its own naming"
                   : NULL;
    for (size_t i = 0; i < invocation->step_count && !*refusal; i++)
        *refusal = judge_program(invocation->steps[i].items[0], folder);
    int library = *refusal ? -1 : find_library();
    if (library < 0 && !*refusal)
        *refusal = LIBRARY " is neither beside mlgodb nor in " PKGLIBDIR;
    return library;
}

void forking_add_environment(const struct invocation *invocation, struct strings *environment)
{
    const char *own = getenv("LD_PRELOAD");
    for (size_t i = 0; i < invocation->environment.count; i++)
        if (text_starts_with(invocation->environment.items[i], PRELOADS))
            own = invocation->environment.items[i] + strlen(PRELOADS);
    strings_add_format(environment, PRELOADS PRELOAD_LIBRARY_PATH "%s%s", own ? ":" : "",
                       own ? own : "");
    strings_add_format(environment, PRELOAD_REMARKS_VARIABLE "=%s",
                       invocation->remark_pipe ? invocation->remark_pipe : "");
}
