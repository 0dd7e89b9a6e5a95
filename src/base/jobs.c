#include "mlgodb/base/jobs.h"

#include <math.h>
#include <sched.h>
#include <sys/resource.h>

#include "mlgodb/base/cgroup.h"

/* A build with a scout and a twin, with room to spare for the checkpoints. */
enum {
    DESCRIPTORS_PER_JOB = 40
};

size_t jobs_at_once(size_t asked)
{
    cpu_set_t allowed;
    struct rlimit files;
    size_t jobs = asked;
    if (!jobs && sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        jobs = (size_t)fmin(CPU_COUNT(&allowed), ceil(cgroup_cores("")));
    if (getrlimit(RLIMIT_NOFILE, &files) != 0)
        return jobs ? jobs : 1;
    /* The usual soft limit of 1,024 is for programs that use select. */
    if (jobs > files.rlim_cur / DESCRIPTORS_PER_JOB) {
        struct rlimit raised = {.rlim_cur = files.rlim_max, .rlim_max = files.rlim_max};
        if (setrlimit(RLIMIT_NOFILE, &raised) == 0)
            files = raised;
    }
    if (jobs > files.rlim_cur / DESCRIPTORS_PER_JOB)
        jobs = files.rlim_cur / DESCRIPTORS_PER_JOB;
    return jobs ? jobs : 1;
}
