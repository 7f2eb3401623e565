/*
 * The three questions that take a comparison and a test. Work is not assigned by chance, so an
 * answer shows a difference and not its cause: hard tasks may be why a chunk was large.
 */
#include "analyze/epics/questions.h"

enum {
    LEAST_EPICS = 3, /* on each side, for the approximation of the rank-sum test to hold */
    SCALE_COUNT = 3,
    SIZE_COUNT = 3,
    NO_SIZE = -1
};

/* Did chunking reduce compactions? Only epics that were run without it can show that. */

/* Epics that were chunked, or those that were not. */
struct compacted {
    int64_t compactions;
    int64_t stories;
    int64_t own_count;       /* the part that only the workflow counted; may be UNKNOWN */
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

    for (const struct story *story = epic->stories; story; story = story->next) {
        compactions = sum_known(compactions, story->compactions);
        stories += is_known(story->compactions);
    }
    const bool is_own_count = !is_known(compactions);

    if (is_own_count) {
        compactions = epic->compactions;
        stories = epic->totals.ended - epic->totals.skipped;
    }
    if (!is_known(compactions) || stories <= 0)
        return;
    if (is_own_count)
        side->own_count = sum_known(side->own_count, compactions);
    side->compactions += compactions;
    side->stories += stories;
    *ARRAY_PUSH(arena, &side->per_story) = (double)compactions / (double)stories;
}

static const char *judge_compactions(struct inquiry *inquiry, const struct compacted *chunked,
                                     const struct compacted *whole)
{
    const size_t split = chunked->per_story.count;
    const size_t count = split + whole->per_story.count;
    const bool is_testable = split >= LEAST_EPICS && whole->per_story.count >= LEAST_EPICS;
    double *values = arena_array(inquiry->arena, 2 * count, sizeof *values);

    /* Both sides and then the first again, so that either can be tested for a rise. */
    for (size_t i = 0; i < count; i++)
        values[i] = values[count + i] =
            i < split ? chunked->per_story.items[i] : whole->per_story.items[i - split];
    const double fewer_p = ranks_rise_p(inquiry->arena, values, count, split);
    const double more_p = ranks_rise_p(inquiry->arena, values + split, count, count - split);
    const double p = is_testable ? fmin(1, 2 * fmin(fewer_p, more_p)) : NAN;

    member_set_real(inquiry->counts, "p", p);
    if (p < FINDING_ALPHA)
        return arena_printf(inquiry->arena, "Chunked epics had %s per story (%s).",
                            fewer_p < more_p ? "fewer" : "more", phrase_p_value(inquiry->arena, p));
    if (chunked->compactions * whole->stories == whole->compactions * chunked->stories)
        return "That is the same rate.";
    return is_testable ? "The difference could be chance."
                       : "They differ, but so few epics do not show that chunking is the cause.";
}

/* Gives its counts in words too. */
static const char *count_side(struct inquiry *inquiry, const struct compacted *side,
                              const char *key)
{
    struct arena *arena = inquiry->arena;
    json_t *counts = member_add_object(inquiry->counts, key);
    const int64_t epics = (int64_t)side->per_story.count;

    member_set_integer(counts, "epics", epics);
    member_set_integer(counts, "stories", side->stories);
    member_set_integer(counts, "compactions", side->stories ? side->compactions : UNKNOWN);
    return arena_printf(arena, "%s in %s of %s%s",
                        phrase_count(arena, side->compactions, "compaction"),
                        phrase_count(arena, side->stories, "story"),
                        phrase_count(arena, epics, arena_printf(arena, "%s epic", key)),
                        is_known(side->own_count) ? " (by the workflow's own count)" : "");
}

static void tell_compactions(struct inquiry *inquiry, const struct compacted *chunked,
                             const struct compacted *whole)
{
    const char *with = count_side(inquiry, chunked, "chunked");
    const char *without = count_side(inquiry, whole, "unchunked");
    /* Workflows declare the counter at 0, and some have no step that raises it. */
    const bool is_idle = chunked->own_count == 0 || whole->own_count == 0;

    if (is_idle)
        prose_add(&inquiry->text,
                  "The workflow's own count is 0, which may only mean that nothing counts them.");
    if (is_idle || chunked->stories + whole->stories == 0) {
        prose_add(&inquiry->needs,
                  "the transcripts (--transcripts) of epics run with and without chunks, on "
                  "branches named after their stories");
    } else if (chunked->stories > 0 && whole->stories > 0) {
        prose_add(&inquiry->text, "%s, against %s. %s", with, without,
                  judge_compactions(inquiry, chunked, whole));
    } else {
        prose_add(&inquiry->text, "%s.", chunked->stories ? with : without);
        prose_add(&inquiry->needs, "the transcripts (--transcripts) of an epic run %s chunks",
                  chunked->stories ? "without" : "in");
    }
}

