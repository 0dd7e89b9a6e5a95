#include "mlgodb/session/location.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/trace/place.h"

enum {
    NEAREST_SHOWN = 3,
    FAR = 1 << 20, /* more than the lines of a file */
};

static char *unquote(char *text)
{
    text = text_trim(text);
    size_t length = strlen(text);
    if (length < 2 || !strchr("'\"", *text) || strchr(text + 1, *text) != text + length - 1)
        return text;
    text[length - 1] = '\0';
    return text + 1;
}

/* Cuts the text at its arrow, and returns what follows; or NULL. C++'s operator-> is no arrow. */
static char *cut_arrow(char *text)
{
    static const char keyword[] = "operator";
    for (char *at = text; *at; at++) {
        size_t length = text_starts_with(at, "→") ? strlen("→") : 0;
        bool in_name = (size_t)(at - text) >= strlen(keyword) &&
                       text_starts_with(at - strlen(keyword), keyword);
        if (text_starts_with(at, "->") && !in_name)
            length = strlen("->");
        if (length) {
            *at = '\0';
            return at + length;
        }
    }
    return NULL;
}

static bool read_call(struct location *location, char *caller, char *callee, struct error *error)
{
    if (cut_arrow(callee))
        return FAIL(error, "a call has one arrow: CALLER -> CALLEE");
    caller = unquote(caller);
    callee = unquote(callee);
    location->caller = string_copy(*caller ? caller : "*");
    location->callee = string_copy(*callee ? callee : "*");
    return *caller || *callee || FAIL(error, "the arrow needs a caller, a callee or both");
}

bool location_parse(struct location *location, const char *given, struct error *error)
{
    *location = (struct location){.symbols = memory_allocate(1, sizeof *location->symbols)};
    char *copy = string_copy(given);
    char *text = unquote(copy);
    char *callee = cut_arrow(text);
    bool valid = true;
    if (callee) {
        valid = read_call(location, text, callee, error);
    } else if (place_cut(text, &location->line, &location->column)) {
        location->file = string_copy(text + (text_starts_with(text, "./") ? 2 : 0));
    } else if (text_parse_integer(text, &location->line)) {
        location->file = string_copy("*");
    } else if (*text) {
        location->function = string_copy(text);
    }
    free(copy);
    return valid;
}

void location_release(struct location *location)
{
    free(location->function);
    free(location->caller);
    free(location->callee);
    free(location->file);
    if (location->symbols)
        symbols_release(location->symbols);
    free(location->symbols);
    *location = (struct location){0};
}

bool location_is_everywhere(const struct location *location)
{
    return !location->function && !location->caller && !location->file;
}

/* The user may also give more of the path than the debug information has. */
static bool file_matches(const char *name, const char *path)
{
    if (path_end_matches(name, path))
        return true;
    path += text_starts_with(path, "./") ? 2 : 0;
    return *name == '/' && *path != '/' && text_ends_with(name, path) &&
           name[strlen(name) - strlen(path) - 1] == '/';
}

/* A live range is at each line that defines or uses it, whatever the column. */
static bool range_is_at(const struct location *location, const struct decision *decision)
{
    struct decision_subject *subject = decision_range(decision);
    bool found = false;
    for (size_t i = 0; subject && subject->range.file && !found && i < subject->range.line_count;
         i++)
        found = subject->range.lines[i] == location->line &&
                file_matches(location->file, subject->range.file);
    subject_free(subject);
    return found;
}

static bool is_named(const struct location *location, const char *glob, const char *symbol)
{
    return symbol ? symbols_match(location->symbols, glob, symbol) : strcmp(glob, "*") == 0;
}

bool location_has_site(const struct location *location, const struct site *site)
{
    if (location->file)
        return site->file && site->line == location->line &&
               (!location->column || site->column == location->column) &&
               file_matches(location->file, site->file);
    if (location->caller)
        return is_named(location, location->caller, site->caller) &&
               is_named(location, location->callee, site->callee);
    return !location->function || is_named(location, location->function, site->callee) ||
           is_named(location, location->function, site->caller);
}

bool location_has_decision(const struct location *location, const struct decision *decision)
{
    if (location->file && decision->subject)
        return range_is_at(location, decision);
    if (decision->has_site)
        return location_has_site(location, &decision->site);
    if (location->function)
        return *decision->context && is_named(location, location->function, decision->context);
    return location_is_everywhere(location);
}

