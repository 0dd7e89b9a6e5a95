#include "mlgodb/base/cxxfilt.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "mlgodb/base/child.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/names.h"
#include "mlgodb/base/text.h"

enum {
    NEWEST_RELEASE = 99,
    OLDEST_RELEASE = 17,
    LONGEST_SYMBOL = 100000,
    /* Substitutions let a short symbol stand for a name of any length. */
    LONGEST_NAME = 1 << 20,
    MOST_SECONDS = 10,
};

struct filter {
    pid_t owner; /* the process that started it, since a fork needs its own */
    struct child child;
    int socket; /* -1 once it has failed */
    struct names symbols;
    char **answers; /* NULL for a symbol that it could not read */
};

static struct {
    char *folder;
    struct filter full;
    struct filter bare;
} shared;

void cxxfilt_prefer_beside(const char *compiler)
{
    free(shared.folder);
    shared.folder = path_folder(compiler);
}

static char *find_program(void)
{
    char *beside = shared.folder ? path_join(shared.folder, "llvm-cxxfilt") : NULL;
    char *found = beside ? path_find_program(beside, NULL) : NULL;
    free(beside);
    for (int release = NEWEST_RELEASE; !found && release >= OLDEST_RELEASE; release--) {
        char *name = string_format("llvm-cxxfilt-%d", release);
        found = path_find_program(name, NULL);
        free(name);
    }
    return found ? found : path_find_program("llvm-cxxfilt", NULL);
}

static void start(struct filter *filter)
{
    filter->owner = getpid();
    filter->socket = -1;
    char *program = find_program();
    int ends[2];
    if (program && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0) {
        const struct timeval limit = {.tv_sec = MOST_SECONDS};
        setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
        setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
        struct strings command = {0};
        strings_add(&command, program);
        if (filter == &shared.bare)
            strings_add(&command, "--no-params");
        const struct redirection streams[] = {{.from = ends[1], .to = STDIN_FILENO},
                                              {.from = ends[1], .to = STDOUT_FILENO}};
        struct child_options options = {
            .command = &command, .redirections = streams, .redirection_count = COUNT_OF(streams)};
        if (child_start(&filter->child, &options, NULL))
            filter->socket = ends[0];
        else
            file_close(&ends[0]);
        file_close(&ends[1]);
        strings_release(&command);
    }
    free(program);
}

static bool send_all(int socket, const char *bytes, size_t size)
{
    while (size) {
        ssize_t sent = TEMP_FAILURE_RETRY(send(socket, bytes, size, MSG_NOSIGNAL));
        if (sent <= 0)
            return false;
        bytes += sent;
        size -= (size_t)sent;
    }
    return true;
}

static bool receive_line(int socket, struct buffer *line)
{
    while (!line->length || line->data[line->length - 1] != '\n') {
        char piece[4096];
        ssize_t size = TEMP_FAILURE_RETRY(recv(socket, piece, sizeof piece, 0));
        if (size <= 0 || line->length > LONGEST_NAME)
            return false;
        buffer_append(line, piece, (size_t)size);
    }
    return true;
}

static char *ask(struct filter *filter, const char *symbol, size_t length)
{
    if (filter->owner != getpid())
        start(filter);
    if (filter->socket < 0)
        return NULL;
    struct buffer line = {0};
    char *name = NULL;
    if (!send_all(filter->socket, symbol, length) || !send_all(filter->socket, "\n", 1) ||
        !receive_line(filter->socket, &line)) {
        file_close(&filter->socket);
        child_release(&filter->child, false);
    } else if (line.length > 1 && !text_starts_with(line.data, "_Z")) {
        name = string_copy_part(line.data, line.length - 1);
    }
    buffer_release(&line);
    return name;
}

static const char *look_up(struct filter *filter, const char *symbol, size_t length)
{
    size_t known = filter->symbols.count;
    char **answer = NAMES_ENTRY(&filter->symbols, filter->answers, symbol, length);
    if (filter->symbols.count > known)
        *answer = ask(filter, symbol, length);
    return *answer;
}

const char *cxxfilt_read(const char *symbol, bool with_parameters)
{
    if (!text_starts_with(symbol, "_Z"))
        return NULL;
    size_t length = (size_t)(text_symbol_suffix(symbol) - symbol);
    if (length > LONGEST_SYMBOL || memchr(symbol, '\n', length))
        return NULL;
    const char *bare = with_parameters ? NULL : look_up(&shared.bare, symbol, length);
    /* LLVM 17's cannot leave out the parameters. */
    return bare ? bare : look_up(&shared.full, symbol, length);
}
