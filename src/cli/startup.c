#include "startup.h"

#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <unistd.h>

void cli_start_up(void)
{
    /* Or a trace could take the number of a closed one, and be printed into. They still refuse
     * writes. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    /* Only the character set follows the locale: numbers always have a decimal point. */
    setlocale(LC_CTYPE, "");
    /* A closed pipe and a file past its size limit then fail a write, which is reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* Inherited as ignored, it would make the children's statuses vanish. */
    signal(SIGCHLD, SIG_DFL);
}
