/* A gate's state in all its generations, its task state, and checkpoints with a copy of both. */
#include <math.h>

#include "base/path.h"
#include "ingest/formats/gate/gate.h"
#include "ingest/formats/tasks/tasks.h"

enum {
    SHORTEST_HASH = 4,
    LONGEST_HASH = 64,
    MOST_HOURS = 1000000
};

/* NULL for what is no gate's state. */
static const char *shape_of(const json_t *state)
{
    const json_t *version = member(state, "version");

    if (text_equal(json_string_value(version), "2.0") &&
        count_keys(member(state, "component"), "step|current") > 0)
        return "D";
    if (!has_keys(state, "step|ci_passed|zen_review"))
        return NULL;
    if (value_integer(version) == 2 || any_member(state, "delegation.events|review.history"))
        return "design";
    return member_exists(state, "first_commit_made") ? "C" : "A/B";
}

static bool is_task_state(const json_t *record)
{
    return member(record, "current_task.task_id") &&
           (json_is_object(member(record, "progress")) || member(record, "completed_work"));
}

static bool is_checkpoint(const json_t *record)
{
    return member_exists(member(record, "context_data"), "workflow_state") &&
           member_exists(record, "git_state");
}

/* The newest of the times anywhere in a value, or UNKNOWN. The parser bounds the depth. */
static int64_t newest_time(json_t *value, enum zone zone)
{
    int64_t newest_ms = UNKNOWN;
    const char *key = NULL;
    json_t *inner = NULL;

    for (size_t i = 0; i < json_array_size(value); i++)
        newest_ms = larger(newest_ms, newest_time(json_array_get(value, i), zone));
    json_object_foreach(value, key, inner) {
        if (json_is_object(inner) || json_is_array(inner)) {
            const bool is_local =
                is_any(key, "delegation|review|review_history|override|debug_rescue");

            newest_ms = larger(newest_ms, newest_time(inner, is_local ? ZONE_LOCAL : zone));
        } else if (ends_with_any(key, "timestamp|_at") ||
                   is_any(key, "at|last_updated|started|completed")) {
            newest_ms = larger(newest_ms, value_time(inner, zone));
        }
    }
    return newest_ms;
}

/* The commit with that hash, which may be short. False if the value is no hash. */
static bool read_commit(struct import *import, const json_t *hash, struct fact *commit)
{
    const char *written = text_or(value_id(import->arena, hash), "");
    const char *digits = text_lower(import->arena, text_trim(import->arena, written));
    const size_t length = strspn(digits, "0123456789abcdef");

    if (digits[length] || length < SHORTEST_HASH || length > LONGEST_HASH)
        return false;
    *commit = fact_new("commit", import_commit(import, digits));
    return true;
}

/* Agents rewrite the task state and put notes here too, so work without a hash is no loss. */
static void put_completed_work(struct import *import, const char *task_id, const json_t *work)
{
    struct fact commit;

    if (!read_commit(import, member(work, "commit"), &commit)) {
        REMARK_AT(import, work, "completed work without a commit hash");
        return;
    }
    fact_set_text(&commit, "task", task_id);
    fill(import, &commit, "time", work, "completed_at");
    put_from(import, &commit, work);
}

static void put_task_state(struct import *import, const json_t *task_state)
{
    const json_t *current = member(task_state, "current_task");
    const char *id = member_id(import->arena, current, "task_id");
    json_t *completed = member(task_state, "completed_work");
    const char *name = NULL;
    json_t *work = NULL;

    if (!id) {
        WARN_AT(import, current, "'task_id' is not text");
        return;
    }
    struct fact task = fact_new("task", id);

    fill_title(import, &task, "title", member_text(current, "title"));
    fill(import, &task, "epic", current, "phase");
    fill(import, &task, "branch", current, "branch");
    fill(import, &task, "status", current, "state|status");
    fill(import, &task, "time", current, "started");
    fill(import, &task, "end_time", current, "completed");
    fill(import, &task, "components", member(task_state, "progress"), "total_components");
    fill(import, &task, "components_completed", member(task_state, "progress"),
         "completed_components");
    put_from(import, &task, current);
    json_object_foreach(completed, name, work)
        put_completed_work(import, id, work);
    MEMBER_FOREACH(work, task_state, "completed_work")
        put_completed_work(import, id, work);
}

/* An item is a bare hash or an object. */
static void put_commits(struct import *import, const json_t *state, const char *path)
{
    const json_t *item = NULL;

    MEMBER_FOREACH(item, state, path) {
        const bool is_bare = !json_is_object(item);
        const int64_t line = import_line(import, is_bare ? state : item);
        struct fact commit;

        if (!read_commit(import, is_bare ? item : member(item, "hash"), &commit)) {
            import_warn(import, line, "'%s' has an item without a commit hash", path);
            continue;
        }
        fill(import, &commit, "time", item, "at");
        fill_title(import, &commit, "subject", member_text(item, "message"));
        fill_title(import, &commit, "task", member_text(item, "component"));
        import_put(import, &commit, line);
    }
}

