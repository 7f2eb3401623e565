/* What a gate's state says of the work itself: delegations, subtasks and debug attempts. */
#include "ingest/formats/gate/gate.h"

#define ATTEMPTS "debug_rescue.attempt_history"

/* Each list implies a kind or a status for its records, or neither. */
static const struct subtask_list {
    const char *path;
    const char *kind;
    const char *status;
} subtask_lists[] = {
    { "planned_delegations", "planned" },
    { "subtasks.queue" },
    { "subtasks.completed", .status = "completed" },
    { "subtasks.failed", .status = "failed" },
    { "review_tasks", "review" },
};

struct fact gate_dated_fact(struct import *import, const char *type_name, const json_t *record,
                            const char *detail, enum zone zone)
{
    struct arena *arena = import->arena;
    const char *written = member_id(arena, record, "timestamp");

    if (!written)
        detail = value_canonical(arena, record);
    const char *label = hash_label(arena, hash_text(0, text_or(detail, "")));
    struct fact fact =
        fact_new(type_name, arena_printf(arena, "gate/%s/%s", text_or(written, "undated"), label));

    fill_in(import, &fact, "time", record, "timestamp", zone);
    return fact;
}

void gate_put_override(struct import *import, const json_t *record, const char *kind,
                       const char *review_id)
{
    if (json_object_size(record) == 0)
        return;
    struct fact override = gate_dated_fact(import, "override", record, kind, ZONE_LOCAL);

    fact_set_text(&override, "kind", kind);
    fact_set_text(&override, "review", review_id);
    fill_title(import, &override, "justification", member_text(record, "justification"));
    put_from(import, &override, record);
}

static void put_delegation(struct import *import, const json_t *record)
{
    const char *title = any_text(record, "task_description|description");
    struct fact fact = gate_dated_fact(import, "delegation_decision", record, title, ZONE_UTC);

    fill_title(import, &fact, "title", title);
    fact_set_integer(&fact, "delegated", true);
    /* 0 means that the agent had not told the gate its context. */
    if (member_integer(record, "context_before_delegation") != 0)
        fill(import, &fact, "context_tokens", record, "context_before_delegation");
    put_from(import, &fact, record);
}

static void put_delegation_event(struct import *import, const json_t *record)
{
    const char *name = member_text(record, "operation");
    struct fact fact = gate_dated_fact(import, "delegation_decision", record, name, ZONE_LOCAL);

    fill_title(import, &fact, "operation", name);
    fill(import, &fact, "tokens", record, "token_count");
    fill(import, &fact, "delegated", record, "delegated");
    fill(import, &fact, "user_override", record, "user_override");
    put_from(import, &fact, record);
}

static void put_subtask(struct import *import, const json_t *record,
                        const struct subtask_list *list)
{
    const char *id = member_id(import->arena, record, "id");
    const char *file = member_text(record, "file_path");

    if (!id) {
        WARN_AT(import, record, "a subtask has no 'id'");
        return;
    }
    struct fact subtask = fact_new("subtask", id);

    fill(import, &subtask, "time", record, "created_at|delegated_at");
    /* The gate leaves review tasks queued for good, so their status says nothing. */
    if (text_equal(list->kind, "review")) {
        fill(import, &subtask, "title", record, "reviewer");
    } else {
        fill(import, &subtask, "kind", record, "type");
        fill(import, &subtask, "status", record, "status");
        fill(import, &subtask, "end_time", record, "completed_at|failed_at|cancelled_at");
        fill_title(import, &subtask, "title",
                   file ? import_path(import, file) : member_text(record, "description"));
    }
    fact_set_text(&subtask, "kind", list->kind);
    fact_set_text(&subtask, "status", list->status);
    put_from(import, &subtask, record);
}

static void put_attempt(const struct gate_snapshot *snapshot, const json_t *record)
{
    struct import *import = snapshot->import;
    const char *file = member_text(record, "test_file");
    const char *test = text_or(file, member_text(record, "test_id"));
    const char *failure = member_id(import->arena, record, "error_sig");
    const char *signature = any_id(import->arena, record, "error_signature|error_sig");
    const enum zone zone = file && snapshot->is_design ? ZONE_UTC : ZONE_LOCAL;
    struct fact attempt = gate_dated_fact(import, "debug_attempt", record, test, zone);

    fact_set_text(&attempt, "test", test ? import_path(import, test) : NULL);
    fill_title(import, &attempt, "error_signature", signature);
    /* The second form has no status: it records failures only. */
    fact_set_text(&attempt, "status", failure ? "failed" : NULL);
    fill(import, &attempt, "status", record, "status");
    put_from(import, &attempt, record);
}

/* The design gives the second form of attempts no place, so any list may hold them. */
static void find_attempts(const struct gate_snapshot *snapshot, json_t *value)
{
    const char *key = NULL;
    json_t *inner = NULL;

    if (value == member(snapshot->state, ATTEMPTS))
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
    struct import *import = snapshot->import;
    json_t *state = snapshot->state;
    const json_t *record = NULL;

    for (size_t i = 0; (record = next_object(import, state, "subagent_delegations", &i));)
        put_delegation(import, record);
    for (size_t i = 0; (record = next_object(import, state, "delegation.events", &i));)
        put_delegation_event(import, record);
    for (size_t list = 0; list < COUNT_OF(subtask_lists); list++) {
        for (size_t i = 0; (record = next_object(import, state, subtask_lists[list].path, &i));)
            put_subtask(import, record, &subtask_lists[list]);
    }
    for (size_t i = 0; (record = next_object(import, state, ATTEMPTS, &i));)
        put_attempt(snapshot, record);
    find_attempts(snapshot, state);
    gate_put_override(import, member(state, "delegation.override"), "delegation", NULL);
}
