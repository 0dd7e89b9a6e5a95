#include "mlgodb/cli/subcommand.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/text.h"

static const struct option_spec *find_long(const struct subcommand *subcommand, const char *word,
                                           struct error *error)
{
    word += word[1] == '-' ? 2 : 1;
    char *name = string_copy_part(word, strcspn(word, "="));
    const struct option_spec *nearest = NULL;
    size_t least = 3;
    for (const struct option_spec *const *spec = subcommand->options; spec && *spec; spec++) {
        size_t distance = text_distance(name, (*spec)->name);
        if (distance < least) {
            least = distance;
            nearest = *spec;
        }
    }
    if (!nearest)
        error_set(error, "unknown option --%s", name);
    else if (least)
        error_set(error, "unknown option --%s; did you mean --%s?", name, nearest->name);
    free(name);
    return least ? NULL : nearest;
}

static const struct option_spec *find_short(const struct subcommand *subcommand, const char *word,
                                            struct error *error)
{
    for (const struct option_spec *const *spec = subcommand->options; spec && *spec; spec++)
        if ((*spec)->letter == word[1])
            return *spec;
    error_set(error, "unknown option %s%s", word,
              subcommand->command == COMMAND_NONE ? "" : "; put the compiler's command after --");
    return NULL;
}

static bool is_on(const char *value)
{
    return !strcmp(value, "on") || !strcmp(value, "yes") || !strcmp(value, "1");
}

static bool is_off(const char *value)
{
    return !strcmp(value, "off") || !strcmp(value, "no") || !strcmp(value, "0");
}

static bool takes_next_word(const struct option_spec *spec, const char *next)
{
    if (!next || spec->type == OPTION_FLAG)
        return false;
    return spec->type == OPTION_SWITCH ? is_on(next) || is_off(next) : strcmp(next, "--") != 0;
}

static bool check_value(const struct option_spec *spec, const char *value, struct error *error)
{
    int64_t count = 0;
    double number = 0;
    if (spec->type == OPTION_FLAG)
        return !value || FAIL(error, "--%s takes no value", spec->name);
    if (spec->type == OPTION_SWITCH)
        return !value || is_on(value) || is_off(value) ||
               FAIL(error, "--%s takes on or off, not '%s'", spec->name, value);
    if (!value)
        return FAIL(error, "--%s needs a value: %s", spec->name, spec->value);
    if (spec->type == OPTION_COUNT && (!text_parse_integer(value, &count) || count < 1))
        return FAIL(error, "--%s needs a whole number from 1 up, not '%s'", spec->name, value);
    if (spec->type == OPTION_NUMBER &&
        (!text_parse_real(value, &number) || !isfinite(number) || number < 0))
        return FAIL(error, "--%s needs a number from 0 up, not '%s'", spec->name, value);
    return true;
}

/* Reads the option at `*words`, and leaves that on the option's last word. */
static bool read_option(struct arguments *arguments, char *const **words, struct error *error)
{
    const char *word = **words;
    /* As in gdb, one dash will do for -ex and -batch. */
    bool is_long = word[1] == '-' || (word[2] && find_long(arguments->subcommand, word, NULL));
    const struct option_spec *spec =
        (is_long ? find_long : find_short)(arguments->subcommand, word, error);
    if (!spec)
        return false;
    const char *value = NULL;
    if (is_long && strchr(word, '='))
        value = strchr(word, '=') + 1;
    else if (!is_long && word[2])
        value = word + 2;
    else if (takes_next_word(spec, (*words)[1]))
        value = *++*words;
    arguments->options =
        memory_resize(arguments->options, arguments->option_count + 1, sizeof *arguments->options);
    arguments->options[arguments->option_count++] =
        (struct given_option){.spec = spec, .value = value};
    return check_value(spec, value, error);
}

/* The last operand stands for the command, if it is not one of the subcommand's own. */
static bool take_source(struct arguments *arguments, struct error *error)
{
    struct strings *operands = &arguments->operands;
    bool has_other = arguments->command.count || arguments_have(arguments, "corpus") ||
                     arguments_have(arguments, "channel");
    if (!has_other && operands->count > arguments->subcommand->least_operands &&
        find_long(arguments->subcommand, "--build-path", NULL)) {
        arguments->source = string_copy(operands->items[operands->count - 1]);
        strings_remove(operands, operands->count - 1);
    }
    if (arguments->source || !arguments_have(arguments, "build-path"))
        return true;
    return FAIL(error, has_other ? "-p takes a source file in place of a command"
                                 : "-p needs a source file too, as in '-p build src/main.c'");
}

static bool check_operands(const struct arguments *arguments, struct error *error)
{
    const struct subcommand *subcommand = arguments->subcommand;
    if (arguments->operands.count > subcommand->most_operands)
        return FAIL(error, "unexpected argument '%s'%s",
                    arguments->operands.items[subcommand->most_operands],
                    subcommand->command == COMMAND_NONE ? ""
                                                        : "; put the compiler's command after --");
    if (arguments->operands.count < subcommand->least_operands)
        return FAIL(error, "an argument is missing");
    if (subcommand->command == COMMAND_REQUIRED && !arguments->command.count && !arguments->source)
        return FAIL(error, "the compiler's command is missing; put it after --");
    return true;
}

bool arguments_parse(struct arguments *arguments, const struct subcommand *subcommand,
                     char *const *words, struct error *error)
{
    *arguments = (struct arguments){.subcommand = subcommand};
    for (; *words && strcmp(*words, "--") != 0; words++) {
        if (**words != '-' || !(*words)[1])
            strings_add(&arguments->operands, *words);
        else if (!read_option(arguments, &words, error))
            return false;
    }
    struct strings *rest =
        subcommand->command == COMMAND_NONE ? &arguments->operands : &arguments->command;
    if (*words)
        while (*++words)
            strings_add(rest, *words);
    return take_source(arguments, error) && check_operands(arguments, error);
}

void arguments_release(struct arguments *arguments)
{
    free(arguments->options);
    free(arguments->source);
    strings_release(&arguments->operands);
    strings_release(&arguments->command);
}

static const struct given_option *find_last(const struct arguments *arguments, const char *name)
{
    for (size_t i = arguments->option_count; i > 0; i--)
        if (strcmp(arguments->options[i - 1].spec->name, name) == 0)
            return &arguments->options[i - 1];
    return NULL;
}

bool arguments_have(const struct arguments *arguments, const char *name)
{
    return find_last(arguments, name) != NULL;
}

const char *arguments_text(const struct arguments *arguments, const char *name)
{
    const struct given_option *given = find_last(arguments, name);
    return given ? given->value : NULL;
}

bool arguments_switch(const struct arguments *arguments, const char *name, bool fallback)
{
    const struct given_option *given = find_last(arguments, name);
    return given ? !given->value || is_on(given->value) : fallback;
}

int64_t arguments_count(const struct arguments *arguments, const char *name, int64_t fallback)
{
    const char *text = arguments_text(arguments, name);
    int64_t count = 0;
    return text && text_parse_integer(text, &count) ? count : fallback;
}

double arguments_number(const struct arguments *arguments, const char *name, double fallback)
{
    const char *text = arguments_text(arguments, name);
    double number = 0;
    return text && text_parse_real(text, &number) ? number : fallback;
}

void arguments_all(const struct arguments *arguments, const char *name, struct strings *values)
{
    for (size_t i = 0; i < arguments->option_count; i++)
        if (strcmp(arguments->options[i].spec->name, name) == 0)
            strings_add(values, arguments->options[i].value);
}
