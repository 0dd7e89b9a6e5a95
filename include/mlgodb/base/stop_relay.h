/* Stops and continues mlgodb's children with it.
 *
 * They have process groups of their own, and SIGSTOP cannot be caught. Only a parent is told of a
 * stop, so a fork looks at mlgodb's state in /proc twenty times a second. */
#ifndef MLGODB_BASE_STOP_RELAY_H
#define MLGODB_BASE_STOP_RELAY_H

#include "mlgodb/base/child.h"

/* child_release ends it. */
bool stop_relay_start(struct child *relay, struct error *error);

#endif
