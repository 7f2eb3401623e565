/*
 * A feature's plan and progress. It gives no attempts or runs: it holds nothing that their ids
 * come from, so they would count twice beside those of the logs and artifacts.
 */
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/import_yaml.h"

static const struct member_map feature_members[] = {
    { "status", "status" },
    { "orchestration.estimated_duration_minutes", "estimate_minutes" },
    { "execution.started_at", "time" },
    { "execution.completed_at", "end_time" },
    { 0 },
};

static const struct member_map task_members[] = {
    { "status", "status" },
    { "estimated_minutes", "estimate_minutes" },
    { "started_at", "time" },
    { 0 },
};

struct task {
    const json_t *item;
    int64_t order;
    int64_t end_ms;
    bool shares_end;
};

struct tasks {
    struct task *items;
    size_t count;
    size_t capacity;
};

static bool recognises(struct source *source)
{
    return source_has_yaml_key(source, "id") && source_has_yaml_key(source, "tasks") &&
           (source_has_yaml_key(source, "estimated_tasks") ||
            source_has_yaml_key(source, "orchestration"));
}

static int64_t newest_time(const json_t *root)
{
    static const char *const paths[] = { "created", "execution.started_at",
                                         "execution.completed_at", "execution.last_updated" };
    int64_t newest_ms = UNKNOWN;

    for (size_t i = 0; i < COUNT_OF(paths); i++)
        newest_ms = larger(newest_ms, member_time(root, paths[i], ZONE_LOCAL));
    return newest_ms;
}

static int by_end(const void *a, const void *b)
{
    const struct task *left = a;
    const struct task *right = b;
    const int order = compare_integers(left->end_ms, right->end_ms);

    return order ? order : compare_integers(left->order, right->order);
}

/* GuardKit stamps all the tasks of a wave when the slowest of them has ended. */
static struct tasks list_tasks(struct import *import, const json_t *root)
{
    struct tasks tasks = { 0 };
    const json_t *item = NULL;
    int64_t order = 0;

    MEMBER_FOREACH(item, root, "tasks") {
        *ARRAY_PUSH(import->arena, &tasks) =
            (struct task){ item, ++order, import_time(import, item, "completed_at", ZONE_LOCAL) };
    }
    ARRAY_SORT(&tasks, by_end);
    for (size_t i = 1; i < tasks.count; i++) {
        struct task *before = &tasks.items[i - 1];

        if (is_known(before->end_ms) && tasks.items[i].end_ms - before->end_ms < SECOND_MS)
            before->shares_end = tasks.items[i].shares_end = true;
    }
    return tasks;
}

static void read_result(struct import *import, struct fact *fact, const json_t *item)
{
    const char *reason =
        text_or(member_text(item, "result.error"), member_text(item, "result.final_decision"));
    const char *status = fact_text(fact, "status");

    if (text_equal(status, "failed"))
        fact_set_text(fact, "failure_reason", import_title(import, reason));
    if (text_equal(status, "skipped") || text_equal(status, "deferred"))
        fact_set_text(fact, "skip_reason", import_title(import, member_text(item, "result.error")));
}

static void put_task(struct import *import, const char *feature, const struct task *task)
{
    const char *id = member_text(task->item, "id");
    const int64_t line = import_line(import, task->item);

    if (!id) {
        import_warn(import, line, "a task has no 'id'");
        return;
    }
    struct fact fact = fact_new("task", id);

    fact_set_text(&fact, "epic", feature);
    fact_set_text(&fact, "title", import_title(import, member_text(task->item, "name")));
    fact_set_integer(&fact, "order", task->order);
    import_members(import, &fact, task->item, task_members, ZONE_LOCAL);
    read_result(import, &fact, task->item);

    const int64_t start_ms = fact_integer(&fact, "time");

    /* A rerun leaves the end of the run before it in place. */
    if (is_known(task->end_ms) && task->end_ms >= start_ms) {
        fact_set_integer(&fact, "end_time", task->end_ms);
        if (is_known(start_ms) && !task->shares_end)
            fact_set_integer(&fact, "duration_ms", task->end_ms - start_ms);
    }
    /* The task's own end, which events.jsonl has, must win over that of its wave. */
    if (task->shares_end)
        import_put_with_stand_in(import, &fact, line, "end_time", start_ms);
    else
        import_put(import, &fact, line);
}

static void put_feature(struct import *import, const json_t *root, const char *id)
{
    struct fact epic = fact_new("epic", id);

    fact_set_text(&epic, "title", import_title(import, member_text(root, "name")));
    import_members(import, &epic, root, feature_members, ZONE_LOCAL);
    import_put(import, &epic, import_line(import, member(root, "id")));
}

/* The plan's waves follow its tasks, and a cut between two lines leaves valid YAML. */
static bool is_cut_short(const json_t *root)
{
    return !member(root, "orchestration") && !member(root, "execution") &&
           (int64_t)json_array_size(member(root, "tasks")) <
               member_integer(root, "estimated_tasks");
}

static int load(struct import *import, struct error *err)
{
    const json_t *root = import_yaml(import, err);
    const json_t *items = member(root, "tasks");
    const char *id = member_text(root, "id");

    if (!root)
        return -1;
    if (!id)
        return error_at(err, import_line(import, member(root, "id")), "the feature has no 'id'");
    if (!json_is_array(items))
        return error_at(err, import_line(import, items), "'tasks' is not a list");
    if (is_cut_short(root))
        return error_at(err, import_line(import, items),
                        "the file is cut short: it has %zu of %" PRId64
                        " tasks and no 'orchestration'",
                        json_array_size(items), member_integer(root, "estimated_tasks"));
    const struct tasks tasks = list_tasks(import, root);

    import_observed_at(import, newest_time(root));
    put_feature(import, root, id);
    for (size_t i = 0; i < tasks.count; i++)
        put_task(import, id, &tasks.items[i]);
    return 0;
}

static const char *const usual_names[] = { "FEAT-*.yaml", "FEAT-*.yml", NULL };

const struct importer guardkit_feature_importer = {
    .name = "guardkit-feature",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_OVERWRITTEN,
    .usual_names = usual_names,
    .wants_commits = true,
};
