/* The plugin in real compilers. The host is tests/tools/plugin_host.py, which also checks at every
 * decision that the record is there, names each legal register, and names the one that is taken.
 * $MLGODB_TEST_LLVM, as "/opt/llvm/bin/%", picks another release for the test of llc. */
#include "support/test.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "mlgodb/base/file.h"
#include "mlgodb/compiler/tool/plugin.h"
#include "mlgodb/trace/subject.h"
#include "support/plugins.h"
#include "support/run_host.h"

#define HOST "\"$TESTS\"/tools/plugin_host.py "
#define CLANG "clang-22 -fplugin=\"$PLUGIN\" -O2 "

/* The records of one kind in a file. Zero-initialise it. */
struct records {
    struct buffer text;
    char *rest;
    struct plugin_record record;
};

static bool next_record(struct records *records, const char *path, enum plugin_record_kind kind)
{
    if (!records->text.data) {
        assert_true(file_read(path, SIZE_MAX, &records->text, NULL));
        records->rest = records->text.data;
    }
    for (char *line; (line = strsep(&records->rest, "\n")) && records->rest;) {
        assert_true(plugin_record_split(line, strlen(line), &records->record));
        if (records->record.kind == kind)
            return true;
    }
    buffer_release(&records->text);
    return false;
}

static struct decision_subject *parse_subject(const struct records *records)
{
    struct error error;
    struct decision_subject *subject =
        subject_parse(records->record.json, records->record.json_length, &error);
    if (!subject)
        fail_msg("%s", error.message);
    return subject;
}

static struct allocation *parse_allocation(const struct records *records)
{
    struct error error;
    struct allocation *allocation =
        allocation_parse(records->record.json, records->record.json_length, &error);
    if (!allocation)
        fail_msg("%s", error.message);
    return allocation;
}

/* Also writes mixed.c, which needs no headers, and has inlining, several classes of register and
 * more live values than any of the usual targets has registers. */
static struct sandbox *prepare(void **state, const char *program)
{
    plugins_export(program);
    shell(*state, 0, "cat hot_loop.c \"$TESTS\"/data/wide.c >mixed.c");
    return *state;
}

static void assert_own_choices_were_sent(struct sandbox *box)
{
    assert_true(integer_at(box, "evict") >= 10);
    assert_true(integer_at(box, "inexact") >= 10);
    assert_int_equal(integer_at(box, "checked"), integer_at(box, "evict"));
    assert_int_equal(integer_at(box, "beyond") + integer_at(box, "masked"), 0);
}

/* Returns the labels that were seen, run together. The caller frees them. */
static char *take_priorities_apart(void)
{
    struct buffer layouts = {0};
    for (struct records all = {0}; next_record(&all, "asked", PLUGIN_RECORD_PRIORITY);) {
        struct decision_subject *subject = parse_subject(&all);
        struct priority_part parts[PRIORITY_MOST_PARTS];
        size_t count = subject_split_priority(subject, parts);
        assert_true(count > 0);
        int64_t sum = 0;
        struct buffer layout = {0};
        for (size_t i = 0; i < count; i++) {
            sum += (int64_t)parts[i].value << parts[i].shift;
            buffer_printf(&layout, "%s%s", parts[i].label, i + 1 < count ? " " : ";");
        }
        assert_int_equal(sum, all.record.field);
        if (!strstr(buffer_text(&layouts), buffer_text(&layout)))
            buffer_append_text(&layouts, layout.data);
        buffer_release(&layout);
        subject_free(subject);
    }
    return buffer_take(&layouts);
}

static void own_choices_give_the_plain_build(void **state)
{
    static const char *const targets[][2] = {
        {"x86_64", "rsi"}, {"aarch64", "x19"}, {"riscv64", "a0"}, {"thumbv7", "r4"}};
    struct sandbox *box = prepare(state, "clang-22");
    for (size_t i = 0; i < 2 * COUNT_OF(targets); i++) {
        shell(box, 0,
              "flags='--target=%s-linux-gnu %s -c mixed.c'; clang-22 -O2 $flags -o plain.o;" HOST
              "inline,evict,priority " CLANG "$flags; cmp plain.o mixed.o;"
              "grep -q '\"register\":\"%s\"' asked",
              targets[i / 2][0], i % 2 ? "-g" : "", targets[i / 2][1]);
        assert_own_choices_were_sent(box);
        assert_true(integer_at(box, "inline") > 0);
        free(take_priorities_apart());
    }
}

