#include "collection.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/corpus/out_folder.h"
#include "mlgodb/trace/branch_names.h"
#include "mlgodb/wire/json.h"

enum {
    MOST_NAMED = 8
};

/* The members whose features are alike. */
struct shape {
    const struct schema *schema; /* the collection's */
    const struct member *last;
    size_t count;
    struct buffer names;
};

struct shapes {
    struct names keys;
    struct shape *items;
};

/* Leaving out */

static void leave_out(struct collection *collection, struct member *member, const char *reason)
{
    member->problem = string_copy(reason);
    member->decisions = 0;
    collection->left_out++;
    cli_say("warning: %s%s%s is left out: %s", collection->label ? collection->label : "",
            collection->label ? ": " : "", member->name, reason);
}

bool member_leave_out(struct collection *collection, struct member *member,
                      const struct error *reason)
{
    if (collection->several) {
        leave_out(collection, member, reason->message);
        collection->troubled = true;
    }
    return collection->several;
}

bool collection_check_any(const struct collection *collection, struct error *error)
{
    return collection->left_out < collection->count || FAIL(error, "every module is left out");
}

/* Listing */

/* It takes over the name. */
static struct member *add_member(struct collection *collection, char *name, const char *path)
{
    collection->members = memory_grow(collection->members, &collection->capacity,
                                      collection->count + 1, sizeof *collection->members);
    struct member *member = &collection->members[collection->count++];
    *member = (struct member){.name = name, .path = string_copy(path)};
    return member;
}

static void add_result(struct collection *collection, const char *prefix,
                       const struct module_result *result)
{
    struct member *member =
        add_member(collection,
                   prefix ? string_format("%s%s%s", prefix, text_ends_with(prefix, "/") ? "" : "/",
                                          result->name)
                          : string_copy(result->name),
                   result->trace);
    member->in_folder = true;
    if (result->failure) {
        char *reason =
            string_format("it failed: %.*s", (int)strcspn(result->failure, "\n"), result->failure);
        leave_out(collection, member, reason);
        free(reason);
    } else if (!result->trace) {
        member_leave_out(collection, member,
                         result->home
                             ? &(struct error){"its trace is missing"}
                             : &(struct error){"it is unfinished, or its result is damaged"});
    }
}

static int compare_names(const void *left, const void *right)
{
    return strcmp(((const struct module_result *)left)->name,
                  ((const struct module_result *)right)->name);
}

static bool add_folder(struct collection *collection, const char *path, bool alone,
                       struct error *error)
{
    struct results results = {0};
    size_t total = 0;
    bool read = out_folder_read(path, &results, &total, error);
    for (size_t i = 0; i < results.unfinished.count; i++)
        results_add(&results,
                    &(struct module_result){.name = string_copy(results.unfinished.items[i])});
    if (read)
        qsort(results.items, results.count, sizeof *results.items, compare_names);
    size_t before = collection->count;
    for (size_t i = 0; read && i < results.count; i++)
        if (i == 0 || compare_names(&results.items[i - 1], &results.items[i]) != 0)
            add_result(collection, alone ? NULL : path, &results.items[i]);
    if (read && collection->count - before < total)
        cli_say(
            "warning: %s holds only %zu of its corpus's %zu modules; other shards have the rest",
            path, collection->count - before, total);
    results_release(&results);
    return read;
}

/* Opening */

bool collection_select_branch(struct timeline *timeline, const char *name, struct error *error)
{
    int number = timeline_current_branch(timeline);
    if (name && !branch_find(timeline, name, &number, error))
        return FAIL_PREFIX(error, "--branch");
    timeline_select_branch(timeline, number);
    return true;
}

static struct timeline *open_whole(const struct collection *collection, const struct member *member,
                                   struct error *error)
{
    struct timeline *timeline =
        (member->in_folder ? out_trace_open : timeline_open)(member->path, error);
    if (!timeline)
        return NULL;
    if (timeline_is_damaged(timeline))
        error_set(error, "%s", timeline_warning(timeline));
    else if (collection_select_branch(timeline, collection->branch, error))
        return timeline;
    timeline_close(timeline, NULL);
    return NULL;
}

struct timeline *member_open(struct collection *collection, struct member *member)
{
    if (member->problem || member->kept)
        return member->problem ? NULL : member->kept;
    struct error error;
    struct timeline *timeline = open_whole(collection, member, &error);
    if (!timeline)
        member_leave_out(collection, member, &error);
    return timeline;
}

void member_close(const struct member *member, struct timeline *timeline)
{
    if (timeline != member->kept)
        timeline_close(timeline, NULL);
}

