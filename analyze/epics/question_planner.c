/* Was the planner's overhead worth it? Only stories that were run without it can show that. */
#include "analyze/epics/questions.h"
#include "analyze/stats/stats.h"
#include "base/buf.h"
#include "base/member.h"
#include "base/phrase.h"

/* Stories that were planned, or those with no planning on record. */
struct planned {
    struct rate first_try;
    struct sample duration_ms;
};

/* 1 if it was really done at its first try, 0 if not, UNKNOWN if tries are not recorded. */
static int64_t got_through_at_once(const struct story *story)
{
    const int64_t tries = known_or(story->test_attempts, story_rounds(story));

    if (story->progress == PROGRESS_FAILED)
        return 0;
    if (story->progress != PROGRESS_DONE || tries < 1)
        return UNKNOWN;
    return tries == 1 && !story_is_done_in_name_only(story);
}

static void count_planned(struct arena *arena, struct planned *side, const struct story *story)
{
    const int64_t at_once = got_through_at_once(story);

    if (!is_known(at_once))
        return;
    rate_count(&side->first_try, at_once == 1);
    sample_add(arena, &side->duration_ms, story->duration_ms);
}

/* Chunks mean that a planner ran, even if its time is not recorded. */
static bool was_planned(const struct story *story)
{
    return story->planner_ms > 0 || story->chunks_planned > 0;
}

/* `with` may be NULL. Metrics that name only the stories in trouble would give no first try. */
static void count_epic(struct arena *arena, struct planned *with, struct planned *without,
                       const struct epic *epic)
{
    for (size_t i = 0; !epic->has_counts_only && i < epic->stories.count; i++) {
        const struct story *story = epic->stories.items[i];
        struct planned *side = was_planned(story) ? with : without;

        if (side)
            count_planned(arena, side, story);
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
        count_epic(arena, &with, &without, inquiry->epics.items[i]);
    for (size_t i = 0; i < inquiry->others.count; i++)
        count_epic(arena, NULL, &without, inquiry->others.items[i]);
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