static void it_changes_neither_stream_nor_output(void **state)
{
    struct sandbox *box = prepare(state, "clang-22");
    shell(box, 0,
          "mkdir without; \"$TESTS\"/support/refhost.py --save without evict,priority "
          "clang-22 -O2 -g -c pressure.c -o without/pressure.o >/dev/null;" HOST
          "--lightest --request 40 evict,priority " CLANG "-g -c pressure.c;"
          "for file in evict.out priority.out pressure.o; do cmp $file without/$file; done");
    assert_true(integer_at(box, "evict") > 100);
}

static void it_is_idle_without_its_variable(void **state)
{
    struct sandbox *box = prepare(state, "clang-22");
    shell(box, 0,
          "passes() { " CLANG "-c hot_loop.c -mllvm -debug-pass=Structure 2>&1; };"
          "passes >idle; MLGODB_PLUGIN_RECORDS=records passes >active;"
          "clang-22 -O2 -c hot_loop.c -mllvm -debug-pass=Structure 2>&1 | cmp - idle;"
          "grep -q mlgodb active");
    shell(box, 1, "MLGODB_PLUGIN_RECORDS=absent/records " CLANG "-c hot_loop.c || exit 1");
    assert_contains(box->err, "mlgodb's plugin cannot write to absent/records: No such file");
}

static void llc_loads_it(void **state)
{
    const char *pattern = getenv("MLGODB_TEST_LLVM") ? getenv("MLGODB_TEST_LLVM") : "%-22";
    struct strings words = {0};
    assert_true(strings_split(&words, pattern, NULL));
    size_t before = strcspn(words.items[0], "%");
    char *llc =
        string_format("%.*sllc%s", (int)before, words.items[0], words.items[0] + before + 1);
    struct sandbox *box = prepare(state, llc);
    shell(box, 0,
          "clang-19 -O2 -g -emit-llvm -c mixed.c; '%s' mixed.bc -o plain.s;" HOST
          "evict,priority '%s' -load \"$PLUGIN\" mixed.bc; cmp plain.s mixed.s;"
          "grep -q '\"variables\":\\[\"v7\"' asked",
          llc, llc);
    assert_own_choices_were_sent(box);
    free(take_priorities_apart());
    free(llc);
    strings_release(&words);
}

static void lld_loads_it_for_each_module(void **state)
{
    struct sandbox *box = prepare(state, "ld.lld-22");
    static const char *const kinds[] = {"thin", "full"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        shell(box, 0,
              "clang-22 -O2 -g -fPIC -flto=%s -c hot_loop.c pressure.c;"
              "link='ld.lld-22 -shared --thinlto-jobs=1 hot_loop.o pressure.o';"
              "$link -o plain.so;" HOST
              "evict,priority $link --load-pass-plugin=\"$PLUGIN\" -o a.so;"
              "cmp plain.so a.so; grep ^function records >serial;"
              "test \"$(cut -d'\"' -f4 serial | sort | xargs)\" = 'churn f main';"
              "MLGODB_PLUGIN_RECORDS=both $link --thinlto-jobs=2 --load-pass-plugin=\"$PLUGIN\";"
              "cmp <(sort serial) <(sort both); rm both",
              kinds[i]);
        assert_own_choices_were_sent(box);
    }
}

static void a_choice_beyond_the_table_is_named(void **state)
{
    struct sandbox *box = prepare(state, "clang-22");
    shell(box, 0,
          HOST "evict,priority " CLANG "--target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -c "
               "hot_loop.c; test $(grep -c ^function records) = 1");
    int64_t beyond = 0;
    for (struct records all = {0}; next_record(&all, "asked", PLUGIN_RECORD_EVICT);) {
        struct decision_subject *subject = parse_subject(&all);
        assert_int_equal(subject->own_position, all.record.field);
        if (subject->own_position >= 32) {
            beyond++;
            assert_int_equal(subject_count_left_out(subject, 33), subject->order_count - 32);
            const char *name = subject_at_position(subject, (size_t)subject->own_position)->name;
            assert_non_null(strchr("vs", *name));
        }
        subject_free(subject);
    }
    assert_true(beyond > 0);
    assert_int_equal(beyond, integer_at(box, "beyond"));
    free(take_priorities_apart());
}

static void priorities_come_apart_in_each_layout(void **state)
{
    struct sandbox *box = prepare(state, "clang-22");
    shell(box, 0, HOST "priority " CLANG "-c pressure.c");
    char *layouts = take_priorities_apart();
    assert_contains(layouts, "ready size;");
    assert_contains(layouts, "ready hinted global class size;");
    assert_contains(layouts, "ready hinted global class position;");
    free(layouts);
    shell(box, 0,
          HOST "priority " CLANG "-c pressure.c -mllvm -greedy-regclass-priority-trumps-globalness "
               "-mllvm -greedy-reverse-local-assignment; grep -q '\"bottom_up\":true' asked");
    layouts = take_priorities_apart();
    assert_contains(layouts, "ready hinted class global size;");
    free(layouts);
}