/* Users leave out scopes and prefixes, so a name that holds the text is near however long it is. */
static size_t name_distance(const char *wanted, const char *name)
{
    if (strcmp(wanted, "*") == 0 || strcmp(wanted, name) == 0)
        return 0;
    const char *scope = strrchr(name, ':');
    if (strcasestr(name, wanted))
        return strcasestr(scope ? scope : name, wanted) ? 1 : 2;
    return text_distance(wanted, scope && !strchr(wanted, ':') ? scope + 1 : name);
}

static size_t distance_to(const struct location *location, const struct site *named)
{
    if (location->caller && named->callee)
        return name_distance(location->caller, named->caller) +
               name_distance(location->callee, named->callee);
    if (!location->file || !named->file)
        return location->function ? name_distance(location->function, named->caller) : 0;
    size_t files = file_matches(location->file, named->file)
                       ? 0
                       : 1 + text_distance(path_base(location->file), path_base(named->file));
    uint64_t line = (uint64_t)named->line;
    uint64_t wanted = (uint64_t)location->line;
    uint64_t lines = line > wanted ? line - wanted : wanted - line;
    return files * FAR + (lines < FAR ? (size_t)lines : FAR - 1);
}

/* Takes the text. */
static void add_candidate(struct nearest *nearest, const struct location *location, char *text,
                          const struct site *named)
{
    size_t known = nearest->names.count;
    size_t *distance = NAMES_ENTRY(&nearest->names, nearest->distances, text, strlen(text));
    if (nearest->names.count > known)
        *distance = distance_to(location, named);
    free(text);
}

void nearest_add(struct nearest *nearest, const struct location *location, const struct site *site)
{
    char *caller = text_demangle(site->caller, false);
    char *callee = site->callee ? text_demangle(site->callee, false) : NULL;
    struct site named = {.caller = caller, .callee = callee};
    if (location->file && site->file && site->line)
        add_candidate(nearest, location,
                      location->column && site->column
                          ? string_format("%s:%" PRId64 ":%" PRId64, path_base(site->file),
                                          site->line, site->column)
                          : string_format("%s:%" PRId64, path_base(site->file), site->line),
                      site);
    if (location->caller && callee)
        add_candidate(nearest, location, string_format("%s -> %s", caller, callee), &named);
    if (location->function && callee)
        add_candidate(nearest, location, string_copy(callee), &(struct site){.caller = callee});
    if (location->function && *caller)
        add_candidate(nearest, location, string_copy(caller), &named);
    free(caller);
    free(callee);
}

void nearest_add_decision(struct nearest *nearest, const struct location *location,
                          const struct decision *decision)
{
    struct site site =
        decision->has_site ? decision->site : (struct site){.caller = decision->context};
    nearest_add(nearest, location, &site);
    struct decision_subject *subject = location->file ? decision_range(decision) : NULL;
    for (size_t i = 0; subject && i < subject->range.line_count; i++) {
        site.file = subject->range.file;
        site.line = subject->range.lines[i];
        nearest_add(nearest, location, &site);
    }
    subject_free(subject);
}

static bool comes_before(const struct nearest *nearest, size_t left, size_t right)
{
    const size_t *distances = nearest->distances;
    return distances[left] != distances[right] ? distances[left] < distances[right] : left < right;
}

void nearest_format(const struct nearest *nearest, struct buffer *out)
{
    size_t count = nearest->names.count;
    for (size_t shown = 0, last = 0; shown < NEAREST_SHOWN && shown < count; shown++) {
        size_t best = count;
        for (size_t i = 0; i < count; i++)
            if ((!shown || comes_before(nearest, last, i)) &&
                (best == count || comes_before(nearest, i, best)))
                best = i;
        buffer_append_text(out, shown       ? ", "
                                : count > 1 ? "; the nearest are "
                                            : "; the nearest is ");
        text_append_safe(out, nearest->names.items[best].text);
        last = best;
    }
}

void nearest_release(struct nearest *nearest)
{
    names_release(&nearest->names);
    free(nearest->distances);
    *nearest = (struct nearest){0};
}
