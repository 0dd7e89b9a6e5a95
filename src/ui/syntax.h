/* Light highlighting of C, C++ and Rust: comments, literals, keywords and directives. */
#ifndef MLGODB_UI_SYNTAX_H
#define MLGODB_UI_SYNTAX_H

#include "line.h"
#include "mlgodb/trace/sources.h"

/* A style for each byte of a source, worked out as far as has been asked. Zero-initialise it. */
struct syntax {
    const struct source_text *text;
    struct buffer styles;
    int language;
};

/* Turns to a text, unless it has that one. The file's name tells the language. */
void syntax_choose(struct syntax *syntax, const struct source_text *text, const char *file);
void syntax_release(struct syntax *syntax);
/* Adds a line, counting from 1. */
void syntax_draw(struct syntax *syntax, int64_t number, struct line *line);
/* The line on which the first braces from that line on close, or that line if none do. */
int64_t syntax_find_end(struct syntax *syntax, int64_t first);

#endif
