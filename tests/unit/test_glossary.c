#include "support/test.h"

#include "mlgodb/advisor/glossary.h"
#include "mlgodb/base/file.h"

static void read_source_file(const char *relative, struct buffer *out)
{
    char *path = tests_path(relative);
    assert_true(file_read(path, SIZE_MAX, out, NULL));
    free(path);
}

static void every_real_feature_is_described(void **state)
{
    (void)state;
    static const char *const headers[] = {
        "headers/llvm17-inliner-include-default.json",
        "headers/llvm22-inliner-include-default.json",
        "headers/llvm22-evict.json",
        "headers/llvm22-priority.json",
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        struct buffer line = {0};
        read_source_file(headers[i], &line);
        struct schema *schema = schema_new(line.data, strcspn(line.data, "\n"), NULL);
        assert_non_null(schema);
        for (size_t j = 0; j < schema->feature_count; j++)
            if (!glossary_find(schema->advisor->kind, schema->header.features[j].name))
                fail_msg("%s is not in the glossary", schema->header.features[j].name);
        schema_drop(schema);
        buffer_release(&line);
    }
    assert_null(glossary_find(ADVISOR_EVICT, "callee_users"));
    assert_null(glossary_find(ADVISOR_UNKNOWN, "mask"));
}

/* If this fails, make the page again as build-aux/features-page.c says. */
static void the_manual_page_matches_the_table(void **state)
{
    (void)state;
    struct buffer page = {0};
    struct buffer list = {0};
    read_source_file("../man/mlgodb-features.7", &page);
    for (char *at = page.data; (at = strchr(at, '\n')) != NULL;)
        *at = ' ';
    for (enum advisor_kind kind = 0; kind < ADVISOR_UNKNOWN; kind++) {
        buffer_clear(&list);
        buffer_append_text(&list, ".Bl -tag -width Ds ");
        for (size_t number = 0; number < advisor_get(kind)->glossary_size; number++) {
            const struct glossary_entry *entry = &advisor_get(kind)->glossary[number];
            buffer_printf(&list, ".It Va %s Pq %s %s ", entry->name,
                          glossary_bounds(entry->range)->text, entry->meaning);
        }
        buffer_append_text(&list, ".El");
        if (!strstr(page.data, list.data))
            fail_msg("mlgodb-features.7 is out of date for %s", advisor_get(kind)->name);
    }
    buffer_release(&page);
    buffer_release(&list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_real_feature_is_described),
        cmocka_unit_test(the_manual_page_matches_the_table),
    };
    return RUN_TESTS(tests);
}
