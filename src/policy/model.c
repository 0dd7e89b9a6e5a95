/* `model:PATH`: a TensorFlow Lite policy, evaluated inside mlgodb. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "kinds.h"
#include "mlgodb/advisor/glossary.h"
#include "mlgodb/base/hash.h"
#include "mlgodb/base/text.h"
#include "mlgodb/policy/model_policy.h"
#include "model_files.h"

enum {
    MOST_LISTED = 8
};

struct feed {
    char *feature;                    /* NULL for an input that is fed zeros */
    const struct tensor_spec *source; /* in the bound schema */
};

struct model_policy {
    struct policy policy;
    struct model_files files;
    struct policy_options options;
    struct feed *feeds; /* one for each input */
    size_t feed_count;
    struct schema *bound;
    int64_t misinformed; /* decisions in which an input was overwritten */
    int64_t undefined;   /* decisions with a NaN among the scores of legal advice */
    int64_t first_undefined;
    bool *allowed; /* of each position, while a sample is drawn */
    struct buffer scratch;
};

/* From "action_FEATURE:0". */
static char *feature_of(const char *input)
{
    static const char *const prefixes[] = {"serving_default_", "action_"};
    static const char *const zeroed[] = {"discount", "reward", "step_type"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (text_starts_with(input, prefixes[i]))
            input += strlen(prefixes[i]);
    const char *port = strrchr(input, ':');
    char *feature = string_copy_part(input, port ? (size_t)(port - input) : strlen(input));
    for (size_t i = 0; i < COUNT_OF(zeroed); i++) {
        if (strcmp(feature, zeroed[i]) == 0) {
            free(feature);
            return NULL;
        }
    }
    return feature;
}

/* With a NULL schema, every feature is missing. */
void model_policy_missing(const struct policy *policy, const struct schema *schema,
                          struct strings *names)
{
    const struct model_policy *self = (const struct model_policy *)policy;
    for (size_t i = 0; i < self->feed_count; i++) {
        const char *feature = self->feeds[i].feature;
        if (feature && (!schema || !header_find(&schema->header, feature)))
            strings_add(names, feature);
    }
}

/* Returns whether none is missing; otherwise the error lists them. */
static bool check_missing(const struct policy *policy, const struct schema *schema,
                          struct error *error)
{
    struct strings names = {0};
    model_policy_missing(policy, schema, &names);
    strings_sort(&names);
    struct buffer list = {0};
    for (size_t i = 0; i < names.count && i < MOST_LISTED; i++)
        buffer_printf(&list, "%s%s", i ? ", " : "", names.items[i]);
    if (names.count > MOST_LISTED)
        buffer_printf(&list, " and %zu more", names.count - MOST_LISTED);
    bool complete = !names.count ||
                    FAIL(error, "the model needs %s missing: %s",
                         names.count > 1 ? "features that are" : "a feature that is", list.data);
    buffer_release(&list);
    strings_release(&names);
    return complete;
}

/* The advisor whose glossary has most of the model's inputs. */
static enum advisor_kind trained_for(const struct model_policy *self)
{
    enum advisor_kind best = ADVISOR_UNKNOWN;
    size_t most = 0;
    for (int kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        size_t known = 0;
        for (size_t i = 0; i < self->feed_count; i++)
            known += self->feeds[i].feature && glossary_find(kind, self->feeds[i].feature);
        if (known > most) {
            best = kind;
            most = known;
        }
    }
    return best;
}

/* Where the advisors are not certain, it takes the seats and lets `prepare` judge the header. */
static bool suit(struct policy *policy, unsigned *advisors, struct error *error)
{
    enum advisor_kind kind = trained_for((const struct model_policy *)policy);
    unsigned unknown = *advisors & ADVISOR_BIT(ADVISOR_UNKNOWN);
    if (kind != ADVISOR_UNKNOWN && *advisors & ADVISOR_BIT(kind)) {
        *advisors = ADVISOR_BIT(kind) | unknown;
        return true;
    }
    return kind == ADVISOR_UNKNOWN || unknown || check_missing(policy, NULL, error) ||
           FAIL_PREFIX(error, "it was trained for the %s advisor, which is not in use here",
                       advisor_get(kind)->name);
}

static bool refuse_shape(const char *what, const struct tensor_spec *own,
                         const struct tensor_spec *given, struct error *error)
{
    struct buffer text = {0};
    tensor_describe(own, &text);
    buffer_append_text(&text, " in the model, but ");
    tensor_describe(given, &text);
    error_set(error, "type or shape mismatch: %s %s is %s in the header", what, given->name,
              text.data);
    buffer_release(&text);
    return false;
}

/* As in LLVM, shapes agree if they have the same number of elements. */
static bool prepare(struct policy *policy, const struct schema *schema, struct error *error)
{
    struct model_policy *self = (struct model_policy *)policy;
    if (self->bound == schema)
        return true;
    schema_drop(self->bound);
    self->bound = NULL;
    if (!check_missing(policy, schema, error))
        return false;
    for (size_t i = 0; i < self->feed_count; i++) {
        struct feed *feed = &self->feeds[i];
        const struct tensor_spec *input = model_input(self->files.model, i);
        feed->source = feed->feature ? header_find(&schema->header, feed->feature) : NULL;
        if (feed->source &&
            (feed->source->type != input->type || feed->source->count != input->count))
            return refuse_shape("the feature", input, feed->source, error);
    }
    const struct tensor_spec *output = model_output(self->files.model, self->files.advice);
    const struct tensor_spec *advice = schema->advice;
    if (advice && (output->count != advice->count ||
                   (element_type_is_real(output->type) && !element_type_is_real(advice->type))))
        return refuse_shape("the advice", output, advice, error);
    self->bound = schema_hold(schema);
    return true;
}

/* With the inputs in it, the modules of a corpus draw differently even from one seed. The index
 * is left out, since the log of one advisor does not keep it. */
static uint64_t seed_for(const struct model_policy *self, const struct timeline *timeline,
                         const struct decision *decision)
{
    const struct recording *recording = timeline_recording(timeline);
    int64_t seed = self->options.has_seed ? self->options.seed : recording ? recording->seed : 0;
    uint64_t hash = hash_mix(hash_mix((uint64_t)seed) ^ (uint64_t)decision->observation);
    hash = hash_bytes(hash, decision->context, strlen(decision->context));
    for (size_t i = 0; i < self->feed_count; i++) {
        const struct tensor_spec *source = self->feeds[i].source;
        if (source)
            hash = hash_bytes(hash, decision->features + source->offset, source->size);
    }
    return hash;
}

/* Without a timeline, nothing is drawn. */
static bool run(struct model_policy *self, const struct timeline *timeline,
                const struct decision *decision, struct error *error)
{
    struct model *model = self->files.model;
    if (!prepare(&self->policy, decision->schema, error))
        return false;
    for (size_t i = 0; i < self->feed_count; i++)
        if (self->feeds[i].source)
            model_set_input(model, i, decision->features + self->feeds[i].source->offset);
    if (!timeline || !model_samples(model))
        return model_run(model, NULL, error);
    /* A model's own mask fails it where the legal positions' logits are NaN. */
    size_t positions = model_ranking(model, self->files.advice).count;
    for (size_t i = 0; i < positions; i++)
        self->allowed[i] = position_is_allowed(decision, i, &self->scratch);
    struct model_chance chance = {.seed = seed_for(self, timeline, decision),
                                  .output = self->files.advice,
                                  .allowed = self->allowed};
    return model_run(model, &chance, error);
}

/* These two read the last run. */
static size_t score_count(const struct model_files *files)
{
    size_t ranked = model_ranking(files->model, files->advice).count;
    return ranked ? ranked : model_output(files->model, files->advice)->count;
}

static double score_at(const struct model_files *files, size_t position)
{
    return model_ranking(files->model, files->advice).count
               ? model_score(files->model, files->advice, position)
               : number_to_real(model_result(files->model, files->advice, position));
}

static bool has_nan(struct model_policy *self, const struct decision *decision)
{
    for (size_t i = 0, count = score_count(&self->files); i < count; i++)
        if (isnan(score_at(&self->files, i)) && position_is_allowed(decision, i, &self->scratch))
            return true;
    return false;
}

static enum policy_result ask(struct policy *policy, const struct question *question,
                              struct buffer *advice, struct error *error)
{
    struct model_policy *self = (struct model_policy *)policy;
    const struct decision *decision = question->decision;
    if (!run(self, question->timeline, decision, error))
        return POLICY_FAILED;
    advice_zero(decision->schema, advice);
    for (size_t i = 0; i < decision->schema->advice->count; i++)
        if (!advice_set(decision->schema, advice, i,
                        model_result(self->files.model, self->files.advice, i), error))
            return POLICY_FAILED;
    self->misinformed += !question->side && decision->overwritten && policy->reads_block_count;
    if (!question->side && has_nan(self, decision) && !self->undefined++)
        self->first_undefined = decision->index;
    return POLICY_ANSWERED;
}

static void report(struct policy *policy, struct buffer *out)
{
    const struct model_policy *self = (const struct model_policy *)policy;
    if (self->misinformed)
        buffer_printf(out,
                      "decisions in which the model read a callee_basic_block_count that this LLVM "
                      "had overwritten: %" PRId64 "\n",
                      self->misinformed);
    if (self->undefined)
        buffer_printf(out,
                      "warning: the model's scores were NaN in %" PRId64
                      " decision%s, first in decision %" PRId64 "\n",
                      self->undefined, self->undefined == 1 ? "" : "s", self->first_undefined);
}

static void release(struct policy *policy)
{
    struct model_policy *self = (struct model_policy *)policy;
    for (size_t i = 0; i < self->feed_count; i++)
        free(self->feeds[i].feature);
    free(self->feeds);
    schema_drop(self->bound);
    model_files_release(&self->files);
    free(self->allowed);
    buffer_release(&self->scratch);
}

static const struct policy_operations operations = {
    .name = "model",
    .suit = suit,
    .prepare = prepare,
    .ask = ask,
    .report = report,
    .free = release,
};

struct policy *model_policy_new(const char *argument, const struct policy_options *options,
                                struct error *error)
{
    struct model_policy *self = policy_allocate(sizeof *self, &operations);
    if (!model_files_open(&self->files, argument, error)) {
        policy_free(&self->policy);
        return NULL;
    }
    const struct model *model = self->files.model;
    if (options)
        self->options = *options;
    self->allowed = memory_allocate(score_count(&self->files) + 1, sizeof *self->allowed);
    self->feed_count = model_input_count(model);
    self->feeds = memory_allocate(self->feed_count, sizeof *self->feeds);
    for (size_t i = 0; i < self->feed_count; i++)
        self->feeds[i].feature = feature_of(model_input(model, i)->name);
    self->policy.reads_block_count = model_policy_reads(&self->policy, "callee_basic_block_count");
    self->policy.keeps_size_cap = true;
    return &self->policy;
}

bool policy_is_model(const struct policy *policy)
{
    return policy && policy->operations == &operations;
}

bool model_policy_reads(const struct policy *policy, const char *feature)
{
    const struct model_policy *self = (const struct model_policy *)policy;
    for (size_t i = 0; i < self->feed_count; i++)
        if (self->feeds[i].feature && strcmp(self->feeds[i].feature, feature) == 0)
            return true;
    return false;
}

bool model_policy_scores(struct policy *policy, const struct decision *decision,
                         struct model_scores *scores, struct error *error)
{
    struct model_policy *self = (struct model_policy *)policy;
    if (!run(self, NULL, decision, error))
        return false;
    struct model_ranking ranking = model_ranking(self->files.model, self->files.advice);
    scores->count = score_count(&self->files);
    scores->chosen = ranking.count ? (ptrdiff_t)ranking.chosen : -1;
    scores->sampled = model_samples(self->files.model);
    scores->lowest_wins = ranking.lowest_wins;
    scores->values = memory_grow(scores->values, &scores->capacity, scores->count, sizeof(double));
    for (size_t i = 0; i < scores->count; i++)
        scores->values[i] = score_at(&self->files, i);
    return true;
}

const struct header *model_policy_further(struct policy *policy, struct error *error)
{
    struct model_files *files = &((struct model_policy *)policy)->files;
    return model_files_find_further(files, error) ? &files->further : NULL;
}

bool model_policy_further_values(struct policy *policy, const struct timeline *timeline,
                                 const struct decision *decision, struct buffer *out,
                                 struct error *error)
{
    struct model_policy *self = (struct model_policy *)policy;
    const struct header *further = model_policy_further(policy, error);
    if (!further || (further->feature_count && !run(self, timeline, decision, error)))
        return false;
    for (size_t i = 0; i < further->feature_count; i++) {
        const struct tensor_spec *spec = &further->features[i];
        char *bytes = buffer_reserve(out, spec->size);
        for (size_t j = 0; j < spec->count; j++)
            tensor_set(spec, bytes, j,
                       model_result(self->files.model, self->files.further_outputs[i], j), NULL);
        buffer_commit(out, spec->size);
    }
    return true;
}
