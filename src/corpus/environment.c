#include "mlgodb/corpus/environment.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "episode.h"
#include "mlgodb/wire/json.h"

enum {
    /* Each may keep a timeline: a megabyte or so of memory, and a descriptor for the rest. */
    MOST_SNAPSHOTS = 256,
    /* Beyond the corpus's modules, for commands. */
    MOST_COMMANDS = 1024,
};

struct snapshot {
    struct episode *episode; /* NULL in a free slot */
    int64_t index;
    int64_t number;
    uint64_t last_use;
};

/* Where an arena is kept for later episodes. */
struct slot {
    struct arena *arena; /* may be NULL */
    uint64_t last_use;
};

struct environment {
    struct environment_options options;
    struct episode *episode; /* NULL before the first reset */
    struct recording next;   /* of the episode that is about to begin */
    struct preparation *preparation;
    size_t module;      /* that it prepares */
    struct slot *slots; /* one for each module, then those for commands */
    size_t module_count;
    struct snapshot snapshots[MOST_SNAPSHOTS];
    int64_t snapshots_made;
    uint64_t uses;
    /* Only the episode's arena has checkpoints, so one pool bounds the memory. */
    struct checkpoints *checkpoints;
};

struct environment *environment_new(const struct environment_options *options)
{
    struct environment *environment = memory_allocate(1, sizeof *environment);
    environment->options = *options;
    environment->module_count = options->corpus ? corpus_count(options->corpus) : 0;
    environment->slots =
        memory_allocate(environment->module_count + MOST_COMMANDS, sizeof *environment->slots);
    return environment;
}

bool environment_free(struct environment *environment, struct error *error)
{
    if (!environment)
        return true;
    bool stopped = episode_stop(environment->episode, error);
    preparation_free(environment->preparation);
    recording_release(&environment->next);
    checkpoints_free(environment->checkpoints);
    episode_drop(environment->episode);
    for (size_t i = 0; i < MOST_SNAPSHOTS; i++)
        episode_drop(environment->snapshots[i].episode);
    for (size_t i = 0; i < environment->module_count + MOST_COMMANDS; i++)
        arena_drop(environment->slots[i].arena);
    free(environment->slots);
    free(environment);
    return stopped;
}

static bool send_reply(const struct environment *environment, struct buffer *line)
{
    environment->options.reply(environment->options.data, line->data);
    buffer_release(line);
    return true;
}

/* Drops the stopped episode, and readies the checkpoints for one in that arena. Forks cost time and
 * memory, so there are none unless a scout or a restore can use them. */
static void make_way(struct environment *environment, const struct arena *arena)
{
    const struct environment_options *options = &environment->options;
    bool has_snapshot = false;
    for (size_t i = 0; i < MOST_SNAPSHOTS; i++) {
        const struct episode *kept = environment->snapshots[i].episode;
        has_snapshot = has_snapshot || (kept && kept->arena == arena);
    }
    if (!has_snapshot || environment->episode->arena != arena) {
        checkpoints_free(environment->checkpoints);
        environment->checkpoints = NULL;
    }
    if (!environment->checkpoints && !options->no_checkpoints && (has_snapshot || options->sites))
        environment->checkpoints = checkpoints_new(options->loop);
    episode_drop(environment->episode);
}

static bool read_command(const json_t *words, struct strings *command, struct error *error)
{
    for (size_t i = 0; json_is_string(json_array_get(words, i)); i++)
        strings_add(command, json_string_value(json_array_get(words, i)));
    return (command->count && command->count == json_array_size(words)) ||
           FAIL(error, "reset takes a module's name, or a command as a list of strings");
}

/* The one that has that command, or else the one that was used longest ago, emptied. */
static struct slot *slot_for_command(struct environment *environment, const char *name)
{
    struct slot *slots = environment->slots + environment->module_count;
    struct slot *oldest = slots;
    for (size_t i = 0; i < MOST_COMMANDS; i++) {
        if (slots[i].arena && strcmp(slots[i].arena->name, name) == 0)
            return &slots[i];
        if (slots[i].last_use < oldest->last_use)
            oldest = &slots[i];
    }
    arena_drop(oldest->arena);
    oldest->arena = NULL;
    return oldest;
}

static void begin(struct environment *environment, struct slot *slot, const char *name,
                  const struct error *failure)
{
    if (failure || !slot->arena || !arena_serves(slot->arena, &environment->next.command)) {
        arena_drop(slot->arena);
        slot->arena =
            arena_new(&environment->options, name,
                      slot < environment->slots + environment->module_count, &environment->next);
    }
    if (failure) {
        slot->arena->failed = true;
        slot->arena->failure = *failure;
    }
    slot->last_use = ++environment->uses;
    make_way(environment, slot->arena);
    environment->episode = episode_start(slot->arena, environment->checkpoints);
}

/* A module is prepared at every reset, since its command changes with its source's bitcode. */
static void on_prepared(void *data, const struct error *failure)
{
    struct environment *environment = data;
    begin(environment, &environment->slots[environment->module],
          corpus_name(environment->options.corpus, environment->module), failure);
}

static bool reset_to_module(struct environment *environment, const char *name, struct error *error)
{
    const struct corpus *corpus = environment->options.corpus;
    if (!corpus)
        return FAIL(error, "a reset to a module needs --corpus; a command goes in a list");
    if (!corpus_find(corpus, name, &environment->module, error) ||
        !episode_stop(environment->episode, error))
        return false;
    environment->preparation = corpus_prepare(corpus, environment->module, &environment->next,
                                              environment->options.loop, on_prepared, environment);
    return true;
}

