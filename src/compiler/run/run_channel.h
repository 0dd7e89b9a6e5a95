/* One advisor's pair of FIFOs, and what has been read from them. It makes no calls back. */
#ifndef MLGODB_COMPILER_RUN_RUN_CHANNEL_H
#define MLGODB_COMPILER_RUN_RUN_CHANNEL_H

#include "mlgodb/base/loop.h"
#include "mlgodb/trace/decision.h"
#include "mlgodb/wire/stream.h"

/* Zero-initialise it. It owns what it points to. */
struct run_channel {
    struct stream_reader *reader; /* NULL for a channel that is not in use */
    struct schema *schema;
    int64_t headers;
    bool new_module; /* no observation has been answered since the last header */

    bool waiting;
    struct buffer context;
    int64_t number;
    struct buffer observation;

    /* The rest is not copied. The paths are set once the FIFOs are this channel's to remove. */
    char *advice_path;
    char *stream_path;
    int advice_pipe;
    int stream_pipe;
    bool closed_by_compiler; /* known only without run_channel_hold */
    bool is_serial;          /* the owner knows that only one thread asks, which saves a check */
    bool spinning;
    struct buffer unsent;
    struct watch read_watch;
    struct watch write_watch;
};

/* Makes BASE.in and BASE.out, or takes over FIFOs that nobody uses. */
bool run_channel_open(struct run_channel *channel, const char *base, struct error *error);
/* Keeps the stream open when the compiler closes it, as it does between modules. */
bool run_channel_hold(struct run_channel *channel, struct error *error);
/* Copies the state of reading, for a forked compiler. The copy is not open. */
void run_channel_copy(struct run_channel *to, const struct run_channel *from);
/* Removes the FIFOs, and returns whether another process still has them. The last observation
 * stays. */
bool run_channel_hang_up(struct run_channel *channel);
void run_channel_release(struct run_channel *channel);

/* Reads once. Returns how many bytes came, or -1 for a stream that cannot be followed. */
ptrdiff_t run_channel_read(struct run_channel *channel, struct error *error);
/* How long ago the compiler last wrote, to within a tick of the clock. */
double run_channel_age(const struct run_channel *channel);
void run_channel_answer(struct run_channel *channel, struct loop *loop, const void *advice);
/* Tells the preloaded library whether the next answer is worth spinning for. */
void run_channel_set_spinning(struct run_channel *channel, bool spinning);

#endif
