/* What handlers share: reading and completing arguments. */
#include "catalog.h"

#include <inttypes.h>
#include <stdlib.h>

#include "mlgodb/base/file.h"
#include "mlgodb/base/text.h"

bool call_number(struct call *call, int64_t least, int64_t *number)
{
    return !*call->argument || (text_parse_integer(call->argument, number) && *number >= least) ||
           FAIL(call->error, "expected a whole number from %" PRId64 " up, not '%s'", least,
                call->argument);
}

char *call_path(const struct call *call)
{
    struct strings words = {0};
    const char *text = call->argument;
    if (strings_split(&words, text, NULL) && words.count == 1)
        text = words.items[0];
    char *path = text_starts_with(text, "~/") && getenv("HOME")
                     ? path_join(getenv("HOME"), text + 2)
                     : string_copy(text);
    strings_release(&words);
    return path;
}

void complete_expression(struct call *call, struct strings *words)
{
    strings_split(words,
                  "index advisor context caller callee file line variable default suggested advice "
                  "min max sum abs isnan argmin argmax",
                  NULL);
    const struct timeline *timeline = session_timeline(call->session);
    for (size_t i = 0; i < timeline_schema_count(timeline); i++) {
        const struct schema *schema = timeline_schema(timeline, i);
        for (size_t feature = 0; feature < schema->feature_count; feature++)
            strings_add(words, schema->header.features[feature].name);
    }
}
