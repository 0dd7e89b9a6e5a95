/* A list of command lines that wait their turn. Zero-initialise it; it owns its lines. */
#ifndef MLGODB_COMMAND_SCRIPT_H
#define MLGODB_COMMAND_SCRIPT_H

#include "mlgodb/base/error.h"

struct line {
    struct line *next;
    char *text;
    char *origin; /* NULL for what was typed */
    int depth;    /* of scripts that read scripts */
};

struct script {
    struct line *first;
    struct line *last;
};

/* Accepts NULL. */
void line_free(struct line *line);

/* Blank lines and comments are left out. */
void script_add(struct script *script, const char *text, const char *origin, int depth);
bool script_add_file(struct script *script, const char *path, int depth, struct error *error);
/* Moves all the lines of `front` to the start of the script. */
void script_prepend(struct script *script, struct script *front);
/* Hands the first line to the caller; NULL if there is none. */
struct line *script_take(struct script *script);
void script_clear(struct script *script);

#endif
