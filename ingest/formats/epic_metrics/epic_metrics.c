/* An epic's metrics in their five shapes, and the state file that holds them while it runs. */
#include "base/map.h"
#include "base/text.h"
#include "ingest/formats/epic_metrics/story.h"
#include "ingest/formats/formats.h"
#include "ingest/import_yaml.h"

static const struct member_map epic_members[] = {
    { "workflow_version", "workflow_version" },
    { "start_time", "time" },
    { "end_time", "end_time" },
    { "timing.start_time", "time" },
    { "timing.end_time", "end_time" },
    { "timing.total_duration_ms", "duration_ms" },
    { "summary.total_stories", "reported_stories" },
    { "summary.completed_stories", "reported_completed" },
    { "summary.failed_stories", "reported_failed" },
    { "summary.skipped_stories", "reported_skipped" },
    { "summary.total_chunks", "reported_chunks" },
    { "summary.context_compaction_events", "compactions" },
    { "summary.total_tokens", "tokens" },
    { 0 },
};

static const struct member_map script_time_members[] = {
    { "time.start_time", "time" },
    { "time.end_time", "end_time" },
    { 0 },
};

static const struct member_map script_epic_members[] = {
    { "git.commits", "commits" },
    { "git.files_changed", "files_changed" },
    { "git.lines_added", "lines_added" },
    { "git.lines_removed", "lines_removed" },
    { "tests.total", "tests_total" },
    { "tests.failed", "tests_failed" },
    { 0 },
};

static const struct {
    const char *list;
    const char *status;
    const char *reason_field;
} outcomes[] = {
    { "completed_stories", "completed", NULL },
    { "skipped_stories", "skipped", "skip_reason" },
    { "failed_stories", "failed", "failure_reason" },
};

/* A state file names a story in several places, which together make one fact. */
struct story {
    struct fact task;
    bool is_put;
};

struct stories {
    const struct epic_metrics *epic;
    struct map by_id;
    ARRAY(struct story *) all;
};

static bool is_state(const json_t *record)
{
    return json_is_array(member(record, "story_queue")) &&
           (member_exists(record, "phase") || member_exists(record, "current_story_index"));
}

static bool is_from_script(const json_t *record)
{
    return member(record, "collected_at") && json_is_object(member(record, "git"));
}

/* Plans and backlogs also list an epic's stories, but they measure nothing. */
static bool has_measured_stories(const json_t *record)
{
    static const char *const measures[] = { "final_status",  "chunk_metrics",     "chunks_planned",
                                            "test_attempts", "review_iterations", "counts" };
    const json_t *story = NULL;

    MEMBER_FOREACH(story, record, "stories") {
        for (size_t i = 0; i < COUNT_OF(measures); i++) {
            if (member_exists(story, measures[i]))
                return true;
        }
    }
    return false;
}

static bool is_epic(const json_t *record)
{
    const bool is_workflow_output =
        member(record, "workflow_version") &&
        (json_is_array(member(record, "stories")) || member(record, "summary.total_stories"));

    return member(record, "epic_id") && (is_state(record) || is_from_script(record) ||
                                         is_workflow_output || has_measured_stories(record));
}

static bool recognises(struct source *source)
{
    return is_epic(source_first_record(source));
}

static int64_t newest_own_time(const json_t *object)
{
    static const char *const paths[] = { "start_time",      "end_time",     "timing.start_time",
                                         "timing.end_time", "last_updated", "collected_at" };
    int64_t newest_ms = UNKNOWN;

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        newest_ms = larger(newest_ms, member_time(object, paths[i], ZONE_UTC));
    return newest_ms;
}

static int64_t newest_time(const json_t *root, const json_t *metrics)
{
    int64_t newest_ms = larger(newest_own_time(root), newest_own_time(metrics));
    const json_t *story = NULL;

    MEMBER_FOREACH(story, metrics, "stories")
        newest_ms = larger(newest_ms, newest_own_time(story));
    return newest_ms;
}

/* The story that an item of one of the parent's lists names; NULL, with a warning, if none. */
static struct story *story_of(struct stories *stories, const json_t *item, const json_t *parent)
{
    struct import *import = stories->epic->import;
    struct fact task;

    if (!epic_story_task(stories->epic, item, &task)) {
        import_warn(import, import_line(import, json_is_object(item) ? item : parent),
                    "a story has no 'story_id'");
        return NULL;
    }
    struct story *story = map_get(&stories->by_id, fact_text(&task, "id"));

    if (!story) {
        story = arena_alloc(import->arena, sizeof *story);
        story->task = task;
        *ARRAY_PUSH(import->arena, &stories->all) = story;
        fact_set_integer(&story->task, "order", (int64_t)stories->all.count);
        map_put(import->arena, &stories->by_id, fact_text(&task, "id"), story);
    }
    return story;
}

static void read_queue(struct stories *stories, const json_t *state)
{
    const int64_t current = import_integer(stories->epic->import, state, "current_story_index");
    const bool is_running = !member_is(state, "phase", "done");
    const json_t *item = NULL;
    int64_t index = 0;

    MEMBER_FOREACH(item, state, "story_queue") {
        struct story *story = story_of(stories, item, state);

        if (story && is_running && is_known(current) && index >= current)
            fact_set_text(&story->task, "status", index == current ? "in_progress" : "pending");
        index++;
    }
}

