/* `mlgodb eval`, and through it the policies on recorded observations. */
#include "support/log_script.h"

#include <math.h>

#include "mlgodb/base/file.h"

#define EVAL(model) "mlgodb eval \"$TESTS\"/models/" model "/observations.log "

static void assert_expected(const struct sandbox *box, const char *model, size_t lines)
{
    char *path = string_format("%s/tests/models/%s/expected.txt", TEST_SOURCE_FOLDER, model);
    struct buffer expected = {0};
    assert_true(file_read(path, SIZE_MAX, &expected, NULL));
    char *actual = (char *)box->out;
    char *wanted = expected.data;
    for (size_t line = 1; line <= lines; line++) {
        double given = fmin(strtod(actual, &actual), 0x1.fffffep127); /* the largest float */
        double right = strtod(wanted, &wanted);
        if (*actual != '\n' || !(fabs(given - right) <= 1e-5 * fabs(right)))
            fail_msg("line %zu for %s is %.9g, not %.9g", line, model, given, right);
    }
    assert_string_equal(actual, "\n");
    assert_string_equal(wanted, "\n");
    buffer_release(&expected);
    free(path);
}

static void models_give_what_tensorflow_lite_gives(void **state)
{
    static const struct {
        const char *name;
        size_t lines;
    } models[] = {{"inline", 1441}, {"evict", 117}, {"priority", 242}, {"operators", 242}};
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        shell(box, 0, "cd \"$TESTS\"/models/%s; mlgodb eval observations.log --policy model:%s",
              models[i].name, i % 2 ? "." : "model.tflite");
        assert_expected(box, models[i].name, models[i].lines);
        assert_lacks(box->out, "n"); /* neither inf nor nan */
        assert_string_equal(box->err, "");
    }
}

static void expressions_give_the_mock_model_and_the_stand_in(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, EVAL("priority") "--policy 'priority=expr:li_size + stage + weight'");
    assert_expected(box, "priority", 242);
    shell(box, 0,
          EVAL("evict") "--policy 'evict=expr:argmin(use_def_density)' >ours\n" EVAL(
              "evict") "--policy default | cmp - ours; test $(sort -u ours | wc -l) -gt 3");
    assert_string_equal(box->err, "");
}

static void a_model_that_does_not_fit_is_refused_before_any_advice(void **state)
{
    struct sandbox *box = *state;
    log_script(
        box,
        "for name, features in dict(\n"
        "        missing=[spec('li_size')],\n"
        "        shape=[spec('li_size'), spec('stage', 'int64_t', 2), spec('weight', 'float')],\n"
        "        type=[spec('li_size'), spec('stage'), spec('weight', 'double')]).items():\n"
        "    header = {'features': features, 'advice': spec('priority', 'float')}\n"
        "    open(name, 'wb').write(json_line(header))\n");
    static const char *const cases[][2] = {
        {"missing", "features that are missing: stage, weight"},
        {"shape", "stage is int64_t[1] in the model, but int64_t[2] in the header"},
        {"type", "weight is float[1] in the model, but double[1] in the header"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(box, 2, "mlgodb eval %s --policy model:\"$TESTS\"/models/priority", cases[i][0]);
        assert_contains(box->err, cases[i][1]);
    }
    shell(box, 2, EVAL("evict") "--policy model:\"$TESTS\"/models/priority");
    assert_contains(box->err, "li_size");
    assert_string_equal(box->out, "");
}

static void bad_model_files_are_named(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, "cp -R \"$TESTS\"/models/priority m; chmod -R u+w m");
    shell(box, 0,
          "sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' m/output_spec.json\n" EVAL(
              "priority") "--policy model:m");
    /* LLVM's own mock model has one output, which its spec misnames. */
    shell(box, 0, "sed -i s/Stateful// m/output_spec.json\n" EVAL("priority") "--policy model:m");
    assert_expected(box, "priority", 242);
    shell(box, 2,
          "cp \"$TESTS\"/data/operators/model.tflite m/many.tflite\n" EVAL(
              "priority") "--policy model:m/many.tflite");
    assert_contains(box->err, "the output PartitionedCall:0, which the model lacks");
    /* PACK's code, 83, becomes that of SIN. */
    log_script(box, "model = open('m/model.tflite', 'rb').read()\n"
                    "open('sin', 'wb').write(model[:-200] + model[-200:].replace(b'S', b'B'))");
    shell(box, 2, EVAL("priority") "--policy model:sin");
    assert_contains(box->err, "operator SIN is not supported");
    assert_contains(box->err, "exec:");
    shell(box, 2, "truncate -s 257M large\n" EVAL("priority") "--policy model:large");
    assert_contains(box->err, "larger than the limit");
    shell(box, 2, EVAL("priority") "--policy model:pressure.c");
    assert_contains(box->err, "not a TensorFlow Lite model");
}

