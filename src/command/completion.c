#include "completion.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "catalog.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    /* Names come from this many rows around the cursor, so that Tab never keeps the user waiting.
     */
    ROWS_READ = 20000,
    SUBJECTS_READ = 2000,
};

enum {
    OFFER_FUNCTIONS = 1,
    OFFER_FILES = 2,
    OFFER_VARIABLES = 4,
};

struct harvest {
    struct names symbols;
    struct names files;
    struct names variables;
};

static void gather_row(struct harvest *harvest, const struct decision *decision, bool with_subject)
{
    if (*decision->context)
        names_intern(&harvest->symbols, decision->context);
    if (decision->has_site) {
        names_intern(&harvest->symbols, decision->site.caller);
        names_intern(&harvest->symbols, decision->site.callee);
        names_intern(&harvest->files, decision->site.file);
    }
    struct decision_subject *subject = with_subject ? decision_range(decision) : NULL;
    if (!subject)
        return;
    names_intern(&harvest->files, subject->range.file);
    for (size_t i = 0; i < subject->range.variables.count; i++)
        names_intern(&harvest->variables, subject->range.variables.names[i]);
    subject_free(subject);
}

static void gather(struct harvest *harvest, struct session *session)
{
    struct session_status status = session_status(session);
    struct timeline *timeline = session_timeline(session);
    const struct outcome *outcomes[] = {status.baseline, status.projected};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++)
        for (size_t name = 0; outcomes[i] && name < outcomes[i]->names.count; name++)
            names_intern(&harvest->symbols, outcomes[i]->names.items[name].text);
    struct decision decision = {0};
    int64_t first = status.cursor > ROWS_READ / 2 ? status.cursor - ROWS_READ / 2 : 0;
    for (int64_t i = first; i < status.rows && i < first + ROWS_READ; i++)
        if (i < timeline_count(timeline) ? timeline_get(timeline, i, &decision, NULL)
                                         : session_row(session, i, &decision, NULL))
            gather_row(harvest, &decision, llabs(i - status.cursor) < SUBJECTS_READ / 2);
    decision_release(&decision);
}

/* A template is offered once, as a pattern for all its instances. */
static void add_function(const char *symbol, const char *ending, struct strings *words)
{
    char *name = text_demangle(symbol, false);
    size_t stem = strcspn(name, "<");
    if (name[stem] && !strstr(name, "operator<"))
        strings_add_format(words, "%.*s<*%s", (int)stem, name, ending);
    else
        strings_add_format(words, "%s%s", name, ending);
    free(name);
}

/* Within quotes, each word closes them. Elsewhere a file's name is followed by a line. */
static void add_names(struct call *call, unsigned offer, bool quoted, struct strings *words)
{
    struct harvest harvest = {0};
    const char *ending = quoted ? "\"" : "";
    gather(&harvest, call->session);
    for (size_t i = 0; offer & OFFER_FUNCTIONS && i < harvest.symbols.count; i++) {
        const char *symbol = harvest.symbols.items[i].text;
        /* In an expression, == takes no pattern. */
        char *name = quoted ? text_demangle(symbol, false) : NULL;
        if (name)
            strings_add_format(words, "%s\"", name);
        else
            add_function(symbol, ending, words);
        free(name);
    }
    for (size_t i = 0; offer & OFFER_FILES && i < harvest.files.count; i++) {
        const char *file = harvest.files.items[i].text;
        strings_add_format(words, quoted ? "%s\"" : "%s:", quoted ? file : path_base(file));
    }
    for (size_t i = 0; offer & OFFER_VARIABLES && i < harvest.variables.count; i++)
        strings_add_format(words, "%s%s", harvest.variables.items[i].text, ending);
    names_release(&harvest.symbols);
    names_release(&harvest.files);
    names_release(&harvest.variables);
}

static void add_paths(const char *typed, bool only_folders, struct strings *words)
{
    const char *slash = strrchr(typed, '/');
    char *stem = string_copy_part(typed, slash ? (size_t)(slash + 1 - typed) : 0);
    char *folder = call_path(&(struct call){.argument = *stem ? stem : "."});
    bool hidden = typed[strlen(stem)] == '.';
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char *path = path_join(folder, entry->d_name);
        bool is_folder = folder_exists(path);
        if ((hidden || *entry->d_name != '.') && (is_folder || !only_folders))
            strings_add_format(words, "%s%s%s", stem, entry->d_name, is_folder ? "/" : "");
        free(path);
    }
    if (listing)
        closedir(listing);
    free(folder);
    free(stem);
}

/* What a string is compared with: the last of these names before it. */
static unsigned offer_in_quotes(const char *before)
{
    static const struct {
        const char *name;
        unsigned offer;
    } names[] = {{"calle", OFFER_FUNCTIONS},
                 {"context", OFFER_FUNCTIONS},
                 {"file", OFFER_FILES},
                 {"variable", OFFER_VARIABLES}};
    for (size_t at = strlen(before); at--;)
        for (size_t i = 0; i < COUNT_OF(names); i++)
            if (text_starts_with(before + at, names[i].name))
                return names[i].offer;
    return 0;
}

void complete_expression(struct call *call, struct strings *words)
{
    bool quoted = false;
    for (const char *at = call->argument; *at; at++)
        quoted ^= *at == '"';
    if (quoted) {
        add_names(call, offer_in_quotes(call->argument), true, words);
        return;
    }
    strings_split(
        words,
        "index advisor module context observation caller callee file line column cost "
        "variable default suggested advice by min max sum abs isnan argmin argmax recount margin",
        NULL);
    const struct timeline *timeline = session_timeline(call->session);
    for (size_t i = 0; i < timeline_schema_count(timeline); i++) {
        const struct schema *schema = timeline_schema(timeline, i);
        for (size_t feature = 0; feature < schema->feature_count; feature++)
            strings_add(words, schema->header.features[feature].name);
    }
}

static bool has_condition(const char *argument)
{
    return text_starts_with(argument, "if ") || text_starts_with(argument, "if(") ||
           strstr(argument, " if ") || strstr(argument, " if(");
}

void complete_argument(struct call *call, const struct command *command, const char *typed,
                       struct strings *words)
{
    const char *usage = command->usage;
    bool in_place = strstr(usage, "if EXPR") && !has_condition(call->argument);
    unsigned offer = (strstr(usage, "FUNCTION") || strstr(usage, "NAME") ? OFFER_FUNCTIONS : 0) |
                     (strstr(usage, "FILE:LINE") ? OFFER_FUNCTIONS | OFFER_FILES : 0) |
                     (strstr(usage, "VALUE") ? OFFER_VARIABLES : 0);
    if (in_place) {
        add_names(call, OFFER_FUNCTIONS | OFFER_FILES, false, words);
        strings_add(words, "if");
    } else if (command->complete) {
        command->complete(call, words);
        if (strstr(usage, "|EXPR"))
            complete_expression(call, words);
    } else if (strstr(usage, "EXPR")) {
        complete_expression(call, words);
    } else if (offer) {
        add_names(call, offer, false, words);
    } else if (strstr(usage, "FILE") || strstr(usage, "FOLDER") || strstr(usage, "COMMAND")) {
        add_paths(typed, strstr(usage, "FOLDER") != NULL, words);
    }
}
