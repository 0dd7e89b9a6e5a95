/* Telling whether a tool is as it was, and keeping what was found out about it until then. */
#include "examine.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"

#define ENTRY_FORMAT "{si ss si ss ss sI sb sb sb si sb sb sb so}"

static char *entry_path(const char *key)
{
    char *folder = folder_for_user("XDG_CACHE_HOME", ".cache", NULL);
    if (!folder)
        return NULL;
    struct digest name = digest_bytes(key, strlen(key));
    char *path = string_format("%s/probe-" PACKAGE_VERSION "-%s.json", folder, name.text);
    free(folder);
    return path;
}

void tool_set_identity(struct tool *tool, const struct strings *paths)
{
    struct buffer text = {0};
    const char *program = tool->real_path ? tool->real_path : tool->path;
    buffer_printf(&text, "%s %lld\n", program, (long long)file_stamp(program));
    for (size_t i = 0; i < paths->count; i++)
        if (file_exists(paths->items[i]))
            buffer_printf(&text, "%lld\n", (long long)file_stamp(paths->items[i]));
    tool->identity = digest_bytes(text.data, text.length);
    buffer_release(&text);
}

static bool files_are_unchanged(json_t *files)
{
    const char *path;
    json_t *stamp;
    json_object_foreach(files, path, stamp)
    {
        if (json_integer_value(stamp) != (json_int_t)file_stamp(path))
            return false;
    }
    return json_object_size(files) > 0;
}

static bool read_entry(struct tool *tool, json_t *entry)
{
    int kind, major, configured, preloads, sanitized, channels, misplaced, legacy, unconfined;
    const char *version, *digest, *identity;
    json_int_t stamp;
    json_t *files;
    if (json_unpack(entry, ENTRY_FORMAT, "kind", &kind, "version", &version, "major", &major,
                    "identity", &identity, "digest", &digest, "stamp", &stamp, "configured",
                    &configured, "preloads", &preloads, "sanitized", &sanitized, "channels",
                    &channels, "default_misplaced", &misplaced, "legacy_mangling", &legacy,
                    "unconfined", &unconfined, "files", &files) != 0 ||
        kind < 0 || kind >= TOOL_KINDS || !files_are_unchanged(files))
        return false;
    tool->kind = (enum tool_kind)kind;
    free(tool->version);
    tool->version = string_copy(version);
    tool->major = major;
    snprintf(tool->content.digest.text, sizeof tool->content.digest.text, "%s", digest);
    snprintf(tool->identity.text, sizeof tool->identity.text, "%s", identity);
    tool->content.stamp = (uint64_t)stamp;
    tool->configured = configured;
    tool->preloads = preloads;
    tool->sanitized = sanitized;
    tool->probed = true;
    tool->channels = (unsigned)channels;
    tool->default_misplaced = misplaced;
    tool->legacy_mangling = legacy;
    tool->unconfined = unconfined;
    return true;
}

bool tool_cache_load(struct tool *tool, const char *key)
{
    char *path = entry_path(key);
    json_t *entry = path ? json_load_file(path, 0, NULL) : NULL;
    bool loaded = entry && read_entry(tool, entry);
    json_decref(entry);
    free(path);
    return loaded;
}

void tool_cache_store(const struct tool *tool, const char *key, const struct strings *paths)
{
    json_t *stamps = json_object();
    bool whole = true;
    for (size_t i = 0; whole && i < paths->count; i++)
        whole = !json_object_set_new(stamps, paths->items[i],
                                     json_integer((json_int_t)file_stamp(paths->items[i])));
    json_t *entry = json_pack(
        ENTRY_FORMAT, "kind", (int)tool->kind, "version", tool->version, "major", tool->major,
        "identity", tool->identity.text, "digest", tool->content.digest.text, "stamp",
        (json_int_t)tool->content.stamp, "configured", tool->configured, "preloads", tool->preloads,
        "sanitized", tool->sanitized, "channels", (int)tool->channels, "default_misplaced",
        tool->default_misplaced, "legacy_mangling", tool->legacy_mangling, "unconfined",
        tool->unconfined, "files", stamps);
    char *text = entry && whole ? json_dumps(entry, JSON_INDENT(1)) : NULL;
    char *path = entry_path(key);
    if (text && path)
        file_replace(path, text, strlen(text), NULL);
    free(path);
    free(text);
    json_decref(entry);
}

static char *fact_path(const struct tool *tool, const char *name)
{
    char *key = string_format("%s\n%s\n%s", tool->identity.text, tool->version, name);
    char *path = entry_path(key);
    free(key);
    return path;
}

bool tool_cache_load_fact(const struct tool *tool, const char *name, bool *value)
{
    char *path = fact_path(tool, name);
    json_t *entry = path ? json_load_file(path, JSON_DECODE_ANY, NULL) : NULL;
    bool loaded = json_is_boolean(entry);
    if (loaded)
        *value = json_is_true(entry);
    json_decref(entry);
    free(path);
    return loaded;
}

void tool_cache_store_fact(const struct tool *tool, const char *name, bool value)
{
    const char *text = value ? "true\n" : "false\n";
    char *path = fact_path(tool, name);
    if (path)
        file_replace(path, text, strlen(text), NULL);
    free(path);
}
