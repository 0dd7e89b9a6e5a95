/* mlgodb-devmode. It is a program of its own because the trainer's launcher is one path. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "devmode.h"
#include "mlgodb/cli/subcommand.h"
#include "startup.h"

static const char usage[] =
    "usage: mlgodb-devmode COMPILER ARGS...\n\n"
    "Runs a stock compiler as one that was built for LLVM's development mode.\n\n"
    "Example:\n"
    "  mlgodb-devmode clang-22 -Oz -c image.c -mllvm -enable-ml-inliner=development \\\n"
    "      -mllvm -training-log=image.log\n\n"
    "See mlgodb-devmode(1).\n";

static int answer_option(const char *word)
{
    if (strcmp(word, "--version") == 0) {
        puts("mlgodb-devmode " PACKAGE_VERSION);
        return EXIT_FINE;
    }
    bool asked = strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
    fputs(usage, asked ? stdout : stderr);
    return asked ? EXIT_FINE : EXIT_TROUBLE;
}

int main(int argc, char **argv)
{
    if (argc < 2 || *argv[1] == '-')
        return answer_option(argc < 2 ? "" : argv[1]);
    struct strings command = {0};
    for (int i = 1; i < argc; i++)
        strings_add(&command, argv[i]);
    struct development development;
    development_read(&development, &command);
    int status = EXIT_OWN_FAILURE;
    if (development.advisors) {
        cli_start_up();
        status = devmode_compile(&development, &(struct strings){0});
    } else {
        execvp(argv[1], development.command.items);
        cli_say("cannot run %s: %s", argv[1], strerror(errno));
    }
    development_release(&development);
    strings_release(&command);
    return status;
}