void answer_compactions(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    struct compacted chunked = { .own_count = UNKNOWN };
    struct compacted whole = chunked;

    for (size_t i = 0; i < inquiry->epics.count; i++) {
        const struct epic *epic = inquiry->epics.items[i];

        count_compactions(arena, is_chunked(epic) ? &chunked : &whole, epic);
    }
    const bool is_one_chunked = chunked.stories > 0;

    for (size_t i = 0; chunked.stories + whole.stories > 0 && i < inquiry->others.count; i++) {
        if (is_chunked(inquiry->others.items[i]) != is_one_chunked)
            count_compactions(arena, is_one_chunked ? &whole : &chunked, inquiry->others.items[i]);
    }
    tell_compactions(inquiry, &chunked, &whole);
}

/* Was the planner's overhead worth it? Only stories that were run without it can show that. */

/* Stories that were planned, or those with no planning on record. */
struct planned {
    struct rate first_try;
    struct sample duration_ms;
};

/* `with` may be NULL. Metrics that name only the stories in trouble would give no first try. */
static void count_planned(struct arena *arena, struct planned *with, struct planned *without,
                          const struct epic *epic)
{
    for (const struct story *story = epic->stories; story; story = story->next) {
        const int64_t tries = known_or(story->test_attempts, story->rounds);
        const bool is_done = story->progress == PROGRESS_DONE && tries >= 1;
        /* Chunks mean that a planner ran, even if its time is not recorded. */
        struct planned *side = story->planner_ms > 0 || story->chunks_planned > 0 ? with : without;

        if (!side || epic->has_counts_only || (!is_done && story->progress != PROGRESS_FAILED))
            continue;
        rate_count(&side->first_try, is_done && tries == 1 && !story->is_in_name_only);
        sample_add(arena, &side->duration_ms, story->duration_ms);
    }
}

static void compare_planned(struct inquiry *inquiry, struct planned *with, struct planned *without)
{
    struct arena *arena = inquiry->arena;
    const double p = rates_differ_p(with->first_try, without->first_try);
    const int64_t with_ms = sample_quantile(&with->duration_ms, 0.5);
    const int64_t without_ms = sample_quantile(&without->duration_ms, 0.5);
    const bool is_better = rate_share(with->first_try) > rate_share(without->first_try);
    const char *times =
        arena_printf(arena, ", in a median of %s against %s", phrase_duration(arena, with_ms),
                     phrase_duration(arena, without_ms));

    member_set_real(inquiry->counts, "p", p);
    prose_add(&inquiry->text,
              "%s planned stories got through at the first try, against %s unplanned ones%s.",
              phrase_of(arena, with->first_try.hits, with->first_try.total),
              phrase_of(arena, without->first_try.hits, without->first_try.total),
              is_known(with_ms) && is_known(without_ms) ? times : "");
    if (p < FINDING_ALPHA)
        prose_add(&inquiry->text, "Planned stories did %s (%s).", is_better ? "better" : "worse",
                  phrase_p_value(arena, p));
    else
        prose_add(&inquiry->text, "That shows neither a gain nor a loss.");
}

/* The planner's time, out of that of the stories that record more than planning. */
static void tell_overhead(struct inquiry *inquiry)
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

    member_set_integer(inquiry->counts, "stories", stories);
    member_set_integer(inquiry->counts, "planner_ms", planner_ms);
    member_set_integer(inquiry->counts, "agent_ms", has_shares ? all_ms : UNKNOWN);
    if (stories == 0)
        return;
    const char *share = arena_printf(arena, ", %s of the %s on record",
                                     phrase_percent(arena, (double)planner_ms / (double)all_ms),
                                     phrase_duration(arena, all_ms));

    prose_add(&inquiry->text, "Planning %s took %s%s.", phrase_count(arena, stories, "story"),
              phrase_duration(arena, planner_ms), has_shares ? share : "");
}

static void set_first_tries(json_t *counts, const struct planned *side)
{
    member_set_integer(counts, "stories", side->first_try.total);
    member_set_integer(counts, "first_try", side->first_try.hits);
}

