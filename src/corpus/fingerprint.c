#include "fingerprint.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"
#include "mlgodb/policy/policy.h"

/* Only regular files are read: a pipe would be drained. */
static void add_file(const char *folder, const char *name, struct buffer *out)
{
    char *path = path_join(folder, name);
    struct stat status;
    struct digest digest;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && digest_file(path, &digest, NULL))
        buffer_printf(out, " %s", digest.text);
    free(path);
}

static void add_path(const char *path, struct buffer *out)
{
    add_file(NULL, path, out);
    add_file(path, "model.tflite", out);
    add_file(path, "output_spec.json", out);
}

void fingerprint_words(const struct strings *words, struct buffer *out)
{
    for (size_t i = 1; i < words->count; i++) {
        const char *value = strchr(words->items[i], '=');
        add_path(words->items[i], out);
        if (value && value[1])
            add_path(value + 1, out);
    }
}

static bool is_script(const char *path)
{
    char start[3] = "";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool script = fgets(start, sizeof start, file) && strcmp(start, "#!") == 0;
    fclose(file);
    return script;
}

void fingerprint_command(const char *line, struct buffer *out)
{
    struct strings words = {0};
    if (strings_split(&words, line, NULL) && words.count) {
        /* An installed interpreter differs between machines, and says nothing about the policy. */
        char *program = path_find_program(words.items[0], NULL);
        if (program && (strchr(words.items[0], '/') || is_script(program)))
            add_file(NULL, program, out);
        free(program);
        fingerprint_words(&words, out);
    }
    strings_release(&words);
}

void fingerprint_policy(const char *spec, struct buffer *out)
{
    const char *bare = policy_bare_spec(spec);
    if (text_starts_with(bare, "exec:"))
        fingerprint_command(strchr(bare, ':') + 1, out);
    else if (text_starts_with(bare, "model:") || text_starts_with(bare, "trace:") ||
             text_starts_with(bare, "advice:"))
        add_path(strchr(bare, ':') + 1, out);
}
