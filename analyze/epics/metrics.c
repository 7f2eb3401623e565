/* Epics as JSON. */
#include "analyze/epics/epics.h"
#include "base/map.h"
#include "base/member.h"

enum {
    MOST_EPICS = 1000,
    MOST_EPICS_WITH_STORIES = 100
};

static void add_story(json_t *metrics, const struct story *story)
{
    member_set_text(metrics, "id", story->place.id);
    member_set_time(metrics, "start", story->start_ms);
    member_set_time(metrics, "end", story->end_ms);
    member_set_text(metrics, "times_from", story_times_name(story->times));
    member_set_integer(metrics, "commits", (int64_t)story->commits.count);
    member_set_integer(metrics, "runs", story->runs);
    member_set_integer(metrics, "threads", story->threads);
    member_set_integer(metrics, "test_runs", story->test_runs);
    member_set_integer(metrics, "reviewed", (int64_t)story->reviews.count);
    member_set_integer(metrics, "items", story->items);
    member_set_integer(metrics, "items_ticked", story->items_ticked);
    member_set_integer(metrics, "tokens", story->tokens);
    member_set_real(metrics, "cost_usd", story->cost_usd);
}

static void add_stories(json_t *metrics, const struct epic *epic)
{
    json_t *stories = member_add_array(metrics, "by_story");

    for (size_t i = 0; i < epic->stories.count; i++)
        add_story(array_add_object(stories), epic->stories.items[i]);
}

static void add_totals(json_t *metrics, const struct epic *epic)
{
    const struct epic_totals totals = epic_add_up(epic);

    member_set_text(metrics, "project", epic->place.project);
    member_set_text(metrics, "id", epic->place.id);
    member_set_text(metrics, "title", epic->title);
    member_set_text(metrics, "status", epic->status);
    member_set_integer(metrics, "stories", totals.stories);
    member_set_integer(metrics, "completed", totals.completed);
    member_set_integer(metrics, "completed_in_name_only", epic_count_in_name_only(&totals));
    member_set_integer(metrics, "failed", totals.failed);
    member_set_integer(metrics, "skipped", totals.skipped);
    member_set_integer(metrics, "open", totals.open);
    member_set_integer(metrics, "chunks", totals.chunks_planned);
    member_set_integer(metrics, "chunks_succeeded", totals.chunks_completed);
    member_set_integer(metrics, "retries", totals.retries);
    member_set_integer(metrics, "rounds", totals.rounds);
    member_set_integer(metrics, "planner_ms", totals.planner_ms);
    member_set_integer(metrics, "agent_ms", totals.work_ms);
    member_set_integer(metrics, "duration_ms", epic->duration_ms);
    member_set_flag(metrics, "is_estimated", epic->is_estimated);
    member_set_time(metrics, "start", epic->start_ms);
    member_set_time(metrics, "end", epic->end_ms);
    member_set_integer(metrics, "tokens", totals.tokens);
    member_set_real(metrics, "cost_usd", totals.cost_usd);
    join_counts_add_metrics(member_add_object(metrics, "joined"), epic->joined);
    join_counts_add_metrics(member_add_object(metrics, "unjoined"), epic->unjoined);
}

void epic_add_metrics(json_t *metrics, const struct epic *epic)
{
    add_totals(metrics, epic);
    add_stories(metrics, epic);
}

static const char *key_of(struct arena *arena, const struct epic *epic)
{
    return project_key(arena, epic->place.project, epic->place.id);
}

static struct map first_keys(struct arena *arena, const struct epics *epics, size_t most)
{
    struct map keys = { 0 };

    for (size_t i = 0; i < epics->count && i < most; i++)
        map_add(arena, &keys, key_of(arena, &epics->items[i]));
    return keys;
}

void epics_add_metrics(struct arena *arena, json_t *metrics, const struct epics *epics,
                       const struct epics *newest_first)
{
    const struct map listed = first_keys(arena, newest_first, MOST_EPICS);
    const struct map detailed = first_keys(arena, newest_first, MOST_EPICS_WITH_STORIES);
    json_t *rows = member_add_array(metrics, "epics");

    for (size_t i = 0; i < epics->count; i++) {
        const struct epic *epic = &epics->items[i];
        const char *key = key_of(arena, epic);

        if (!map_get(&listed, key))
            continue;
        json_t *row = array_add_object(rows);

        add_totals(row, epic);
        if (map_get(&detailed, key))
            add_stories(row, epic);
        else
            json_object_set_new(row, "by_story", json_null());
    }
    member_set_integer(metrics, "epics_left_out", (int64_t)(epics->count - json_array_size(rows)));
}