/* Shapes */

static void add_to_list(struct buffer *list, size_t before, const char *name)
{
    if (before < MOST_NAMED)
        buffer_printf(list, "%s%s", before ? ", " : "", name);
}

static void end_list(struct buffer *list, size_t count)
{
    if (count > MOST_NAMED)
        buffer_printf(list, " and %zu more", count - MOST_NAMED);
}

/* A log and a trace of one compiler differ in their headers, but not in this. */
static void add_shape(struct shapes *shapes, const struct schema *schema,
                      const struct member *member)
{
    struct buffer key = {0};
    buffer_append_text(&key, schema->advisor->name);
    for (size_t i = 0; i < schema->feature_count; i++) {
        const struct tensor_spec *spec = &schema->header.features[i];
        buffer_printf(&key, "%s %d %zu", spec->json_key, spec->type, spec->count);
    }
    struct shape *shape = NAMES_ENTRY(&shapes->keys, shapes->items, key.data, key.length);
    if (shape->last != member)
        add_to_list(&shape->names, shape->count++, member->name);
    shape->last = member;
    shape->schema = schema;
    buffer_release(&key);
}

/* Lists the features of `one` that `other` lacks, or else those that it has in another shape. */
static void append_changes(struct buffer *out, const char *title, const struct schema *one,
                           const struct schema *other, bool reshaped)
{
    struct buffer list = {0};
    size_t count = 0;
    for (size_t i = 0; i < one->feature_count; i++) {
        const struct tensor_spec *spec = &one->header.features[i];
        const struct tensor_spec *peer = header_find(&other->header, spec->name);
        if (reshaped ? peer && (peer->type != spec->type || peer->count != spec->count) : !peer)
            add_to_list(&list, count++, spec->name);
    }
    end_list(&list, count);
    if (count > 0)
        buffer_printf(out, "; %s: %s", title, list.data);
    buffer_release(&list);
}

static void report_shapes(const struct collection *collection, struct shapes *shapes)
{
    const struct shape *usual[ADVISOR_KINDS] = {0};
    for (size_t i = 0; i < shapes->keys.count; i++) {
        const struct shape **best = &usual[shapes->items[i].schema->advisor->kind];
        if (!*best || shapes->items[i].count > (*best)->count)
            *best = &shapes->items[i];
    }
    for (size_t i = 0; i < shapes->keys.count; i++) {
        struct shape *shape = &shapes->items[i];
        const struct shape *most = usual[shape->schema->advisor->kind];
        struct buffer changes = {0};
        append_changes(&changes, "missing", most->schema, shape->schema, false);
        append_changes(&changes, "added", shape->schema, most->schema, false);
        append_changes(&changes, "reshaped", shape->schema, most->schema, true);
        end_list(&shape->names, shape->count);
        if (changes.length > 0)
            cli_say("warning: %s%sthe %s features of %s are not those of %s%s",
                    collection->label ? collection->label : "", collection->label ? ": " : "",
                    shape->schema->advisor->name, shape->names.data, most->last->name,
                    changes.data);
        buffer_release(&changes);
        buffer_release(&shape->names);
    }
    names_release(&shapes->keys);
    free(shapes->items);
}

/* The survey */

static void survey(struct collection *collection, struct member *member,
                   const struct timeline *timeline, struct shapes *shapes)
{
    member->decisions = timeline_count(timeline);
    for (size_t i = 0; i < timeline_schema_count(timeline); i++) {
        const struct schema *schema = timeline_schema(timeline, i);
        const char *text = schema->header.text;
        struct schema **known =
            NAMES_ENTRY(&collection->headers, collection->schemas, text, strlen(text));
        if (!*known)
            *known = schema_hold(schema);
        if (shapes)
            add_shape(shapes, *known, member);
    }
}

