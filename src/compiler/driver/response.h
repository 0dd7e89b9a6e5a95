/* Response files and clang's configuration files, expanded as LLVM expands them. */
#ifndef MLGODB_COMPILER_DRIVER_RESPONSE_H
#define MLGODB_COMPILER_DRIVER_RESPONSE_H

#include "mlgodb/compiler/tool/inquiry.h"

enum quoting {
    QUOTING_GNU,
    QUOTING_WINDOWS,
    QUOTING_CONFIGURATION, /* as GNU's, with comments, and paths relative to the file */
    QUOTING_LINES,         /* rustc's: a word on each line, and no nesting */
};

/* The caller sets the first members, and releases the lists. */
struct expansion {
    const char *folder;
    enum quoting quoting;
    struct inquiry *inquiry; /* which reads each pipe once; with NULL, pipes are left alone */
    struct strings files;    /* those that were read */
    /* The pipes and inherited descriptors that were named. No second process could read them. */
    struct strings pipes;
    const char *failure; /* why one of those could not be read, or NULL */
};

/* Adds the word, or the words that @FILE stands for. An unreadable file is left to the tool. */
void response_expand(struct expansion *expansion, const char *word, struct strings *words);
/* The quoting that the words choose with --rsp-quoting, or else `usual`. */
enum quoting response_quoting(const struct strings *words, enum quoting usual);
/* Adds the words of a text in GNU's quoting, such as a line of `clang -###`. */
void response_split(const char *text, size_t length, struct strings *words);

#endif
