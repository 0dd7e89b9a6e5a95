/* Subcommands and their options. This is the only layer that prints or picks an exit status. */
#ifndef MLGODB_CLI_SUBCOMMAND_H
#define MLGODB_CLI_SUBCOMMAND_H

#include <jansson.h>
#include <stdint.h>

#include "mlgodb/base/table.h"

enum {
    EXIT_FINE = 0,
    EXIT_FINDING = 1,
    EXIT_TROUBLE = 2, /* also every usage error */
    EXIT_TIMEOUT = 124,
    EXIT_OWN_FAILURE = 125,
};

enum option_type {
    OPTION_FLAG,
    OPTION_SWITCH, /* a flag that also takes =on or =off */
    OPTION_TEXT,
    OPTION_COUNT,  /* an integer from 1 up */
    OPTION_NUMBER, /* a finite number from 0 up */
};

struct option_spec {
    const char *name; /* without the dashes */
    char letter;      /* of the short form, or 0 */
    enum option_type type;
    const char *value; /* its name in the help, such as "FILE" */
    const char *help;
};

struct given_option {
    const struct option_spec *spec;
    const char *value; /* points into argv; NULL for a flag */
};

/* A parsed command line. The values already have their options' types. */
struct arguments {
    const struct subcommand *subcommand;
    struct given_option *options; /* in the order given */
    size_t option_count;
    struct strings operands;
    struct strings command; /* what follows "--" */
    char *source;           /* in place of that, a file whose command the build knows; or NULL */
};

enum command_use {
    COMMAND_NONE,
    COMMAND_OPTIONAL,
    COMMAND_REQUIRED,
};

struct subcommand {
    const char *name;
    const char *usage;                        /* what follows the name */
    const char *summary;                      /* one line, in lower case */
    const char *example;                      /* a whole command line */
    const struct option_spec *const *options; /* ends with NULL */
    size_t least_operands;
    size_t most_operands;
    enum command_use command;
    int (*run)(const struct arguments *arguments);
};

bool arguments_parse(struct arguments *arguments, const struct subcommand *subcommand,
                     char *const *words, struct error *error);
void arguments_release(struct arguments *arguments);

/* Of an option that was given twice, these take the last. */
bool arguments_have(const struct arguments *arguments, const char *name);
const char *arguments_text(const struct arguments *arguments, const char *name);
bool arguments_switch(const struct arguments *arguments, const char *name, bool fallback);
int64_t arguments_count(const struct arguments *arguments, const char *name, int64_t fallback);
double arguments_number(const struct arguments *arguments, const char *name, double fallback);
/* Adds every value of a repeated option. */
void arguments_all(const struct arguments *arguments, const char *name, struct strings *values);

/* These print "mlgodb: " and a line on stderr, made safe for a terminal. The last two return the
 * exit status. */
void cli_say(const char *format, ...) PRINTF_LIKE(1, 2);
int cli_fail(int status, const struct error *error);
int cli_usage_error(const struct arguments *arguments, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same for each line of the text, except for those that are indented. */
void cli_say_lines(const char *text);
/* Passes on what a compiler printed unchanged, as it would be without mlgodb. `data` is not used.
 */
void cli_pass_output(void *data, int descriptor, const char *bytes, size_t size);
/* Prints the object on stdout, as one line, and drops the caller's reference. */
void cli_print_json(json_t *object);
/* Prints the table on stdout, and empties it. */
void cli_print_table(struct table *table);

#endif
