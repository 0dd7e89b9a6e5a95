#include "confinement.h"

#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "mlgodb/base/child.h"
#include "mlgodb/base/file.h"

/* The kernel's interface is spelt out, since the headers at hand may be older than the kernel. */
#ifndef SYS_landlock_create_ruleset
#define SYS_landlock_create_ruleset (SYS_pidfd_open + 10)
#define SYS_landlock_add_rule (SYS_pidfd_open + 11)
#define SYS_landlock_restrict_self (SYS_pidfd_open + 12)
#endif

enum {
    ASK_VERSION = 1,
    RULE_BENEATH = 1,

    RIGHT_WRITE = 1 << 1,
    RIGHTS_REMOVE_AND_MAKE = 0x1ff << 4,
    RIGHT_REFER = 1 << 13,
    RIGHT_TRUNCATE = 1 << 14,

    /* The first version forbids every move between folders, which rustc needs. */
    VERSION_WITH_REFER = 2,
    VERSION_WITH_TRUNCATE = 3,
};

struct __attribute__((packed)) rule {
    uint64_t rights;
    int32_t descriptor;
};

static long kernel_version(void)
{
    return syscall(SYS_landlock_create_ruleset, NULL, 0L, (long)ASK_VERSION);
}

bool child_can_confine(void)
{
    const char *off = getenv("MLGODB_NO_LANDLOCK");
    return !(off && *off) && kernel_version() >= VERSION_WITH_REFER;
}

static bool allow(int rules, const char *path, uint64_t rights, struct error *error)
{
    int descriptor = open(path, O_PATH | O_CLOEXEC);
    struct rule rule = {.rights = rights, .descriptor = descriptor};
    bool added =
        (descriptor >= 0 && syscall(SYS_landlock_add_rule, rules, RULE_BENEATH, &rule, 0) == 0) ||
        FAIL_ERRNO(error, "cannot confine a program to %s (see MLGODB_NO_LANDLOCK)", path);
    file_close(&descriptor);
    return added;
}

int confinement_make(const struct strings *folders, struct error *error)
{
    uint64_t rights = RIGHT_WRITE | RIGHTS_REMOVE_AND_MAKE | RIGHT_REFER;
    if (kernel_version() >= VERSION_WITH_TRUNCATE)
        rights |= RIGHT_TRUNCATE;
    int rules = (int)syscall(SYS_landlock_create_ruleset, &rights, sizeof rights, 0L);
    if (rules < 0) {
        error_set_errno(error, "cannot confine a program (see MLGODB_NO_LANDLOCK)");
        return -1;
    }
    bool made = allow(rules, "/dev/null", rights & (RIGHT_WRITE | RIGHT_TRUNCATE), error);
    for (size_t i = 0; made && i < folders->count; i++)
        made = allow(rules, folders->items[i], rights, error);
    if (!made)
        file_close(&rules);
    return rules;
}

bool confinement_enter(int rules)
{
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           syscall(SYS_landlock_restrict_self, rules, 0) == 0;
}