static bool reset(struct environment *environment, const json_t *target, struct error *error)
{
    preparation_free(environment->preparation);
    environment->preparation = NULL;
    recording_release(&environment->next);
    recording_copy(&environment->next, environment->options.recording);
    if (json_is_string(target))
        return reset_to_module(environment, json_string_value(target), error);
    if (!read_command(target, &environment->next.command, error) ||
        !episode_stop(environment->episode, error))
        return false;
    struct buffer name = {0};
    strings_quote(&environment->next.command, &name);
    begin(environment, slot_for_command(environment, name.data), name.data, NULL);
    buffer_release(&name);
    return true;
}

static bool check_waiting(const struct environment *environment, struct error *error)
{
    if (!environment->episode)
        return FAIL(error, "no episode has begun; send a reset");
    return environment->episode->waiting || FAIL(error, "the episode is over; send a reset");
}

static bool step(struct environment *environment, const json_t *advice, struct error *error)
{
    return check_waiting(environment, error) && episode_step(environment->episode, advice, error);
}

static bool take_snapshot(struct environment *environment, const json_t *value, struct error *error)
{
    (void)value;
    if (!check_waiting(environment, error))
        return false;
    struct episode *episode = environment->episode;
    struct snapshot *oldest = environment->snapshots;
    for (size_t i = 0; i < MOST_SNAPSHOTS; i++)
        if (environment->snapshots[i].last_use < oldest->last_use)
            oldest = &environment->snapshots[i];
    episode_drop(oldest->episode);
    *oldest = (struct snapshot){.episode = episode_hold(episode),
                                .index = episode->waiting->index,
                                .number = ++environment->snapshots_made,
                                .last_use = ++environment->uses};
    build_keep_checkpoint(episode->build, oldest->index);
    struct buffer line = {0};
    buffer_printf(&line, "{\"snapshot\":%" PRId64 "}", oldest->number);
    return send_reply(environment, &line);
}

static bool restore(struct environment *environment, const json_t *value, struct error *error)
{
    int64_t number = json_integer_value(value);
    if (number < 1 || number > environment->snapshots_made)
        return FAIL(error, "restore takes the number that a snapshot replied");
    for (size_t i = 0; i < MOST_SNAPSHOTS; i++) {
        struct snapshot *snapshot = &environment->snapshots[i];
        if (snapshot->number != number)
            continue;
        snapshot->last_use = ++environment->uses;
        if (!episode_stop(environment->episode, error))
            return false;
        make_way(environment, snapshot->episode->arena);
        environment->episode =
            episode_continue(snapshot->episode, snapshot->index, environment->checkpoints);
        return true;
    }
    return FAIL(error, "snapshot %" PRId64 " is gone: only the %d that were used last are kept",
                number, MOST_SNAPSHOTS);
}

static bool list_modules(struct environment *environment, const json_t *value, struct error *error)
{
    (void)value;
    if (!environment->options.corpus)
        return FAIL(error, "there are no modules without --corpus");
    struct buffer line = {0};
    buffer_append_text(&line, "{\"modules\":[");
    for (size_t i = 0; i < environment->module_count; i++) {
        buffer_append_text(&line, i ? "," : "");
        json_append_string(&line, corpus_name(environment->options.corpus, i));
    }
    buffer_append_text(&line, "]}");
    return send_reply(environment, &line);
}

static bool give_spec(struct environment *environment, const json_t *value, struct error *error)
{
    (void)value;
    const struct timeline *timeline = environment->episode ? environment->episode->timeline : NULL;
    if (!timeline || !timeline_schema_count(timeline))
        return FAIL(error, "the compiler sends the spec with its first decision; "
                           "reset to a module that has one");
    struct buffer line = {0};
    unsigned given = 0;
    buffer_append_text(&line, "{\"spec\":{");
    for (size_t i = 0; i < timeline_schema_count(timeline); i++) {
        const struct schema *schema = timeline_schema(timeline, i);
        if (!(given & ADVISOR_BIT(schema->advisor->kind)))
            buffer_printf(&line, "%s\"%s\":%s", given ? "," : "", schema->advisor->name,
                          schema->header.text);
        given |= ADVISOR_BIT(schema->advisor->kind);
    }
    buffer_append_text(&line, "}}");
    return send_reply(environment, &line);
}

bool environment_request(struct environment *environment, const json_t *request,
                         struct error *error)
{
    static const struct {
        const char *key;
        bool (*carry_out)(struct environment *, const json_t *, struct error *);
    } kinds[] = {{"reset", reset},
                 {"step", step},
                 {"snapshot", take_snapshot},
                 {"restore", restore},
                 {"modules", list_modules},
                 {"spec", give_spec}};
    /* A reset or a step may carry any other keys. */
    bool clashes = json_object_get(request, "reset") && json_object_get(request, "step");
    for (size_t i = 0; !clashes && i < COUNT_OF(kinds); i++) {
        const json_t *value = json_object_get(request, kinds[i].key);
        if (value)
            return kinds[i].carry_out(environment, value, error);
    }
    return FAIL(error, "a request is {\"reset\":MODULE}, {\"reset\":[ARGV...]}, {\"step\":ADVICE}, "
                       "{\"snapshot\":true}, {\"restore\":NUMBER}, {\"modules\":true} or "
                       "{\"spec\":true}");
}
