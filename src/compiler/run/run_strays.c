/* A launcher such as timeout or setsid takes the compiler out of the process group that its
 * guardian ends, and a compiler without a host spins for ever. So such a run has a second guardian,
 * the sweeper, which looks for strays in /proc. It is a script because it must outlive mlgodb.
 *
 * Descent does not make a stray, since a launcher may start a daemon that serves other builds. A
 * stray reads one of the run's channels, or is a compiler that was given the run's scratch. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/tool.h"
#include "run_private.h"

/* Its arguments are the scratch folder, and then find's tests for a link to an advice FIFO. */
static const char sweep[] =
    "scratch=$1 name=${1##*/}; shift\n"
    /* A compiler that waits to open a FIFO gets it, and any that comes later fails to. */
    "for fifo in \"$scratch\"/*; do [ -p \"$fifo\" ] && rm -f \"$fifo\" 3<>\"$fifo\"; done\n"
    "list() { for process in $among; do echo \"$process/$1\"; done; }\n"
    "find_strays() {\n"
    /* Names are compared, since a stat of every open file could hang on a dead network mount. A
     * link's mode tells a reader from a host, which has the FIFO open both ways. */
    "  find $(list fd) -maxdepth 1 -perm 500 \\( \"$@\" \\)\n"
    "  for file in $(grep -lF \"/$name/\" $(list cmdline)\n"
    "                find $(list fd/100) -maxdepth 0 -lname \"*/$name\"); do\n"
    "    process=${file#/proc/}; program=$(readlink \"/proc/${process%%/*}/exe\")\n"
    "    case ${program##*/} in\n"
    "    *clang*|opt|opt-*|llc|llc-*|lld|lld-*|*.lld|*-lld|rustc) echo \"$file\" ;;\n"
    "    esac\n"
    "  done\n"
    "}\n"
    "among='/proc/[0-9]*'\n"
    /* SIGTERM comes first because it lets clang remove partial files. */
    "for signal in TERM CONT CONT CONT CONT CONT KILL KILL; do\n"
    "  strays=$(find_strays \"$@\" | cut -d/ -f3 | sort -u)\n"
    "  [ -n \"$strays\" ] || break\n"
    "  kill -s $signal $strays; among=$(printf '/proc/%s ' $strays); sleep 0.03\n"
    "done";

_Static_assert(PRELOAD_FOLDER == 100, "the script spells it out");

/* Whether it is a compiler itself, and not a script or a cache under a compiler's name. */
static bool is_compiler(const char *program, const char *folder)
{
    char *found = path_find_program(program, folder);
    char *real = found ? realpath(found, NULL) : NULL;
    bool named = real && tool_kind_by_name(real) != TOOL_KINDS;
    int file = named ? open(real, O_RDONLY | O_CLOEXEC) : -1;
    char magic[4];
    bool binary = file >= 0 && read(file, magic, sizeof magic) == sizeof magic &&
                  memcmp(magic, "\177ELF", sizeof magic) == 0;
    file_close(&file);
    free(real);
    free(found);
    return binary;
}

static bool may_stray(const struct run *run)
{
    const struct invocation *invocation = &run->progress.invocation;
    const char *folder = plan_recording(run->options.plan)->folder;
    /* A link's driver starts a linker, which may be a script. */
    bool may =
        !invocation->step_count || strcmp(plan_facts(run->options.plan)->driver, "link") == 0;
    for (size_t i = 0; !may && i < invocation->step_count; i++)
        may = !is_compiler(invocation->steps[i].items[0], folder);
    return may;
}

static void add_tests(struct strings *tests, const char *fifo)
{
    char *real = realpath(fifo, NULL);
    struct buffer pattern = {0};
    glob_append_literal(&pattern, real ? real : fifo);
    for (int removed = 0; removed <= 1; removed++) {
        strings_add(tests, "-o");
        strings_add(tests, "-lname");
        strings_add_format(tests, "%s%s", buffer_text(&pattern), removed ? " (deleted)" : "");
    }
    buffer_release(&pattern);
    free(real);
}

bool run_watch_strays(struct run *run, struct error *error)
{
    if (plan_facts(run->options.plan)->passes_through || !may_stray(run))
        return true;
    struct strings arguments = {0};
    strings_add(&arguments, run->scratch.path);
    strings_add(&arguments, "-false");
    for (size_t i = 0; i < ADVISOR_KINDS; i++)
        if (run->progress.channels[i].advice_path)
            add_tests(&arguments, run->progress.channels[i].advice_path);
    bool started = child_start_guardian(&run->sweeper, sweep, &arguments, error);
    strings_release(&arguments);
    return started;
}

void run_end_strays(struct run *run)
{
    /* Only a compile that succeeded after asking for advice is likely to have left nothing. */
    if (!outcome_succeeded(run->outcome) || !run->progress.index)
        child_call_guardian(&run->sweeper);
    for (size_t i = 0; i < ADVISOR_KINDS; i++)
        if (run_channel_hang_up(&run->progress.channels[i]))
            child_call_guardian(&run->sweeper);
    child_release(&run->sweeper, false);
}
