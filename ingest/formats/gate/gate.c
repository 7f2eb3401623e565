#include "ingest/formats/gate/gate.h"

#include "base/hash.h"
#include "base/text.h"

enum {
    SHORTEST_HASH = 4,
    LONGEST_HASH = 64
};

enum gate_shape gate_shape_of(const json_t *state)
{
    const json_t *version = member(state, "version");
    const json_t *component = member(state, "component");

    if (text_equal(json_string_value(version), "2.0") &&
        (member_exists(component, "step") || member_exists(component, "current")))
        return GATE_D;
    if (!member_exists(state, "step") || !member_exists(state, "ci_passed") ||
        !member_exists(state, "zen_review"))
        return GATE_NONE;
    if (value_integer(version) == 2 || member(state, "delegation.events") ||
        member(state, "review.history"))
        return GATE_DESIGN;
    return member_exists(state, "first_commit_made") ? GATE_C : GATE_AB;
}

bool gate_is_task_state(const json_t *record)
{
    return member(record, "current_task.task_id") &&
           (json_is_object(member(record, "progress")) || member(record, "completed_work"));
}

static bool names_a_time(const char *key)
{
    static const char *const names[] = { "at", "last_updated", "started", "completed", NULL };

    return text_ends_with(key, "timestamp") || text_ends_with(key, "_at") ||
           text_is_one_of(key, names);
}

/* NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth */
static int64_t newest_time(json_t *value, enum zone zone)
{
    static const char *const in_local_time[] = { "delegation", "review",       "review_history",
                                                 "override",   "debug_rescue", NULL };
    int64_t newest_ms = UNKNOWN;
    const char *key = NULL;
    json_t *inner = NULL;

    for (size_t i = 0; i < json_array_size(value); i++)
        newest_ms = larger(newest_ms, newest_time(json_array_get(value, i), zone));
    json_object_foreach(value, key, inner) {
        const enum zone inner_zone = text_is_one_of(key, in_local_time) ? ZONE_LOCAL : zone;

        if ((json_is_string(inner) || json_is_number(inner)) && names_a_time(key))
            newest_ms = larger(newest_ms, value_time(inner, zone));
        else
            newest_ms = larger(newest_ms, newest_time(inner, inner_zone));
    }
    return newest_ms;
}

int64_t gate_newest_time(json_t *value)
{
    return newest_time(value, ZONE_UTC);
}

struct fact gate_dated_fact(struct import *import, const char *type_name, const json_t *record,
                            const char *detail, enum zone zone)
{
    static const struct member_map time_member[] = { { "timestamp", "time" }, { 0 } };
    struct arena *arena = import->arena;
    const char *written = member_id(arena, record, "timestamp");

    if (!written)
        detail = value_canonical(arena, record);
    const char *label = hash_label(arena, hash_text(0, text_or(detail, "")));
    struct fact fact =
        fact_new(type_name, arena_printf(arena, "gate/%s/%s", text_or(written, "undated"), label));

    import_members(import, &fact, record, time_member, zone);
    return fact;
}

void gate_each(const struct gate_snapshot *snapshot, const char *path, gate_record_reader *read)
{
    const int64_t line = import_line(snapshot->import, snapshot->state);
    const json_t *list = member(snapshot->state, path);
    const json_t *record = NULL;

    if (list && !json_is_array(list))
        import_warn(snapshot->import, line, "'%s' is not a list", path);
    MEMBER_FOREACH(record, snapshot->state, path) {
        if (json_is_object(record))
            read(snapshot, record);
        else
            import_warn(snapshot->import, line, "'%s' has an item that is not an object", path);
    }
}

bool gate_commit(struct import *import, const json_t *hash, struct fact *commit)
{
    const char *written = text_or(value_id(import->arena, hash), "");
    const char *digits = text_lower(import->arena, text_trim(import->arena, written));
    const size_t length = strspn(digits, "0123456789abcdef");

    if (digits[length] || length < SHORTEST_HASH || length > LONGEST_HASH)
        return false;
    *commit = fact_new("commit", import_commit(import, digits));
    return true;
}

void gate_put_override(struct import *import, const json_t *record, const char *kind,
                       const char *review_id)
{
    struct fact override = gate_dated_fact(import, "override", record, kind, ZONE_LOCAL);

    fact_set_text(&override, "kind", kind);
    fact_set_text(&override, "review", review_id);
    fact_set_text(&override, "justification",
                  import_title(import, member_text(record, "justification")));
    import_put(import, &override, import_line(import, record));
}

static const char *continuation_id(const json_t *record)
{
    static const char *const placeholders[] = { "n/a", "none", "null", NULL };
    const char *id = member_text(record, "continuation_id");

    return text_is_one_of(id, placeholders) ? NULL : id;
}

struct fact gate_review(struct import *import, const char *id, const char *record_kind,
                        const json_t *record)
{
    static const struct member_map status_member[] = { { "status", "verdict" }, { 0 } };
    struct fact review = fact_new("review", id);

    fact_set_text(&review, "record", record_kind);
    fact_set_text(&review, "continuation_id", continuation_id(record));
    fact_set_text(&review, "group", continuation_id(record));
    import_members(import, &review, record, status_member, ZONE_UTC);
    return review;
}

struct fact gate_verdict(struct import *import, const char *reviewer, const json_t *record,
                         const char *mark)
{
    struct arena *arena = import->arena;
    const char *identity = arena_printf(arena, "%s\n%s\n%s", text_or(continuation_id(record), ""),
                                        member_text(record, "status"), text_or(mark, ""));
    const char *label = hash_label(arena, hash_text(0, identity));
    struct fact review =
        gate_review(import, arena_printf(arena, "gate/%s/%s", reviewer, label), "verdict", record);

    fact_set_text(&review, "reviewer", reviewer);
    return review;
}

bool gate_is_verdict(const json_t *record)
{
    const char *status = member_text(record, "status");

    return status && !text_same_word(status, "not_requested");
}

bool gate_is_same_verdict(const json_t *a, const json_t *b)
{
    return continuation_id(a) && text_equal(continuation_id(a), continuation_id(b)) &&
           member_is(a, "status", member_text(b, "status"));
}

void gate_scope_by_step(const struct gate_snapshot *snapshot, struct fact *review)
{
    static const char *const planning[] = { "plan", "plan-review", NULL };

    fact_set_text(review, "scope", text_is_one_of(snapshot->step, planning) ? "plan" : "commit");
    fact_set_text(review, "task", snapshot->component);
}
