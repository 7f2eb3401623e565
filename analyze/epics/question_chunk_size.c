/* Which chunk size did best? */
#include <math.h>

#include "analyze/epics/questions.h"
#include "analyze/stats/stats.h"
#include "base/member.h"
#include "base/phrase.h"
#include "base/text.h"

enum {
    SIZE_COUNT = 3,
    NO_SIZE = -1
};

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
