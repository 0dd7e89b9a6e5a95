#include "support/test.h"

#include "mlgodb/compiler/run/remarks.h"
#include "mlgodb/preload/protocol.h"

static const char header_line[] =
    "{\"features\":[{\"name\":\"users\",\"type\":\"int64_t\",\"port\":0,\"shape\":[1]},"
    "{\"name\":\"inlining_default\",\"type\":\"int64_t\",\"port\":0,\"shape\":[1]}]}";

static void expect(struct remarks *remarks, int64_t index, int64_t users, bool inlined)
{
    struct header header;
    assert_true(header_parse(&header, header_line, strlen(header_line), NULL));
    const int64_t observation[] = {users, 1};
    remarks_expect(remarks, index, &header, (const uint8_t *)observation, inlined);
    header_release(&header);
}

static void write_remark(struct buffer *out, const char *callee, int64_t users, bool inlined)
{
    buffer_printf(out,
                  "--- !Passed\nPass:            inline-ml\nName:            InliningSuccess\n"
                  "DebugLoc:        { File: a.c, Line: 7, Column: 25 }\nFunction:        top\n"
                  "Args:\n  - Callee:          %s\n  - users:           '%lld'\n"
                  "  - ShouldInline:    '%s'\n...\n",
                  callee, (long long)users, inlined ? "true" : "false");
}

static void feed_text(struct remarks *remarks, const char *text)
{
    remarks_feed(remarks, text, strlen(text));
}

static void feed(struct remarks *remarks, const char *callee, int64_t users, bool inlined)
{
    struct buffer text = {0};
    write_remark(&text, callee, users, inlined);
    feed_text(remarks, text.data);
    buffer_release(&text);
}

static void assert_sites(struct remarks *remarks, const char *expected)
{
    struct buffer named = {0};
    int64_t index = 0;
    for (struct site site; remarks_take_site(remarks, &index, &site);)
        buffer_printf(&named, "%lld%s ", (long long)index, site.callee);
    assert_string_equal(buffer_text(&named), expected);
    buffer_release(&named);
}

static int set_up(void **state)
{
    *state = remarks_new();
    return 0;
}

static int tear_down(void **state)
{
    remarks_free(*state);
    return 0;
}

static void mandatory_inlinings_name_no_decision(void **state)
{
    expect(*state, 0, 5, false);
    expect(*state, 1, -6, true);
    feed(*state, "before", 0, true);
    feed(*state, "a", 5, false);
    feed(*state, "between", 5, true);
    feed(*state, "b", -6, true);
    feed(*state, "after", -6, true);
    remarks_end(*state);
    assert_sites(*state, "0a 1b ");
}

static void identical_decisions_each_get_their_site(void **state)
{
    const char *callees[] = {"a", "b", "c", "d"};
    for (int i = 0; i < 4; i++)
        expect(*state, i, 5, i >= 2);
    for (int i = 0; i < 4; i++) {
        feed(*state, callees[i], 5, i >= 2);
        if (i == 0)
            feed(*state, "mandatory", 5, true);
    }
    remarks_end(*state);
    assert_sites(*state, "0a 1b 2c 3d ");
}

static void a_site_in_doubt_is_left_out(void **state)
{
    expect(*state, 0, 5, true);
    expect(*state, 1, 5, true);
    expect(*state, 2, 6, true);
    feed(*state, "a", 5, true);
    feed(*state, "either", 5, true);
    feed(*state, "or", 5, true);
    feed(*state, "c", 6, true);
    assert_sites(*state, "0a 2c ");
}

static void unbuffered_remarks_leave_no_doubt(void **state)
{
    feed_text(*state, PRELOAD_UNBUFFERED_LINE "\n");
    expect(*state, 0, 5, true);
    feed(*state, "a", 5, true);
    feed(*state, "mandatory", 5, true);
    expect(*state, 1, 5, true);
    feed(*state, "b", 5, true);
    assert_sites(*state, "0a 1b ");
    feed(*state, "mandatory", 5, true);
    remarks_end(*state);
    assert_sites(*state, "");
}

static void a_missing_remark_does_not_shift_the_rest(void **state)
{
    expect(*state, 0, 5, true);
    expect(*state, 1, 6, true);
    feed(*state, "b", 6, true);
    assert_sites(*state, "1b ");
}

