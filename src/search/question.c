#include "question.h"

#include <string.h>

#include "mlgodb/base/hash.h"

uint64_t question_key(const struct decision *decision, struct names *asked)
{
    struct decision_subject *subject = decision_range(decision);
    struct live_range range = subject ? subject->range : (struct live_range){0};
    const uint64_t traits[] = {decision->schema->advisor->kind, (uint64_t)decision->module,
                               range.original, range.uses};
    subject_free(subject);
    uint64_t key = hash_bytes(hash_bytes(0, traits, sizeof traits), decision->context,
                              strlen(decision->context));
    for (size_t known = asked->count; names_add(asked, &key, sizeof key) != known;)
        key = hash_mix(key + 1);
    return key;
}