static void a_model_is_found_in_a_folder_or_a_tarball(void **state)
{
    struct sandbox *box = *state;
    shell(
        box, 0,
        "top=$(printf 'long%%.0s' {1..24}); mkdir $top; ln -s $top out\n"
        "cp -R \"$TESTS\"/models/sampling/priority out/saved_policy\n"
        "cp -R \"$TESTS\"/models/priority out/saved_collect_policy; chmod -R u+w $top\n"
        "for format in gnu pax ustar; do tar --format=$format -cf $format.tar ./$top; done\n"
        "cd out/saved_policy; mv model.tflite mine.tflite; : >._mine.tflite\n"
        "tar -czf ../../bare.tgz .; mv mine.tflite model.tflite; cd ../..\n"
        "{ head -c 999 gnu.tar | gzip; tail -c +1000 gnu.tar | gzip; } >parts.tar.gz\n"
        "advice() { mlgodb eval \"$TESTS\"/models/priority/observations.log --policy model:$1; }\n"
        "advice out/saved_policy >expected\n"
        "for path in out *.tar *gz; do advice $path | cmp - expected; done\n"
        "advice <(cat bare.tgz) | cmp - expected");
    assert_string_equal(box->err, "");
    static const char *const cases[][2] = {
        {"tar -cf m reader.c", "it holds no .tflite file"},
        {"tar -cf m out/*/model.tflite", "it holds no out/saved_policy/output_spec.json"},
        {"cp -RL out b; tar -chf m out b", "it holds 4 models (out/"},
        {"cp -RL out l; ln -sf ../elsewhere l/saved_policy/model.tflite; tar -cf m l",
         "its l/saved_policy/model.tflite is a link"},
        {"head -c 3000 gnu.tar >m", "the archive is cut short"},
        {"head -c 1536 gnu.tar >m", "the archive is cut short"},
        {"sed s/output_spec/output_spic/ ustar.tar >m", "the archive is damaged"},
        {"head -c 300 bare.tgz >m", "its gzip data is cut short"},
        {"python3 -m zipfile -c m out/", "it is packed with zip, but only .tar and .tar.gz"},
        {"python3 -m tarfile -c m.tar.xz out/; mv m.tar.xz m", "it is packed with xz"},
        {"head -c 257M /dev/zero | gzip -1 >m", "larger than the limit of 256 MiB"},
        {": >saved_model.pb; tar -cf m saved_model.pb", "from_saved_model"},
        {"mkdir -p m/saved_policy; : >m/saved_policy/saved_model.pb", "from_saved_model"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(box, 0, "rm -rf m; %s", cases[i][0]);
        shell(box, 2, EVAL("priority") "--policy model:m");
        assert_contains(box->err, cases[i][1]);
    }
}

static void an_expression_can_overrule_the_model_before_it(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "m=$TESTS/models/inline\n"
          "advice() { mlgodb eval \"$m\"/observations.log --policy model:\"$m\" \"$@\"; }\n"
          "advice --scores >scores; advice --where 'margin < 2' >close\n"
          "advice --policy 'expr:margin < 2 ? !suggested : suggested' >overruled\n"
          "awk '{ print $2 < 2 ? 1 - $1 : $1 }' scores | cmp - overruled\n"
          "awk '$2 < 2 { print $1 }' scores | cmp - close\n"
          "test -s close; test $(wc -l <close) -lt $(wc -l <scores)");
    shell(box, 2, EVAL("inline") "--policy 'expr:margin > 1'");
    assert_contains(box->err, "column 1: 'margin' needs a model; give model:PATH as a policy");
    shell(box, 2, EVAL("inline") "--policy default --where 'margin > 1'");
    assert_contains(box->err, "'margin' needs a model, and none was recorded");
    shell(box, 2, EVAL("priority") "--policy model:$TESTS/models/priority --policy expr:margin");
    assert_contains(box->err, "'margin' is not known for this decision");
    /* A feature of that name keeps it. */
    log_script(box, "write('odd', {'features': [spec('margin')], 'advice': spec('a')},\n"
                    "      [Record('f', 0, {'margin': 3}, None)])");
    shell(box, 0, "mlgodb eval odd --policy expr:margin --where margin==3");
    assert_string_equal(box->out, "3\n");
}

static void saturation_is_no_difference(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0,
          "mlgodb run --advisor priority --policy expr:-li_size -- clang-22 -O2 -c reader.c\n"
          "mlgodb eval --json --policy expr:-li_size");
    assert_true(json_number_value(json_at(box, "answers.0.advice")) < 0);
    assert_int_equal(integer_at(box, "differences"), 0);
}