static bool holds(const struct variables *variables, const char *name)
{
    for (size_t i = 0; i < variables->count; i++)
        if (strcmp(variables->names[i], name) == 0)
            return true;
    return false;
}

static bool has_line(const struct live_range *range, uint32_t line)
{
    for (size_t i = 0; i < range->line_count; i++)
        if (range->lines[i] == line)
            return true;
    return false;
}

static void ranges_have_variables_and_lines_through_splits(void **state)
{
    struct sandbox *box = prepare(state, "clang-22");
    shell(box, 0, HOST "evict,priority " CLANG "-g -c hot_loop.c");
    size_t whole = 0, split = 0, arguments = 0;
    for (struct records all = {0}; next_record(&all, "asked", PLUGIN_RECORD_PRIORITY);) {
        struct decision_subject *subject = parse_subject(&all);
        const struct live_range *range = &subject->range;
        assert_true(range->live != 0);
        if (holds(&range->variables, "p") && range->original == range->number) {
            /* It is read on the first line and on the last. */
            arguments++;
            assert_true(has_line(range, 3) && has_line(range, 24) && !has_line(range, 5));
            assert_true(__builtin_popcountll(range->live) > 56);
        }
        if (holds(&range->variables, "m0")) {
            assert_string_equal(range->file, "hot_loop.c");
            assert_true(range->line_count > 0);
            whole += range->original == range->number && has_line(range, 17);
            split += range->original != range->number;
        }
        subject_free(subject);
    }
    assert_true(whole > 0 && split > 0 && arguments > 0);

    /* Two ranges can be in each other's way only where both are live. */
    for (struct records all = {0}; next_record(&all, "asked", PLUGIN_RECORD_EVICT);) {
        struct decision_subject *subject = parse_subject(&all);
        for (size_t i = 0; i < subject->candidate_count; i++)
            for (size_t j = 0; j < subject->candidates[i].evict_count; j++)
                assert_true(subject->candidates[i].evicts[j].live & subject->range.live);
        subject_free(subject);
    }
}

static void odd_names_stay_json(void **state)
{
    struct sandbox *box = prepare(state, "clang-22");
    write_text("odd.ll", "define void @\"a\\22\\5C\\0A\\FF\\C3\\A9\"() { ret void }\n");
    shell(box, 0,
          "MLGODB_PLUGIN_RECORDS=records " CLANG "-w -c odd.ll; test $(wc -l <records) = 1");
    for (struct records all = {0}; next_record(&all, "records", PLUGIN_RECORD_FUNCTION);) {
        struct allocation *allocation = parse_allocation(&all);
        assert_string_equal(allocation->function, "a\"\\\n\xef\xbf\xbd\xc3\xa9");
        allocation_free(allocation);
    }
}

/* As "30 spills 28 reloads ", in the order of LLVM's remarks. */
static void count_spills(const struct allocation *allocation, uint32_t depth, struct buffer *out)
{
    static const enum spill_kind kinds[] = {SPILL_STORE, SPILL_FOLDED_STORE, SPILL_RELOAD,
                                            SPILL_FOLDED_RELOAD};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t count = 0;
        for (size_t j = 0; j < allocation->spill_count; j++)
            count += allocation->spills[j].kind == kinds[i] &&
                     allocation->spills[j].place.depth >= depth;
        if (count)
            buffer_printf(out, "%zu %ss ", count, spill_kind_name(kinds[i]));
    }
}

