#include "keymap.h"

#include <stdlib.h>
#include <string.h>

/* Help lists them in this order. */
static const struct {
    const char *keys;
    const char *command;
    const char *purpose;
} defaults[] = {
    {"y", "advise yes", "inline this call"},
    {"n", "advise no", "do not inline it"},
    {"a", "prompt advise", "type any advice"},
    {"Space", "step", "accept the suggestion"},
    {"u", "reverse-step", "step back"},
    {"c", "continue", "continue to a breakpoint"},
    {"C", "reverse-continue", "continue backwards"},
    {"f ]", "finish", "finish this context"},
    {"[", "previous-context", "go back a context"},
    {">", "follow", "follow this value on"},
    {"<", "reverse-follow", "follow it backwards"},
    {"}", "next-override", "go to the next override"},
    {"{", "previous-override", "go to the previous one"},
    {"d", "difference", "next difference or stale"},
    {"b", "prompt break", "set a breakpoint"},
    {"w", "pane whatif", "what if I chose otherwise?"},
    {"!", "never", "never inline this call"},
    {"U", "unasked", "list unasked calls too"},
    {"e", "explain", "explain the model's choice"},
    {"F", "prompt filter", "filter the decisions"},
    {"N", "prompt note", "attach a note"},
    {"E", "edit", "edit the source line"},
    {"Y", "copy", "copy the selected row"},
    {":", "prompt", "type a command"},
    {"?", "pane help", "show this help"},
    {"q", "quit", "quit"},
    {"j Down", "move down", "move down"},
    {"k Up", "move up", "move up"},
    {"h Left", "move left", "move left"},
    {"l Right", "move right", "move right"},
    {"PgDn Ctrl-F", "move page-down", "a page down"},
    {"PgUp Ctrl-B", "move page-up", "a page up"},
    {"g Home", "move first", "to the top"},
    {"G End", "move last", "to the frontier, or the end"},
    {"Enter", "pick", "use the selected row"},
    {"/", "prompt search", "search the pane"},
    {"F3", "search", "find the next match"},
    {"Tab", "pane next", "next pane"},
    {"Shift-Tab", "pane previous", "previous pane"},
    {"z", "zoom", "zoom the pane"},
    {"+", "resize taller", "make the pane taller"},
    {"-", "resize shorter", "make it shorter"},
    {")", "resize wider", "make it wider"},
    {"(", "resize narrower", "make it narrower"},
    {"=", "resize reset", "reset the layout"},
    {"Esc", "close", "unzoom, or close the pane"},
    {"v", "pane site", "show the site"},
    {"x", "pane contexts", "show contexts"},
    {"i", "pane ir", "show the IR"},
    {"I", "pane inlined", "show what is inlined so far"},
    {"D", "pane disassembly", "disassemble the function"},
    {"L", "flip", "source: call or callee"},
    {"R", "renames", "hide renamed registers"},
    {"S", "pane spills", "show the spills"},
    {"W", "pane blame", "show where the bytes went"},
    {"M", "pane mir", "show machine instructions"},
    {"T", "pane features", "show the table of features"},
    {"t", "pane tensor", "inspect a tensor"},
    {"s", "pane stats", "show statistics"},
    {"B", "pane breakpoints", "show breakpoints"},
    {"r", "pane branches", "show branches"},
    {"o", "pane output", "show compiler output"},
    {"m", "pane messages", "show messages"},
};

void keymap_add_defaults(struct keymap *keymap)
{
    for (size_t i = 0; i < COUNT_OF(defaults); i++) {
        struct strings names = {0};
        strings_split(&names, defaults[i].keys, NULL);
        int key = 0;
        for (size_t j = 0; j < names.count && key_parse(names.items[j], &key, NULL); j++)
            keymap_bind(keymap, key, defaults[i].command);
        strings_release(&names);
    }
}

void keymap_release(struct keymap *keymap)
{
    for (size_t i = 0; i < keymap->count; i++)
        free(keymap->bindings[i].command);
    free(keymap->bindings);
    *keymap = (struct keymap){0};
}

static size_t find(const struct keymap *keymap, int key)
{
    size_t at = 0;
    while (at < keymap->count && keymap->bindings[at].key != key)
        at++;
    return at;
}

void keymap_bind(struct keymap *keymap, int key, const char *command)
{
    struct binding binding = {.key = key, .command = string_copy(command)};
    size_t at = find(keymap, key);
    if (at < keymap->count) {
        free(keymap->bindings[at].command);
        memmove(&keymap->bindings[at], &keymap->bindings[at + 1],
                (--keymap->count - at) * sizeof binding);
    }
    if (!binding.command)
        return;
    keymap->bindings =
        memory_grow(keymap->bindings, &keymap->capacity, keymap->count + 1, sizeof binding);
    keymap->bindings[keymap->count++] = binding;
}

const char *keymap_command(const struct keymap *keymap, int key)
{
    size_t at = find(keymap, key);
    return at < keymap->count ? keymap->bindings[at].command : NULL;
}

int keymap_key(const struct keymap *keymap, const char *command)
{
    for (size_t i = 0; i < keymap->count; i++)
        if (strcmp(keymap->bindings[i].command, command) == 0)
            return keymap->bindings[i].key;
    return 0;
}

struct figure keymap_way(const struct keymap *keymap, const char *command)
{
    int key = keymap_key(keymap, command);
    if (!key)
        return figure_printf(":%s", command);
    struct buffer name = {0};
    key_format(key, &name);
    struct figure way = figure_printf("%s", buffer_text(&name));
    buffer_release(&name);
    return way;
}

const char *keymap_describe(const char *command)
{
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (strcmp(defaults[i].command, command) == 0)
            return defaults[i].purpose;
    return NULL;
}
