/*
 * The three questions that take a comparison and a test. Work is not assigned by chance, so an
 * answer shows a difference and not its cause: hard tasks may be why a chunk was large.
 */
#include <math.h>

#include "analyze/epics/questions.h"
#include "base/buf.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    LEAST_EPICS = 3, /* on each side, for the approximation of the rank-sum test to hold */
    SIZE_COUNT = 3,
    NO_SIZE = -1
};

/* Did chunking reduce compactions? Only epics that were run without it can show that. */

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
    return larger(epic->totals.chunks_planned, epic->reported.chunks) > 0;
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
        compactions = epic->compactions;
        stories = epic->totals.ended - epic->totals.skipped;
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

/* Was the planner's overhead worth it? Only stories that were run without it can show that. */

/* Stories that were planned, or those with no planning on record. */
struct planned {
    struct rate first_try;
    struct sample duration_ms;
};

/* 1 if it was really done at its first try, 0 if not, UNKNOWN if tries are not recorded. */
static int64_t got_through_at_once(const struct story *story)
{
    const int64_t tries = known_or(story->test_attempts, story->rounds);

    if (story->progress == PROGRESS_FAILED)
        return 0;
    if (story->progress != PROGRESS_DONE || tries < 1)
        return UNKNOWN;
    return tries == 1 && !story_is_done_in_name_only(story);
}

/* `with` may be NULL. Metrics that name only the stories in trouble would give no first try. */
static void count_planned(struct arena *arena, struct planned *with, struct planned *without,
                          const struct epic *epic)
{
    for (size_t i = 0; !epic->has_counts_only && i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];
        const int64_t at_once = got_through_at_once(story);
        /* Chunks mean that a planner ran, even if its time is not recorded. */
        struct planned *side = story->planner_ms > 0 || story->chunks_planned > 0 ? with : without;

        if (!side || !is_known(at_once))
            continue;
        rate_count(&side->first_try, at_once == 1);
        sample_add(arena, &side->duration_ms, story->duration_ms);
    }
}

static const char *compare_planned(struct arena *arena, struct planned *with,
                                   struct planned *without, json_t *counts)
{
    const double p = rates_differ_p(with->first_try, without->first_try);
    const int64_t with_ms = sample_quantile(&with->duration_ms, 0.5);
    const int64_t without_ms = sample_quantile(&without->duration_ms, 0.5);
    const bool is_better = rate_share(with->first_try) > rate_share(without->first_try);
    struct buf text = { 0 };

    member_set_real(counts, "p", p);
    buf_printf(&text, "%s planned stories got through at the first try, against %s unplanned ones",
               phrase_of(arena, with->first_try.hits, with->first_try.total),
               phrase_of(arena, without->first_try.hits, without->first_try.total));
    if (is_known(with_ms) && is_known(without_ms))
        buf_printf(&text, ", in a median of %s against %s", phrase_duration(arena, with_ms),
                   phrase_duration(arena, without_ms));
    if (p < FINDING_ALPHA)
        buf_printf(&text, ". Planned stories did %s (%s).", is_better ? "better" : "worse",
                   phrase_p_value(arena, p));
    else
        buf_puts(&text, ". That shows neither a gain nor a loss.");
    return buf_finish(&text, arena);
}

/* The planner's time, out of that of the stories that record more than planning. */
static const char *describe_overhead(const struct inquiry *inquiry, json_t *counts)
{
    struct arena *arena = inquiry->arena;
    int64_t stories = 0;
    int64_t planner_ms = UNKNOWN;
    int64_t all_ms = UNKNOWN;

    for (size_t i = 0; i < inquiry->stories.count; i++) {
        const struct story *story = inquiry->stories.items[i];

        if (story->planner_ms <= 0)
            continue;
        stories++;
        planner_ms = sum_known(planner_ms, story->planner_ms);
        all_ms = sum_known(all_ms, larger(story->duration_ms, story->planner_ms));
    }
    const bool has_shares = all_ms > planner_ms;

    member_set_integer(counts, "stories", stories);
    member_set_integer(counts, "planner_ms", planner_ms);
    member_set_integer(counts, "agent_ms", has_shares ? all_ms : UNKNOWN);
    if (stories == 0)
        return NULL;
    const char *share = arena_printf(arena, ", %s of the %s on record",
                                     phrase_percent(arena, (double)planner_ms / (double)all_ms),
                                     phrase_duration(arena, all_ms));

    return arena_printf(arena, "Planning %s took %s%s.", phrase_count(arena, stories, "story"),
                        phrase_duration(arena, planner_ms), has_shares ? share : "");
}