static void spills_agree_with_the_remarks(void **state)
{
    struct sandbox *box = prepare(state, "clang-22");
    shell(box, 0,
          "MLGODB_PLUGIN_RECORDS=records " CLANG
          "-g -c hot_loop.c pressure.c -Rpass-missed=regalloc "
          "2>&1 | grep 'generated in function' | grep -oE '[0-9]+ (folded )?(spill|reload)s ' |"
          "tr -d '\\n'");
    struct buffer totals = {0};
    struct buffer in_loop = {0};
    for (struct records all = {0}; next_record(&all, "records", PLUGIN_RECORD_FUNCTION);) {
        struct allocation *allocation = parse_allocation(&all);
        count_spills(allocation, 0, &totals);
        bool is_churn = strcmp(allocation->function, "churn") == 0;
        size_t named = 0;
        for (size_t i = 0; is_churn && i < allocation->spill_count; i++) {
            const struct spill *spill = &allocation->spills[i];
            assert_true(spill->original >= 0);
            assert_int_equal(spill->place.loop_line, spill->place.depth ? 4 : 0);
            assert_true(spill->place.depth ? spill->place.frequency == 20
                                           : spill->place.frequency <= 1);
            named += spill->place.depth && holds(&spill->variables, "m0");
        }
        if (is_churn)
            count_spills(allocation, 1, &in_loop);
        assert_true(!is_churn || named > 0);
        allocation_free(allocation);
    }
    assert_string_equal(buffer_text(&totals), box->out);
    assert_contains(box->out, "folded reloads");
    assert_string_equal(buffer_text(&in_loop), "30 spills 28 reloads ");
    buffer_release(&in_loop);
    buffer_release(&totals);
}

static void scores_are_those_of_llvms_scorer(void **state)
{
    struct sandbox *box = prepare(state, "clang-22");
    shell(box, 0,
          "clang++-22 $(llvm-config-22 --cxxflags) -w -shared -fPIC "
          "\"$TESTS\"/tools/score_oracle.cpp -o oracle.so;"
          "export MLGODB_PLUGIN_RECORDS=records;" CLANG "-fplugin=./oracle.so -g -c pressure.c;"
          "for target in x86_64 aarch64 riscv64 thumbv7; do"
          "  " CLANG "-fplugin=./oracle.so --target=$target-linux-gnu -c mixed.c; done");
    const char *expected = box->out;
    size_t count = 0;
    for (struct records all = {0}; next_record(&all, "records", PLUGIN_RECORD_FUNCTION); count++) {
        struct allocation *allocation = parse_allocation(&all);
        size_t length = strlen(allocation->function);
        assert_int_equal(strncmp(expected, allocation->function, length), 0);
        char *end;
        double score = strtod(expected + length, &end);
        assert_true(score > 0 && fabs(allocation->score - score) <= score * 1e-9);
        expected = end + 1;
        allocation_free(allocation);
    }
    assert_int_equal(count, 10);
    assert_string_equal(expected, "");
}

/* The path by which mlgodb reaches a file in the scratch folder of a forkable run. */
static char *in_scratch(const struct run_host *host, const char *name)
{
    return string_format("/proc/%d/fd/100/%s", (int)run_pid(host->run), name);
}

static void assert_instructions_follow(struct run_host *host)
{
    char *request = in_scratch(host, "request");
    char *path = in_scratch(host, "records");
    bool evicts = host->observation->schema->advisor->has_candidates;
    struct decision_subject *subject = NULL;
    enum plugin_record_kind kind = evicts ? PLUGIN_RECORD_EVICT : PLUGIN_RECORD_PRIORITY;
    for (struct records all = {0}; next_record(&all, path, kind);) {
        subject_free(subject);
        subject = parse_subject(&all);
    }
    assert_non_null(subject);
    assert_false(next_record(&(struct records){0}, path, PLUGIN_RECORD_INSTRUCTIONS));

    struct buffer advice = {0};
    const struct schema *schema = host->observation->schema;
    assert_true(schema->advisor->default_advice(schema, host->observation->bytes, &advice));
    write_text(request, "");
    run_host_answer(host, advice.data);
    assert_true(run_host_next(host));
    assert_int_equal(unlink(request), 0);

    struct records all = {0};
    assert_true(next_record(&all, path, PLUGIN_RECORD_INSTRUCTIONS));
    struct range_instructions *found =
        range_instructions_parse(all.record.json, all.record.json_length, NULL);
    assert_non_null(found);
    assert_int_equal(found->number, subject->range.number);
    char *name = string_format("%%%u", (unsigned)found->number);
    size_t definitions = 0;
    for (size_t i = 0; i < found->count; i++) {
        const struct machine_place *place = &found->items[i].place;
        assert_contains(found->items[i].text, name);
        assert_true(!place->line || has_line(&subject->range, place->line));
        assert_true(place->depth ? place->frequency == 20 : place->frequency <= 1);
        definitions += found->items[i].defines;
    }
    assert_true(definitions > 0);
    assert_in_range(found->count, subject->range.uses, subject->range.uses + definitions);
    free(name);
    range_instructions_free(found);
    buffer_release(&all.text);
    buffer_release(&advice);
    subject_free(subject);
    free(path);
    free(request);
}

