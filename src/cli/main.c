#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "mlgodb/base/gauge.h"
#include "mlgodb/base/table.h"
#include "mlgodb/base/text.h"
#include "mlgodb/cli/subcommand.h"
#include "startup.h"

extern const struct subcommand subcommand_debug, subcommand_demo, subcommand_run, subcommand_why,
    subcommand_replay, subcommand_verify, subcommand_dump, subcommand_eval, subcommand_stats,
    subcommand_lint, subcommand_diff, subcommand_pack, subcommand_collect, subcommand_corpus,
    subcommand_bisect, subcommand_blame, subcommand_tune, subcommand_export, subcommand_env,
    subcommand_doctor, subcommand_explain;

/* A job heads its group in the overview. Completion looks for the word that they start with. */
static const struct {
    const struct subcommand *subcommand;
    const char *job;
} subcommands[] = {
    {&subcommand_debug, "step a compilation"},
    {&subcommand_demo, NULL},
    {&subcommand_run, NULL},
    {&subcommand_why, NULL},
    {&subcommand_lint, "debug features"},
    {&subcommand_stats, NULL},
    {&subcommand_diff, NULL},
    {&subcommand_dump, NULL},
    {&subcommand_replay, "replay recordings"},
    {&subcommand_verify, NULL},
    {&subcommand_pack, NULL},
    {&subcommand_corpus, "search, in one module or many"},
    {&subcommand_blame, NULL},
    {&subcommand_bisect, NULL},
    {&subcommand_tune, NULL},
    {&subcommand_export, NULL},
    {&subcommand_collect, "train and examine a model"},
    {&subcommand_env, NULL},
    {&subcommand_eval, NULL},
    {&subcommand_explain, NULL},
    {&subcommand_doctor, "set up"},
};

static void print_list(struct table *table, FILE *to)
{
    struct buffer text = {0};
    table->layout = "ll";
    table->indent = "  ";
    table->width = 80;
    table_take(table, &text);
    fputs(buffer_text(&text), to);
    buffer_release(&text);
}

static void print_overview(FILE *to)
{
    fputs("usage: mlgodb [debug] [OPTIONS] -- COMPILER ARGS...\n"
          "       mlgodb [debug] [OPTIONS] [-p BUILD] FILE\n"
          "       mlgodb SUBCOMMAND [ARGUMENTS]\n\n"
          "A debugger for LLVM's machine-learning advisors.\n",
          to);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        struct table table = {0};
        if (subcommands[i].job)
            fprintf(to, "\nSubcommands to %s:\n", subcommands[i].job);
        table_add(&table, "%-7s", subcommands[i].subcommand->name);
        table_add(&table, "%s", subcommands[i].subcommand->summary);
        print_list(&table, to);
    }
    fputs("\nExample:\n  mlgodb -- clang-22 -Oz -c image.c\n\n"
          "See 'mlgodb SUBCOMMAND --help' and mlgodb(1).\n",
          to);
}

static void print_help(const struct subcommand *subcommand)
{
    printf("usage: mlgodb %s %s\n\n%s\n\nOptions:\n", subcommand->name, subcommand->usage,
           subcommand->summary);
    struct table table = {0};
    for (const struct option_spec *const *at = subcommand->options; at && *at; at++) {
        const struct option_spec *spec = *at;
        const char letter[] = {'-', spec->letter, ',', ' ', '\0'};
        table_add(&table, "%s--%s%s%s", spec->letter ? letter : "", spec->name,
                  spec->value ? " " : "", spec->value ? spec->value : "");
        table_add(&table, "%s", spec->help);
    }
    table_add(&table, "-h, --help");
    table_add(&table, "show this help");
    print_list(&table, stdout);
    printf("\nExample:\n  %s\n", subcommand->example);
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int run(const struct subcommand *subcommand, char *const *words)
{
    for (char *const *word = words; *word && strcmp(*word, "--") != 0; word++) {
        if (is_help(*word)) {
            print_help(subcommand);
            return EXIT_FINE;
        }
    }
    struct arguments arguments;
    struct error error;
    int status =
        arguments_parse(&arguments, subcommand, words, &error) && gauge_check_variable(&error)
            ? subcommand->run(&arguments)
            : cli_usage_error(&arguments, "%s", error.message);
    arguments_release(&arguments);
    return status;
}

static int run_named(const char *name, char *const *words)
{
    const char *nearest = NULL;
    size_t least = 3;
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        size_t distance = text_distance(name, subcommands[i].subcommand->name);
        if (!distance)
            return run(subcommands[i].subcommand, words);
        if (distance < least) {
            least = distance;
            nearest = subcommands[i].subcommand->name;
        }
    }
    if (nearest)
        cli_say("unknown subcommand '%s'; did you mean '%s'?", name, nearest);
    else
        cli_say("unknown subcommand '%s'; a compiler's command goes after --, as in "
                "'mlgodb -- %s ...'",
                name, name);
    return EXIT_TROUBLE;
}

static int dispatch(char *const *words)
{
    if (!*words) {
        print_overview(stderr);
        return EXIT_TROUBLE;
    }
    if (strcmp(*words, "help") == 0 && words[1])
        return run_named(words[1], (char *const[]){"--help", NULL});
    if (is_help(*words) || strcmp(*words, "help") == 0) {
        print_overview(stdout);
        return EXIT_FINE;
    }
    if (strcmp(*words, "--version") == 0) {
        puts("mlgodb " PACKAGE_VERSION);
        return EXIT_FINE;
    }
    /* No subcommand is named like a file. */
    return **words == '-' || strpbrk(*words, "./") ? run(&subcommand_debug, words)
                                                   : run_named(*words, words + 1);
}

/* A reader that has gone, such as head, wanted no more. */
static bool finish_output(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    /* Of an earlier failure, the cause is no longer known. */
    const char *cause = fflush(stdout) != 0 ? strerror(errno) : "a write failed";
    if (!ferror(stdout) || (poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP)))
        return true;
    cli_say("cannot write to standard output: %s", cause);
    return false;
}

int main(int argc, char **argv)
{
    cli_start_up();
    int status = dispatch(argc > 0 ? argv + 1 : argv);
    return status == EXIT_FINE && !finish_output() ? EXIT_TROUBLE : status;
}
