#include "linked.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/cli/common.h"
#include "mlgodb/corpus/corpus_run.h"
#include "mlgodb/corpus/out_folder.h"
#include "mlgodb/corpus/program.h"
#include "progress.h"

enum {
    COMMANDS_SHOWN = 3
};

/* The wait for some work, which a signal ends. */
struct wait {
    struct program_work work;
    struct progress_line line;
    size_t announced;
    int signal_number;
    sigset_t blocked; /* by the caller's own loop, which must go on catching them */
};

static bool go_on(void *data, const char *doing, size_t done, size_t total)
{
    struct wait *wait = data;
    progress_show(&wait->line, (double)done / (double)total, "%zu of %zu %s", done, total, doing);
    wait->signal_number = cli_take_signal(wait->work.loop);
    return !wait->signal_number;
}

static void announce(void *data, const struct recording *recording)
{
    struct wait *wait = data;
    if (wait->announced++ > COMMANDS_SHOWN)
        return;
    progress_end(&wait->line);
    if (wait->announced <= COMMANDS_SHOWN)
        cli_announce(recording);
    else
        cli_say("and so on, once for each object that is not yet kept");
}

static void wait_start(struct wait *wait, const struct arguments *arguments)
{
    sigset_t blocked;
    sigprocmask(SIG_SETMASK, NULL, &blocked);
    *wait = (struct wait){.blocked = blocked,
                          .work = {.loop = cli_loop(),
                                   .jobs = (size_t)arguments_count(arguments, "jobs", 0),
                                   .timeout = arguments_number(arguments, "timeout", 0),
                                   .go_on = go_on,
                                   .announce = announce,
                                   .data = wait}};
}

static void wait_end(struct wait *wait)
{
    progress_end(&wait->line);
    loop_free(wait->work.loop);
    sigprocmask(SIG_SETMASK, &wait->blocked, NULL);
}

bool linked_take_option(const struct arguments *arguments, struct link_recipe *link,
                        struct error *error)
{
    const char *command = arguments_text(arguments, "link");
    if (!command)
        return true;
    if (!command[strspn(command, " \t\n")])
        return FAIL(error, "--link needs a command, such as 'clang -Wl,--gc-sections'");
    free(link->command);
    free(link->folder);
    link->command = string_copy(command);
    link->folder = path_absolute(".");
    return true;
}

void linked_say_if_alone(const struct link_recipe *link)
{
    if (link->command && !link->objects.count)
        cli_say("no other module's object is known, so this one is linked with only what --link "
                "names; -p BUILD FILE, or a trace from 'corpus --out', brings the others");
}

/* Unlike an option, it is not a command that the user has just typed. */
static void say_if_inherited(const struct arguments *arguments, const struct link_recipe *link)
{
    if (!arguments_have(arguments, "link"))
        cli_say("linking as the results were: %s", link->command);
}

static bool build_objects(const struct arguments *arguments, const struct results *results,
                          enum kept_object kind, const char *own, struct error *error)
{
    struct wait wait;
    wait_start(&wait, arguments);
    bool built = program_build(results, kind, own, &wait.work, error);
    wait_end(&wait);
    return built;
}

static void warn_if_stale(const struct results *results)
{
    struct error first;
    size_t stale = program_find_stale(results, &first);
    if (stale)
        cli_say("warning: the kept objects of %zu of %zu modules are stale, until the results are "
                "made again: %s",
                stale, results->count, first.message);
}

static bool check_whole(const char *folder, const struct results *results, size_t total,
                        struct error *error)
{
    return results->count >= total ||
           FAIL(error,
                "a link needs every module, and %s has %zu of %zu; finish the run, or join its "
                "shards with 'mlgodb corpus --merge --out'",
                folder, results->count, total);
}

bool linked_join_folder(const struct arguments *arguments, const char *trace, bool inherit,
                        struct link_recipe *link, struct error *error)
{
    struct results results = {0};
    size_t total = 0;
    const char *module = NULL;
    char *folder =
        link->command || inherit ? out_folder_find(trace, &results, &total, &module) : NULL;
    if (folder && !link->command)
        link_copy(link, &results.link);
    bool joined = true;
    if (folder && link->command) {
        joined = check_whole(folder, &results, total, error) &&
                 build_objects(arguments, &results, KEPT_PLAIN, module, error);
        strings_release(&link->objects);
        program_list(&results, KEPT_PLAIN, module, &link->objects, NULL);
        if (joined)
            warn_if_stale(&results);
    }
    linked_say_if_alone(link);
    results_release(&results);
    free(folder);
    return joined;
}