static bool can_be_read_again(const char *path)
{
    struct stat status;
    return strcmp(path, "-") != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static bool survey_all(struct collection *collection, struct error *error)
{
    struct shapes shapes = {0};
    for (size_t i = 0; i < collection->count; i++) {
        struct member *member = &collection->members[i];
        struct timeline *timeline = member_open(collection, member);
        if (!timeline)
            continue;
        if (timeline_warning(timeline))
            cli_say("warning: %s", timeline_warning(timeline));
        if (!can_be_read_again(member->path))
            member->kept = timeline;
        survey(collection, member, timeline, &shapes);
        member_close(member, timeline);
    }
    report_shapes(collection, &shapes);
    return collection_check_any(collection, error);
}

static bool open_lone_file(struct collection *collection, const char *path, struct error *error)
{
    struct member *member = add_member(collection, NULL, path);
    member->kept = cli_open(path, error);
    if (!member->kept || !collection_select_branch(member->kept, collection->branch, error))
        return false;
    survey(collection, member, member->kept, NULL);
    return true;
}

bool collection_is_folder(const char *path)
{
    return strcmp(path, "-") != 0 && folder_exists(path);
}

bool collection_list(struct collection *collection, char *const *paths, size_t count,
                     struct error *error)
{
    collection->several = true;
    for (size_t i = 0; i < count; i++) {
        if (!collection_is_folder(paths[i]))
            add_member(collection, string_copy(paths[i]), paths[i]);
        else if (!add_folder(collection, paths[i], count == 1, error))
            return false;
    }
    return true;
}

bool collection_open(struct collection *collection, char *const *paths, size_t count,
                     struct error *error)
{
    if (count > 1 || (count == 1 && collection_is_folder(paths[0])))
        return collection_list(collection, paths, count, error) && survey_all(collection, error);
    return open_lone_file(collection, count > 0 ? paths[0] : NULL, error);
}

int collection_close(struct collection *collection, int status)
{
    for (size_t i = 0; i < collection->count; i++) {
        struct member *member = &collection->members[i];
        status = cli_close(member->kept, status);
        free(member->name);
        free(member->path);
        free(member->problem);
    }
    for (size_t i = 0; i < collection->headers.count; i++)
        schema_drop(collection->schemas[i]);
    for (size_t i = 0; i < collection->remarks.count; i++)
        if (collection->repeats[i] > 1)
            cli_say("in %zu modules: %s", collection->repeats[i],
                    collection->remarks.items[i].text);
    names_release(&collection->remarks);
    free(collection->repeats);
    names_release(&collection->headers);
    free(collection->schemas);
    free(collection->members);
    return collection->troubled && status < EXIT_TROUBLE ? EXIT_TROUBLE : status;
}

const struct schema *const *collection_schemas(const struct collection *collection)
{
    return (const struct schema *const *)collection->schemas;
}

/* Reports */

void member_remark(struct collection *collection, const struct member *member, const char *text)
{
    if (!member->name)
        cli_say("%s", text);
    else if (++*NAMES_ENTRY(&collection->remarks, collection->repeats, text, strlen(text)) == 1)
        cli_say("%s: %s", member->name, text);
}

void member_describe(const struct member *member, const struct decision *decision,
                     struct buffer *out)
{
    if (member->name) {
        text_append_safe(out, member->name);
        buffer_append_text(out, ", ");
    }
    decision_describe(decision, out);
}

void member_format_place(const struct member *member, const struct decision *decision,
                         struct buffer *out)
{
    if (member->name) {
        buffer_append_text(out, "\"module_name\":");
        json_append_string(out, member->name);
        buffer_append_byte(out, ',');
    }
    buffer_append_text(out, "\"context\":");
    json_append_string(out, decision->context);
    buffer_append_text(out, ",\"site\":");
    if (decision->has_site)
        site_format_json(&decision->site, out);
    else
        buffer_append_text(out, "null");
    if (decision->schema->advisor->stage == STAGE_ALLOCATOR) {
        struct decision_subject *subject = decision_range(decision);
        buffer_append_text(out, ",\"range\":");
        subject_format_range(subject, out);
        subject_free(subject);
    }
}

void collection_print_count(const struct collection *collection)
{
    size_t read = collection->count - collection->left_out;
    if (!collection->several)
        return;
    printf("from %zu module%s", read, read == 1 ? "" : "s");
    if (collection->left_out > 0)
        printf("; %zu more left out", collection->left_out);
    putchar('\n');
}

json_t *collection_left_out(const struct collection *collection)
{
    json_t *list = json_array();
    for (size_t i = 0; i < collection->count; i++) {
        const struct member *member = &collection->members[i];
        if (member->problem)
            json_array_append_new(list, json_pack("{s:o, s:o}", "module_name",
                                                  json_from_text(member->name), "reason",
                                                  json_from_text(member->problem)));
    }
    return list;
}

void collection_print_json(const struct collection *collection)
{
    if (!collection->several)
        return;
    json_t *list = collection_left_out(collection);
    printf(",\"module_count\":%zu,\"left_out\":", collection->count - collection->left_out);
    json_dumpf(list, stdout, JSON_COMPACT | JSON_ENSURE_ASCII);
    json_decref(list);
}