/* The state names its task only by its document, such as P1T14_TASK.md. */
static const char *task_of_document(struct import *import, const json_t *state)
{
    const char *path = member_text(state, "task_file");
    const char *name = path ? path_base(import_path(import, path)) : "";
    const char *ending = strrchr(name, '_');

    if (ending == name || !is_any(ending, "_TASK.md|_PROGRESS.md|_DONE.md"))
        return NULL;
    return copy_to(import->arena, name, ending);
}

/* An item is a bare name or an object. */
static void put_components(struct import *import, const json_t *state, const char *path,
                           const char *parent)
{
    const json_t *item = NULL;
    int64_t position = 0;

    MEMBER_FOREACH(item, state, path) {
        const int64_t line = import_line(import, json_is_object(item) ? item : state);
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
        if (hours > 0 && hours < MOST_HOURS)
            fact_set_integer(&task, "estimate_minutes", (int64_t)llround(hours * 60));
        else if (member(item, "hours") && hours != 0)
            import_warn(import, line, "'hours' is not a number of hours");
        import_put(import, &task, line);
    }
}

/* A checkpoint knows the time and the task of its copy; a state file knows neither. */
static void put_state(struct import *import, json_t *state, int64_t time_ms, const char *task_id)
{
    struct gate_snapshot snapshot = {
        .import = import,
        .state = state,
        .is_design = text_equal(shape_of(state), "design"),
        .component = import_title(import, any_text(state, "component.current|current_component")),
        .step = any_text(state, "component.step|step"),
    };
    const uint64_t hash = hash_text(0, value_canonical(import->arena, state));
    const bool is_in_pr = member_is(state, "phase", "pr-review");
    struct fact fact = fact_new("gate_state", hash_label(import->arena, hash));
    struct fact commit;

    fact_set_integer(&fact, "time", time_ms);
    fact_set_text(&fact, "shape", shape_of(state));
    fact_set_text(&fact, "component", snapshot.component);
    fill(import, &fact, "step", state, "component.step|step");
    fill(import, &fact, "ci_passed", state,
         is_in_pr ? "ci.pr_ci_passed|ci_passed" : "ci.component_passed|ci_passed");
    fill(import, &fact, "context_tokens", state, "context.current_tokens");
    fill(import, &fact, "context_window", state, "context.max_tokens");
    put_from(import, &fact, state);

    for (struct choice list = { "commit_history|git.commits|git.pr_commits" }; choice_next(&list);)
        put_commits(import, state, list.word);
    /* The earliest generation keeps no list, only the last hash. */
    if (read_commit(import, member(state, "last_commit_hash"), &commit))
        put_from(import, &commit, state);
    for (struct choice list = { "components|component.list" }; choice_next(&list);)
        put_components(import, state, list.word, text_or(task_id, task_of_document(import, state)));
    gate_put_work(&snapshot);
    gate_put_reviews(&snapshot);
}

static void read_checkpoint(struct import *import, const json_t *checkpoint)
{
    json_t *state = member(checkpoint, "context_data.workflow_state");
    const json_t *task_state = member(checkpoint, "context_data.task_state");

    if (is_task_state(task_state))
        put_task_state(import, task_state);
    if (shape_of(state))
        put_state(import, state, import_time(import, checkpoint, "timestamp", ZONE_UTC),
                  member_id(import->arena, task_state, "current_task.task_id"));
    else if (json_object_size(state) > 0)
        WARN_AT(import, state, "'workflow_state' is not a gate's state");
}

static void read_snapshot(struct import *import, json_t *root)
{
    import_observed_at(import, newest_time(root, ZONE_UTC));
    if (is_checkpoint(root))
        read_checkpoint(import, root);
    else if (shape_of(root))
        put_state(import, root, UNKNOWN, NULL);
    else
        WARN_AT(import, root, "not a gate's state");
}

static bool recognises_state(struct source *source)
{
    return shape_of(source_first_record(source)) || is_checkpoint(source_first_record(source));
}

static int load_state(struct import *import, struct error *err)
{
    return read_each_root(import, read_snapshot, err);
}

static bool recognises_task(struct source *source)
{
    return is_task_state(source_first_record(source));
}

static int load_task(struct import *import, struct error *err)
{
    json_t *root = source_json(import->source, err);

    if (!root)
        return -1;
    if (!json_is_object(root))
        return error_set(err, "more than one task state");
    import_observed_at(import, newest_time(root, ZONE_UTC));
    put_task_state(import, root);
    return 0;
}

const struct importer gate_task_importer = WORKFLOW_IMPORTER(
    "gate-task", recognises_task, load_task, "task-state.json", "task-state.json.*.backup");

const struct importer gate_state_importer =
    WORKFLOW_IMPORTER("gate-state", recognises_state, load_state, "workflow-state.json",
                      "workflow-state.json.*.backup");
