/* The plugin for a compiler: whether there is one, how to load it, and reading its records.
 *
 * It is installed as source, and built on first use against the llvm-config beside the compiler.
 * Test compiles must show that it changes neither stream nor output before it is trusted. What came
 * of that is cached by the compiler's identity and the source's digest, in $MLGODB_PLUGIN_CACHE or
 * else under $XDG_CACHE_HOME. Tools that share one LLVM share one build. */
#ifndef MLGODB_COMPILER_TOOL_PLUGIN_H
#define MLGODB_COMPILER_TOOL_PLUGIN_H

#include "mlgodb/compiler/tool/tool.h"
#include "mlgodb/plugin/protocol.h"

#define PLUGIN_CACHE_VARIABLE "MLGODB_PLUGIN_CACHE"

enum plugin_state {
    PLUGIN_READY,
    PLUGIN_UNTRIED, /* plugin_ensure would try to make it */
    PLUGIN_UNAVAILABLE,
};

/* It owns both texts. */
struct plugin {
    enum plugin_state state;
    char *path;   /* absolute; NULL unless it is ready */
    char *reason; /* NULL if it is ready; else one line on why not, and on how to get it */
};

/* Whether the plugin has a part for that stage of this tool's, or else why not. */
bool plugin_serves(const struct tool *tool, enum advisor_stage stage, struct error *error);

/* Starts no process and waits for nothing. Release the result. */
struct plugin plugin_query(const struct tool *tool);

struct plugin_request {
    const struct tool *tool;
    const struct tool_place *place; /* only its folder and environment are used; may be NULL */
    bool retry;                     /* disregard a failure that is in the cache */
    /* Called at most once, before the seconds that it takes to build the plugin, or to wait for
     * another mlgodb that does. May be NULL. */
    void (*announce)(void *data);
    void *data;
};

/* The same, but it builds and checks an untried plugin, and so blocks. The state is then one of the
 * other two. */
struct plugin plugin_ensure(const struct plugin_request *request);
/* Harmless on a zeroed or released one. */
void plugin_release(struct plugin *plugin);

/* Adds the words that load the plugin into that kind of tool. For clang they are those of -cc1,
 * which the driver takes behind -Xclang. */
void plugin_add_option(enum tool_kind kind, const char *path, struct strings *words);

enum plugin_record_kind {
    PLUGIN_RECORD_INLINE,
    PLUGIN_RECORD_EVICT,
    PLUGIN_RECORD_TAKEN,
    PLUGIN_RECORD_PRIORITY,
    PLUGIN_RECORD_INSTRUCTIONS,
    PLUGIN_RECORD_RECOUNT,
    PLUGIN_RECORD_FUNCTION,
    PLUGIN_RECORD_CAPPED,
    PLUGIN_RECORD_OTHER,
};

/* What a record's field is where it is no number. */
enum {
    PLUGIN_NONE = -1,
    PLUGIN_UNKNOWN = -2,
};

struct plugin_record {
    enum plugin_record_kind kind;
    int64_t field;
    const char *json; /* points into the line, and is not terminated */
    size_t json_length;
};

/* Splits a line, without its newline, and leaves the JSON unread. False if it is no record. */
bool plugin_record_split(const char *line, size_t length, struct plugin_record *record);
/* Whether the record is of the kind that comes before this advisor's observations. */
bool plugin_record_precedes(const struct plugin_record *record, const struct schema *schema);
/* Replaces `advice` with LLVM's own choice for the observation that the record precedes. False if
 * no legal advice says it: the register lies beyond the table's columns, or is masked. */
bool plugin_record_choice(const struct plugin_record *record, const struct schema *schema,
                          const void *features, struct buffer *advice);
/* The field that the `taken` record after this eviction advice has, if the names were right. */
int64_t plugin_expect_taken(const struct schema *schema, const void *advice);

#endif
