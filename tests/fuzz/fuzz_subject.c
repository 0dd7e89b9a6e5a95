/* The parsers of the plugin's records must survive any text, and what they accept must be usable:
 * it formats as JSON, and a priority's parts add up to it. */
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mlgodb/trace/subject.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void use_subject(const struct decision_subject *subject)
{
    static const uint32_t legal[] = {0, 1, 3, 7, 32};
    struct buffer text = {0};
    buffer_append_byte(&text, '[');
    subject_format_range(subject, &text);
    buffer_append_byte(&text, ',');
    subject_format_candidates(subject, legal, COUNT_OF(legal), 33, &text);
    buffer_append_byte(&text, ']');
    json_t *read_back = json_loads(text.data, 0, NULL);
    require(read_back != NULL);
    json_decref(read_back);
    buffer_release(&text);

    subject_find_register(subject, "%RSI");
    struct priority_part parts[PRIORITY_MOST_PARTS];
    size_t count = subject_split_priority(subject, parts);
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (uint64_t)parts[i].value << parts[i].shift;
    require(!count || sum == subject->facts.priority);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    struct error error = {0};
    struct decision_subject *subject = subject_parse(text, size, &error);
    require(subject || *error.message);
    if (subject)
        use_subject(subject);
    subject_free(subject);

    struct range_instructions *instructions = range_instructions_parse(text, size, NULL);
    for (size_t i = 0; instructions && i < instructions->count; i++)
        require(strlen(instructions->items[i].text) <= size);
    range_instructions_free(instructions);

    struct allocation *allocation = allocation_parse(text, size, NULL);
    require(!allocation || (allocation->function && isfinite(allocation->score)));
    for (size_t i = 0; allocation && i < allocation->spill_count; i++)
        require(allocation->spills[i].kind < SPILL_KINDS);
    allocation_free(allocation);
    return 0;
}
