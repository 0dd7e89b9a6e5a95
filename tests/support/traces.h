/* Small made-up traces, for the tests of the trace layer. Any failure fails the test. */
#ifndef MLGODB_TESTS_TRACES_H
#define MLGODB_TESTS_TRACES_H

#include "mlgodb/trace/timeline.h"
#include "support/test.h"

/* Fails with the message of the caller's `error`. */
#define assert_succeeds(call)                                                                      \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s", error.message);                                                         \
    } while (0)

/* A NULL path makes an unlinked one. */
struct timeline *traces_create(const char *path);
struct timeline *traces_open(const char *path);
void traces_close(struct timeline *timeline);

/* Adds an inlining decision whose callee_users is `value`, and whose default is its lowest bit. */
void traces_observe(struct timeline *timeline, int64_t value, bool default_misplaced);
void traces_advise(struct timeline *timeline, int64_t advice, const char *by);
/* Both of those, `count` times, each with its index as its value and with the default as advice. */
void traces_fill(struct timeline *timeline, int64_t count);
void traces_name(struct timeline *timeline, int64_t index, const char *caller, const char *callee);

/* A decision as JSON, and all that a timeline holds as text. The caller frees them. */
char *traces_json(struct timeline *timeline, int64_t index);
char *traces_describe(struct timeline *timeline);
void assert_decision_has(struct timeline *timeline, int64_t index, const char *part);

#endif
