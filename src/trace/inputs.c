#include "mlgodb/trace/inputs.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "mlgodb/base/file.h"

void inputs_release(struct inputs *inputs)
{
    names_release(&inputs->paths);
    free(inputs->items);
    *inputs = (struct inputs){0};
}

/* File times move in coarse ticks, so a file this young could change again and keep its stamp. */
static bool is_settled(const struct stat *status)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double age = (double)(now.tv_sec - status->st_ctim.tv_sec) +
                 (double)(now.tv_nsec - status->st_ctim.tv_nsec) / 1e9;
    return age > (status->st_ctim.tv_nsec ? 0.05 : 2);
}

static uint64_t stamp_of(const struct stat *status)
{
    const int64_t facts[] = {
        (int64_t)status->st_ino, status->st_size,        status->st_mtim.tv_sec,
        status->st_mtim.tv_nsec, status->st_ctim.tv_sec, status->st_ctim.tv_nsec,
    };
    return is_settled(status) ? hash_bytes(0, facts, sizeof facts) | 1 : 0;
}

/* Brings `input` up to date with the file. Only regular files are read: a pipe would be drained. */
static bool examine(const char *folder, const char *path, struct input *input)
{
    char *whole = path_join(folder, path);
    struct stat status;
    bool readable = stat(whole, &status) == 0 && S_ISREG(status.st_mode);
    uint64_t stamp = readable ? stamp_of(&status) : 0;
    if (readable && (!stamp || stamp != input->stamp))
        readable = digest_file(whole, &input->digest, NULL);
    input->stamp = stamp;
    free(whole);
    return readable;
}

static void add(struct inputs *inputs, const char *path, struct input input)
{
    size_t known = inputs->paths.count;
    if (names_add(&inputs->paths, path, strlen(path)) != known)
        return;
    inputs->items = memory_grow(inputs->items, &inputs->capacity, known + 1, sizeof *inputs->items);
    inputs->items[known] = input;
}

void inputs_add(struct inputs *inputs, const char *path, const struct digest *digest)
{
    add(inputs, path, (struct input){.digest = *digest});
}

void inputs_add_file(struct inputs *inputs, const char *folder, const char *path)
{
    struct input input = {0};
    if (names_find(&inputs->paths, path, strlen(path)) < 0 && examine(folder, path, &input))
        add(inputs, path, input);
}

bool inputs_find_changed(struct inputs *inputs, const char *folder, struct strings *changed)
{
    size_t before = changed->count;
    for (size_t i = 0; i < inputs->paths.count; i++) {
        const char *path = inputs->paths.items[i].text;
        struct input now = inputs->items[i];
        if (examine(folder, path, &now) && !strcmp(now.digest.text, inputs->items[i].digest.text))
            inputs->items[i].stamp = now.stamp;
        else
            strings_add(changed, path);
    }
    return changed->count > before;
}
