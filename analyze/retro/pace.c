/* How quickly stories were finished. It needs no more than the times of commits. */
#include "analyze/retro/retro.h"
#include "analyze/stats/stats.h"
#include "base/phrase.h"

enum {
    FEWEST_GAPS = 2
};

static int first_finished_first(const void *a, const void *b)
{
    const struct story *first = *(const struct story *const *)a;
    const struct story *second = *(const struct story *const *)b;
    const int order = compare_integers(first->end_ms, second->end_ms);

    return order ? order : strcmp(first->place.id, second->place.id);
}

const char *retro_describe_pace(struct arena *arena, const struct epic *epic)
{
    ARRAY(const struct story *) done = { 0 };
    struct sample gaps = { 0 };
    const struct story *awaited = NULL;
    int64_t longest_ms = 0;

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];

        if (story->progress == PROGRESS_DONE && is_known(story->end_ms))
            *ARRAY_PUSH(arena, &done) = story;
    }
    ARRAY_SORT(&done, first_finished_first);
    for (size_t i = 1; i < done.count; i++) {
        const int64_t gap_ms = done.items[i]->end_ms - done.items[i - 1]->end_ms;

        /* Stories that one commit marked done were not finished in no time. */
        if (gap_ms > 0)
            sample_add(arena, &gaps, gap_ms);
        if (gap_ms > longest_ms) {
            longest_ms = gap_ms;
            awaited = done.items[i];
        }
    }
    if (!awaited || gaps.count < FEWEST_GAPS)
        return NULL;
    return arena_printf(
        arena,
        "The median wait from one finished story to the next was %s; the longest was %s, for %s.",
        phrase_duration(arena, sample_quantile(&gaps, 0.5)), phrase_duration(arena, longest_ms),
        awaited->place.id);
}
