/* Whether the machine has a core to spare, on which waiting by spinning takes from nobody. */
#ifndef MLGODB_BASE_IDLENESS_H
#define MLGODB_BASE_IDLENESS_H

#include <stdbool.h>

/* Zero-initialise it. */
struct idleness {
    bool is_open;
    int load;  /* /proc/loadavg, or -1 */
    int cores; /* that this process may use */
    double next_look;
    bool spare;
};

/* Ask while the process that will be waited for is running. It is cheap. */
bool idleness_has_core(struct idleness *idleness, double now);
void idleness_release(struct idleness *idleness);

#endif
