/* The library that lets mlgodb fork a compiler, and spares it sleeping for each answer. It lives in
 * someone else's process, so it uses libc alone, allocates nothing and exports only the functions
 * that it replaces. */
#ifndef MLGODB_PRELOAD_PRELOAD_H
#define MLGODB_PRELOAD_PRELOAD_H

#include <stdbool.h>
#include <sys/types.h>

#include "mlgodb/preload/protocol.h"

#pragma GCC visibility push(hidden)

enum {
    MOST_OPEN_FILES = 32,
    LONGEST_NAME = 256
};

/* A file in scratch that the compiler has open. */
struct open_file {
    int descriptor;
    int flags;
    off_t offset;
    char name[LONGEST_NAME];
};

struct open_files {
    struct open_file items[MOST_OPEN_FILES];
    int count;
};

/* False if a fork could not have them all to itself. */
bool open_files_list(struct open_files *files);
/* Lets go of them, of the folder and of the output pipes, keeping their numbers taken. */
void open_files_park(const struct open_files *files);
/* Opens their namesakes in the present folder under the same numbers. */
bool open_files_restore(const struct open_files *files);
/* Gives `from` the number `to`. */
bool descriptor_move(int from, int to);

void forks_greet(void);
/* Serves mlgodb's requests until there is advice to read. It returns in each process that is to
 * go on compiling. */
void forks_await_advice(int channel);

#pragma GCC visibility pop

#endif
