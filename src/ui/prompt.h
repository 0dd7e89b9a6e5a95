/* The line editor, with its history. Zero-initialise it; it owns its text. */
#ifndef MLGODB_UI_PROMPT_H
#define MLGODB_UI_PROMPT_H

#include "keys.h"

struct prompt {
    bool open;
    struct buffer text;
    size_t cursor; /* a byte offset */

    struct strings history; /* oldest first */
    char *history_path;     /* NULL while the history is kept only in memory */
    size_t recalled;        /* the entry on show; the count for none */
    struct buffer draft;    /* what was typed before any was recalled */
};

enum prompt_result {
    PROMPT_EDITING,
    PROMPT_ENTERED, /* it has closed, and `text` holds the line */
    PROMPT_CANCELLED,
    PROMPT_COMPLETE, /* the user asks for prompt_complete */
};

void prompt_release(struct prompt *prompt);
/* Reads the history from a file, to which each line is then added. A file that cannot be read or
 * written only costs the history. */
void prompt_keep_history(struct prompt *prompt, const char *path);
void prompt_open(struct prompt *prompt, const char *text);
/* Up and Down recall the lines that start as the typed text does. */
enum prompt_result prompt_key(struct prompt *prompt, int key);
/* Replaces the text from `start` to the cursor with what all the words begin with. */
void prompt_complete(struct prompt *prompt, size_t start, const struct strings *words);

#endif
