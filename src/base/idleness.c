#include "idleness.h"

#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mlgodb/base/cgroup.h"
#include "mlgodb/base/file.h"

static const double look_seconds = 0.002;

static void start(struct idleness *idleness)
{
    cpu_set_t allowed;
    const char *refused = getenv("MLGODB_NO_SPIN");
    *idleness = (struct idleness){.is_open = true, .load = -1};
    if ((refused && *refused) || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    /* Under a quota, spinning would use up the compiler's time, however idle the machine is. */
    idleness->cores = (int)fmin(CPU_COUNT(&allowed), cgroup_cores(""));
    if (idleness->cores > 1)
        idleness->load = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
}

/* How many threads of the whole machine want a core now, as in "0.20 0.18 0.12 3/80 11206". It is 0
 * where a sandbox does not say. */
static long count_running(int load)
{
    char text[128] = {0};
    char *slash = pread(load, text, sizeof text - 1, 0) > 0 ? strchr(text, '/') : NULL;
    const char *space = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
    return space ? strtol(space, NULL, 10) : 0;
}

bool idleness_has_core(struct idleness *idleness, double now)
{
    if (!idleness->is_open)
        start(idleness);
    if (idleness->load >= 0 && now >= idleness->next_look) {
        /* The count includes this process. Beyond half, a core may be a busy one's hyperthread. */
        long running = count_running(idleness->load);
        idleness->spare = running > 0 && running - 1 <= idleness->cores / 2;
        idleness->next_look = now + look_seconds;
    }
    return idleness->spare;
}

void idleness_release(struct idleness *idleness)
{
    if (idleness->is_open)
        file_close(&idleness->load);
    *idleness = (struct idleness){0};
}
