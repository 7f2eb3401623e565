#include "ingest/formats/guardkit/guardkit.h"

static json_t *read_file(const struct folder *folder, const char *name)
{
    return source_read_neighbour(folder->import->source,
                                 arena_printf(folder->import->arena, "%s%s", folder->path, name));
}

json_t *guardkit_round_file(const struct folder *folder, const char *kind, int64_t round)
{
    return read_file(folder,
                     arena_printf(folder->import->arena, "%s_turn_%" PRId64 ".json", kind, round));
}

const char *guardkit_feature_of(struct arena *arena, const json_t *record)
{
    const char *feature = member_text(record, "feature_id");

    return text_equal(feature, "unknown") ? NULL : arena_strdup(arena, feature);
}

static struct folder_attempt *add_attempt(struct folder *folder, int64_t time_ms)
{
    struct folder_attempt *attempt = ARRAY_PUSH(folder->import->arena, &folder->attempts);

    attempt->time_ms = attempt->latest_ms = time_ms;
    return attempt;
}

/* Where the rounds start over, another attempt has begun. */
static void read_checkpoints(struct folder *folder)
{
    struct arena *arena = folder->import->arena;
    json_auto_t *file = read_file(folder, "checkpoints.json");
    struct folder_attempt *attempt = NULL;
    const json_t *checkpoint = NULL;

    MEMBER_FOREACH(checkpoint, file, "checkpoints") {
        const char *label =
            guardkit_checkpoint_label(arena, member_text(checkpoint, "commit_hash"));
        const int64_t round = member_integer(checkpoint, "turn");
        const int64_t time_ms = member_time(checkpoint, "timestamp", ZONE_LOCAL);

        if (!label || round < 1)
            continue;
        if (!attempt || round <= attempt->last_checkpoint_round) {
            attempt = add_attempt(folder, time_ms);
            guardkit_add_id(arena, &attempt->ids, folder->task, label);
        }
        attempt->last_checkpoint_round = round;
        attempt->latest_ms = larger(attempt->latest_ms, time_ms);
    }
}

/* One draft for each stage of the first round, so that each stage replaces those before it. */
static void add_draft_ids(const struct folder *folder, struct folder_attempt *attempt,
                          const json_t *first_state)
{
    struct arena *arena = folder->import->arena;
    json_auto_t *first_report = guardkit_round_file(folder, "player", 1);
    const char *const stages[] = {
        folder->task,
        first_report ? value_canonical(arena, first_report) : NULL,
        member_text(first_state, "started_at"),
    };
    const char *final_id = guardkit_current_id(&attempt->ids);

    attempt->ids = (struct strings){ 0 };
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        if (stages[i])
            guardkit_add_id(arena, &attempt->ids, folder->task,
                            guardkit_draft_label(arena, hash_text(0, stages[i])));
    }
    if (final_id)
        strings_add(arena, &attempt->ids, final_id);
}

static void read_latest_attempt(struct folder *folder)
{
    json_auto_t *first_state = guardkit_round_file(folder, "turn_state", 1);
    json_auto_t *results = read_file(folder, "task_work_results.json");
    const int64_t first_round_ms = member_time(first_state, "started_at", ZONE_LOCAL);
    const int64_t results_ms = member_time(results, "timestamp", ZONE_LOCAL);
    struct folder_attempt *attempt =
        folder->attempts.count > 0 ? &folder->attempts.items[folder->attempts.count - 1] : NULL;

    /* A round's state is written before its checkpoint, so a later one is a rerun's. */
    if (!attempt || (is_known(attempt->latest_ms) && first_round_ms > attempt->latest_ms))
        attempt = add_attempt(folder, UNKNOWN);
    attempt->time_ms = known_or(first_round_ms, known_or(attempt->time_ms, results_ms));
    attempt->latest_ms = larger(attempt->latest_ms, larger(first_round_ms, results_ms));
    add_draft_ids(folder, attempt, first_state);
    folder->epic = guardkit_feature_of(folder->import->arena, first_state);
    folder->is_direct = text_equal(member_text(results, "implementation_mode"), "direct");
}

struct folder guardkit_folder_read(struct import *import, const char *path, const char *task)
{
    struct folder folder = { .import = import, .path = path, .task = task };
    json_auto_t *context = read_file(&folder, "turn_context.json");

    folder.current_round = member_integer(context, "turn");
    read_checkpoints(&folder);
    read_latest_attempt(&folder);
    return folder;
}

const struct folder_attempt *guardkit_attempt_of(const struct folder *folder, int64_t round)
{
    const bool is_left_over = is_known(folder->current_round) && round > folder->current_round;

    for (size_t i = folder->attempts.count; is_left_over && i-- > 0;) {
        if (round <= folder->attempts.items[i].last_checkpoint_round)
            return &folder->attempts.items[i];
    }
    return &folder->attempts.items[folder->attempts.count - 1];
}

static const char *first_complaint(const json_t *verdict)
{
    const json_t *issue = NULL;

    if (!member_is(verdict, "decision", "feedback"))
        return NULL;
    MEMBER_FOREACH(issue, verdict, "issues") {
        if (member_is(issue, "severity", "must_fix"))
            return member_text(issue, "description");
    }
    return member_text(json_array_get(member(verdict, "issues"), 0), "description");
}

struct call *guardkit_round_call(const struct folder *folder, int64_t round)
{
    struct import *import = folder->import;
    json_auto_t *report = guardkit_round_file(folder, "player", round);
    json_auto_t *verdict = guardkit_round_file(folder, "coach", round);
    const char *error = import_title(import, member_text(report, "error"));
    struct call *call = arena_alloc(import->arena, sizeof *call);

    call->round = round;
    call->turns = member_integer(report, "sdk_turns_used");
    call->turn_limit = member_integer(report, "sdk_max_turns");
    call->complaint = import_title(import, first_complaint(verdict));
    call->failure_line = json_is_false(member(report, "success")) ? 1 : 0;
    if (error)
        strings_add(import->arena, &call->errors, error);
    return call;
}