void answer_planner(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    struct planned with = { 0 };
    struct planned without = { 0 };

    for (size_t i = 0; i < inquiry->epics.count; i++)
        count_planned(arena, &with, &without, inquiry->epics.items[i]);
    for (size_t i = 0; i < inquiry->others.count; i++)
        count_planned(arena, NULL, &without, inquiry->others.items[i]);
    set_first_tries(member_add_object(inquiry->counts, "planned"), &with);
    set_first_tries(member_add_object(inquiry->counts, "unplanned"), &without);
    tell_overhead(inquiry);
    if (inquiry->text.parts.count == 0)
        prose_add(&inquiry->needs,
                  "planner_ms and test_attempts for stories run with and without a planner");
    else if (with.first_try.total == 0)
        prose_add(&inquiry->needs, "test_attempts for stories run with and without it");
    else if (without.first_try.total == 0)
        prose_add(&inquiry->needs, "test_attempts for some stories run without it");
    else
        compare_planned(inquiry, &with, &without);
}

/* Which chunk size did best? */

/* Files come last: a chunk that failed may have written none, which flatters every size. */
static const struct {
    const char *key;
    const char *names[SIZE_COUNT];
} scales[SCALE_COUNT] = {
    { "estimate", { "small", "medium", "large" } },
    { "tasks", { "1–2 tasks", "3–5 tasks", "6 or more tasks" } },
    { "files", { "1 file", "2–3 files", "4 or more files" } },
};

struct size_tally {
    const char *name;
    struct rate first_try;
    int64_t succeeded;
    struct sample duration_ms;
};

/* The chunks that ran and have a size on one scale. */
struct sizing {
    struct size_tally of[SIZE_COUNT];
    int64_t count;
};

static void tally_chunk(struct arena *arena, struct sizing *sizings, const struct chunk *chunk)
{
    int estimate = SIZE_COUNT - 1;

    while (estimate != NO_SIZE && !text_equal(chunk->size, scales[0].names[estimate]))
        estimate--;
    const int sizes[SCALE_COUNT] = {
        estimate,
        chunk->items < 1 ? NO_SIZE : (chunk->items > 2) + (chunk->items > 5),
        chunk->files < 1 ? NO_SIZE : (chunk->files > 1) + (chunk->files > 3),
    };

    for (size_t scale = 0; scale < SCALE_COUNT; scale++) {
        if (sizes[scale] == NO_SIZE || !is_known(chunk->success) || chunk->was_skipped)
            continue;
        struct size_tally *tally = &sizings[scale].of[sizes[scale]];

        sizings[scale].count++;
        tally->name = scales[scale].names[sizes[scale]];
        tally->succeeded += chunk->success;
        rate_count(&tally->first_try, chunk->success == 1 && chunk->retries <= 0);
        sample_add(arena, &tally->duration_ms, chunk->duration_ms);
    }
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

void answer_chunk_size(struct inquiry *inquiry)
{
    struct arena *arena = inquiry->arena;
    struct sizing sizings[SCALE_COUNT] = { 0 };
    json_t *sizes = member_add_array(inquiry->counts, "sizes");
    struct strings parts = { 0 };
    size_t scale = 0;

    for (size_t i = 0; i < inquiry->stories.count; i++) {
        for (const struct chunk *chunk = inquiry->stories.items[i]->chunks; chunk;
             chunk = chunk->next)
            tally_chunk(arena, sizings, chunk);
    }
    for (size_t i = 1; i < SCALE_COUNT; i++)
        scale = sizings[i].count > sizings[scale].count ? i : scale;
    struct size_tally *tallies = sizings[scale].of;

    for (int size = 0; size < SIZE_COUNT; size++) {
        if (tallies[size].name)
            strings_add(arena, &parts,
                        describe_size(arena, &tallies[size], array_add_object(sizes)));
    }
    member_set_text(inquiry->counts, "by", parts.count ? scales[scale].key : NULL);
    member_set_text(inquiry->counts, "best", NULL);
    if (parts.count == 0)
        prose_add(&inquiry->needs, "each chunk's size (or tasks_count), success and retries");
    else
        prose_add(&inquiry->text, "Succeeded without a retry: %s.%s",
                  strings_join(arena, &parts, "; "), judge_sizes(arena, tallies, inquiry->counts));
    if (parts.count == 1)
        prose_add(&inquiry->needs, "chunks of another size");
}
