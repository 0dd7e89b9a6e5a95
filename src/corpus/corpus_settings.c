#include "corpus_settings.h"

#include <string.h>

#include "corpus_module.h"
#include "fingerprint.h"
#include "mlgodb/compiler/tool/tool.h"
#include "mlgodb/wire/json.h"
#include "mlgodb/wire/json_file.h"

/* Sets the key to the text, and empties the buffer. */
static void set_text(json_t *settings, const char *key, struct buffer *text)
{
    json_object_set_new(settings, key, json_from_text(buffer_text(text)));
    buffer_release(text);
}

/* A compiler that cannot be examined has no version here; each module then says what is wrong. */
static void set_compiler(json_t *settings, const struct corpus_run_options *options)
{
    struct tool tool = {0};
    struct tool_place place = {.program = options->corpus->compiler,
                               .launcher = &options->recording->launcher,
                               .timeout = options->timeout};
    bool known = place.program && tool_examine(&tool, &place, NULL);
    json_object_set_new(settings, "compiler", json_from_text(known ? tool.version : ""));
    tool_release(&tool);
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

/* A key is left out where it changes nothing, so that results from before it existed still hold. */
static void set_objective_and_plugin(json_t *settings, const struct recording *recording)
{
    if (recording->objective != OBJECTIVE_SIZE)
        json_object_set_new(settings, "objective",
                            json_string(objective_name(recording->objective)));
    if (recording->plugin && recording->advisors & advisors_at(STAGE_ALLOCATOR))
        json_object_set_new(settings, "plugin", json_true());
    if (recording->every_inliner)
        json_object_set_new(settings, "every-inliner", json_true());
    if (recording->has_seed)
        json_object_set_new(settings, "seed", json_integer(recording->seed));
    if (recording->audit)
        json_object_set_new(settings, "audit", json_true());
}

json_t *corpus_settings(const struct corpus_run_options *options)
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
    set_objective_and_plugin(settings, recording);
    if (options->search)
        json_object_set_new(settings, "tune", json_string(options->search));
    set_compiler(settings, options);
    return settings;
}
