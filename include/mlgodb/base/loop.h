/* The program's one poll loop.
 *
 * Callers own their watches and timers, zero-initialise them, and stop them before freeing them.
 * Starting one that runs restarts it; stopping one that does not is harmless. A callback may start
 * or stop anything, but must not call loop_once. */
#ifndef MLGODB_BASE_LOOP_H
#define MLGODB_BASE_LOOP_H

#include <poll.h>
#include <stdbool.h>

struct loop;
typedef void loop_callback(void *data);

struct watch {
    struct loop *loop; /* NULL while stopped */
    int descriptor;
    short events;
    loop_callback *callback;
    void *data;
};

struct timer {
    struct loop *loop; /* NULL while stopped */
    double deadline;
    loop_callback *callback;
    void *data;
};

struct loop *loop_new(void);
void loop_free(struct loop *loop);
/* The one bound on memory of all that runs on the loop; see base/gauge.h. */
struct gauge *loop_gauge(const struct loop *loop);
/* Waits for something to happen, at most `seconds` unless that is negative, and dispatches it. */
void loop_once(struct loop *loop, double seconds);
/* Says that another process has just been set going, and will probably be heard from in a moment.
 * Waking up would cost more than that work, so where a core is spare, the loop spins for up to a
 * millisecond before it sleeps. Returns whether it will. */
bool loop_expect_reply(struct loop *loop);

/* Takes over a signal, unless the program was started with it ignored. It then wakes the loop,
 * and loop_take_signal reports it once. */
void loop_catch(struct loop *loop, int number);
bool loop_take_signal(struct loop *loop, int number);

/* The callback also comes on a hang-up or an error; the next read or write says which. */
void watch_start(struct watch *watch, struct loop *loop, int descriptor, short events,
                 loop_callback *callback, void *data);
void watch_stop(struct watch *watch);

/* Fires once. Zero seconds means the loop's next turn. With a NULL callback it only turns the loop.
 */
void timer_start(struct timer *timer, struct loop *loop, double seconds, loop_callback *callback,
                 void *data);
void timer_stop(struct timer *timer);

/* Seconds on the monotonic clock. */
double clock_now(void);

#endif
