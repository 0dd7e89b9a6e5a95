#include "support/traces.h"

#define SCALAR(name) "{\"name\":\"" name "\",\"type\":\"int64_t\",\"port\":0,\"shape\":[1]}"

static const char header[] = "{\"features\":[" SCALAR("callee_basic_block_count") "," SCALAR(
    "callee_users") "," SCALAR("inlining_default") "],\"advice\":" SCALAR("inlining_decision") "}";

struct timeline *traces_create(const char *path)
{
    struct recording recording = {.folder = string_copy("/src"), .advisors = 1, .size_cap = true};
    assert_true(strings_split(&recording.command, "cc -c 'a b.c'", NULL));
    struct error error;
    struct timeline *timeline = timeline_create(path, false, &recording, &error);
    recording_release(&recording);
    assert_succeeds(timeline);
    return timeline;
}

struct timeline *traces_open(const char *path)
{
    struct error error;
    struct timeline *timeline = timeline_open(path, &error);
    assert_succeeds(timeline);
    return timeline;
}

void traces_close(struct timeline *timeline)
{
    struct error error;
    assert_succeeds(timeline_close(timeline, &error));
}

void traces_observe(struct timeline *timeline, int64_t value, bool default_misplaced)
{
    struct error error;
    struct schema *schema = timeline_schema_count(timeline)
                                ? schema_hold(timeline_schema(timeline, 0))
                                : schema_new(header, strlen(header), &error);
    assert_succeeds(schema);
    const int64_t features[] = {default_misplaced ? value & 1 : 7, value,
                                default_misplaced ? 0 : value & 1};
    const struct observation observation = {
        .schema = schema,
        .context = "",
        .number = timeline_count(timeline),
        .bytes = (const uint8_t *)features,
        .default_misplaced = default_misplaced,
    };
    assert_succeeds(timeline_observe(timeline, &observation, &error));
    schema_drop(schema);
}

void traces_advise(struct timeline *timeline, int64_t advice, const char *by)
{
    struct error error;
    assert_succeeds(timeline_advise(timeline, &advice, NULL, by, &error));
}

void traces_fill(struct timeline *timeline, int64_t count)
{
    while (count--) {
        int64_t index = timeline_count(timeline);
        traces_observe(timeline, index, false);
        traces_advise(timeline, index & 1, "default");
    }
}

void traces_name(struct timeline *timeline, int64_t index, const char *caller, const char *callee)
{
    struct error error;
    const struct site site = {
        .caller = caller, .callee = callee, .file = "a.c", .line = index, .column = 9};
    assert_succeeds(timeline_set_site(timeline, index, &site, &error));
}

char *traces_json(struct timeline *timeline, int64_t index)
{
    struct error error;
    struct decision decision = {0};
    struct buffer text = {0};
    assert_succeeds(timeline_get(timeline, index, &decision, &error));
    decision_format_json(&decision, &text);
    decision_release(&decision);
    return buffer_take(&text);
}

static void describe_outcome(const struct outcome *outcome, struct buffer *text)
{
    if (outcome)
        buffer_printf(text, "status %d, size %lld, %zu functions\n", outcome->status,
                      (long long)outcome->size, outcome->names.count);
}

char *traces_describe(struct timeline *timeline)
{
    struct buffer text = {0};
    int current = timeline_current_branch(timeline);
    buffer_printf(&text, "on %d, %zu inputs\n", current, timeline_inputs(timeline)->paths.count);
    for (int number = 0; number < timeline_branch_count(timeline); number++) {
        struct branch branch = timeline_branch(timeline, number);
        timeline_select_branch(timeline, number);
        buffer_printf(&text, "branch %d from %d at %lld: %s\n", number, branch.parent,
                      (long long)branch.start, buffer_text(timeline_output(timeline)));
        for (int64_t index = 0; index < branch.count; index++) {
            char *json = traces_json(timeline, index);
            buffer_printf(&text, "%s\n", json);
            free(json);
        }
        describe_outcome(branch.outcome, &text);
    }
    timeline_select_branch(timeline, current);
    for (size_t i = 0; i < timeline_note_count(timeline); i++) {
        const struct note *note = timeline_note(timeline, i);
        buffer_printf(&text, "note %d %lld %s\n", note->branch, (long long)note->index, note->text);
    }
    describe_outcome(timeline_baseline(timeline), &text);
    return buffer_take(&text);
}

void assert_decision_has(struct timeline *timeline, int64_t index, const char *part)
{
    char *json = traces_json(timeline, index);
    assert_contains(json, part);
    free(json);
}
