#include "support/test.h"

#include <math.h>

#include "mlgodb/base/hash.h"
#include "mlgodb/wire/json.h"
#include "mlgodb/wire/tensor.h"

static struct tensor_spec spec_of(enum element_type type, size_t count)
{
    return (struct tensor_spec){.name = "t",
                                .type = type,
                                .rank = 1,
                                .shape = {(int64_t)count},
                                .count = count,
                                .size = count * element_type_size(type)};
}

static void assert_reads_as(enum element_type type, size_t count, const char *text,
                            const char *json)
{
    struct tensor_spec spec = spec_of(type, count);
    struct buffer bytes = {0};
    struct buffer out = {0};
    assert_true(tensor_parse(&spec, text, &bytes, NULL));
    assert_int_equal(bytes.length, spec.size);
    tensor_format_json(&spec, bytes.data, &out);
    assert_string_equal(buffer_text(&out), json);
    buffer_release(&bytes);
    buffer_release(&out);
}

static void assert_refused(enum element_type type, size_t count, const char *text,
                           const char *cause)
{
    struct tensor_spec spec = spec_of(type, count);
    struct buffer bytes = {0};
    struct error error;
    assert_false(tensor_parse(&spec, text, &bytes, &error));
    assert_contains(error.message, cause);
    buffer_release(&bytes);
}

static void every_type_holds_its_extremes(void **state)
{
    (void)state;
    assert_reads_as(ELEMENT_INT8, 2, "-128 127", "[-128,127]");
    assert_reads_as(ELEMENT_UINT8, 2, "[0, 255]", "[0,255]");
    assert_reads_as(ELEMENT_INT16, 2, "-32768,32767", "[-32768,32767]");
    assert_reads_as(ELEMENT_UINT16, 1, "65535", "65535");
    assert_reads_as(ELEMENT_INT32, 2, "-2147483648 2e3", "[-2147483648,2000]");
    assert_reads_as(ELEMENT_UINT32, 1, "4294967295", "4294967295");
    assert_reads_as(ELEMENT_INT64, 2, "-9223372036854775808 9223372036854775807",
                    "[-9223372036854775808,9223372036854775807]");
    assert_reads_as(ELEMENT_UINT64, 1, "18446744073709551615", "18446744073709551615");
    assert_reads_as(ELEMENT_FLOAT, 3, "0.1 nan -inf", "[0.10000000149011612,\"nan\",\"-inf\"]");
    assert_reads_as(ELEMENT_DOUBLE, 3, "0.1 -0 1e300", "[0.1,-0.0,1e+300]");
}

static void values_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    assert_refused(ELEMENT_INT8, 1, "128", "128 does not fit");
    assert_refused(ELEMENT_INT8, 1, "0.5", "0.5 does not fit");
    assert_refused(ELEMENT_UINT32, 1, "-1", "-1 does not fit");
    assert_refused(ELEMENT_INT64, 1, "nan", "nan does not fit");
    assert_refused(ELEMENT_INT64, 1, "9223372036854775808", "does not fit");
    assert_refused(ELEMENT_INT64, 1, "-9223372036854775809", "does not fit");
    assert_refused(ELEMENT_UINT64, 1, "18446744073709551616", "does not fit");
    assert_refused(ELEMENT_FLOAT, 1, "1e39", "does not fit");
    assert_refused(ELEMENT_DOUBLE, 1, "1e999", "does not fit");
    assert_refused(ELEMENT_FLOAT, 1, "1x", "'1x' is not a number");
    assert_refused(ELEMENT_FLOAT, 1, "", "takes 1 value, not 0");
    assert_refused(ELEMENT_FLOAT, 2, "1 2 3", "takes 2 values, not 3");
}

static void json_gives_tensors(void **state)
{
    (void)state;
    struct tensor_spec spec = spec_of(ELEMENT_FLOAT, 4);
    struct buffer bytes = {0};
    struct buffer out = {0};
    json_t *good = json_pack("[i,f,b,s]", 3, 0.5, 1, "-inf");
    json_t *bad = json_pack("[i,i,i,s]", 1, 2, 3, "4");
    assert_true(tensor_from_json(&spec, good, &bytes, NULL));
    tensor_format(&spec, bytes.data, &out);
    assert_string_equal(buffer_text(&out), "3.0,0.5,1.0,-inf");
    assert_false(tensor_from_json(&spec, bad, &bytes, NULL));
    assert_false(tensor_from_json(&spec, json_null(), &bytes, NULL));
    json_decref(good);
    json_decref(bad);
    buffer_release(&bytes);
    buffer_release(&out);
}

static void add_real(struct buffer *lines, double value)
{
    buffer_printf(lines, "%a ", value);
    number_format(number_from_real(value), lines);
    buffer_append_byte(lines, '\n');
}

static void reals_print_as_python_prints_them(void **state)
{
    struct buffer lines = {0};
    for (int exponent = -1074; exponent < 1024; exponent++) {
        add_real(&lines, ldexp(1, exponent));
        add_real(&lines, nextafter(ldexp(1, exponent), 0));
        add_real(&lines, -nextafter(ldexp(1, exponent), INFINITY));
        add_real(&lines, pow(10, exponent % 309));
    }
    for (uint64_t i = 0; i < 20000; i++) {
        uint64_t bits = hash_mix(i);
        double any = 0;
        memcpy(&any, &bits, sizeof any);
        double moderate = ldexp((double)(bits >> 11), (int)(bits % 120) - 110);
        add_real(&lines, any);
        add_real(&lines, moderate);
        add_real(&lines, (float)moderate);
        add_real(&lines, (double)(bits % 100000) / pow(10, (double)(i % 20)));
    }
    write_text("reals", buffer_text(&lines));
    buffer_release(&lines);
    shell(*state, 0,
          "python3 -c 'for line in open(\"reals\"):\n"
          " exact = line.split()[0]; print(exact, float.fromhex(exact))' | diff - reals");
}

static void any_bytes_make_a_json_string(void **state)
{
    (void)state;
    struct buffer out = {0};
    json_append_string(&out, "a\"\\\n\x1b\xc3\xa9\xff\xc2\x9b\xe2\x80");
    assert_string_equal(buffer_text(&out),
                        "\"a\\\"\\\\\\u000a\\u001b\xc3\xa9\\ufffd\\u009b\\ufffd\\ufffd\"");
    json_t *value = json_from_text("x\xff");
    assert_string_equal(json_string_value(value), "x\xef\xbf\xbd");
    json_decref(value);
    buffer_release(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_holds_its_extremes),
        cmocka_unit_test(values_that_do_not_fit_are_refused),
        cmocka_unit_test(json_gives_tensors),
        sandbox_test(reals_print_as_python_prints_them),
        cmocka_unit_test(any_bytes_make_a_json_string),
    };
    return RUN_TESTS(tests);
}