bool cli_folder_links(const struct arguments *arguments, const char *folder,
                      struct link_recipe *plain, struct link_recipe *advised,
                      struct strings *modules, struct error *error)
{
    struct results results = {0};
    size_t total = 0;
    bool made = out_folder_read(folder, &results, &total, error);
    if (arguments_have(arguments, "score") || arguments_have(arguments, "objective"))
        link_release(&results.link);
    made = made && linked_take_option(arguments, &results.link, error);
    if (made && results.link.command) {
        say_if_inherited(arguments, &results.link);
        made = check_whole(folder, &results, total, error) &&
               build_objects(arguments, &results, KEPT_ADVISED, NULL, error) &&
               build_objects(arguments, &results, KEPT_PLAIN, NULL, error);
    }
    if (made && results.link.command) {
        warn_if_stale(&results);
        link_copy(plain, &results.link);
        link_copy(advised, &results.link);
        program_list(&results, KEPT_PLAIN, NULL, &plain->objects, modules);
        program_list(&results, KEPT_ADVISED, NULL, &advised->objects, NULL);
    }
    results_release(&results);
    return made;
}

static bool follow_corpus(struct wait *wait, const struct corpus_run *run, struct error *error)
{
    struct corpus_progress progress = corpus_run_progress(run);
    for (; !progress.finished; progress = corpus_run_progress(run)) {
        if (!go_on(wait, "objects", progress.done, progress.total))
            return FAIL(error, "interrupted");
        loop_once(wait->work.loop, -1);
    }
    progress_end(&wait->line);
    return !progress.trouble || FAIL(error, "%s", progress.trouble);
}

/* A corpus run under the default policy keeps the objects, and knows when they are stale. */
bool linked_join_corpus(const struct arguments *arguments, const struct corpus *corpus,
                        size_t module, struct recording *recording, struct error *error)
{
    if (!recording->link.command)
        return true;
    char *cache = folder_for_user_anywhere("XDG_CACHE_HOME", ".cache", NULL, error);
    if (!cache)
        return false;
    char *folder = string_format("%s/objects/%s", cache, corpus_identity(corpus).text);
    struct recording shared = {.advisors =
                                   ADVISOR_BIT(advisors_first(advisors_at(STAGE_INLINER))->kind)};
    strings_add_all(&shared.launcher, &recording->launcher);
    link_copy(&shared.link, &recording->link);
    struct wait wait;
    wait_start(&wait, arguments);
    struct corpus_run_options options = {.loop = wait.work.loop,
                                         .corpus = corpus,
                                         .recording = &shared,
                                         .policies = policy_source_default,
                                         .out = folder,
                                         .shard = 1,
                                         .shards = 1,
                                         .jobs = wait.work.jobs,
                                         .timeout = wait.work.timeout};
    const char *own = module == SIZE_MAX ? NULL : corpus_name(corpus, module);
    struct corpus_run *run = corpus_run_start(&options, error);
    bool joined = run && follow_corpus(&wait, run, error) &&
                  program_build(corpus_run_results(run), KEPT_PLAIN, own, &wait.work, error);
    if (joined)
        program_list(corpus_run_results(run), KEPT_PLAIN, own, &recording->link.objects, NULL);
    corpus_run_free(run);
    wait_end(&wait);
    recording_release(&shared);
    free(folder);
    free(cache);
    return joined || FAIL_PREFIX(error, "--link");
}

int linked_measure(const struct arguments *arguments, struct results *results, size_t top,
                   const char *out)
{
    if (!results->link.command)
        return EXIT_FINE;
    say_if_inherited(arguments, &results->link);
    struct error error;
    struct wait wait;
    wait_start(&wait, arguments);
    bool measured = program_measure(results, top, &wait.work, &error) &&
                    (!out || out_folder_keep_link(out, results, &error));
    wait_end(&wait);
    if (measured)
        return EXIT_FINE;
    /* Modules that failed have their own status. */
    bool lacks_module = results_totals(results).measured < results->count;
    return cli_fail(wait.signal_number ? 128 + wait.signal_number
                    : lacks_module     ? EXIT_FINDING
                                       : EXIT_TROUBLE,
                    &error);
}
