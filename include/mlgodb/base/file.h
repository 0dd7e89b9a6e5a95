/* Files and paths. The caller frees every returned string. */
#ifndef MLGODB_BASE_FILE_H
#define MLGODB_BASE_FILE_H

#include "mlgodb/base/buffer.h"
#include "mlgodb/base/error.h"

/* Appends the file to `out`, refusing one of more than `limit` bytes. */
bool file_read(const char *path, size_t limit, struct buffer *out, struct error *error);
/* Writes every byte, or returns false with errno set. */
bool file_write_all(int descriptor, const void *bytes, size_t size);
/* A file without a name that holds the text, open at its start; or -1, with errno. */
int file_in_memory(const struct buffer *text);
/* Replaces the file atomically: a reader sees the old content or the new. A link to it stays. A
 * device, a pipe and whatever a standard stream leads to are written in place. */
bool file_replace(const char *path, const void *bytes, size_t size, struct error *error);
/* Replaces `to` atomically, keeping the permissions of `from`. */
bool file_copy(const char *from, const char *to, struct error *error);
/* Closes the descriptor unless it is negative, and sets it to -1. */
void file_close(int *descriptor);

bool file_exists(const char *path);
/* Whether both paths lead to one file that exists. */
bool file_is_same(const char *left, const char *right);
bool folder_exists(const char *path);
/* Makes the folder and its missing parents. */
bool folder_make(const char *path, unsigned mode, struct error *error);
/* Removes a folder and all that it holds, without following links. */
void folder_remove(const char *path);
/* Makes and returns mlgodb's folder under an XDG variable, or under `fallback` in the home. */
char *folder_for_user(const char *variable, const char *fallback, struct error *error);
/* The same, or if that cannot be written to, a private one under $TMPDIR that lasts. Then `detour`,
 * which may be NULL, gets the reason. */
char *folder_for_user_anywhere(const char *variable, const char *fallback, struct error *detour,
                               struct error *error);

/* `name` if it is absolute or `folder` is NULL, else the two joined. */
NEVER_NULL char *path_join(const char *folder, const char *name);
NEVER_NULL char *path_absolute(const char *path);
NEVER_NULL char *path_folder(const char *path);
/* Points into `path`. */
const char *path_base(const char *path);
/* Whether the glob matches any whole number of the path's last components, as a name does in gdb.
 */
bool path_end_matches(const char *glob, const char *path);
/* Finds a program as a shell in `folder` (NULL for the current one) would. NULL if absent. */
char *path_find_program(const char *name, const char *folder);
/* A number that changes whenever the file does; 0 if there is none. */
uint64_t file_stamp(const char *path);
/* One of mlgodb's own files: beside the program, as in a build; in `relative` to that folder, as in
 * an installation that was moved; or in `installed`. NULL if it is in none. */
char *path_find_own(const char *name, const char *relative, const char *installed);

#endif
