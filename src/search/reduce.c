#include "mlgodb/search/reduce.h"

#include <stdlib.h>
#include <string.h>

#include "mlgodb/base/hash.h"
#include "mlgodb/base/names.h"

/* A fault need not grow with the set, so halving can miss a member that shows it alone. Up to this
 * many members, each is tried before a larger answer is given. */
enum {
    MOST_TRIED_ALONE = 64
};

struct search {
    const struct reducer *reducer;
    struct names harmless; /* digests of the sets that were judged so */
    struct candidate *wave;
    size_t width;
    struct error *error;
    bool failed;
};

/* One of `parts` nearly equal slices of the set, or all but that slice. */
static struct candidate cut(const struct candidate *set, size_t part, size_t parts, bool complement)
{
    size_t start = set->count * part / parts;
    size_t end = set->count * (part + 1) / parts;
    struct candidate piece = {.members = memory_allocate(set->count, sizeof *set->members)};
    for (size_t i = 0; i < set->count; i++)
        if ((i >= start && i < end) != complement)
            piece.members[piece.count++] = set->members[i];
    return piece;
}

static struct digest digest_of(const struct candidate *set)
{
    return digest_bytes(set->members, set->count * sizeof *set->members);
}

/* Returns the first faulty one of the wave, or with `most_severe` that one; or -1. */
static ptrdiff_t judge_wave(struct search *search, size_t count, bool most_severe)
{
    const struct reducer *reducer = search->reducer;
    search->failed = count && !reducer->judge(reducer->data, search->wave, count, search->error);
    ptrdiff_t chosen = -1;
    for (size_t i = 0; !search->failed && i < count; i++) {
        const struct candidate *candidate = &search->wave[i];
        if (!candidate->faulty)
            names_intern(&search->harmless, digest_of(candidate).text);
        else if (chosen < 0 || (most_severe && candidate->severity > search->wave[chosen].severity))
            chosen = (ptrdiff_t)i;
    }
    return chosen;
}

/* Replaces `result` with a faulty slice or complement of `set`, if there is one. */
static bool find_piece(struct search *search, const struct candidate *set, size_t parts,
                       bool complement, struct candidate *result)
{
    ptrdiff_t chosen = -1;
    for (size_t part = 0; part < parts && chosen < 0 && !search->failed;) {
        size_t count = 0;
        while (part < parts && count < search->width) {
            struct candidate piece = cut(set, part++, parts, complement);
            struct digest digest = digest_of(&piece);
            if (names_find(&search->harmless, digest.text, strlen(digest.text)) < 0)
                search->wave[count++] = piece;
            else
                free(piece.members);
        }
        chosen = judge_wave(search, count, parts == 2);
        if (chosen >= 0) {
            struct candidate replaced = *result;
            *result = search->wave[chosen];
            search->wave[chosen] = replaced;
        }
        for (size_t i = 0; i < count; i++)
            free(search->wave[i].members);
    }
    return chosen >= 0;
}

static void shrink(struct search *search, struct candidate *set)
{
    for (size_t parts = 2; set->count > 1 && !search->failed;) {
        if (parts > set->count)
            parts = set->count;
        if (find_piece(search, set, parts, false, set))
            parts = 2;
        else if (parts > 2 && find_piece(search, set, parts, true, set))
            parts--;
        else if (parts < set->count)
            parts *= 2;
        else
            break;
    }
}

bool reduce(struct candidate *set, const struct reducer *reducer, struct error *error)
{
    struct search search = {.reducer = reducer, .error = error};
    search.width = reducer->width < set->count ? reducer->width : set->count;
    search.width = search.width < 2 ? 2 : search.width;
    search.wave = memory_allocate(search.width, sizeof *search.wave);
    struct candidate whole = cut(set, 0, 1, false);
    shrink(&search, set);
    if (set->count > 1 && whole.count <= MOST_TRIED_ALONE)
        find_piece(&search, &whole, whole.count, false, set);
    free(whole.members);
    free(search.wave);
    names_release(&search.harmless);
    return !search.failed;
}
