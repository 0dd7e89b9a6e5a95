/* Takes mlgodb's flags out of the entries that clang writes for a compilation database. The driver
 * records every option that it gets, by whichever way, so they cannot be kept out beforehand. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "driver.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

enum {
    LARGEST_DATABASE = 256 << 20
};

/* The length of the list items at `text` if they are those words, or else 0. clang escapes paths in
 * a way of its own, so each word is compared as far as its first slash. */
static size_t match(const char *text, const struct strings *words)
{
    static const char start[] = ", \"";
    const char *at = text;
    for (size_t i = 0; i < words->count; i++) {
        if (!text_starts_with(at, start))
            return 0;
        at += strlen(start);
        if (strncmp(at, words->items[i], strcspn(words->items[i], "/")) != 0)
            return 0;
        while (*at && *at != '"')
            at += *at == '\\' && at[1] ? 2 : 1;
        at += *at == '"';
    }
    return (size_t)(at - text);
}

static bool clean_file(const char *path, const struct strings *added, struct error *error)
{
    struct stat status;
    struct buffer text = {0};
    struct buffer clean = {0};
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        file_read(path, LARGEST_DATABASE, &text, NULL);
    for (size_t i = 0; i < text.length;) {
        size_t length = match(text.data + i, added);
        if (!length)
            buffer_append_byte(&clean, text.data[i++]);
        i += length;
    }
    bool cleaned =
        clean.length == text.length || file_replace(path, clean.data, clean.length, error);
    buffer_release(&clean);
    buffer_release(&text);
    return cleaned;
}

/* A fragment's name begins with that of its source. */
static bool is_own_fragment(const struct plan *plan, const char *name)
{
    const char *source;
    for (size_t i = 0; i < plan->job_count; i++)
        if (job_find(&plan->jobs[i], "main-file-name", &source) && text_starts_with(name, source))
            return text_ends_with(name, ".json");
    return false;
}

bool invocation_finish(const struct invocation *invocation, struct plan *plan, struct error *error)
{
    bool cleaned = true;
    for (size_t i = 0; cleaned && invocation->added.count && i < plan->databases.count; i++) {
        char *path = path_join(plan->recording.folder, job_path(plan, plan->databases.items[i]));
        DIR *folder = opendir(path);
        for (const struct dirent *entry; cleaned && folder && (entry = readdir(folder));) {
            char *fragment = path_join(path, entry->d_name);
            if (is_own_fragment(plan, entry->d_name))
                cleaned = clean_file(fragment, &invocation->added, error);
            free(fragment);
        }
        if (folder)
            closedir(folder);
        else
            cleaned = clean_file(path, &invocation->added, error);
        free(path);
    }
    return cleaned;
}
