/* A gate's task state: the current task and the commits of its finished components. */
#include "ingest/formats/formats.h"
#include "ingest/formats/gate/gate.h"

static const struct member_map task_members[] = {
    { "phase", "epic" },
    { "branch", "branch" },
    { "status", "status" },
    { "state", "status" },
    { "started", "time" },
    { "completed", "end_time" },
    { 0 },
};

static const struct member_map progress_members[] = {
    { "total_components", "components" },
    { "completed_components", "components_completed" },
    { 0 },
};

/* Agents rewrite this file and put notes here too, so work without a hash is no loss. */
static void put_work(struct import *import, const char *task_id, const json_t *work)
{
    static const struct member_map time_member[] = { { "completed_at", "time" }, { 0 } };
    struct fact commit;

    if (!gate_commit(import, member(work, "commit"), &commit)) {
        import_remark(import, import_line(import, work), "completed work without a commit hash");
        return;
    }
    fact_set_text(&commit, "task", task_id);
    import_members(import, &commit, work, time_member, ZONE_UTC);
    import_put(import, &commit, import_line(import, work));
}

void gate_put_task_state(struct import *import, const json_t *task_state)
{
    const json_t *current = member(task_state, "current_task");
    const char *id = member_id(import->arena, current, "task_id");
    json_t *completed = member(task_state, "completed_work");
    const char *name = NULL;
    json_t *work = NULL;

    if (!id) {
        import_warn(import, import_line(import, current), "'task_id' is not text");
        return;
    }
    struct fact task = fact_new("task", id);

    fact_set_text(&task, "title", import_title(import, member_text(current, "title")));
    import_members(import, &task, current, task_members, ZONE_UTC);
    import_members(import, &task, member(task_state, "progress"), progress_members, ZONE_UTC);
    import_put(import, &task, import_line(import, current));
    json_object_foreach(completed, name, work)
        put_work(import, id, work);
    MEMBER_FOREACH(work, task_state, "completed_work")
        put_work(import, id, work);
}

static bool recognises(struct source *source)
{
    return gate_is_task_state(source_first_record(source));
}

static int load(struct import *import, struct error *err)
{
    json_t *root = source_json(import->source, err);

    if (!root)
        return -1;
    if (!json_is_object(root))
        return error_set(err, "more than one task state");
    import_observed_at(import, gate_newest_time(root));
    gate_put_task_state(import, root);
    return 0;
}

static const char *const usual_names[] = { "task-state.json", "task-state.json.*.backup", NULL };

const struct importer gate_task_importer = {
    .name = "gate-task",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_OVERWRITTEN,
    .usual_names = usual_names,
    .wants_commits = true,
};
