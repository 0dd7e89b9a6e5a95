/* The options that make a compiler built for training write a log. */
#ifndef MLGODB_COMPILER_TOOL_TRAINING_H
#define MLGODB_COMPILER_TOOL_TRAINING_H

#include "mlgodb/advisor/advisor.h"

struct training_request {
    const struct strings *command;
    enum advisor_kind advisor; /* ADVISOR_UNKNOWN to go by `log_flag`, or else by the compiler */
    const char *log_flag;      /* the option that names the log; NULL for the advisor's own */
    const char *log;
};

/* Adds the command with those options. Such compilers are built by hand, and what else they can do
 * is not known, so they are told apart by name and nothing is run. */
void training_make_command(const struct training_request *request, struct strings *command);
/* Whether a compiler's messages say that it has no such options. */
bool training_was_rejected(const struct training_request *request, const char *messages);

#endif
