/* A gate's state file in all its generations, and the checkpoints that hold a copy of it. */
#include <math.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/gate/gate.h"
#include "ingest/formats/tasks/components.h"

static const double most_hours = 1e6;

static const char *const shape_names[] = {
    [GATE_AB] = "A/B", [GATE_C] = "C", [GATE_D] = "D", [GATE_DESIGN] = "design"
};

static const struct member_map state_members[] = {
    { "step", "step" },
    { "component.step", "step" },
    { "ci_passed", "ci_passed" },
    { "context.current_tokens", "context_tokens" },
    { "context.max_tokens", "context_window" },
    { 0 },
};

static bool is_checkpoint(const json_t *record)
{
    return member_exists(member(record, "context_data"), "workflow_state") &&
           member_exists(record, "git_state");
}

static bool recognises(struct source *source)
{
    const json_t *record = source_first_record(source);

    return gate_shape_of(record) != GATE_NONE || is_checkpoint(record);
}

static void put_state(const struct gate_snapshot *snapshot, int64_t time_ms)
{
    struct import *import = snapshot->import;
    const json_t *state = snapshot->state;
    const uint64_t hash = hash_text(0, value_canonical(import->arena, state));
    const bool is_in_pr = member_is(state, "phase", "pr-review");
    const struct member_map ci_of_phase[] = {
        { is_in_pr ? "ci.pr_ci_passed" : "ci.component_passed", "ci_passed" },
        { 0 },
    };
    struct fact fact = fact_new("gate_state", hash_label(import->arena, hash));

    fact_set_integer(&fact, "time", time_ms);
    fact_set_text(&fact, "shape", shape_names[snapshot->shape]);
    fact_set_text(&fact, "component", snapshot->component);
    import_members(import, &fact, state, state_members, ZONE_UTC);
    import_members(import, &fact, state, ci_of_phase, ZONE_UTC);
    import_put(import, &fact, import_line(import, state));
}

/* An item is a bare hash or an object. */
static void put_commits(const struct gate_snapshot *snapshot, const char *path)
{
    static const struct member_map time_member[] = { { "at", "time" }, { 0 } };
    struct import *import = snapshot->import;
    const json_t *item = NULL;

    MEMBER_FOREACH(item, snapshot->state, path) {
        const bool is_bare = !json_is_object(item);
        const int64_t line = import_line(import, is_bare ? snapshot->state : item);
        struct fact commit;

        if (!gate_commit(import, is_bare ? item : member(item, "hash"), &commit)) {
            import_warn(import, line, "'%s' has an item without a commit hash", path);
            continue;
        }
        import_members(import, &commit, item, time_member, ZONE_UTC);
        fact_set_text(&commit, "subject", import_title(import, member_text(item, "message")));
        fact_set_text(&commit, "task", import_title(import, member_text(item, "component")));
        import_put(import, &commit, line);
    }
}

/* The earliest generation keeps no list, only the last hash. */
static void put_last_commit(const struct gate_snapshot *snapshot)
{
    struct fact commit;

    if (gate_commit(snapshot->import, member(snapshot->state, "last_commit_hash"), &commit))
        import_put(snapshot->import, &commit, import_line(snapshot->import, snapshot->state));
}

/* The state names its task only by its document, such as P1T14_TASK.md. */
static const char *task_of_document(const struct gate_snapshot *snapshot)
{
    static const char *const endings[] = { "_TASK.md", "_PROGRESS.md", "_DONE.md", NULL };
    const char *path = member_text(snapshot->state, "task_file");

    if (!path)
        return NULL;
    const char *name = path_base(import_path(snapshot->import, path));
    const char *ending = strrchr(name, '_');

    if (ending == name || !text_is_one_of(ending, endings))
        return NULL;
    return arena_strndup(snapshot->import->arena, name, (size_t)(ending - name));
}

/* An item is a bare name or an object. */
static void put_components(const struct gate_snapshot *snapshot, const char *path,
                           const char *parent)
{
    struct import *import = snapshot->import;
    const json_t *item = NULL;
    int64_t position = 0;

    MEMBER_FOREACH(item, snapshot->state, path) {
        const int64_t line = import_line(import, json_is_object(item) ? item : snapshot->state);
        const char *name =
            import_title(import, text_or(member_text(item, "name"), json_string_value(item)));
        const double hours = value_real(member(item, "hours"));

        position++;
        if (!name) {
            import_warn(import, line, "a component has no name");
            continue;
        }
        struct fact task = component_fact(import->arena, parent, name);

        fact_set_integer(&task, "order", position);
        /* The gate writes 0 where the document gives no estimate. */
        if (hours > 0 && hours < most_hours)
            fact_set_integer(&task, "estimate_minutes", (int64_t)llround(hours * 60));
        else if (member(item, "hours") && hours != 0)
            import_warn(import, line, "'hours' is not a number of hours");
        import_put(import, &task, line);
    }
}

/* A checkpoint knows the time and the task of its copy; a state file knows neither. */
static void read_state(struct import *import, json_t *state, int64_t time_ms, const char *task_id)
{
    const char *component =
        text_or(member_text(state, "component.current"), member_text(state, "current_component"));
    const struct gate_snapshot snapshot = {
        .import = import,
        .state = state,
        .shape = gate_shape_of(state),
        .component = import_title(import, component),
        .step = text_or(member_text(state, "component.step"), member_text(state, "step")),
    };
    const char *parent = text_or(task_id, task_of_document(&snapshot));

    put_state(&snapshot, time_ms);
    put_commits(&snapshot, "commit_history");
    put_commits(&snapshot, "git.commits");
    put_commits(&snapshot, "git.pr_commits");
    put_last_commit(&snapshot);
    put_components(&snapshot, "components", parent);
    put_components(&snapshot, "component.list", parent);
    gate_put_work(&snapshot);
    gate_put_reviews(&snapshot);
    gate_put_verdicts_of_d(&snapshot);
}

static void read_checkpoint(struct import *import, const json_t *checkpoint)
{
    json_t *state = member(checkpoint, "context_data.workflow_state");
    const json_t *task_state = member(checkpoint, "context_data.task_state");

    if (gate_is_task_state(task_state))
        gate_put_task_state(import, task_state);
    if (gate_shape_of(state) != GATE_NONE)
        read_state(import, state, import_time(import, checkpoint, "timestamp", ZONE_UTC),
                   member_id(import->arena, task_state, "current_task.task_id"));
    else if (json_object_size(state) > 0)
        import_warn(import, import_line(import, state), "'workflow_state' is not a gate's state");
}

static void read_snapshot(struct import *import, json_t *root)
{
    import_observed_at(import, gate_newest_time(root));
    if (is_checkpoint(root))
        read_checkpoint(import, root);
    else if (gate_shape_of(root) != GATE_NONE)
        read_state(import, root, UNKNOWN, NULL);
    else
        import_warn(import, import_line(import, root), "not a gate's state");
}

static int load(struct import *import, struct error *err)
{
    json_t *root = source_json(import->source, err);

    if (json_is_object(root))
        read_snapshot(import, root);
    for (size_t i = 0; i < json_array_size(root); i++)
        read_snapshot(import, json_array_get(root, i));
    return root ? 0 : -1;
}

static const char *const usual_names[] = { "workflow-state.json", "workflow-state.json.*.backup",
                                           NULL };

const struct importer gate_state_importer = {
    .name = "gate-state",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_OVERWRITTEN,
    .usual_names = usual_names,
    .wants_commits = true,
};