static void a_forked_compiler_has_its_own_records_and_requests(void **state)
{
    prepare(state, "clang-22");
    setenv(PLUGIN_RECORDS_VARIABLE, "/proc/self/fd/100/records", 1);
    setenv(PLUGIN_REQUEST_VARIABLE, "/proc/self/fd/100/request", 1);
    struct buffer command = {0};
    buffer_append_text(&command, "clang-22 -O2 -g -c hot_loop.c -fplugin=");
    strings_quote_word(getenv("PLUGIN"), &command);
    struct run_host host;
    run_host_plan(&host, command.data,
                  (struct recording){.advisors = advisors_at(STAGE_ALLOCATOR)});
    struct checkpoints *pool = checkpoints_new(host.options.loop);
    struct timeline *timeline =
        timeline_create(NULL, false, plan_recording(host.options.plan), NULL);
    assert_non_null(timeline);

    /* The first decision is a priority. Go on to the first eviction, and park at both. */
    struct buffer advice = {0};
    run_host_resume(&host, pool, timeline, 0);
    for (bool evicts = false; !evicts;) {
        assert_true(run_host_next(&host));
        const struct schema *schema = host.observation->schema;
        evicts = schema->advisor->has_candidates;
        assert_true(timeline_observe(timeline, host.observation, NULL));
        checkpoints_offer(pool, host.run, timeline_path_hash(timeline, host.index),
                          evicts || host.index == 0);
        assert_true(schema->advisor->default_advice(schema, host.observation->bytes, &advice));
        assert_true(timeline_advise(timeline, advice.data, NULL, "default", NULL));
        run_host_answer(&host, advice.data);
    }
    int64_t last = host.index;
    run_host_finish(&host);
    struct digest first = host.outcome->digest;
    assert_true(*first.text);

    const int64_t parked[] = {last, 0, last};
    for (size_t i = 0; i < COUNT_OF(parked); i++) {
        run_host_resume(&host, pool, timeline, parked[i]);
        assert_true(run_host_next(&host));
        assert_int_equal(host.index, parked[i]);
        assert_instructions_follow(&host);
        run_host_finish(&host);
        assert_string_equal(host.outcome->digest.text, first.text);
    }
    assert_null(checkpoints_refusal(pool));
    run_host_release(&host, pool);
    assert_true(timeline_close(timeline, NULL));
    buffer_release(&advice);
    buffer_release(&command);
    unsetenv(PLUGIN_RECORDS_VARIABLE);
    unsetenv(PLUGIN_REQUEST_VARIABLE);
}

static void sites_and_the_size_cap_need_no_remarks(void **state)
{
    struct sandbox *box = *state;
    /* Input on a pipe rules out side runs. */
    shell(box, 0,
          "cat mandatory.c | mlgodb run --trace t --policy 'expr:callee == \"wrap\"' -- "
          "clang-22 -O2 -fsave-optimization-record -xc -c - -o own.o\n"
          "grep -q inline-ml own.opt.yaml; mlgodb dump --format jsonl t | jq -s .");
    assert_string_equal(text_at(box, "1.site.callee"), "wrap");
    assert_int_equal(integer_at(box, "1.site.line"), 7);
    assert_int_equal(integer_at(box, "1.advice"), 1);

    static const char capped[] =
        "mlgodb run --json --policy %s %s -- clang-22 -v -O2 -c $TESTS/data/capped.c";
    for (int with = 0; with < 2; with++) {
        shell(box, 0, capped, "always", with ? "" : "--no-plugin");
        assert_true(json_is_true(json_at(box, "capped")));
        assert_int_equal(strstr(box->err, "-opt-record-file") == NULL, with);
        shell(box, 0, capped, "never --size-cap", with ? "" : "--no-plugin");
        assert_true(json_is_false(json_at(box, "capped")));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        sandbox_test(own_choices_give_the_plain_build),
        sandbox_test(it_changes_neither_stream_nor_output),
        sandbox_test(it_is_idle_without_its_variable),
        sandbox_test(llc_loads_it),
        sandbox_test(lld_loads_it_for_each_module),
        sandbox_test(a_choice_beyond_the_table_is_named),
        sandbox_test(priorities_come_apart_in_each_layout),
        sandbox_test(ranges_have_variables_and_lines_through_splits),
        sandbox_test(odd_names_stay_json),
        sandbox_test(spills_agree_with_the_remarks),
        sandbox_test(scores_are_those_of_llvms_scorer),
        sandbox_test(a_forked_compiler_has_its_own_records_and_requests),
        sandbox_test(sites_and_the_size_cap_need_no_remarks),
    };
    return RUN_TESTS(tests);
}
