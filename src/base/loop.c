#include "mlgodb/base/loop.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "idleness.h"
#include "mlgodb/base/gauge.h"
#include "mlgodb/base/memory.h"

/* Most decisions follow the one before within this, and a later one hardly feels a wake-up. */
static const double spin_seconds = 0.001;

/* A stopped entry leaves a NULL behind until the next turn, so that positions stay valid while
 * callbacks run. */
struct registry {
    void **items;
    size_t count;
    size_t capacity;
};

struct loop {
    struct registry watches;
    struct registry timers;
    struct pollfd *polled;
    size_t polled_capacity;
    sigset_t caught;
    sigset_t arrived;
    struct watch signal_watch;
    struct idleness idleness;
    struct gauge *gauge;
    double spin_until; /* 0 unless a reply is expected */
};

static void registry_add(struct registry *registry, void *item)
{
    registry->items =
        memory_grow(registry->items, &registry->capacity, registry->count + 1, sizeof(void *));
    registry->items[registry->count++] = item;
}

static void registry_remove(struct registry *registry, const void *item)
{
    for (size_t i = 0; i < registry->count; i++)
        if (registry->items[i] == item)
            registry->items[i] = NULL;
}

static size_t registry_compact(struct registry *registry)
{
    size_t kept = 0;
    for (size_t i = 0; i < registry->count; i++)
        if (registry->items[i])
            registry->items[kept++] = registry->items[i];
    registry->count = kept;
    return kept;
}

struct loop *loop_new(void)
{
    struct loop *loop = memory_allocate(1, sizeof *loop);
    sigemptyset(&loop->caught);
    sigemptyset(&loop->arrived);
    loop->signal_watch.descriptor = -1;
    loop->gauge = gauge_new(loop);
    return loop;
}

struct gauge *loop_gauge(const struct loop *loop)
{
    return loop->gauge;
}

static void read_signals(void *data)
{
    struct loop *loop = data;
    struct signalfd_siginfo signal;
    while (read(loop->signal_watch.descriptor, &signal, sizeof signal) == sizeof signal)
        sigaddset(&loop->arrived, (int)signal.ssi_signo);
}

void loop_free(struct loop *loop)
{
    if (!loop)
        return;
    if (loop->signal_watch.descriptor >= 0) {
        read_signals(loop);
        close(loop->signal_watch.descriptor);
        sigprocmask(SIG_UNBLOCK, &loop->caught, NULL);
    }
    gauge_free(loop->gauge);
    idleness_release(&loop->idleness);
    free(loop->watches.items);
    free(loop->timers.items);
    free(loop->polled);
    free(loop);
}

static int milliseconds_to_wait(struct loop *loop, double seconds)
{
    double wait = seconds < 0 ? INFINITY : seconds;
    double now = loop->timers.count ? clock_now() : 0;
    for (size_t i = 0; i < loop->timers.count; i++)
        wait = fmin(wait, ((struct timer *)loop->timers.items[i])->deadline - now);
    return isinf(wait) ? -1 : (int)ceil(fmin(fmax(wait, 0), 86400) * 1000);
}

bool loop_expect_reply(struct loop *loop)
{
    double now = clock_now();
    bool spins = idleness_has_core(&loop->idleness, now);
    loop->spin_until = spins ? now + spin_seconds : 0;
    return spins;
}

static int await_events(struct loop *loop, size_t watches, double seconds)
{
    while (loop->spin_until > 0 && milliseconds_to_wait(loop, seconds) != 0) {
        int ready = poll(loop->polled, watches, 0);
        if (ready)
            return ready;
        /* The other process may have been put on this core. */
        sched_yield();
        if (clock_now() > loop->spin_until)
            loop->spin_until = 0;
    }
    return poll(loop->polled, watches, milliseconds_to_wait(loop, seconds));
}

void loop_once(struct loop *loop, double seconds)
{
    size_t watches = registry_compact(&loop->watches);
    size_t timers = registry_compact(&loop->timers);
    loop->polled = memory_grow(loop->polled, &loop->polled_capacity, watches, sizeof *loop->polled);
    for (size_t i = 0; i < watches; i++) {
        const struct watch *watch = loop->watches.items[i];
        loop->polled[i] = (struct pollfd){.fd = watch->descriptor, .events = watch->events};
    }
    int ready = await_events(loop, watches, seconds);
    for (size_t i = 0; ready > 0 && i < watches; i++) {
        const struct watch *watch = loop->watches.items[i];
        if (watch && loop->polled[i].revents)
            watch->callback(watch->data);
    }
    double now = timers ? clock_now() : 0;
    for (size_t i = 0; i < timers; i++) {
        struct timer *timer = loop->timers.items[i];
        if (timer && timer->deadline <= now) {
            timer_stop(timer);
            if (timer->callback)
                timer->callback(timer->data);
        }
    }
}

void loop_catch(struct loop *loop, int number)
{
    struct sigaction present;
    if (sigaction(number, NULL, &present) == 0 && present.sa_handler == SIG_IGN)
        return;
    sigaddset(&loop->caught, number);
    int descriptor =
        signalfd(loop->signal_watch.descriptor, &loop->caught, SFD_NONBLOCK | SFD_CLOEXEC);
    if (descriptor < 0)
        return;
    sigprocmask(SIG_BLOCK, &loop->caught, NULL);
    watch_start(&loop->signal_watch, loop, descriptor, POLLIN, read_signals, loop);
}

bool loop_take_signal(struct loop *loop, int number)
{
    bool arrived = sigismember(&loop->arrived, number) == 1;
    sigdelset(&loop->arrived, number);
    return arrived;
}

void watch_start(struct watch *watch, struct loop *loop, int descriptor, short events,
                 loop_callback *callback, void *data)
{
    watch_stop(watch);
    *watch = (struct watch){.loop = loop,
                            .descriptor = descriptor,
                            .events = events,
                            .callback = callback,
                            .data = data};
    registry_add(&loop->watches, watch);
}

void watch_stop(struct watch *watch)
{
    if (watch->loop)
        registry_remove(&watch->loop->watches, watch);
    watch->loop = NULL;
}

void timer_start(struct timer *timer, struct loop *loop, double seconds, loop_callback *callback,
                 void *data)
{
    timer_stop(timer);
    *timer = (struct timer){
        .loop = loop, .deadline = clock_now() + seconds, .callback = callback, .data = data};
    registry_add(&loop->timers, timer);
}

void timer_stop(struct timer *timer)
{
    if (timer->loop)
        registry_remove(&timer->loop->timers, timer);
    timer->loop = NULL;
}

double clock_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
