/* Text for people: safe to send to a terminal, and readable. */
#ifndef MLGODB_BASE_TEXT_H
#define MLGODB_BASE_TEXT_H

#include <stdbool.h>
#include <stdint.h>

#include "mlgodb/base/buffer.h"

bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* How many bytes a byte-order mark takes at the start of the text: 3, or 0 without one. */
size_t text_mark_length(const char *text);
/* Cuts white space from both ends, in place. */
char *text_trim(char *text);

/* Reads one UTF-8 character. Returns its length, or 0 if the bytes are not valid UTF-8. */
size_t text_decode(const char *bytes, size_t size, uint32_t *character);
/* Appends `text` with control codes and invalid UTF-8 written as \xNN. */
void text_append_safe(struct buffer *out, const char *text);
/* The same for several lines: newlines and tabs are kept. */
void text_append_safe_lines(struct buffer *out, const char *bytes, size_t size);
/* Appends the last `count` lines, made safe. */
void text_append_last_lines(struct buffer *out, const char *bytes, size_t size, size_t count);

/* Appends a number as 41,230. */
void text_append_grouped(struct buffer *out, int64_t number);
/* The one wording of a size, "41230 B", or of a change in one, "+1024 B". Scripts read these from
 * reports, so the digits are never grouped. Use it as text_size(...).text within an expression. */
struct size_text {
    char text[32];
};
struct size_text text_size(int64_t bytes, bool as_change);

/* Both accept only a whole string that is a number. Integers are decimal. */
bool text_parse_integer(const char *text, int64_t *number);
bool text_parse_real(const char *text, double *number);

/* Where a suffix such as ".resume" or ".llvm.42" starts; at the end if there is none. */
const char *text_symbol_suffix(const char *symbol);
/* The length without ThinLTO's ".llvm.N", which changes with every edit. */
size_t text_stem_length(const char *symbol);
/* The C++ or Rust name of a symbol, with any clone's suffix, or a copy of the symbol. The caller
 * frees it. */
NEVER_NULL char *text_demangle(const char *symbol, bool with_parameters);
/* Appends that name without its parameters, made safe; for NULL, `absent`. */
void text_append_symbol(struct buffer *out, const char *symbol, const char *absent);
/* The edit distance, in which swapping two letters is one edit; for suggesting a name. */
size_t text_distance(const char *left, const char *right);

#endif