static void set_first_tries(json_t *counts, const struct planned *side)
{
    member_set_integer(counts, "stories", side->first_try.total);
    member_set_integer(counts, "first_try", side->first_try.hits);
}

void answer_planner(const struct inquiry *inquiry, struct answer *answer)
{
    struct arena *arena = inquiry->arena;
    struct planned with = { 0 };
    struct planned without = { 0 };

    for (size_t i = 0; i < inquiry->epics.count; i++)
        count_planned(arena, &with, &without, inquiry->epics.items[i]);
    for (size_t i = 0; i < inquiry->others.count; i++)
        count_planned(arena, NULL, &without, inquiry->others.items[i]);
    set_first_tries(member_add_object(answer->counts, "planned"), &with);
    set_first_tries(member_add_object(answer->counts, "unplanned"), &without);
    answer->text = describe_overhead(inquiry, answer->counts);
    if (!answer->text)
        answer->need = "planner_ms and test_attempts for stories run with and without a planner";
    else if (with.first_try.total == 0)
        answer->need = "test_attempts for stories run with and without it";
    else if (without.first_try.total == 0)
        answer->need = "test_attempts for some stories run without it";
    else
        answer->text = arena_printf(arena, "%s %s", answer->text,
                                    compare_planned(arena, &with, &without, answer->counts));
}

/* Which chunk size did best? */

/* A way to tell the size of a chunk. */
struct scale {
    const char *key;
    const char *names[SIZE_COUNT];
    int (*size_of)(const struct chunk *);
};

struct size_tally {
    const char *name;
    struct rate first_try;
    int64_t succeeded;
    struct sample duration_ms;
};

static int by_estimate(const struct chunk *chunk)
{
    static const char *const words[SIZE_COUNT] = { "small", "medium", "large" };

    for (int size = 0; size < SIZE_COUNT; size++) {
        if (text_equal(chunk->size, words[size]))
            return size;
    }
    return NO_SIZE;
}

static int by_items(const struct chunk *chunk)
{
    return chunk->items < 1 ? NO_SIZE : (chunk->items > 2) + (chunk->items > 5);
}

static int by_files(const struct chunk *chunk)
{
    return chunk->files < 1 ? NO_SIZE : (chunk->files > 1) + (chunk->files > 3);
}

/* Files come last: a chunk that failed may have written none, which flatters every size. */
static const struct scale scales[] = {
    { "estimate", { "small", "medium", "large" }, by_estimate },
    { "tasks", { "1–2 tasks", "3–5 tasks", "6 or more tasks" }, by_items },
    { "files", { "1 file", "2–3 files", "4 or more files" }, by_files },
};

/* Gives the number of chunks that ran and have a size on this scale. */
static int64_t tally_sizes(const struct inquiry *inquiry, const struct scale *scale,
                           struct size_tally *tallies)
{
    int64_t count = 0;

    for (int size = 0; size < SIZE_COUNT; size++)
        tallies[size] = (struct size_tally){ scale->names[size] };
    for (size_t i = 0; i < inquiry->stories.count; i++) {
        const struct story *story = inquiry->stories.items[i];

        for (size_t j = 0; j < story->chunks.count; j++) {
            const struct chunk *chunk = &story->chunks.items[j];
            const int size = scale->size_of(chunk);

            if (size == NO_SIZE || !is_known(chunk->success) || chunk_was_skipped(chunk))
                continue;
            count++;
            rate_count(&tallies[size].first_try, chunk->success == 1 && chunk->retries <= 0);
            tallies[size].succeeded += chunk->success;
            sample_add(inquiry->arena, &tallies[size].duration_ms, chunk->duration_ms);
        }
    }
    return count;
}

