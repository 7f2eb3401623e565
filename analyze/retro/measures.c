#include "analyze/retro/measures.h"

#include <math.h>

#include "base/phrase.h"

const struct measure_kind measure_kinds[MEASURE_COUNT] = {
    [MEASURE_DONE] = { "Stories really done", "The share of stories really done", HIGHER_IS_BETTER,
                       UNIT_SHARE },
    [MEASURE_TIME] = { "Time", "The time per story", NEITHER_IS_BETTER, UNIT_DURATION_MS },
    [MEASURE_SPAN] = { "Calendar time", "The calendar time per story", NEITHER_IS_BETTER,
                       UNIT_DURATION_MS },
    [MEASURE_FIRST_PASS] = { "Passed their first review",
                             "The share of stories that passed their first review",
                             HIGHER_IS_BETTER, UNIT_SHARE },
    [MEASURE_CHUNKS] = { "Chunks that succeeded", "The share of chunks that succeeded",
                         HIGHER_IS_BETTER, UNIT_SHARE },
    [MEASURE_RETRIES] = { "Chunk retries", "The number of chunk retries per story", LOWER_IS_BETTER,
                          UNIT_COUNT },
    [MEASURE_ROUNDS] = { "Rounds", "The number of rounds per story", LOWER_IS_BETTER, UNIT_COUNT },
    [MEASURE_COST] = { "Cost", "The cost per story", NEITHER_IS_BETTER, UNIT_DOLLARS },
    [MEASURE_TOKENS] = { "Tokens", "The number of tokens per story", NEITHER_IS_BETTER,
                         UNIT_TOKENS },
    [MEASURE_COMMITS] = { "Commits", "The number of commits per story", NEITHER_IS_BETTER,
                          UNIT_COUNT },
};

static const struct measure not_recorded = { NULL, NAN };

static struct measure share(struct arena *arena, int64_t part, int64_t whole)
{
    if (!is_known(part) || whole <= 0)
        return not_recorded;
    return (struct measure){ phrase_of(arena, part, whole),
                             rate_share((struct rate){ part, whole }) };
}

static struct measure per_story(struct arena *arena, enum measure_id id, double amount,
                                int64_t stories)
{
    if (isnan(amount))
        return not_recorded;
    return (struct measure){ unit_format(arena, measure_kinds[id].unit, amount),
                             stories > 0 ? amount / (double)stories : NAN };
}

static double real_or_nan(int64_t amount)
{
    return is_known(amount) ? (double)amount : NAN;
}

struct rate measure_first_pass(const struct epic *epic)
{
    struct rate rate = { 0 };

    for (size_t i = 0; i < epic->stories.count; i++) {
        const struct subject *review = epic->stories.items[i]->review;

        if (review)
            rate_count_known(&rate, subject_passed_first(review));
    }
    return rate;
}

/* A duration that someone wrote in afterwards is shown, but compared with nothing. */
static struct measure time_taken(struct arena *arena, const struct epic *epic, int64_t stories)
{
    if (epic->duration_ms <= 0)
        return not_recorded;
    if (epic->is_estimated)
        return (struct measure){
            arena_printf(arena, "%s (estimated)", phrase_duration(arena, epic->duration_ms)), NAN
        };
    return per_story(arena, MEASURE_TIME, (double)epic->duration_ms, stories);
}

struct measures measures_of(struct arena *arena, const struct epic *epic)
{
    const struct epic_totals totals = epic_add_up(epic);
    const struct rate first_pass = measure_first_pass(epic);
    const int64_t commits = epic->joined.commits > 0 ? epic->joined.commits : UNKNOWN;
    const int64_t ended = totals.stories - totals.open;
    const bool has_span =
        epic->duration_ms <= 0 && is_known(epic->start_ms) && epic->end_ms > epic->start_ms;
    const double span_ms = has_span ? (double)(epic->end_ms - epic->start_ms) : NAN;

    return (struct measures){ {
        [MEASURE_DONE] = share(arena, totals.completed - totals.in_name_only, ended),
        [MEASURE_TIME] = time_taken(arena, epic, ended),
        [MEASURE_SPAN] = per_story(arena, MEASURE_SPAN, span_ms, ended),
        [MEASURE_FIRST_PASS] = share(arena, first_pass.hits, first_pass.total),
        [MEASURE_CHUNKS] = share(arena, totals.chunks_completed, totals.chunks_planned),
        [MEASURE_RETRIES] = per_story(arena, MEASURE_RETRIES, real_or_nan(totals.retries), ended),
        [MEASURE_ROUNDS] = per_story(arena, MEASURE_ROUNDS, real_or_nan(totals.rounds), ended),
        [MEASURE_COST] = per_story(arena, MEASURE_COST, totals.cost_usd, ended),
        [MEASURE_TOKENS] = per_story(arena, MEASURE_TOKENS, real_or_nan(totals.tokens), ended),
        [MEASURE_COMMITS] = per_story(arena, MEASURE_COMMITS, real_or_nan(commits), ended),
    } };
}

const char *measure_format(struct arena *arena, enum measure_id id, double value)
{
    if (measure_kinds[id].unit == UNIT_COUNT)
        return arena_printf(arena, "%.1f", value);
    return unit_format(arena, measure_kinds[id].unit, value);
}