static void any_advice_shape_works(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "header = {'features': [spec('a.b', 'uint8_t', 2)],\n"
                    "          'advice': spec('pair', 'int16_t', 1, 2)}\n"
                    "write('odd', header, [Record('f', 0, {'a.b': [3, 200]}, None)])");
    shell(box, 0,
          "for policy in default expr:7 'expr:-`a.b`' 'expr:[index, sum(`a.b`)]' "
          "'exec:read -r _; echo [5,6]'; do mlgodb eval odd --policy \"$policy\"; done");
    assert_string_equal(box->out, "0,0\n7,7\n-3,-200\n0,203\n5,6\n");
    shell(box, 0, "mlgodb eval odd --policy random:3 | grep -x '[01],[01]'");
    shell(box, 2, "mlgodb eval odd --policy 'expr:`a.b` * 1000'");
    assert_contains(box->err, "200000");
    shell(box, 2, "mlgodb eval odd --policy 'expr:[1, 2, 3]'");
    assert_contains(box->err, "its value has 3 elements, but the advice has 2");
}

static void selection_json_and_warnings(void **state)
{
    struct sandbox *box = *state;
    shell(box, 0, EVAL("evict") "--policy expr:index+40 --where 'index %% 100 == 5' --json");
    assert_int_equal(integer_at(box, "decisions"), 2);
    assert_int_equal(integer_at(box, "illegal"), 2);
    assert_int_equal(integer_at(box, "answers.1.index"), 105);
    assert_int_equal(integer_at(box, "answers.1.advice"), 145);
    assert_contains(box->err, "position 45 is out of range");
    shell(box, 2, EVAL("inline") "--policy 'expr:callee ~ \"f\"'");
    assert_contains(box->err, "'callee' is not known for this decision");
    shell(box, 2, EVAL("inline") "--policy 'expr:1 + calee_users'");
    assert_contains(box->err, "column 5: unknown name 'calee_users'; did you mean 'callee_users'?");
    shell(box, 0, ": >empty; mlgodb eval empty --policy always");
    assert_string_equal(box->out, "");
    shell(box, 2, EVAL("inline") "--policy never >/dev/full");
}

static void a_program_that_misbehaves_fails_with_its_stderr(void **state)
{
    static const char *const cases[][2] = {
        {"exit 3", "it exited with status 3"},
        {"kill -SEGV $$", "it was killed by signal 11"},
        {"echo maybe; cat", "its reply 'maybe' is not advice: it is not JSON"},
        {"echo 0.5; cat", "its reply '0.5' is not advice"},
        {"echo [0,1]; cat", "its reply '[0,1]' is not advice"},
        {"printf \"1\\n0\\n\"; cat", "it wrote more than one line for a decision ('0')"},
        {"head -c 5000000 /dev/zero; cat", "longer than the limit of 4 MiB"},
    };
    struct sandbox *box = *state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(
            box, 2,
            EVAL("inline") "--policy 'exec:read -r _; echo 1; read -r _; echo $((6 * 7))! >&2; %s'",
            cases[i][0]);
        assert_string_equal(box->out, "1\n");
        assert_contains(box->err, "decision 1 ");
        assert_contains(box->err, cases[i][1]);
        assert_contains(box->err, "its stderr ends:\n42!");
    }
    shell(box, 2, EVAL("inline") "--timeout 0.2 --policy 'exec:printf 1; sleep 600'");
    assert_contains(box->err, "it gave no reply within 0.2 s");
    shell(box, 2, EVAL("inline") "--policy exec:./absent");
    assert_contains(box->err, "not found");
}

/* Neither side may block, although both the question and the stderr overflow their pipes. */
static void a_program_takes_large_decisions(void **state)
{
    struct sandbox *box = *state;
    log_script(box, "header = {'features': [spec('x', 'int32_t', 100000)], 'advice': spec('y')}\n"
                    "write('wide', header, [Record('', 0, {'x': list(range(100000))}, None)])");
    write_text("policy.py",
               "import json, sys\n"
               "print('noise\\n' * 100000, file=sys.stderr)\n"
               "print(json.dumps({'advice': sum(json.loads(input())['features']['x'])}))\n");
    shell(box, 0, "mlgodb eval wide --policy 'exec:python3 policy.py'");
    assert_string_equal(box->out, "4999950000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(models_give_what_tensorflow_lite_gives),
        sandbox_test(expressions_give_the_mock_model_and_the_stand_in),
        sandbox_test(a_model_that_does_not_fit_is_refused_before_any_advice),
        sandbox_test(bad_model_files_are_named),
        sandbox_test(a_model_is_found_in_a_folder_or_a_tarball),
        sandbox_test(an_expression_can_overrule_the_model_before_it),
        sandbox_test(saturation_is_no_difference),
        sandbox_test(any_advice_shape_works),
        sandbox_test(selection_json_and_warnings),
        sandbox_test(a_program_that_misbehaves_fails_with_its_stderr),
        sandbox_test(a_program_takes_large_decisions),
    };
    return RUN_TESTS(tests);
}
