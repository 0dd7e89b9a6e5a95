#ifndef MLGODB_CLI_STARTUP_H
#define MLGODB_CLI_STARTUP_H

/* Sets up the descriptors, the locale and the signals as the rest of mlgodb expects them. */
void cli_start_up(void);

#endif
