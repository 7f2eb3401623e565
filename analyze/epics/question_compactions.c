/* Did chunking reduce compactions? Only epics that were run without it can show that. */
#include <math.h>

#include "analyze/epics/questions.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"

static const char transcripts[] =
    "the transcripts (--transcripts) of epics run with and without chunks, on "
    "branches named after their stories";

/* Epics that were chunked, or those that were not. */
struct compacted {
    int64_t compactions;
    int64_t stories;
    int64_t own_count; /* the part that only the workflow counted */
    bool has_own_count;
    ARRAY(double) per_story; /* for each epic: its stories share their circumstances */
};

static bool is_chunked(const struct epic *epic)
{
    return larger(epic_add_up(epic).chunks_planned, epic->reported.chunks) > 0;
}

/* Transcripts say more than a workflow's own count. */
static void count_compactions(struct arena *arena, struct compacted *side, const struct epic *epic)
{
    int64_t compactions = UNKNOWN;
    int64_t stories = 0;

    for (size_t i = 0; i < epic->stories.count; i++) {
        compactions = sum_known(compactions, epic->stories.items[i]->compactions);
        stories += is_known(epic->stories.items[i]->compactions);
    }
    const bool is_own_count = !is_known(compactions);

    if (is_own_count) {
        const struct epic_totals totals = epic_add_up(epic);

        compactions = epic->compactions;
        stories = totals.stories - totals.open - totals.skipped;
    }
    if (!is_known(compactions) || stories <= 0)
        return;
    side->has_own_count = side->has_own_count || is_own_count;
    side->own_count += is_own_count ? compactions : 0;
    side->compactions += compactions;
    side->stories += stories;
    *ARRAY_PUSH(arena, &side->per_story) = (double)compactions / (double)stories;
}

/* Workflows declare the counter at 0, and some have no step that raises it. */
static bool rests_on_idle_counter(const struct compacted *side)
{
    return side->has_own_count && side->own_count == 0;
}

static double rise_p(struct arena *arena, const struct compacted *from, const struct compacted *to)
{
    const size_t split = from->per_story.count;
    const size_t count = split + to->per_story.count;
    double *values = arena_array(arena, count, sizeof *values);

    for (size_t i = 0; i < count; i++)
        values[i] = i < split ? from->per_story.items[i] : to->per_story.items[i - split];
    return ranks_rise_p(arena, values, count, split);
}

static const char *describe_side(struct arena *arena, const struct compacted *side,
                                 const char *noun)
{
    return arena_printf(arena, "%s in %s of %s%s",
                        phrase_count(arena, side->compactions, "compaction"),
                        phrase_count(arena, side->stories, "story"),
                        phrase_count(arena, (int64_t)side->per_story.count, noun),
                        side->has_own_count ? " (by the workflow's own count)" : "");
}

static const char *judge_compactions(struct arena *arena, const struct compacted *chunked,
                                     const struct compacted *whole, json_t *counts)
{
    enum {
        LEAST_EPICS = 3
    }; /* on each side, for the approximation of the test to hold */
    const bool is_testable =
        chunked->per_story.count >= LEAST_EPICS && whole->per_story.count >= LEAST_EPICS;
    const double fewer_p = rise_p(arena, chunked, whole);
    const double more_p = rise_p(arena, whole, chunked);
    const double p = is_testable ? fmin(1, 2 * fmin(fewer_p, more_p)) : NAN;

    member_set_real(counts, "p", p);
    if (p < FINDING_ALPHA)
        return arena_printf(arena, "Chunked epics had %s per story (%s).",
                            fewer_p < more_p ? "fewer" : "more", phrase_p_value(arena, p));
    if (chunked->compactions * whole->stories == whole->compactions * chunked->stories)
        return "That is the same rate.";
    return is_testable ? "The difference could be chance."
                       : "They differ, but so few epics do not show that chunking is the cause.";
}

static void set_side(json_t *counts, const struct compacted *side)
{
    member_set_integer(counts, "epics", (int64_t)side->per_story.count);
    member_set_integer(counts, "stories", side->stories);
    member_set_integer(counts, "compactions", side->stories ? side->compactions : UNKNOWN);
}

void answer_compactions(const struct inquiry *inquiry, struct answer *answer)
{
    struct arena *arena = inquiry->arena;
    struct compacted chunked = { 0 };
    struct compacted whole = { 0 };

    for (size_t i = 0; i < inquiry->epics.count; i++) {
        const struct epic *epic = inquiry->epics.items[i];

        count_compactions(arena, is_chunked(epic) ? &chunked : &whole, epic);
    }
    const bool is_one_chunked = chunked.stories > 0;

    for (size_t i = 0; chunked.stories + whole.stories > 0 && i < inquiry->others.count; i++) {
        if (is_chunked(inquiry->others.items[i]) != is_one_chunked)
            count_compactions(arena, is_one_chunked ? &whole : &chunked, inquiry->others.items[i]);
    }
    set_side(member_add_object(answer->counts, "chunked"), &chunked);
    set_side(member_add_object(answer->counts, "unchunked"), &whole);
    const char *with = describe_side(arena, &chunked, "chunked epic");
    const char *without = describe_side(arena, &whole, "unchunked epic");

    if (rests_on_idle_counter(&chunked) || rests_on_idle_counter(&whole)) {
        answer->text =
            "The workflow's own count is 0, which may only mean that nothing counts them.";
        answer->need = transcripts;
    } else if (chunked.stories > 0 && whole.stories > 0) {
        answer->text = arena_printf(arena, "%s, against %s. %s", with, without,
                                    judge_compactions(arena, &chunked, &whole, answer->counts));
    } else if (chunked.stories + whole.stories > 0) {
        answer->text = arena_printf(arena, "%s.", chunked.stories ? with : without);
        answer->need =
            arena_printf(arena, "the transcripts (--transcripts) of an epic run %s chunks",
                         chunked.stories ? "without" : "in");
    } else {
        answer->need = transcripts;
    }
}
