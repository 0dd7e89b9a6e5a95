/* Python in a test's sandbox, with all of tests/tools/training_log.py imported. */
#ifndef MLGODB_TESTS_LOG_SCRIPT_H
#define MLGODB_TESTS_LOG_SCRIPT_H

#include "support/test.h"

/* The test fails unless the script succeeds. */
void log_script(struct sandbox *box, const char *script);
/* Compiles under refhost.py, which saves ADVISOR.out in the folder. */
void save_streams(struct sandbox *box, const char *folder, const char *advisors,
                  const char *command);

#endif
