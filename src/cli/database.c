#include "database.h"

#include <stdlib.h>

#include "linked.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

#define DATABASE "compile_commands.json"
#define HOW_TO_MAKE "cmake -DCMAKE_EXPORT_COMPILE_COMMANDS=ON or 'bear -- make' writes one"

const struct option_spec option_database = {.name = "build-path",
                                            .letter = 'p',
                                            .type = OPTION_TEXT,
                                            .value = "BUILD",
                                            .help = "take FILE's command from BUILD/" DATABASE};

/* The caller frees the path. */
static char *find_in(const char *place)
{
    char *path = folder_exists(place) ? path_join(place, DATABASE) : string_copy(place);
    if (file_exists(path))
        return path;
    free(path);
    return NULL;
}

static bool look_up(const struct arguments *arguments, const char *path,
                    struct recording *recording, struct error *error)
{
    struct corpus *corpus = cli_corpus(arguments, path, error);
    struct strings others = {0};
    size_t module = 0;
    bool found = corpus &&
                 (corpus_find_source(corpus, arguments->source, &module, &others, error) ||
                  FAIL_PREFIX(error, "%s", path)) &&
                 cli_prepare_module(corpus, module, recording, error) &&
                 linked_join_corpus(arguments, corpus, module, recording, error);
    if (found && others.count && !arguments_have(arguments, "quiet"))
        cli_say("%s is compiled in %zu ways; this is the first, and '%s' names the next",
                arguments->source, others.count + 1, others.items[0]);
    strings_release(&others);
    corpus_free(corpus);
    return found;
}

static bool look_nearby(const struct arguments *arguments, struct recording *recording,
                        struct error *error)
{
    static const char *const paths[] = {DATABASE, "build/" DATABASE};
    error_set(error,
              "there is no " DATABASE " in . or build to give the command for '%s'; " HOW_TO_MAKE
              ". Name its folder with -p, or put the compiler's command after --",
              arguments->source);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (file_exists(paths[i]) && look_up(arguments, paths[i], recording, error))
            return true;
    return false;
}

bool database_command(const struct arguments *arguments, struct recording *recording,
                      struct error *error)
{
    const char *build = arguments_text(arguments, "build-path");
    if (text_ends_with(arguments->source, ".trace"))
        return FAIL(error, "'mlgodb replay %s' opens a trace", arguments->source);
    if (!build)
        return look_nearby(arguments, recording, error);
    /* clang's tools also take -p=BUILD. */
    build += *build == '=';
    char *path = find_in(build);
    bool found = path ? look_up(arguments, path, recording, error)
                      : FAIL(error, "there is no " DATABASE " in %s; " HOW_TO_MAKE, build);
    free(path);
    return found;
}

void database_format_origin(const struct arguments *arguments, struct buffer *out)
{
    static const struct option_spec *const specs[] = {DATABASE_OPTIONS};
    struct strings words = {0};
    for (size_t i = 0; arguments->source && i < arguments->option_count; i++)
        for (size_t j = 0; j < COUNT_OF(specs); j++)
            if (arguments->options[i].spec == specs[j])
                strings_add_format(&words, "--%s=%s", specs[j]->name, arguments->options[i].value);
    strings_add(&words, arguments->source ? arguments->source : "--");
    strings_add_all(&words, &arguments->command);
    strings_quote(&words, out);
    strings_release(&words);
}
