/* An advice file is either refused with a cause, or gives rules that make sense. */
#include <stdlib.h>

#include "mlgodb/policy/advice_file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer text = {0};
    struct advice_file file = {0};
    struct error error = {0};
    buffer_append(&text, data, size);
    if (!advice_file_parse(&file, buffer_text(&text), text.length, &error) && !*error.message)
        abort();
    for (size_t i = 0; i < file.count; i++) {
        const struct advice_rule *rule = &file.rules[i];
        if (!*rule->caller || !*rule->callee || (rule->total && rule->nth > rule->total) ||
            (rule->file && (rule->nth || rule->file_line < 1)))
            abort();
    }
    advice_file_release(&file);
    buffer_release(&text);
    return 0;
}
