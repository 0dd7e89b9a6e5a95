/* The .tflite evaluator, against results that TensorFlow Lite itself gave. */
#include "support/traces.h"

#include <math.h>

#include "mlgodb/analysis/attribution.h"
#include "mlgodb/base/file.h"
#include "mlgodb/base/hash.h"
#include "mlgodb/model/model.h"

static void assert_close(double actual, double expected, const char *what, size_t number)
{
    if (!(fabs(actual - expected) <= 1e-5 * fabs(expected) + 1e-7))
        fail_msg("%s %zu is %.9g, not %.9g", what, number, actual, expected);
}

static void set_inputs(struct model *model, const json_t *inputs)
{
    struct error error;
    assert_int_equal(model_input_count(model), json_array_size(inputs));
    for (size_t i = 0; i < model_input_count(model); i++) {
        struct buffer bytes = {0};
        assert_succeeds(
            tensor_from_json(model_input(model, i), json_array_get(inputs, i), &bytes, &error));
        model_set_input(model, i, bytes.data);
        buffer_release(&bytes);
    }
}

static void check_output(const struct model *model, size_t output, const json_t *expected)
{
    const struct tensor_spec *spec = model_output(model, output);
    const json_t *shape = json_object_get(expected, "shape");
    const json_t *values = json_object_get(expected, "values");
    assert_close((double)spec->rank, (double)json_array_size(shape), spec->name, output);
    for (size_t i = 0; i < spec->rank; i++)
        assert_close((double)spec->shape[i], json_number_value(json_array_get(shape, i)),
                     spec->name, output);
    for (size_t i = 0; i < spec->count; i++)
        assert_close(number_to_real(model_result(model, output, i)),
                     json_number_value(json_array_get(values, i)), spec->name, output);
}

/* tests/tools/make_operator_cases.py makes the cases. */
static void operators_agree_on_random_shapes_and_axes(void **state)
{
    (void)state;
    const char *other = getenv("OPERATOR_CASES");
    char *folder = other ? string_copy(other) : tests_path("data/operators");
    char *model_path = path_join(folder, "model.tflite");
    char *cases_path = path_join(folder, "cases.json");
    struct error error;
    struct buffer bytes = {0};
    assert_succeeds(file_read(model_path, MODEL_MAX_SIZE, &bytes, &error));
    struct model *model = model_parse(bytes.data, bytes.length, &error);
    buffer_release(&bytes);
    json_t *cases = json_load_file(cases_path, 0, NULL);
    assert_succeeds(model);
    set_inputs(model, json_object_get(cases, "inputs"));
    assert_succeeds(model_run(model, NULL, &error));
    const json_t *outputs = json_object_get(cases, "outputs");
    assert_int_equal(model_output_count(model), json_array_size(outputs));
    for (size_t i = 0; i < model_output_count(model); i++)
        check_output(model, i, json_array_get(outputs, i));
    json_decref(cases);
    model_free(model);
    free(folder);
    free(model_path);
    free(cases_path);
}

static void read_model(const char *name, struct buffer *bytes)
{
    char *path = tests_path(name);
    assert_true(file_read(path, MODEL_MAX_SIZE, bytes, NULL));
    free(path);
}

/* The copy has no slack, so that a sanitizer sees any read past its end. */
static bool loads(const struct buffer *bytes, size_t size, struct error *error)
{
    void *exact = memory_copy(bytes->data, size);
    struct model *model = model_parse(exact, size, error);
    free(exact);
    if (!model)
        return false;
    model_run(model, NULL, NULL);
    model_free(model);
    return true;
}

static void a_cut_file_is_refused(void **state)
{
    (void)state;
    struct buffer bytes = {0};
    struct error error;
    read_model("models/priority/model.tflite", &bytes);
    assert_succeeds(loads(&bytes, bytes.length, &error));
    for (size_t size = 0; size < bytes.length; size++) {
        assert_false(loads(&bytes, size, &error));
        assert_contains(error.message, size < 8 ? "not a TensorFlow Lite model" : "cut off");
    }
    buffer_release(&bytes);
}

static void a_changed_file_runs_or_gives_a_reason(void **state)
{
    (void)state;
    struct buffer bytes = {0};
    read_model("models/operators/model.tflite", &bytes);
    size_t refused = 0;
    for (size_t at = 0; at < bytes.length; at++) {
        char kept = bytes.data[at];
        struct error error = {""};
        bytes.data[at] = (char)(at % 2 ? hash_mix(at) : hash_mix(at) % 8);
        if (!loads(&bytes, bytes.length, &error)) {
            assert_true(error.message[0]);
            refused++;
        }
        bytes.data[at] = kept;
    }
    assert_in_range(refused, 1000, bytes.length - 1000);
    buffer_release(&bytes);
}

