/* GuardKit's events.jsonl: when each try at a task began and ended. It outlives reruns. */
#include "base/path.h"
#include "ingest/formats/guardkit/guardkit.h"

#define COMMON_KEYS "run_id|feature_id|task_id|agent_role|attempt|timestamp|schema_version"

enum {
    MOST_ROUNDS_READ = 100
};

/* A task's start and end. Either may be missing. */
struct span {
    const char *task;
    const char *label; /* of its first event */
    int64_t start_ms;
    int64_t end_ms;
    int64_t after_ms; /* it lies between these two, as far as the events show */
    int64_t before_ms;
    const char *status;
    const char *failure; /* its category */
    int64_t rounds;
    int64_t line;
};

struct timeline {
    ARRAY(struct span *) spans;
    struct map latest_spans; /* by task */
    const char *feature;
};

static bool is_event(const json_t *record)
{
    return has_keys(record, "run_id|task_id|agent_role|schema_version");
}

static bool recognises(struct source *source)
{
    return source_has_record(source, is_event);
}

/* Events have no type: a task's start is the one with no keys of its own. */
static bool is_start(json_t *event)
{
    const char *key = NULL;
    const json_t *value = NULL;

    json_object_foreach(event, key, value) {
        if (!json_is_null(value) && !is_any(key, COMMON_KEYS))
            return false;
    }
    return true;
}

static struct span *add_span(struct arena *arena, struct timeline *timeline, const char *task)
{
    const struct span *previous = map_get(&timeline->latest_spans, task);
    struct span *span = arena_alloc(arena, sizeof *span);

    *span = (struct span){
        .task = arena_strdup(arena, task),
        .start_ms = UNKNOWN,
        .end_ms = UNKNOWN,
        .after_ms = previous ? previous->end_ms : UNKNOWN,
        .before_ms = INT64_MAX,
        .rounds = UNKNOWN,
    };
    *ARRAY_PUSH(arena, &timeline->spans) = span;
    map_put(arena, &timeline->latest_spans, span->task, span);
    return span;
}

static void read_task_event(struct import *import, struct timeline *timeline, const json_t *event,
                            bool is_ending, int64_t line)
{
    const char *task = member_text(event, "task_id");
    const char *time_text = member_id(import->arena, event, "timestamp");
    const int64_t time_ms = import_time(import, event, "timestamp", ZONE_LOCAL);

    if (!task || !is_known(time_ms)) {
        import_warn(import, line, "an event without a readable 'task_id' and 'timestamp'");
        return;
    }
    /* From the time as it is written, which is the same in every zone. */
    const char *label = hash_label(import->arena, hash_text(0, time_text));
    struct span *span = map_get(&timeline->latest_spans, task);

    if (span && time_ms > span->after_ms)
        span->before_ms = smaller_known(span->before_ms, time_ms);
    if (!is_ending || !span || is_known(span->end_ms))
        span = add_span(import->arena, timeline, task);
    span->line = line;
    span->label = text_or(span->label, label);
    if (is_ending) {
        const char *verdict = text_or(member_text(event, "verification_status"), "");

        span->end_ms = span->before_ms = time_ms;
        span->rounds = import_integer(import, event, "turn_count");
        span->failure = arena_strdup(import->arena, member_text(event, "failure_category"));
        span->status = text_same_word(verdict, "approve") ? "approved"
                                                          : text_word(import->arena, verdict, '_');
    } else {
        span->start_ms = span->after_ms = time_ms;
    }
}

static void read_event(struct import *import, json_t *event, int64_t line, void *context)
{
    struct timeline *timeline = context;
    const bool is_ending = any_member(event, "turn_count|failure_category");

    if (!timeline->feature)
        timeline->feature = guardkit_feature_of(import->arena, event);
    if (is_ending || is_start(event))
        read_task_event(import, timeline, event, is_ending, line);
    else if (!member(event, "wave_id"))
        import_remark(import, line, "an event about neither a task nor a wave");
}

/* If the task's folder holds the same attempt, the folder's id stands and replaces the span's. */
static struct strings span_ids(struct import *import, const struct span *span,
                               const struct folder *folder)
{
    struct strings ids = { 0 };

    guardkit_add_id(import->arena, &ids, span->task, span->label);
    for (size_t i = 0; i < folder->attempts.count; i++) {
        const struct folder_attempt *attempt = &folder->attempts.items[i];

        if (is_known(attempt->time_ms) && attempt->time_ms >= span->after_ms &&
            attempt->time_ms <= span->before_ms) {
            strings_add(import->arena, &ids, guardkit_current_id(&attempt->ids));
            break;
        }
    }
    return ids;
}

/* The event has only a category. Until a rerun, the task's folder says more. */
static struct reason span_reason(struct import *import, const struct span *span,
                                 const struct folder *folder, const char *id)
{
    const struct folder_attempt *latest = guardkit_attempt_of(folder, UNKNOWN);
    const bool has_files = text_equal(id, guardkit_current_id(&latest->ids));
    const int64_t rounds = has_files ? known_or(folder->current_round, 0) : 0;
    const char *category = arena_printf(import->arena, "failure_category: %s", span->failure);
    struct attempt attempt = {
        .decision = span->failure,
        .has_timed_out = text_same_word(span->failure, "timeout"),
    };

    for (int64_t round = 1; round <= rounds && round <= MOST_ROUNDS_READ; round++)
        *ARRAY_PUSH(import->arena, &attempt.calls) = guardkit_round_call(folder, round);
    const struct reason reason = guardkit_failure_reason(import, &attempt);

    return (struct reason){ reason.cause, text_or(reason.detail, category) };
}

static void put_span(struct import *import, const struct span *span, const char *feature)
{
    const char *path = arena_printf(import->arena, "../%s/", path_slug(import->arena, span->task));
    const struct folder folder = guardkit_folder_read(import, path, span->task);
    const struct strings ids = span_ids(import, span, &folder);
    struct fact attempt = guardkit_fact(import->arena, "attempt", &ids, "");
    struct fact task = fact_new("task", span->task);
    struct fact *const both[] = { &task, &attempt };

    fact_set_text(&attempt, "task", span->task);
    fact_set_text(&attempt, "status", span->failure ? "failed" : span->status);
    fact_set_integer(&attempt, "rounds", span->rounds);
    fact_set_integer(&attempt, "timed_out", text_same_word(span->failure, "timeout") ? 1 : UNKNOWN);
    if (span->failure)
        guardkit_set_reason(import, &attempt,
                            span_reason(import, span, &folder, guardkit_current_id(&ids)));
    import_observed_at(import, larger(span->start_ms, span->end_ms));
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        fact_set_text(both[i], "epic", text_or(feature, folder.epic));
        fact_set_integer(both[i], "time", span->start_ms);
        fact_set_integer(both[i], "end_time", span->end_ms);
        import_put(import, both[i], span->line);
    }
}

static int load(struct import *import, struct error *err)
{
    struct timeline timeline = { 0 };
    int64_t first_ms = UNKNOWN;

    if (import_each_record(import, read_event, &timeline, err) < 0)
        return -1;
    for (size_t i = 0; i < timeline.spans.count; i++) {
        put_span(import, timeline.spans.items[i], timeline.feature);
        first_ms = smaller_known(first_ms, timeline.spans.items[i]->start_ms);
    }
    if (timeline.feature) {
        struct fact epic = fact_new("epic", timeline.feature);

        fact_set_integer(&epic, "time", first_ms);
        import_put(import, &epic, 1);
    }
    return 0;
}

const struct importer guardkit_events_importer = {
    .name = "guardkit-events",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
};
