/* What handlers share: reading arguments, and naming functions. */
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

void append_full_name(struct buffer *out, const char *symbol)
{
    char *name = text_demangle(symbol, true);
    text_append_safe(out, name);
    free(name);
}
