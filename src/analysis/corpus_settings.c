#include "corpus_settings.h"

#include <string.h>

#include "corpus_module.h"
#include "fingerprint.h"
#include "mlgodb/base/capture.h"
#include "mlgodb/wire/json.h"
#include "mlgodb/wire/json_file.h"

enum {
    VERSION_SECONDS = 60
};

/* Sets the key to the text, and empties the buffer. */
static void set_text(json_t *settings, const char *key, struct buffer *text)
{
    json_object_set_new(settings, key, json_from_text(buffer_text(text)));
    buffer_release(text);
}

static bool set_compiler(json_t *settings, const struct corpus_run_options *options,
                         struct error *error)
{
    struct strings command = {0};
    struct capture version = {0};
    bool ran = true;
    if (options->corpus->compiler) {
        strings_add_all(&command, &options->recording->launcher);
        strings_add(&command, options->corpus->compiler);
        strings_add(&command, "--version");
        ran = capture_run(&version, &(struct child_options){.command = &command}, VERSION_SECONDS,
                          error);
    }
    buffer_truncate(&version.out, strcspn(buffer_text(&version.out), "\n"));
    set_text(settings, "compiler", &version.out);
    capture_release(&version);
    strings_release(&command);
    return ran;
}

static void set_policy_and_score(json_t *settings, const struct recording *recording)
{
    struct buffer text = {0};
    for (size_t i = 0; i < recording->policies.count; i++) {
        buffer_printf(&text, "%s%s", i ? "; " : "", recording->policies.items[i]);
        fingerprint_policy(recording->policies.items[i], &text);
    }
    set_text(settings, "policy", &text);
    json_object_set_new(settings, "score", json_null());
    if (recording->score) {
        buffer_append_text(&text, recording->score);
        fingerprint_command(recording->score, &text);
        set_text(settings, "score", &text);
    }
}

json_t *corpus_settings(const struct corpus_run_options *options, struct error *error)
{
    const struct recording *recording = options->recording;
    const struct corpus_options *corpus = &options->corpus->options;
    json_t *settings = json_pack(
        "{sb sb so so so so so}", "size-cap", recording->size_cap, "sites", options->sites,
        "launcher", json_from_strings(&recording->launcher), "flags",
        json_from_strings(&corpus->override), "add-flag", json_from_strings(&corpus->edits.added),
        "delete-flag", json_from_strings(&corpus->edits.deleted), "replace-flag",
        json_from_strings(&corpus->edits.replaced));
    struct buffer advisors = {0};
    advisor_format_list(recording->advisors, &advisors);
    set_text(settings, "advisor", &advisors);
    set_policy_and_score(settings, recording);
    if (set_compiler(settings, options, error))
        return settings;
    json_decref(settings);
    return NULL;
}
