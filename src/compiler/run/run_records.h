/* What the plugin reports during a run. It makes no calls back.
 *
 * The records go to a regular file, which is read when an observation arrives. A FIFO would wake
 * mlgodb a second time for each decision. */
#ifndef MLGODB_COMPILER_RUN_RUN_RECORDS_H
#define MLGODB_COMPILER_RUN_RUN_RECORDS_H

#include <sys/types.h>

#include "mlgodb/trace/decision.h"
#include "mlgodb/trace/outcome.h"

/* Zero-initialise it. */
struct run_records {
    struct buffer subject;   /* the last such record since the last answer, or nothing */
    struct buffer recount;   /* the JSON of the same */
    struct buffer functions; /* the JSON of each so far, a line each */
    bool lost_function;
    bool capped;
    bool expects_taken;
    int64_t taken;

    /* The rest is not copied. */
    bool is_open;
    int file;
    off_t offset;
    char *request;              /* the path of that file while it exists */
    struct buffer instructions; /* the answer to it, until the run clears it */
    struct buffer their_recount;
    struct site site;
    struct subject_storage *site_storage;
    struct buffer unread;
    struct buffer own_advice;
};

bool run_records_open(struct run_records *records, const char *scratch, struct error *error);
/* Copies the state of reading, for a forked compiler. The copy is not open. */
void run_records_copy(struct run_records *to, const struct run_records *from);
void run_records_release(struct run_records *records);

/* These two are for when the compiler waits or has ended, and the first also for while a request is
 * open. Reading fails if the plugin has named another register than the one that LLVM took. The
 * other empties the file. */
bool run_records_read(struct run_records *records, struct error *error);
void run_records_rewind(struct run_records *records);

/* Adds what the plugin has said of the observation. It lasts until the answer. */
void run_records_describe(struct run_records *records, bool with_site,
                          struct observation *observation);
void run_records_answer(struct run_records *records, const struct schema *schema,
                        const void *advice);
/* Has the plugin report the code behind the decision that waits, once it is answered. */
bool run_records_request(struct run_records *records, const char *scratch);
/* Adds each function's allocation. With `as_score`, that is also the outcome's cost. */
void run_records_report(const struct run_records *records, bool as_score, struct outcome *outcome);

#endif
