/* Which command each key runs. Zero-initialise it; it owns the commands. */
#ifndef MLGODB_UI_KEYMAP_H
#define MLGODB_UI_KEYMAP_H

#include "figure.h"
#include "keys.h"

struct binding {
    int key;
    char *command;
};

struct keymap {
    struct binding *bindings;
    size_t count;
    size_t capacity;
};

void keymap_add_defaults(struct keymap *keymap);
void keymap_release(struct keymap *keymap);
/* A NULL command unbinds the key. */
void keymap_bind(struct keymap *keymap, int key, const char *command);
/* NULL for a key that does nothing. */
const char *keymap_command(const struct keymap *keymap, int key);
/* The first key that runs the command, or 0. */
int keymap_key(const struct keymap *keymap, const char *command);
/* How to run the command: its key, or else what to type. */
struct figure keymap_way(const struct keymap *keymap, const char *command);
/* A few words on what a default key's command does, or NULL for any other command. */
const char *keymap_describe(const char *command);

#endif
