#include "mlgodb/base/line_diff.h"

#include <string.h>
#include <unistd.h>

#include "mlgodb/base/file.h"

enum {
    PATIENCE_SECONDS = 300
};

bool line_diff_start(struct line_diff *diff, struct loop *loop, const struct buffer texts[2],
                     loop_callback *callback, void *data, struct error *error)
{
    struct redirection files[] = {{.to = STDIN_FILENO}, {.to = 3}};
    for (size_t side = 0; side < 2; side++) {
        diff->counts[side] = 0;
        for (size_t i = 0; i < texts[side].length; i++)
            diff->counts[side] += texts[side].data[i] == '\n';
        files[side].from = file_in_memory(&texts[side]);
    }
    struct strings command = {0};
    /* The context is so long that a diff holds every line, unless it is empty. */
    strings_split(&command, "diff -a -U 100000000 - /proc/self/fd/3", NULL);
    struct child_options options = {
        .command = &command, .redirections = files, .redirection_count = COUNT_OF(files)};
    bool started =
        ((files[0].from >= 0 && files[1].from >= 0) ||
         FAIL_ERRNO(error, "cannot store the texts to compare")) &&
        capture_start(&diff->capture, loop, &options, PATIENCE_SECONDS, callback, data, error);
    file_close(&files[0].from);
    file_close(&files[1].from);
    strings_release(&command);
    return started;
}

bool line_diff_signs(const struct line_diff *diff, struct buffer *signs, struct error *error)
{
    const struct capture *capture = &diff->capture;
    const char *complaint = capture->err.length ? capture->err.data : "no message";
    if (capture->status > 1)
        return FAIL(error, "diff failed with status %d: %.*s", capture->status,
                    (int)strcspn(complaint, "\n"), complaint);
    size_t start = signs->length;
    const char *hunk = strstr(buffer_text(&capture->out), "\n@@");
    for (const char *end = hunk; end; end = strchr(end + 1, '\n'))
        if (end[1] && strchr(" -+", end[1]))
            buffer_append_byte(signs, end[1]);
    for (size_t i = 0; !hunk && i < diff->counts[0]; i++)
        buffer_append_byte(signs, ' ');
    size_t covered[2] = {0};
    for (size_t i = start; i < signs->length; i++) {
        covered[0] += signs->data[i] != '+';
        covered[1] += signs->data[i] != '-';
    }
    return memcmp(covered, diff->counts, sizeof covered) == 0 ||
           FAIL(error, "diff did not account for every line");
}