static void read_outcomes(struct stories *stories, const json_t *state)
{
    const json_t *item = NULL;

    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        MEMBER_FOREACH(item, state, outcomes[i].list) {
            struct story *story = story_of(stories, item, state);

            if (!story)
                continue;
            fact_set_text(&story->task, "status", outcomes[i].status);
            if (outcomes[i].reason_field)
                fact_set_text(&story->task, outcomes[i].reason_field,
                              epic_reason(stories->epic->import, member(item, "reason")));
        }
    }
}

static void put_measured_story(const struct epic_metrics *epic, struct story *story,
                               const json_t *item)
{
    const char *listed_status = fact_text(&story->task, "status");
    struct fact task = story->task;

    epic_story_put(epic, item, &task);
    /* The lists can be ahead of the metrics. Put again, their ending wins the merge. */
    story->is_put = !listed_status || !text_equal(fact_text(&task, "status"), "in_progress");
}

/* That a story is still queued does not say that anyone reopened it. */
static void put_listed_story(struct import *import, struct fact *task, int64_t line)
{
    if (text_equal(fact_text(task, "status"), "pending"))
        import_put_with_stand_in(import, task, line, "status", UNKNOWN);
    else
        import_put(import, task, line);
}

static void put_stories(const struct epic_metrics *epic, const json_t *root, const json_t *metrics)
{
    struct import *import = epic->import;
    struct stories stories = { .epic = epic };
    const json_t *item = NULL;

    if (is_state(root)) {
        read_queue(&stories, root);
        read_outcomes(&stories, root);
    }
    if (member(metrics, "stories") && !json_is_array(member(metrics, "stories")))
        import_warn(import, import_line(import, metrics), "'stories' is not a list");
    MEMBER_FOREACH(item, metrics, "stories") {
        struct story *story = story_of(&stories, item, metrics);

        if (story)
            put_measured_story(epic, story, item);
    }
    for (size_t i = 0; i < stories.all.count; i++) {
        if (!stories.all.items[i]->is_put)
            put_listed_story(import, &stories.all.items[i]->task, import_line(import, root));
    }
}

static void read_script_time(struct import *import, struct fact *fact, const json_t *root)
{
    const int64_t seconds = import_integer(import, root, "time.duration_seconds");

    import_members(import, fact, root, script_time_members, ZONE_UTC);
    if (seconds >= 0 && seconds <= INT32_MAX)
        fact_set_integer(fact, "duration_ms", seconds * SECOND_MS);
}

/* The script measures one story if it was given one, and else the epic. */
static void read_script_metrics(const struct epic_metrics *epic, struct fact *fact,
                                const json_t *root)
{
    struct fact task;

    if (epic_story_task(epic, member(root, "story_id"), &task)) {
        read_script_time(epic->import, &task, root);
        import_put(epic->import, &task, import_line(epic->import, root));
        return;
    }
    read_script_time(epic->import, fact, root);
    import_members(epic->import, fact, root, script_epic_members, ZONE_UTC);
}

static const char *epic_status(const struct fact *epic, const json_t *root)
{
    if (is_known(fact_integer(epic, "end_time")) || member_is(root, "phase", "done"))
        return "completed";
    /* The script can be run at any time, so its lack of an end must not reopen the epic. */
    return is_from_script(root) ? NULL : "in_progress";
}

static void read_epic(struct import *import, const json_t *root)
{
    const char *id = is_epic(root) ? member_id(import->arena, root, "epic_id") : NULL;

    if (!id) {
        import_warn(import, import_line(import, root), "not the metrics of an epic with an id");
        return;
    }
    const json_t *metrics = is_state(root) ? member(root, "metrics") : root;
    const char *title =
        text_or(member_text(metrics, "epic_title"), member_text(root, "epic_title"));
    struct fact fact = fact_new("epic", text_trim(import->arena, id));

    import_observed_at(import, newest_time(root, metrics));
    fact_set_text(&fact, "title", import_title(import, title));
    import_members(import, &fact, metrics, epic_members, ZONE_UTC);

    const struct epic_metrics epic = { import, fact_text(&fact, "id"),
                                       fact_integer(&fact, "time") };

    if (is_from_script(root))
        read_script_metrics(&epic, &fact, root);
    fact_set_text(&fact, "status", epic_status(&fact, root));
    import_put(import, &fact, import_line(import, root));
    put_stories(&epic, root, metrics);
}

static int load(struct import *import, struct error *err)
{
    const json_t *root = source_json(import->source, err);

    if (!root)
        return -1;
    if (json_is_object(root))
        read_epic(import, root);
    for (size_t i = 0; i < json_array_size(root); i++)
        read_epic(import, json_array_get(root, i));
    return 0;
}

static const char *const usual_names[] = { "epic-*-metrics.json", "epic-*-state.json", NULL };

const struct importer epic_metrics_importer = {
    .name = "epic-metrics",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_OVERWRITTEN,
    .usual_names = usual_names,
    .wants_commits = true,
};
