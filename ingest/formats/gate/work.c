/* What a gate's state says of the work itself: delegations, subtasks and debug attempts. */
#include "base/text.h"
#include "ingest/formats/gate/gate.h"

static const struct member_map event_members[] = {
    { "token_count", "tokens" },
    { "delegated", "delegated" },
    { "user_override", "user_override" },
    { 0 },
};

static const struct member_map subtask_members[] = {
    { "type", "kind" },
    { "status", "status" },
    { "delegated_at", "time" },
    { "created_at", "time" },
    { "cancelled_at", "end_time" },
    { "failed_at", "end_time" },
    { "completed_at", "end_time" },
    { 0 },
};

static void put_delegation(const struct gate_snapshot *snapshot, const json_t *record)
{
    static const struct member_map context_member[] = {
        { "context_before_delegation", "context_tokens" },
        { 0 },
    };
    struct import *import = snapshot->import;
    const char *description =
        text_or(member_text(record, "task_description"), member_text(record, "description"));
    struct fact fact =
        gate_dated_fact(import, "delegation_decision", record, description, ZONE_UTC);

    fact_set_text(&fact, "title", import_title(import, description));
    fact_set_integer(&fact, "delegated", true);
    /* 0 means that the agent had not told the gate its context. */
    if (member_integer(record, "context_before_delegation") != 0)
        import_members(import, &fact, record, context_member, ZONE_UTC);
    import_put(import, &fact, import_line(import, record));
}

static void put_delegation_event(const struct gate_snapshot *snapshot, const json_t *record)
{
    struct import *import = snapshot->import;
    const char *operation = member_text(record, "operation");
    struct fact fact =
        gate_dated_fact(import, "delegation_decision", record, operation, ZONE_LOCAL);

    fact_set_text(&fact, "operation", import_title(import, operation));
    import_members(import, &fact, record, event_members, ZONE_LOCAL);
    import_put(import, &fact, import_line(import, record));
}

/* The kind and the status are what the record's list implies; either may be NULL. */
static void put_subtask(struct import *import, const json_t *record, const char *kind,
                        const char *status)
{
    const char *id = member_id(import->arena, record, "id");
    const char *file = member_text(record, "file_path");

    if (!id) {
        import_warn(import, import_line(import, record), "a subtask has no 'id'");
        return;
    }
    struct fact subtask = fact_new("subtask", id);
    const char *title = file ? import_path(import, file) : member_text(record, "description");

    import_members(import, &subtask, record, subtask_members, ZONE_UTC);
    fact_set_text(&subtask, "kind", kind);
    fact_set_text(&subtask, "status", status);
    fact_set_text(&subtask, "title", import_title(import, title));
    import_put(import, &subtask, import_line(import, record));
}

static void put_planned(const struct gate_snapshot *snapshot, const json_t *record)
{
    put_subtask(snapshot->import, record, "planned", NULL);
}

static void put_queued(const struct gate_snapshot *snapshot, const json_t *record)
{
    put_subtask(snapshot->import, record, NULL, NULL);
}

static void put_completed(const struct gate_snapshot *snapshot, const json_t *record)
{
    put_subtask(snapshot->import, record, NULL, "completed");
}

static void put_failed(const struct gate_snapshot *snapshot, const json_t *record)
{
    put_subtask(snapshot->import, record, NULL, "failed");
}

/* The gate leaves these queued for good, so their status says nothing. */
static void put_review_task(const struct gate_snapshot *snapshot, const json_t *record)
{
    static const struct member_map members[] = {
        { "reviewer", "title" },
        { "created_at", "time" },
        { 0 },
    };
    struct import *import = snapshot->import;
    const char *id = member_id(import->arena, record, "id");

    if (!id) {
        import_warn(import, import_line(import, record), "a review task has no 'id'");
        return;
    }
    struct fact subtask = fact_new("subtask", id);

    fact_set_text(&subtask, "kind", "review");
    import_members(import, &subtask, record, members, ZONE_UTC);
    import_put(import, &subtask, import_line(import, record));
}

static void put_attempt(const struct gate_snapshot *snapshot, const json_t *record)
{
    static const struct member_map status_member[] = { { "status", "status" }, { 0 } };
    struct import *import = snapshot->import;
    const char *file = member_text(record, "test_file");
    const char *test = text_or(file, member_text(record, "test_id"));
    const char *failure = member_id(import->arena, record, "error_sig");
    const char *signature = text_or(member_id(import->arena, record, "error_signature"), failure);
    const enum zone zone = file && snapshot->shape == GATE_DESIGN ? ZONE_UTC : ZONE_LOCAL;
    struct fact attempt = gate_dated_fact(import, "debug_attempt", record, test, zone);

    fact_set_text(&attempt, "test", test ? import_path(import, test) : NULL);
    fact_set_text(&attempt, "error_signature", import_title(import, signature));
    /* The second form has no status: it records failures only. */
    fact_set_text(&attempt, "status", failure ? "failed" : NULL);
    import_members(import, &attempt, record, status_member, zone);
    import_put(import, &attempt, import_line(import, record));
}

/* The design gives the second form of attempts no place, so any list may hold them. */
/* NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth */
static void find_attempts(const struct gate_snapshot *snapshot, json_t *value)
{
    const char *key = NULL;
    json_t *inner = NULL;

    if (value == member(snapshot->state, "debug_rescue.attempt_history"))
        return;
    for (size_t i = 0; i < json_array_size(value); i++) {
        const json_t *record = json_array_get(value, i);

        if (member(record, "test_id") && member_exists(record, "error_sig"))
            put_attempt(snapshot, record);
    }
    json_object_foreach(value, key, inner)
        find_attempts(snapshot, inner);
}

void gate_put_work(const struct gate_snapshot *snapshot)
{
    const json_t *override = member(snapshot->state, "delegation.override");

    gate_each(snapshot, "subagent_delegations", put_delegation);
    gate_each(snapshot, "delegation.events", put_delegation_event);
    gate_each(snapshot, "planned_delegations", put_planned);
    gate_each(snapshot, "subtasks.queue", put_queued);
    gate_each(snapshot, "subtasks.completed", put_completed);
    gate_each(snapshot, "subtasks.failed", put_failed);
    gate_each(snapshot, "review_tasks", put_review_task);
    gate_each(snapshot, "debug_rescue.attempt_history", put_attempt);
    find_attempts(snapshot, snapshot->state);
    if (json_object_size(override) > 0)
        gate_put_override(snapshot->import, override, "delegation", NULL);
}