struct explained {
    struct timeline *timeline;
    struct policy *policy;
    struct decision decision;
    struct attribution attribution;
};

static void explain(struct explained *result, const char *name, int64_t index)
{
    struct error error;
    char *spec = string_format("model:%s/tests/models/%s", TEST_SOURCE_FOLDER, name);
    char *log = path_join(spec + strlen("model:"), "observations.log");
    *result =
        (struct explained){.timeline = traces_open(log), .policy = policy_new(spec, NULL, &error)};
    assert_succeeds(result->policy);
    assert_succeeds(timeline_get(result->timeline, index, &result->decision, &error));
    assert_succeeds(attribution_compute(&result->attribution, result->policy, result->timeline,
                                        &result->decision, &error));
    free(spec);
    free(log);
}

static void release_explained(struct explained *result)
{
    attribution_release(&result->attribution);
    decision_release(&result->decision);
    policy_free(result->policy);
    traces_close(result->timeline);
}

static double value_of(const struct tensor_spec *spec, const void *observation)
{
    return number_to_real(tensor_get(spec, (const char *)observation + spec->offset, 0));
}

/* This model adds its features, so each effect is the feature's distance from its median. */
static void effects_of_a_sum_are_distances_from_the_median(void **state)
{
    (void)state;
    struct explained result;
    explain(&result, "priority", 0);
    const struct attribution *attribution = &result.attribution;
    assert_int_equal(attribution->scores.chosen, -1);
    assert_int_equal(attribution->sampled, 242);
    assert_string_equal(attribution->effects[0].feature->name, "li_size");
    for (size_t i = 0; i < attribution->count; i++) {
        const struct tensor_spec *spec = attribution->effects[i].feature;
        double median = value_of(spec, attribution->medians.data);
        double distance = value_of(spec, result.decision.features) - median;
        assert_true(fabs(attribution->effects[i].effect - distance) < 1e-3);
        int below = 0;
        int above = 0;
        struct decision other = {0};
        for (int64_t index = 0; timeline_get(result.timeline, index, &other, NULL); index++) {
            below += value_of(spec, other.features) < median;
            above += value_of(spec, other.features) > median;
        }
        decision_release(&other);
        assert_true(below <= 121 && above <= 121);
    }
    release_explained(&result);
}

static void an_ignored_feature_scores_zero(void **state)
{
    (void)state;
    struct explained result;
    explain(&result, "inline", 700);
    const struct attribution *attribution = &result.attribution;
    const double *scores = attribution->scores.values;
    assert_int_equal(attribution->scores.count, 2);
    assert_int_equal(attribution->scores.chosen, scores[1] > scores[0]);
    assert_true(attribution->margin == fabs(scores[1] - scores[0]));
    assert_true(attribution->effects[0].effect != 0);
    for (size_t i = 1; i < attribution->count; i++)
        assert_true(fabs(attribution->effects[i].effect) <=
                    fabs(attribution->effects[i - 1].effect));
    const struct feature_effect *last = &attribution->effects[attribution->count - 1];
    assert_string_equal(last->feature->name, "inlining_default");
    assert_true(last->effect == 0 && !last->is_input && !last->flips);
    struct buffer text = {0};
    attribution_format(attribution, &result.decision, &text);
    assert_contains(text.data, scores[1] > scores[0] ? "scores: *yes " : "scores: *no ");
    const char *row = strstr(text.data, "\ninlining_default ");
    assert_non_null(row);
    row += strlen("\ninlining_default");
    assert_memory_equal(row + strspn(row, " "), "0 ", 2);
    buffer_release(&text);
    release_explained(&result);
}

static void eviction_scores_leave_out_masked_positions(void **state)
{
    (void)state;
    struct explained result;
    explain(&result, "evict", 0);
    const struct model_scores *scores = &result.attribution.scores;
    assert_int_equal(scores->count, 33);
    assert_int_equal(scores->chosen, 3);
    struct buffer text = {0};
    model_scores_format(scores, &result.decision, 33, &text);
    assert_memory_equal(text.data, "*3 ", 3);
    assert_lacks(text.data, "-1e+30");
    assert_true(result.attribution.margin >= 0 && result.attribution.margin < 1e6);
    buffer_release(&text);
    release_explained(&result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_agree_on_random_shapes_and_axes),
        cmocka_unit_test(a_cut_file_is_refused),
        cmocka_unit_test(a_changed_file_runs_or_gives_a_reason),
        cmocka_unit_test(effects_of_a_sum_are_distances_from_the_median),
        cmocka_unit_test(an_ignored_feature_scores_zero),
        cmocka_unit_test(eviction_scores_leave_out_masked_positions),
    };
    return RUN_TESTS(tests);
}
