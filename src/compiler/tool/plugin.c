#include "plugin_private.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

#define SOURCE "mlgodb-plugin.cpp"

bool plugin_serves(const struct tool *tool, enum advisor_stage stage, struct error *error)
{
    bool inlines = stage == STAGE_INLINER;
    const char *name = inlines ? "inliner" : "register allocator";
    int first = inlines ? PLUGIN_FIRST_FOR_INLINER : PLUGIN_FIRST_FOR_ALLOCATOR;
    unsigned advisors = advisors_at(stage);
    if (tool->kind == TOOL_RUSTC)
        return FAIL(error,
                    "rustc comes without the headers of its LLVM; compile the output of "
                    "--emit=llvm-bc with %s",
                    inlines ? "opt" : "llc");
    if (!(tool_kind_advisors(tool->kind) & advisors))
        return FAIL(error, "%s runs no %s; use %s", tool_kind_name(tool->kind), name,
                    inlines ? "opt" : "llc");
    if (!tool->direct)
        return FAIL(error, "%s is a wrapper or a script; name the compiler itself", tool->path);
    if (tool->major && tool->major < first)
        return FAIL(
            error, "LLVM %d lacks the interfaces that the plugin needs for the %s; use %d or later",
            tool->major, name, first);
    if ((tool->channels & advisors) != advisors)
        return FAIL(error, "%s lacks the channels of the %s", tool->path, name);
    if (!tool->preloads)
        return FAIL(error,
                    "%s is statically linked, or has another word size; use one that links to "
                    "libLLVM",
                    tool->path);
    return true;
}

/* The reason is that of the stage which asks less of a tool, if it has that one. */
static bool tool_can_have_plugin(const struct tool *tool, struct error *error)
{
    bool inlines = tool_kind_advisors(tool->kind) & advisors_at(STAGE_INLINER);
    return plugin_serves(tool, STAGE_ALLOCATOR, error) ||
           (inlines && plugin_serves(tool, STAGE_INLINER, error));
}

/* All that can be known without a process. */
static bool locate(struct plugin_work *work, struct error *error)
{
    const struct tool *tool = work->tool;
    if (!tool_can_have_plugin(tool, error))
        return false;
    if (!(work->llvm_config = tool_find_beside(tool->real_path, "llvm-config")))
        return FAIL(error, "there is no llvm-config beside %s; install llvm-%d-dev",
                    tool->real_path, tool->major);
    if (!(work->source = path_find_own(SOURCE, "../share/mlgodb", PKGDATADIR)))
        return FAIL(error,
                    SOURCE " is neither beside mlgodb nor in " PKGDATADIR "; install mlgodb again");
    return digest_file(work->source, &work->source_digest, error) && plugin_cache_find(work, error);
}

static void release_work(struct plugin_work *work)
{
    free(work->llvm_config);
    free(work->source);
    free(work->cache);
    strings_release(&work->environment);
    scratch_release(&work->scratch);
    free(work->header);
    strings_release(&work->flags);
    free(work->library);
}

/* A reason may quote a program, and has to stay one line. */
static struct plugin unavailable(const struct error *error)
{
    struct buffer reason = {0};
    text_append_safe(&reason, error->message);
    return (struct plugin){.state = PLUGIN_UNAVAILABLE, .reason = buffer_take(&reason)};
}

static struct plugin look(struct plugin_work *work, bool with_failures)
{
    struct error error;
    return locate(work, &error) ? plugin_cache_look(work, with_failures) : unavailable(&error);
}

struct plugin plugin_query(const struct tool *tool)
{
    struct plugin_work work = {.tool = tool};
    struct plugin plugin = look(&work, true);
    release_work(&work);
    return plugin;
}

static void announce_once(void *data)
{
    struct plugin_request *request = data;
    if (request->announce)
        request->announce(request->data);
    request->announce = NULL;
}

static bool start_work(struct plugin_work *work, const struct tool_place *place,
                       struct error *error)
{
    work->may_pass = !scratch_make(&work->scratch, error);
    if (work->may_pass)
        return false;
    work->folder = place ? place->folder : NULL;
    for (size_t i = 0; place && place->environment && i < place->environment->count; i++)
        if (text_starts_with(place->environment->items[i], "LD_LIBRARY_PATH"))
            strings_add(&work->environment, place->environment->items[i]);
    /* The result is shared by every command, so one command's edits must not reach it. */
    strings_split(&work->environment,
                  CACHE_OFF " CCC_OVERRIDE_OPTIONS LLD_REPRODUCE " PLUGIN_REQUEST_VARIABLE, NULL);
    strings_add_format(&work->environment, "TMPDIR=%s", work->scratch.path);
    return true;
}

static struct plugin make(struct plugin_work *work, struct plugin_request *request)
{
    struct error error;
    plugin_cache_prune(work);
    bool made = start_work(work, request->place, &error) && plugin_prepare(work, &error);
    if (made && !plugin_cache_has_library(work->library)) {
        announce_once(request);
        made = plugin_build(work, &error);
    }
    if (made && plugin_check(work, &error) && plugin_cache_trust(work, &error))
        return plugin_cache_look(work, false);
    struct plugin plugin = unavailable(&error);
    if (!work->may_pass)
        plugin_cache_fail(work, plugin.reason);
    return plugin;
}

static struct plugin make_in_turn(struct plugin_work *work, struct plugin_request request)
{
    struct error error;
    int lock = plugin_cache_lock(work, announce_once, &request, &error);
    if (lock < 0)
        return unavailable(&error);
    /* Whoever had the lock before may have done it all. */
    struct plugin plugin = plugin_cache_look(work, !request.retry);
    if (plugin.state == PLUGIN_UNTRIED) {
        plugin_release(&plugin);
        plugin = make(work, &request);
    }
    file_close(&lock);
    return plugin;
}

struct plugin plugin_ensure(const struct plugin_request *request)
{
    struct plugin_work work = {.tool = request->tool};
    struct plugin plugin = look(&work, !request->retry);
    if (plugin.state == PLUGIN_UNTRIED) {
        plugin_release(&plugin);
        plugin = make_in_turn(&work, *request);
    }
    release_work(&work);
    return plugin;
}

void plugin_release(struct plugin *plugin)
{
    free(plugin->path);
    free(plugin->reason);
    *plugin = (struct plugin){.state = PLUGIN_UNAVAILABLE};
}

void plugin_add_option(enum tool_kind kind, const char *path, struct strings *words)
{
    /* Under -disable-llvm-passes, clang loads no pass plugin. */
    if (kind == TOOL_CLANG || kind == TOOL_LLC) {
        strings_add(words, "-load");
        strings_add(words, path);
    }
    if (kind != TOOL_LLC)
        strings_add_format(words, kind == TOOL_CLANG ? "-fpass-plugin=%s" : "--load-pass-plugin=%s",
                           path);
}
