#include "ingest/formats/epic_metrics/story.h"

#include "base/text.h"
#include "ingest/formats/severities.h"

enum {
    MOST_ISSUES = 1000 /* of one severity; each becomes a row */
};

static const struct member_map story_members[] = {
    { "status", "status" },
    { "final_status", "status" },
    { "start_time", "time" },
    { "end_time", "end_time" },
    { "chunks_planned", "chunks_planned" },
    { "chunks_completed", "chunks_completed" },
    { "chunks_failed", "chunks_failed" },
    { "chunks_skipped_dependency", "chunks_skipped" },
    { "planner_duration_ms", "planner_ms" },
    { "total_implementation_duration_ms", "implementation_ms" },
    { "test_attempts", "test_attempts" },
    { "review_iterations", "review_iterations" },
    { "tests_passed", "tests_passed" },
    { "integration_tests.success", "integration_tests_passed" },
    { "integration_tests_passed", "integration_tests_passed" },
    { "tdd_compliant", "tdd_compliant" },
    /* The collector's shape. */
    { "timing.start_time", "time" },
    { "timing.end_time", "end_time" },
    { "timing.total_duration_ms", "duration_ms" },
    { "timing.by_phase.planning", "planner_ms" },
    { "timing.by_phase.implementation", "implementation_ms" },
    { "timing.by_phase.testing", "testing_ms" },
    { "timing.by_phase.review", "review_ms" },
    { "tokens.total", "tokens" },
    { "counts.chunks_planned", "chunks_planned" },
    { "counts.chunks_completed", "chunks_completed" },
    { "counts.chunks_failed", "chunks_failed" },
    { "counts.test_attempts", "test_attempts" },
    { "counts.review_iterations", "review_iterations" },
    { 0 },
};

static const struct member_map chunk_members[] = {
    { "tasks_count", "tasks_count" },
    { "context_size_estimate", "size" },
    { "duration_ms", "duration_ms" },
    { "subagent_duration_ms", "duration_ms" },
    { "success", "success" },
    { "retry_count", "retries" },
    { 0 },
};

const char *epic_reason(struct import *import, const json_t *reason)
{
    struct strings blockers = { 0 };

    if (!json_is_array(reason))
        return import_title(import, json_string_value(reason));
    for (size_t i = 0; i < json_array_size(reason); i++) {
        const char *blocker = import_title(import, json_string_value(json_array_get(reason, i)));

        if (blocker)
            strings_add(import->arena, &blockers, blocker);
    }
    return import_title(import, strings_join(import->arena, &blockers, "; "));
}

/* A model sometimes lists the files where it was asked to count them. */
static void read_file_count(struct import *import, struct fact *chunk, const json_t *metrics,
                            const char *name)
{
    const json_t *files = member(metrics, name);
    const struct member_map count[] = { { name, name }, { 0 } };

    if (json_is_array(files))
        fact_set_integer(chunk, name, (int64_t)json_array_size(files));
    else
        import_members(import, chunk, metrics, count, ZONE_UTC);
}

static void put_chunk(struct import *import, const struct fact *task, const json_t *metrics,
                      int64_t position)
{
    const char *task_id = fact_text(task, "id");
    const char *name = member_id(import->arena, metrics, "chunk_id");

    if (!name)
        name = arena_printf(import->arena, "chunk-%" PRId64, position);
    struct fact chunk = fact_new("chunk", arena_printf(import->arena, "%s/%s", task_id, name));

    fact_set_text(&chunk, "task", task_id);
    fact_set_integer(&chunk, "time", fact_integer(task, "time"));
    fact_set_integer(&chunk, "order", position);
    import_members(import, &chunk, metrics, chunk_members, ZONE_UTC);
    read_file_count(import, &chunk, metrics, "files_created");
    read_file_count(import, &chunk, metrics, "files_modified");
    fact_set_text(&chunk, "failure_reason", epic_reason(import, member(metrics, "failure_reason")));
    import_put(import, &chunk, import_line(import, metrics));
}