/* Decisions often repeat, mandatory inlinings come anywhere, and remarks arrive late. */
static size_t simulate(uint64_t seed, bool unbuffered, int decisions)
{
    struct remarks *remarks = remarks_new();
    struct buffer unsent = {0};
    buffer_append_text(&unsent, unbuffered ? PRELOAD_UNBUFFERED_LINE "\n" : "");
    int64_t users = 1;
    for (int i = 0; i < decisions; i++) {
        uint64_t dice = hash_mix(seed * 1000 + (uint64_t)i);
        size_t sent = unbuffered ? unsent.length : (dice >> 16) % (unsent.length + 1);
        remarks_feed(remarks, unsent.data, sent);
        buffer_consume(&unsent, sent);
        users += dice % 3 == 0;
        bool inlined = dice & 256;
        char *callee = string_format("f%d", i);
        expect(remarks, i, users, inlined);
        write_remark(&unsent, callee, users, inlined);
        if (dice % 5 == 0)
            write_remark(&unsent, "mandatory", users, true);
        free(callee);
    }
    feed_text(remarks, unsent.data);
    remarks_end(remarks);
    size_t named = 0;
    int64_t index = 0;
    for (struct site site; remarks_take_site(remarks, &index, &site); named++) {
        assert_int_equal(site.callee[0], 'f');
        assert_int_equal(strtol(site.callee + 1, NULL, 10), index);
    }
    buffer_release(&unsent);
    remarks_free(remarks);
    return named;
}

static void no_site_is_ever_wrong(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        assert_int_equal(simulate(seed, true, 60), 60);
        assert_in_range(simulate(seed, false, 60), 30, 60);
    }
}

static void quoting_and_reasons_survive_any_split_and_a_copy(void **state)
{
    (void)state;
    const char *text = "--- !Missed\nPass: inline\nName: TooCostly\n"
                       "DebugLoc: { File: 'it''s, here.c', \n          Line: 3, Column: 9 }\n"
                       "Function: \"caf\\xE9\"\nArgs:\n  - String: ''''\n  - Callee: 'g: h'\n"
                       "    DebugLoc: { File: other.c, Line: 1, Column: 0 }\n  - Caller: x\n"
                       "  - Cost: '45'\n  - String: ', threshold='\n  - Threshold: '5'\n...\n"
                       "--- !Missed\nPass: inline-ml\nName: IniningNotAttempted\n"
                       "DebugLoc: { File: 'it''s, here.c', \n          Line: 3, Column: 9 }\n"
                       "Function: \"caf\\xE9\"\nArgs:\n  - Callee: 'g: h'\n  - users: '5'\n"
                       "  - inlining_default: '0'\n  - ShouldInline: 'false'\n...\n";
    for (size_t split = 0; split < strlen(text); split++) {
        struct remarks *first = remarks_new();
        expect(first, 8, 5, false);
        remarks_feed(first, text, split);
        struct remarks *copy = remarks_copy(first);
        remarks_free(first);
        feed_text(copy, text + split);
        int64_t index = 0;
        struct site site;
        assert_true(remarks_take_site(copy, &index, &site));
        assert_int_equal(index, 8);
        assert_string_equal(site.caller, "café");
        assert_string_equal(site.callee, "g: h");
        assert_string_equal(site.file, "it's, here.c");
        assert_int_equal(site.line * 100 + site.column, 309);
        assert_string_equal(site.reason, "cost 45, threshold 5");
        remarks_free(copy);
    }
}

static void the_cap_and_spills_reach_the_outcome(void **state)
{
    feed_text(*state, "--- !Missed\nPass: inline-ml\nName: ForceStop\nFunction: f\n...\n"
                      "--- !Missed\nPass: regalloc\nName: LoopSpillReloadCopies\nFunction: f\n"
                      "Args:\n  - NumSpills: '100'\n...\n"
                      "--- !Missed\nPass: regalloc\nName: SpillReloadCopies\nFunction: f\nArgs:\n"
                      "  - NumSpills: '2'\n  - String: ' spills '\n  - TotalSpillsCost: '1.5e+00'\n"
                      "  - NumReloads: '3'\n  - NumFoldedReloads: '4'\n  - NumVRCopies: '5'\n"
                      "  - TotalCopiesCost: '2.000000e+00'\n...\n");
    struct outcome *outcome = outcome_new();
    outcome_measure(outcome, "quiet")->size = 4;
    remarks_report(*state, outcome);
    const struct measure *measure = outcome_find(outcome, "f");
    assert_true(outcome->capped);
    assert_non_null(measure);
    assert_int_equal(measure->spills, 2);
    assert_int_equal(measure->reloads, 7);
    assert_int_equal(measure->copies, 5);
    assert_float_equal(measure->spill_cost, 3.5, 0);
    assert_true(outcome_find(outcome, "quiet")->has_spills);
    outcome_free(outcome);
}

#define reader_test(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        reader_test(mandatory_inlinings_name_no_decision),
        reader_test(identical_decisions_each_get_their_site),
        reader_test(a_site_in_doubt_is_left_out),
        reader_test(unbuffered_remarks_leave_no_doubt),
        reader_test(a_missing_remark_does_not_shift_the_rest),
        cmocka_unit_test(no_site_is_ever_wrong),
        cmocka_unit_test(quoting_and_reasons_survive_any_split_and_a_copy),
        reader_test(the_cap_and_spills_reach_the_outcome),
    };
    return RUN_TESTS(tests);
}