static const char *describe_size(struct arena *arena, struct size_tally *tally, json_t *counts)
{
    const int64_t median_ms = sample_quantile(&tally->duration_ms, 0.5);
    const char *time = arena_printf(arena, " (median %s)", phrase_duration(arena, median_ms));

    member_set_text(counts, "size", tally->name);
    member_set_integer(counts, "chunks", tally->first_try.total);
    member_set_integer(counts, "first_try", tally->first_try.hits);
    member_set_integer(counts, "succeeded", tally->succeeded);
    member_set_integer(counts, "median_ms", median_ms);
    return arena_printf(arena, "%s, %s%s", tally->name,
                        phrase_of(arena, tally->first_try.hits, tally->first_try.total),
                        is_known(median_ms) ? time : "");
}

/* The two ends are picked after looking, so the test pays for every pair that there was. */
static const char *judge_sizes(struct arena *arena, const struct size_tally *tallies,
                               json_t *counts)
{
    const struct size_tally *best = NULL;
    const struct size_tally *worst = NULL;
    struct strings leaders = { 0 };
    int sizes = 0;

    for (const struct size_tally *tally = tallies; tally < tallies + SIZE_COUNT; tally++) {
        if (tally->first_try.total == 0)
            continue;
        sizes++;
        if (!best || rate_share(tally->first_try) > rate_share(best->first_try))
            best = tally;
        if (!worst || rate_share(tally->first_try) < rate_share(worst->first_try))
            worst = tally;
    }
    if (best == worst)
        return sizes > 1 ? " No size did better than another." : "";
    for (const struct size_tally *tally = tallies; tally < tallies + SIZE_COUNT; tally++) {
        if (rate_share(tally->first_try) >= rate_share(best->first_try))
            strings_add(arena, &leaders, tally->name);
    }
    const double pairs = sizes * (sizes - 1) / 2.0;
    const double p = fmin(1, pairs * rates_differ_p(best->first_try, worst->first_try));
    const char *names = phrase_list(arena, &leaders, leaders.count);

    member_set_real(counts, "p", p);
    if (p >= FINDING_ALPHA)
        return arena_printf(arena, " “%s” did best, which could be chance.",
                            phrase_capitalised(arena, strings_join(arena, &leaders, "” and “")));
    member_set_text(counts, "best", names);
    return arena_printf(arena, " “%s” did best, and clearly better than “%s” (%s).",
                        phrase_capitalised(arena, names), worst->name, phrase_p_value(arena, p));
}

void answer_chunk_size(const struct inquiry *inquiry, struct answer *answer)
{
    struct arena *arena = inquiry->arena;
    struct size_tally tallies[SIZE_COUNT];
    const struct scale *scale = scales;
    json_t *sizes = member_add_array(answer->counts, "sizes");
    struct strings parts = { 0 };
    int64_t most = 0;

    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        const int64_t count = tally_sizes(inquiry, &scales[i], tallies);

        scale = count > most ? &scales[i] : scale;
        most = larger(most, count);
    }
    member_set_text(answer->counts, "by", most ? scale->key : NULL);
    member_set_text(answer->counts, "best", NULL);
    if (tally_sizes(inquiry, scale, tallies) == 0) {
        answer->need = "each chunk's size (or tasks_count), success and retries";
        return;
    }
    for (int size = 0; size < SIZE_COUNT; size++) {
        if (tallies[size].first_try.total > 0)
            strings_add(arena, &parts,
                        describe_size(arena, &tallies[size], array_add_object(sizes)));
    }
    answer->text =
        arena_printf(arena, "Succeeded without a retry: %s.%s", strings_join(arena, &parts, "; "),
                     judge_sizes(arena, tallies, answer->counts));
    if (parts.count == 1)
        answer->need = "chunks of another size";
}
