#include "mlgodb/analysis/recorded_model.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/hash.h"
#include "mlgodb/base/text.h"
#include "mlgodb/policy/model_policy.h"

enum {
    CHECKED_EACH_WAY = 100
};

/* What follows "[ADVISOR=]KIND" in the spec, or NULL for one of another kind. */
static const char *argument_of(const char *spec, const char *kind)
{
    const char *bare = policy_bare_spec(spec);
    return text_starts_with(bare, kind) ? bare + strlen(kind) : NULL;
}

static const char *model_path(const char *spec)
{
    return argument_of(spec, "model:");
}

bool recorded_model_is_named(const struct timeline *timeline)
{
    const struct recording *recording = timeline_recording(timeline);
    for (size_t i = 0; recording && i < recording->policies.count; i++)
        if (model_path(recording->policies.items[i]))
            return true;
    return false;
}

/* Whether the recorded policy of that advisor is an expression that reads a model. */
static bool has_expression_over_model(const struct timeline *timeline,
                                      const struct advisor *advisor)
{
    const struct recording *recording = timeline_recording(timeline);
    for (size_t i = recording ? recording->policies.count : 0; i-- > 0;) {
        const char *spec = recording->policies.items[i];
        const char *text = argument_of(spec, "expr:");
        bool is_anothers = policy_bare_spec(spec) != spec && !text_starts_with(spec, advisor->name);
        if (!is_anothers && !model_path(spec))
            return text && (strstr(text, "margin") || strstr(text, "suggested"));
    }
    return false;
}

bool recorded_model_answered(const struct timeline *timeline, const struct decision *decision)
{
    return decision->by && (strcmp(decision->by, "model") == 0 ||
                            (strcmp(decision->by, "expr") == 0 &&
                             has_expression_over_model(timeline, decision->schema->advisor)));
}

/* Reading a pipe or a terminal would use it up, or hold up the screen. */
static bool digest_model(const char *path, struct digest *digest)
{
    struct stat status;
    char *file = model_file_of(path);
    bool read =
        stat(file, &status) == 0 && S_ISREG(status.st_mode) && digest_file(file, digest, NULL);
    free(file);
    return read;
}

void recorded_model_add_digests(struct recording *recording)
{
    for (size_t i = 0; i < recording->policies.count; i++) {
        const char *path = model_path(recording->policies.items[i]);
        struct digest digest;
        if (path && digest_model(path, &digest))
            strings_add(&recording->models, digest.text);
    }
}

/* An older trace has no digests, and goes by the advice alone. */
static bool is_unchanged(const char *path, const struct strings *digests, struct error *error)
{
    struct digest digest;
    return digest_model(path, &digest) &&
           (!digests->count || strings_contain(digests, digest.text) ||
            FAIL(error, "the file has changed since"));
}

static bool repeats_advice(struct policies *policies, struct timeline *timeline,
                           const struct decision *around, struct error *error)
{
    struct decision decision = {0};
    struct buffer advice = {0};
    struct question question = {.timeline = timeline, .decision = &decision, .side = true};
    bool same = true;
    for (int64_t i = around->index < CHECKED_EACH_WAY ? 0 : around->index - CHECKED_EACH_WAY;
         same && i <= around->index + CHECKED_EACH_WAY && i < timeline_answered(timeline); i++) {
        same = timeline_get(timeline, i, &decision, error);
        if (!same || decision.schema->advisor != around->schema->advisor || !decision.by ||
            strcmp(decision.by, "model") != 0)
            continue;
        same = policies_ask(policies, &question, &advice, error) == POLICY_ANSWERED;
        if (same)
            decision.schema->advisor->saturate(decision.schema, advice.data);
        same = same && (memcmp(advice.data, decision.advice, advice.length) == 0 ||
                        FAIL(error, "it does not give the advice of decision %" PRId64, i));
    }
    decision_release(&decision);
    buffer_release(&advice);
    return same;
}

static struct policies *open_from(const char *folder, const char *spec, struct timeline *timeline,
                                  const struct decision *decision, struct error *error)
{
    enum advisor_kind kind = decision->schema->advisor->kind;
    const char *given = model_path(spec);
    char *path = path_join(folder, given);
    char *whole = string_format("%.*s%s", (int)(given - spec), spec, path);
    struct policies *policies = is_unchanged(path, &timeline_recording(timeline)->models, error)
                                    ? policies_new(NULL)
                                    : NULL;
    if (policies && !(policies_set(policies, whole, ADVISOR_BIT(kind), error) &&
                      (policy_is_model(policies_get(policies, kind, false)) ||
                       FAIL(error, "it serves another advisor")) &&
                      repeats_advice(policies, timeline, decision, error))) {
        policies_free(policies);
        policies = NULL;
    }
    free(path);
    free(whole);
    return policies;
}

struct policies *recorded_model_open(struct timeline *timeline, const struct decision *decision,
                                     const char *remedy, struct error *error)
{
    const struct recording *recording = timeline_recording(timeline);
    struct policies *policies = NULL;
    struct error cause = {"it is not there"};
    const char *spec = "";
    for (size_t i = recording->policies.count; !policies && i-- > 0;) {
        if (!model_path(recording->policies.items[i]))
            continue;
        spec = recording->policies.items[i];
        /* The path led from where mlgodb ran, which for a corpus is not the compile's folder. */
        policies = open_from(recording->folder, spec, timeline, decision, &cause);
        if (!policies)
            policies = open_from(NULL, spec, timeline, decision, &cause);
    }
    if (!policies)
        error_set(error, "the recorded %s cannot be used: %s; choose one with %s", spec,
                  cause.message, remedy);
    return policies;
}
