#include "mlgodb/cli/corpus_options.h"

#include <string.h>

#include "linked.h"
#include "mlgodb/cli/common.h"

const struct option_spec option_corpus = {
    .name = "corpus", .type = OPTION_TEXT, .value = "PATH", .help = "take modules from a corpus"};
const struct option_spec option_compiler = {
    .name = "compiler",
    .type = OPTION_TEXT,
    .value = "PATH",
    .help = "the clang for a database or a corpus (default: its own, or the newest)"};
const struct option_spec option_flags = {.name = "flags",
                                         .type = OPTION_TEXT,
                                         .value = "FLAGS",
                                         .help = "use these in place of each module's own"};
const struct option_spec option_add_flag = {.name = "add-flag",
                                            .type = OPTION_TEXT,
                                            .value = "FLAG",
                                            .help = "add a flag to each module's command"};
const struct option_spec option_delete_flag = {
    .name = "delete-flag",
    .type = OPTION_TEXT,
    .value = "PREFIX",
    .help = "delete the flags that start so, with their values"};
const struct option_spec option_replace_flag = {.name = "replace-flag",
                                                .type = OPTION_TEXT,
                                                .value = "FLAG=VALUE",
                                                .help = "give a flag another value"};

static bool check_edits(const struct flag_edits *edits, struct error *error)
{
    if (strings_contain(&edits->deleted, ""))
        return FAIL(error, "--delete-flag needs the start of a flag");
    for (size_t i = 0; i < edits->replaced.count; i++) {
        const char *edit = edits->replaced.items[i];
        if (*edit == '=' || !strchr(edit, '='))
            return FAIL(error, "--replace-flag needs FLAG=VALUE, not '%s'", edit);
    }
    return true;
}

struct corpus *cli_corpus(const struct arguments *arguments, const char *path, struct error *error)
{
    struct corpus_options options = {.compiler = arguments_text(arguments, "compiler"),
                                     .timeout = arguments_number(arguments, "timeout", 0)};
    arguments_all(arguments, "add-flag", &options.edits.added);
    arguments_all(arguments, "delete-flag", &options.edits.deleted);
    arguments_all(arguments, "replace-flag", &options.edits.replaced);
    const char *flags = arguments_text(arguments, "flags");
    bool valid =
        check_edits(&options.edits, error) &&
        (!flags || strings_split(&options.override, flags, error) || FAIL_PREFIX(error, "--flags"));
    struct corpus *corpus = valid ? corpus_open(path, &options, error) : NULL;
    strings_release(&options.override);
    flag_edits_release(&options.edits);
    return corpus;
}

struct wait {
    bool over;
    bool failed;
    struct error failure;
};

static void on_prepared(void *data, const struct error *failure)
{
    struct wait *wait = data;
    wait->over = true;
    wait->failed = failure != NULL;
    if (failure)
        wait->failure = *failure;
}

bool cli_prepare_module(const struct corpus *corpus, size_t module, struct recording *recording,
                        struct error *error)
{
    struct loop *loop = loop_new();
    struct wait wait = {0};
    struct preparation *preparation =
        corpus_prepare(corpus, module, recording, loop, on_prepared, &wait);
    while (!wait.over)
        loop_once(loop, -1);
    preparation_free(preparation);
    loop_free(loop);
    return !wait.failed || FAIL(error, "%s: %s", corpus_name(corpus, module), wait.failure.message);
}

bool cli_corpus_module(const struct arguments *arguments, const char *name,
                       struct recording *recording, struct error *error)
{
    struct corpus *corpus = cli_corpus(arguments, arguments_text(arguments, "corpus"), error);
    size_t module = 0;
    bool prepared = corpus && corpus_find(corpus, name, &module, error) &&
                    cli_prepare_module(corpus, module, recording, error) &&
                    linked_join_corpus(arguments, corpus, module, recording, error);
    corpus_free(corpus);
    return prepared;
}

static struct policies *make_policies(const void *arguments, struct loop *loop, unsigned advisors,
                                      struct error *error)
{
    return cli_policies(arguments, loop, advisors, error);
}

struct policy_source cli_policy_source(const struct arguments *arguments)
{
    return (struct policy_source){.make = make_policies, .data = arguments};
}
