/* One epic as JSON. */
#include "analyze/epics/epics.h"
#include "base/member.h"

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

void epic_add_metrics(json_t *metrics, const struct epic *epic)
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
    add_stories(metrics, epic);
}
