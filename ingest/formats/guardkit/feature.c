/*
 * A feature's plan and progress. It gives no attempts or runs: it holds nothing that their ids
 * come from, so they would count twice beside those of the logs and artifacts.
 */
#include "ingest/formats/fields.h"

#define TIMES "created|execution.started_at|execution.completed_at|execution.last_updated"

struct task {
    const json_t *item;
    int64_t order;
    int64_t end_ms;
    bool shares_end;
};

typedef ARRAY(struct task) task_list;

static bool recognises(struct source *source)
{
    return source_has_yaml_key(source, "id") && source_has_yaml_key(source, "tasks") &&
           (source_has_yaml_key(source, "estimated_tasks") ||
            source_has_yaml_key(source, "orchestration"));
}

static int by_end(const void *a, const void *b)
{
    const struct task *left = a;
    const struct task *right = b;
    const int order = compare_integers(left->end_ms, right->end_ms);

    return order ? order : compare_integers(left->order, right->order);
}

/* GuardKit stamps all the tasks of a wave when the slowest of them has ended. */
static task_list list_tasks(struct import *import, const json_t *root)
{
    task_list tasks = { 0 };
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
    fill_title(import, &fact, "title", member_text(task->item, "name"));
    fact_set_integer(&fact, "order", task->order);
    fill(import, &fact, "status", task->item, "status");
    fill(import, &fact, "estimate_minutes", task->item, "estimated_minutes");
    fill_in(import, &fact, "time", task->item, "started_at", ZONE_LOCAL);
    if (is_any(fact_text(&fact, "status"), "failed"))
        fill_title(import, &fact, "failure_reason",
                   any_text(task->item, "result.error|result.final_decision"));
    if (is_any(fact_text(&fact, "status"), "skipped|deferred"))
        fill_title(import, &fact, "skip_reason", member_text(task->item, "result.error"));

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

static int load(struct import *import, struct error *err)
{
    const json_t *root = import_yaml(import, err);
    const json_t *items = member(root, "tasks");
    const char *id = member_text(root, "id");
    const int64_t listed = (int64_t)json_array_size(items);
    const int64_t planned = member_integer(root, "estimated_tasks");

    if (!root)
        return -1;
    if (!id)
        return error_at(err, import_line(import, member(root, "id")), "the feature has no 'id'");
    if (!json_is_array(items))
        return error_at(err, import_line(import, items), "'tasks' is not a list");
    /* The plan's waves follow its tasks, and a cut between two lines leaves valid YAML. */
    if (!any_member(root, "orchestration|execution") && listed < planned)
        return error_at(err, import_line(import, items),
                        "the file is cut short: it has %" PRId64 " of %" PRId64
                        " tasks and no 'orchestration'",
                        listed, planned);
    const task_list tasks = list_tasks(import, root);
    struct fact epic = fact_new("epic", id);

    import_observed_at(import, latest_of(root, TIMES, ZONE_LOCAL));
    fill_title(import, &epic, "title", member_text(root, "name"));
    fill(import, &epic, "status", root, "status");
    fill(import, &epic, "estimate_minutes", root, "orchestration.estimated_duration_minutes");
    fill_in(import, &epic, "time", root, "execution.started_at", ZONE_LOCAL);
    fill_in(import, &epic, "end_time", root, "execution.completed_at", ZONE_LOCAL);
    put_from(import, &epic, member(root, "id"));
    for (size_t i = 0; i < tasks.count; i++)
        put_task(import, id, &tasks.items[i]);
    return 0;
}

const struct importer guardkit_feature_importer =
    WORKFLOW_IMPORTER("guardkit-feature", recognises, load, "FEAT-*.yaml", "FEAT-*.yml");
