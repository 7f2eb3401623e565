/* An epic's metrics in their five shapes, and the state file that holds them while it runs. */
#include "ingest/formats/fields.h"
#include "ingest/import.h"

#define TIMES "start_time|end_time|timing.start_time|timing.end_time|last_updated|collected_at"

enum {
    MOST_ISSUES = 1000 /* of one severity; each becomes a row */
};

static const struct member_map epic_members[] = {
    { "workflow_version", "workflow_version" },
    { "timing.start_time|start_time", "time" },
    { "timing.end_time|end_time", "end_time" },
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

static const struct member_map story_members[] = {
    { "final_status|status", "status" },
    { "timing.start_time|start_time", "time" },
    { "timing.end_time|end_time", "end_time" },
    { "timing.total_duration_ms", "duration_ms" },
    { "timing.by_phase.planning|planner_duration_ms", "planner_ms" },
    { "timing.by_phase.implementation|total_implementation_duration_ms", "implementation_ms" },
    { "timing.by_phase.testing", "testing_ms" },
    { "timing.by_phase.review", "review_ms" },
    { "tokens.total", "tokens" },
    { "counts.chunks_planned|chunks_planned", "chunks_planned" },
    { "counts.chunks_completed|chunks_completed", "chunks_completed" },
    { "counts.chunks_failed|chunks_failed", "chunks_failed" },
    { "chunks_skipped_dependency", "chunks_skipped" },
    { "counts.test_attempts|test_attempts", "test_attempts" },
    { "counts.review_iterations|review_iterations", "review_iterations" },
    { "tests_passed", "tests_passed" },
    { "integration_tests_passed|integration_tests.success", "integration_tests_passed" },
    { "tdd_compliant", "tdd_compliant" },
    { 0 },
};

/* A state file names a story in several places, which together make one fact. */
struct story {
    struct fact task;
    bool is_put;
};

struct epic {
    struct import *import;
    struct fact fact;
    struct roster stories;
};

static bool is_state(const json_t *record)
{
    return json_is_array(member(record, "story_queue")) &&
           count_keys(record, "phase|current_story_index") > 0;
}

static bool is_from_script(const json_t *record)
{
    return member(record, "collected_at") && json_is_object(member(record, "git"));
}

/* Plans and backlogs also list an epic's stories, but they measure nothing. */
static bool has_measured_stories(const json_t *record)
{
    const json_t *story = NULL;

    MEMBER_FOREACH(story, record, "stories") {
        if (count_keys(story, "final_status|chunk_metrics|chunks_planned|test_attempts|"
                              "review_iterations|counts") > 0)
            return true;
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

/* A reason is given as text or as a list of blockers. */
static void fill_reason(struct import *import, struct fact *fact, const char *field,
                        const json_t *reason)
{
    struct strings blockers = { 0 };

    for (size_t i = 0; i < json_array_size(reason); i++) {
        const char *blocker = import_title(import, json_string_value(json_array_get(reason, i)));

        if (blocker)
            strings_add(import->arena, &blockers, blocker);
    }
    fill_title(import, fact, field,
               text_or(json_string_value(reason), strings_join(import->arena, &blockers, "; ")));
}

static void put_chunk(struct import *import, const struct fact *task, const json_t *metrics,
                      size_t position)
{
    struct arena *arena = import->arena;
    const char *task_id = fact_text(task, "id");
    const char *name =
        text_or(member_id(arena, metrics, "chunk_id"), arena_printf(arena, "chunk-%zu", position));
    struct fact chunk = fact_new("chunk", arena_printf(arena, "%s/%s", task_id, name));

    fact_set_text(&chunk, "task", task_id);
    fact_set_integer(&chunk, "time", fact_integer(task, "time"));
    fact_set_integer(&chunk, "order", (int64_t)position);
    fill(import, &chunk, "tasks_count", metrics, "tasks_count");
    fill(import, &chunk, "size", metrics, "context_size_estimate");
    fill(import, &chunk, "duration_ms", metrics, "subagent_duration_ms|duration_ms");
    fill(import, &chunk, "success", metrics, "success");
    fill(import, &chunk, "retries", metrics, "retry_count");
    /* A model sometimes lists the files where it was asked to count them. */
    for (struct choice key = { "files_created|files_modified" }; choice_next(&key);) {
        if (json_is_array(member(metrics, key.word)))
            fact_set_integer(&chunk, key.word, (int64_t)json_array_size(member(metrics, key.word)));
        else
            fill(import, &chunk, key.word, metrics, key.word);
    }
    fill_reason(import, &chunk, "failure_reason", member(metrics, "failure_reason"));
    put_from(import, &chunk, metrics);
}

/* A new list with an issue for each one counted; NULL unless they name one or rule all out. */
static json_t *counted_issues(struct import *import, const json_t *found)
{
    json_t *issues = NULL;
    size_t readable = 0;

    for (struct choice severity = { SEVERITIES }; choice_next(&severity);) {
        const json_t *given = member(found, severity.word);
        const int64_t count =
            json_is_array(given) ? (int64_t)json_array_size(given) : value_integer(given);
        const bool is_count = count >= 0 && count <= MOST_ISSUES;

        if (given && !is_count)
            WARN_AT(import, found, "'issues_found.%s' is not a count from 0 to %d", severity.word,
                    MOST_ISSUES);
        readable += is_count;
        for (int64_t i = 0; is_count && i < count; i++)
            issue_add(import, &issues, (struct issue){ severity.word });
    }
    return !issues && readable > 0 && readable == count_keys(found, SEVERITIES) ? json_array()
                                                                                : issues;
}

/* The counts are overwritten at each review, so they describe the last one only. */
static void put_last_review(struct import *import, const struct fact *task, const json_t *story)
{
    const json_t *found = member(story, "issues_found");
    const char *task_id = fact_text(task, "id");
    const int64_t iteration = fact_integer(task, "review_iterations");

    if (found && !json_is_object(found))
        WARN_AT(import, story, "'issues_found' is not an object");
    /* Before the first review the counts are mere starting values. */
    if (json_object_size(found) == 0 || iteration == 0)
        return;
    const char *id = is_known(iteration)
                         ? arena_printf(import->arena, "%s/review-%" PRId64, task_id, iteration)
                         : arena_printf(import->arena, "%s/review", task_id);
    struct fact review = fact_new("review", id);

    fact_set_text(&review, "task", task_id);
    fact_set_integer(&review, "time", fact_integer(task, "time"));
    fact_set_integer(&review, "order", fact_integer(task, "order"));
    fact_set_integer(&review, "iteration", iteration);
    fact_set_list(&review, "issues", import->arena, counted_issues(import, found));
    put_from(import, &review, found);
}

/* For a story that is given as an object or as its bare id. NULL if it has no id. */
static const char *story_id(const struct epic *epic, const json_t *story)
{
    struct arena *arena = epic->import->arena;
    const char *id = text_or(any_id(arena, story, "story_id|id"), value_id(arena, story));

    if (!id)
        return NULL;
    id = text_trim(arena, id);
    /* Every epic has a story 1. */
    return id[strspn(id, DIGITS)] ? id
                                  : arena_printf(arena, "%s-%s", fact_text(&epic->fact, "id"), id);
}

static struct fact new_task(const struct epic *epic, const char *id)
{
    struct fact task = fact_new("task", id);

    fact_set_text(&task, "epic", fact_text(&epic->fact, "id"));
    fact_set_integer(&task, "time", fact_integer(&epic->fact, "time"));
    return task;
}

/* The story that an item of one of the parent's lists names; NULL, with a warning, if none. */
static struct story *story_of(struct epic *epic, const json_t *item, const json_t *parent)
{
    struct import *import = epic->import;
    const char *id = story_id(epic, item);
    struct story *story =
        id ? roster_entry(import->arena, &epic->stories, id, sizeof *story) : NULL;

    if (!story) {
        WARN_AT(import, json_is_object(item) ? item : parent, "a story has no 'story_id'");
    } else if (!story->task.type) {
        story->task = new_task(epic, id);
        fact_set_integer(&story->task, "order", (int64_t)epic->stories.all.count);
    }
    return story;
}

static void read_queue(struct epic *epic, const json_t *state)
{
    const int64_t current = import_integer(epic->import, state, "current_story_index");
    const bool is_running = is_known(current) && !member_is(state, "phase", "done");
    const json_t *queue = member(state, "story_queue");

    for (int64_t i = 0; i < (int64_t)json_array_size(queue); i++) {
        struct story *story = story_of(epic, json_array_get(queue, (size_t)i), state);

        if (story && is_running && i >= current)
            fact_set_text(&story->task, "status", i == current ? "in_progress" : "pending");
    }
}

/* Reads a list such as `failed_stories`. The field for their reason may be NULL. */
static void read_ended(struct epic *epic, const json_t *state, const char *status,
                       const char *reason_field)
{
    const char *list = arena_printf(epic->import->arena, "%s_stories", status);
    const json_t *item = NULL;

    MEMBER_FOREACH(item, state, list) {
        struct story *story = story_of(epic, item, state);

        if (story)
            fact_set_text(&story->task, "status", status);
        if (story && reason_field)
            fill_reason(epic->import, &story->task, reason_field, member(item, "reason"));
    }
}

static void put_measured_story(struct import *import, struct story *story, const json_t *item)
{
    struct fact task = story->task;
    const json_t *chunk = NULL;

    for (const struct member_map *row = story_members; row->path; row++)
        fill(import, &task, row->field, item, row->path);
    fill_title(import, &task, "title", any_text(item, "story_title|title"));
    fill_reason(import, &task, "failure_reason", member(item, "failure_reason"));
    fill_reason(import, &task, "skip_reason", member(item, "skip_reason"));
    for (struct choice list = { "chunk_metrics|timing.by_chunk" }; choice_next(&list);) {
        for (size_t i = 0; (chunk = next_object(import, item, list.word, &i));)
            put_chunk(import, &task, chunk, i);
    }
    put_last_review(import, &task, item);
    put_from(import, &task, item);
    /* The lists can be ahead of the metrics. Put again, their ending wins the merge. */
    story->is_put = !fact_text(&story->task, "status") ||
                    !text_equal(fact_text(&task, "status"), "in_progress");
}

static void put_stories(struct epic *epic, const json_t *root, const json_t *metrics)
{
    struct import *import = epic->import;
    const json_t *item = NULL;

    if (is_state(root)) {
        read_queue(epic, root);
        read_ended(epic, root, "completed", NULL);
        read_ended(epic, root, "skipped", "skip_reason");
        read_ended(epic, root, "failed", "failure_reason");
    }
    if (member(metrics, "stories") && !json_is_array(member(metrics, "stories")))
        WARN_AT(import, metrics, "'stories' is not a list");
    MEMBER_FOREACH(item, metrics, "stories") {
        struct story *story = story_of(epic, item, metrics);

        if (story)
            put_measured_story(import, story, item);
    }
    for (size_t i = 0; i < epic->stories.all.count; i++) {
        struct story *story = epic->stories.all.items[i];

        /* That a story is still queued does not say that anyone reopened it. */
        if (!story->is_put && text_equal(fact_text(&story->task, "status"), "pending"))
            import_put_with_stand_in(import, &story->task, import_line(import, root), "status",
                                     UNKNOWN);
        else if (!story->is_put)
            put_from(import, &story->task, root);
    }
}

/* The script measures one story if it was given one, and else the epic. */
static void read_script_metrics(struct epic *epic, const json_t *root)
{
    struct import *import = epic->import;
    const char *story = story_id(epic, member(root, "story_id"));
    const int64_t seconds = import_integer(import, root, "time.duration_seconds");
    struct fact measured = story ? new_task(epic, story) : epic->fact;

    fill(import, &measured, "time", root, "time.start_time");
    fill(import, &measured, "end_time", root, "time.end_time");
    if (seconds >= 0 && seconds <= INT32_MAX)
        fact_set_integer(&measured, "duration_ms", seconds * SECOND_MS);
    if (story) {
        put_from(import, &measured, root);
        return;
    }
    for (struct choice key = { "commits|files_changed|lines_added|lines_removed" };
         choice_next(&key);)
        fill(import, &measured, key.word, root, arena_printf(import->arena, "git.%s", key.word));
    fill(import, &measured, "tests_total", root, "tests.total");
    fill(import, &measured, "tests_failed", root, "tests.failed");
    epic->fact = measured;
}

static void read_epic(struct import *import, json_t *root)
{
    const char *id = is_epic(root) ? member_id(import->arena, root, "epic_id") : NULL;
    const json_t *metrics = is_state(root) ? member(root, "metrics") : root;
    int64_t newest_ms =
        larger(latest_of(root, TIMES, ZONE_UTC), latest_of(metrics, TIMES, ZONE_UTC));
    const json_t *story = NULL;

    if (!id) {
        WARN_AT(import, root, "not the metrics of an epic with an id");
        return;
    }
    struct epic epic = { import, fact_new("epic", text_trim(import->arena, id)) };

    MEMBER_FOREACH(story, metrics, "stories")
        newest_ms = larger(newest_ms, latest_of(story, TIMES, ZONE_UTC));
    import_observed_at(import, newest_ms);
    fill_title(import, &epic.fact, "title", member_text(root, "epic_title"));
    fill_title(import, &epic.fact, "title", member_text(metrics, "epic_title"));
    for (const struct member_map *row = epic_members; row->path; row++)
        fill(import, &epic.fact, row->field, metrics, row->path);
    /* The script can be run at any time, so its lack of an end must not reopen the epic. */
    if (is_from_script(root))
        read_script_metrics(&epic, root);
    else
        fact_set_text(&epic.fact, "status", "in_progress");
    if (is_known(fact_integer(&epic.fact, "end_time")) || member_is(root, "phase", "done"))
        fact_set_text(&epic.fact, "status", "completed");
    /* First, since putting the epic gives it the file's time if it has none. */
    put_stories(&epic, root, metrics);
    put_from(import, &epic.fact, root);
}

static int load(struct import *import, struct error *err)
{
    return read_each_root(import, read_epic, err);
}

const struct importer epic_metrics_importer =
    WORKFLOW_IMPORTER("epic-metrics", recognises, load, "epic-*-metrics.json", "epic-*-state.json");
