/* A list of strings, such as a command line. Zero-initialise it. It owns copies of its items. */
#ifndef MLGODB_BASE_STRINGS_H
#define MLGODB_BASE_STRINGS_H

#include "mlgodb/base/buffer.h"
#include "mlgodb/base/error.h"

struct strings {
    char **items; /* NULL until first used; then always followed by a NULL, as exec needs */
    size_t count;
    size_t capacity;
};

void strings_release(struct strings *list);
void strings_add(struct strings *list, const char *text);
void strings_add_format(struct strings *list, const char *format, ...) PRINTF_LIKE(2, 3);
void strings_add_all(struct strings *list, const struct strings *more);
/* The words that run a line of sh, with `file` as a further argument unless that is NULL. */
void strings_add_shell(struct strings *list, const char *line, const char *file);
/* Adds them to a command whose program is item `program`, but before any "--", after which a driver
 * takes only inputs. */
void strings_add_options(struct strings *command, size_t program, const struct strings *options);
void strings_remove(struct strings *list, size_t position);
void strings_sort(struct strings *list);
bool strings_contain(const struct strings *list, const char *text);

/* Adds the words of `line`, honouring a shell's quotes and backslashes. Nothing is expanded. */
bool strings_split(struct strings *list, const char *line, struct error *error);
/* Appends one word, or the whole list, quoted so that a shell reads it back. */
void strings_quote_word(const char *word, struct buffer *out);
void strings_quote(const struct strings *list, struct buffer *out);

#endif