static void put_chunks(struct import *import, const struct fact *task, const json_t *story,
                       const char *path)
{
    const json_t *metrics = NULL;
    int64_t position = 0;

    if (member(story, path) && !json_is_array(member(story, path)))
        import_warn(import, import_line(import, story), "'%s' is not a list", path);
    MEMBER_FOREACH(metrics, story, path) {
        position++;
        if (json_is_object(metrics))
            put_chunk(import, task, metrics, position);
        else
            import_warn(import, import_line(import, story), "a chunk is not an object");
    }
}

/* Adds an issue for each one counted. False if the count is not recorded. */
static bool add_issues(struct import *import, const json_t *found, const char *severity,
                       json_t *issues)
{
    const json_t *given = member(found, severity);
    const int64_t count =
        json_is_array(given) ? (int64_t)json_array_size(given) : value_integer(given);

    if (!given)
        return false;
    if (count < 0 || count > MOST_ISSUES) {
        import_warn(import, import_line(import, found),
                    "'issues_found.%s' is not a count from 0 to %d", severity, MOST_ISSUES);
        return false;
    }
    for (int64_t i = 0; i < count; i++)
        member_set_text(array_add_object(issues), "severity", severity);
    return true;
}

/* A new list, or NULL unless the counts either name an issue or rule them all out. */
static json_t *counted_issues(struct import *import, const json_t *found)
{
    json_t *issues = json_array();
    size_t given = 0;
    size_t readable = 0;

    for (size_t i = 0; issue_severities[i]; i++) {
        given += member_exists(found, issue_severities[i]);
        readable += add_issues(import, found, issue_severities[i], issues);
    }
    if (json_array_size(issues) > 0 || (readable > 0 && readable == given))
        return issues;
    json_decref(issues);
    return NULL;
}

/* The counts are overwritten at each review, so they describe the last one only. */
static void put_last_review(struct import *import, const struct fact *task, const json_t *story)
{
    const json_t *found = member(story, "issues_found");
    const char *task_id = fact_text(task, "id");
    const int64_t iteration = fact_integer(task, "review_iterations");

    if (found && !json_is_object(found))
        import_warn(import, import_line(import, story), "'issues_found' is not an object");
    /* Before the first review the counts are mere starting values. */
    if (json_object_size(found) == 0 || iteration == 0)
        return;
    const char *id = is_known(iteration)
                         ? arena_printf(import->arena, "%s/review-%" PRId64, task_id, iteration)
                         : arena_printf(import->arena, "%s/review", task_id);
    struct fact review = fact_new("review", id);
    json_t *issues = counted_issues(import, found);

    fact_set_text(&review, "task", task_id);
    fact_set_integer(&review, "time", fact_integer(task, "time"));
    fact_set_integer(&review, "order", fact_integer(task, "order"));
    fact_set_integer(&review, "iteration", iteration);
    if (issues)
        fact_set_list(&review, "issues", import->arena, issues);
    import_put(import, &review, import_line(import, found));
}

bool epic_story_task(const struct epic_metrics *epic, const json_t *story, struct fact *task)
{
    struct arena *arena = epic->import->arena;
    const char *id = text_or(member_id(arena, story, "story_id"), member_id(arena, story, "id"));

    id = text_or(id, value_id(arena, story));
    if (!id)
        return false;
    id = text_trim(arena, id);
    /* Every epic has a story 1. */
    if (id[strspn(id, "0123456789")] == '\0')
        id = arena_printf(arena, "%s-%s", epic->id, id);
    *task = fact_new("task", id);
    fact_set_text(task, "epic", epic->id);
    fact_set_integer(task, "time", epic->start_ms);
    return true;
}

void epic_story_put(const struct epic_metrics *epic, const json_t *story, struct fact *task)
{
    struct import *import = epic->import;
    const char *title = text_or(member_text(story, "story_title"), member_text(story, "title"));

    import_members(import, task, story, story_members, ZONE_UTC);
    fact_set_text(task, "title", import_title(import, title));
    fact_set_text(task, "failure_reason", epic_reason(import, member(story, "failure_reason")));
    fact_set_text(task, "skip_reason", epic_reason(import, member(story, "skip_reason")));
    put_chunks(import, task, story, "chunk_metrics");
    put_chunks(import, task, story, "timing.by_chunk");
    put_last_review(import, task, story);
    import_put(import, task, import_line(import, story));
}
