#include "support/test.h"

#include <signal.h>
#include <unistd.h>

#include "mlgodb/base/file.h"

enum {
    SHELL_SECONDS = 600
};

static void set_folder(const struct sandbox *box, const char *variable, const char *name)
{
    char *path = path_join(box->root, name);
    assert_true(folder_make(path, 0700, NULL));
    setenv(variable, path, 1);
    free(path);
}

int sandbox_set_up(void **state)
{
    struct sandbox *box = memory_allocate(1, sizeof *box);
    *state = box;
    box->root = string_copy("/tmp/mlgodb-test-XXXXXX");
    if (!mkdtemp(box->root))
        return -1;
    /* rustup's rustc finds its toolchains through the real home. */
    char *toolchains = path_join(getenv("HOME"), ".rustup");
    setenv("RUSTUP_HOME", toolchains, 0);
    free(toolchains);
    set_folder(box, "HOME", "home");
    set_folder(box, "TMPDIR", "tmp");
    set_folder(box, "XDG_DATA_HOME", "data");
    set_folder(box, "XDG_CONFIG_HOME", "config");
    set_folder(box, "XDG_CACHE_HOME", "cache");
    set_folder(box, "XDG_STATE_HOME", "state");
    set_folder(box, "PWD", "work");
    /* A shell ignores it for what it starts in the background, and children would too. */
    signal(SIGINT, SIG_DFL);
    unsetenv("XDG_RUNTIME_DIR");
    unsetenv("NO_COLOR");
    unsetenv("MAKELEVEL");
    unsetenv("MAKEFLAGS");
    unsetenv("COLUMNS");
    unsetenv("LINES");
    setenv("LC_ALL", "C.UTF-8", 1);
    /* The plugin takes seconds to build, so its cache is the one thing that sandboxes share. */
    setenv("MLGODB_PLUGIN_CACHE", TEST_BUILD_FOLDER "/tests/plugin-cache", 1);
    setenv("TESTS", TEST_SOURCE_FOLDER "/tests", 1);
    char *path = string_format("%s:%s", TEST_BUILD_FOLDER, getenv("PATH"));
    setenv("PATH", path, 1);
    free(path);
    char *work = path_join(box->root, "work");
    int status = chdir(work);
    free(work);
    if (status == 0)
        shell(box, 0, "cp -R \"$TESTS\"/inputs/. . && chmod -R u+w .");
    return status;
}

int sandbox_tear_down(void **state)
{
    struct sandbox *box = *state;
    int status = chdir("/");
    folder_remove(box->root);
    capture_release(&box->last);
    json_decref(box->json);
    free(box->root);
    free(box);
    return status;
}

void shell(struct sandbox *box, int status, const char *format, ...)
{
    struct buffer script = {0};
    va_list values;
    va_start(values, format);
    buffer_vprintf(&script, format, values);
    va_end(values);
    struct strings command = {0};
    assert_true(strings_split(&command, "bash -e -o pipefail -c", NULL));
    strings_add(&command, buffer_text(&script));

    struct error error;
    if (!capture_run(&box->last, &(struct child_options){.command = &command}, SHELL_SECONDS,
                     &error))
        fail_msg("%s", error.message);
    box->out = buffer_text(&box->last.out);
    box->err = buffer_text(&box->last.err);
    json_decref(box->json);
    box->json = NULL;
    if (box->last.status != status) {
        print_error("%.900s\n", buffer_text(&script));
        print_error("stdout: %.900s\n", box->out);
        print_error("stderr: %.900s\n", box->err);
    }
    strings_release(&command);
    buffer_release(&script);
    assert_int_equal(box->last.status, status);
}

void write_text(const char *path, const char *text)
{
    struct error error;
    if (!file_replace(path, text, strlen(text), &error))
        fail_msg("%s", error.message);
}

char *tests_path(const char *relative)
{
    return path_join(TEST_SOURCE_FOLDER "/tests", relative);
}

json_t *json_at(struct sandbox *box, const char *path)
{
    if (!box->json)
        box->json = json_loads(box->out, JSON_DECODE_ANY, NULL);
    json_t *value = box->json;
    for (const char *at = path; value && *at;) {
        size_t length = strcspn(at, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(at, NULL, 10))
                                     : json_object_getn(value, at, length);
        at += length + (at[length] == '.');
    }
    if (!value)
        fail_msg("no %s in: %.900s", path, box->out);
    return value;
}

int64_t integer_at(struct sandbox *box, const char *path)
{
    json_t *value = json_at(box, path);
    if (!json_is_integer(value))
        fail_msg("%s is not an integer in: %.900s", path, box->out);
    return json_integer_value(value);
}

const char *text_at(struct sandbox *box, const char *path)
{
    const char *text = json_string_value(json_at(box, path));
    if (!text)
        fail_msg("%s is not a string in: %.900s", path, box->out);
    return text;
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text);
}

void assert_lacks(const char *text, const char *part)
{
    if (strstr(text, part))
        fail_msg("\"%s\" is in: %s", part, text);
}
