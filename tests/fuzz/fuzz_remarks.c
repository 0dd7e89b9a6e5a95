/* The remark reader must survive any text, and read it the same however it is split. */
#include <stdlib.h>
#include <string.h>

#include "mlgodb/compiler/run/remarks.h"

enum {
    DECISIONS = 24
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The seeds' remarks have one feature, and these decisions repeat its small values. */
static struct remarks *expect_decisions(void)
{
    struct tensor_spec feature = {.name = "users", .type = ELEMENT_INT64, .size = sizeof(int64_t)};
    struct header header = {.features = &feature, .feature_count = 1};
    struct remarks *remarks = remarks_new();
    for (int64_t index = 0; index < DECISIONS; index++) {
        int64_t users = 1 + index / 4;
        remarks_expect(remarks, index, &header, (const uint8_t *)&users, index % 4 != 0);
    }
    return remarks;
}

static void take_sites(struct remarks *remarks, struct buffer *out)
{
    int64_t index = 0;
    for (struct site site; remarks_take_site(remarks, &index, &site);)
        buffer_printf(out, "%lld %s %s %s %lld %lld %s\n", (long long)index, site.caller,
                      site.callee, site.file ? site.file : "", (long long)site.line,
                      (long long)site.column, site.reason ? site.reason : "");
}

static char *read_in_two(const char *text, size_t size, size_t split)
{
    struct buffer found = {0};
    struct remarks *first = expect_decisions();
    remarks_feed(first, text, split);
    take_sites(first, &found);
    struct remarks *second = remarks_copy(first);
    remarks_free(first);
    remarks_feed(second, text + split, size - split);
    remarks_end(second);
    take_sites(second, &found);
    struct outcome *outcome = outcome_new();
    remarks_report(second, outcome);
    buffer_printf(&found, "%d %zu", outcome->capped, outcome->names.count);
    outcome_free(outcome);
    remarks_free(second);
    return buffer_take(&found);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *whole = read_in_two((const char *)data, size, 0);
    char *split = read_in_two((const char *)data, size, hash_bytes(0, data, size) % (size + 1));
    if (strcmp(whole, split) != 0)
        abort();
    free(whole);
    free(split);
    return 0;
}
