/* The files that GuardKit AutoBuild leaves in a task's folder. */
#include "base/hash.h"
#include "base/text.h"
#include "ingest/formats/formats.h"
#include "ingest/formats/guardkit/facts.h"
#include "ingest/formats/guardkit/folder.h"
#include "ingest/formats/guardkit/reasons.h"

enum {
    MOST_KEYS = 4
};

/* One file, and what its neighbours add. */
struct artifact {
    struct import *import;
    const json_t *root;
    const struct guardkit_folder *folder;
    const struct folder_attempt *attempt;
    int64_t round;
    int64_t round_ms;
};

static void put(const struct artifact *artifact, struct fact *fact, int64_t time_ms)
{
    fact_set_integer(fact, "time", time_ms);
    import_put(artifact->import, fact, import_line(artifact->import, artifact->root));
}

static struct fact attempt_fact(const struct artifact *artifact,
                                const struct folder_attempt *attempt)
{
    struct fact fact = guardkit_fact(artifact->import->arena, "attempt", &attempt->ids, "");

    fact_set_text(&fact, "task", artifact->folder->task);
    fact_set_text(&fact, "epic", artifact->folder->epic);
    return fact;
}

static int64_t attempt_time(const struct artifact *artifact)
{
    return known_or(artifact->attempt->time_ms, artifact->round_ms);
}

/* Every file of a round shows that its task was tried, and that the attempt got that far. */
static void put_attempt(const struct artifact *artifact, struct fact *attempt)
{
    struct fact task = fact_new("task", artifact->folder->task);

    fact_set_text(&task, "epic", fact_text(attempt, "epic"));
    put(artifact, &task, attempt_time(artifact));
    fact_set_integer(attempt, "rounds", artifact->round);
    put(artifact, attempt, attempt_time(artifact));
}

static struct fact run_fact(const struct artifact *artifact)
{
    return guardkit_player_run(artifact->import->arena, artifact->folder->task,
                               &artifact->attempt->ids, artifact->round, 0);
}

static const char *player_path(const struct artifact *artifact)
{
    const json_t *report = artifact->root;
    const bool is_latest = artifact->attempt == guardkit_attempt_of(artifact->folder, UNKNOWN);

    if (member_is(report, "implementation_mode", "direct"))
        return "direct";
    if (member(report, "sdk_max_turns") || member(report, "sdk_turns_used") ||
        text_starts_with(member_text(report, "implementation_notes"),
                         "Implementation via task-work delegation"))
        return "delegated";
    return is_latest && artifact->folder->is_direct ? "direct" : NULL;
}

/* A report is also written for a call that failed, and does not say how it did. */
static const char *player_outcome(const struct artifact *artifact)
{
    json_t *recovery = guardkit_round_file(artifact->folder, "work_state", artifact->round);
    const bool was_recovered = recovery != NULL;
    const int64_t success = import_flag(artifact->import, artifact->root, "success");

    json_decref(recovery);
    if (success == 0)
        return "error";
    if (was_recovered)
        return NULL;
    return success == 1 || member(artifact->root, "sdk_turns_used") ? "success" : NULL;
}

static void read_player(const struct artifact *artifact)
{
    struct fact attempt = attempt_fact(artifact, artifact->attempt);
    struct fact run = run_fact(artifact);

    put_attempt(artifact, &attempt);
    fact_set_text(&run, "path", player_path(artifact));
    guardkit_set_ending(&run, import_integer(artifact->import, artifact->root, "sdk_turns_used"),
                        import_integer(artifact->import, artifact->root, "sdk_max_turns"),
                        player_outcome(artifact));
    if (text_equal(fact_text(&run, "outcome"), "error"))
        guardkit_set_reason(
            artifact->import, &run,
            guardkit_call_reason(artifact->import->settings,
                                 guardkit_round_call(artifact->folder, artifact->round)));
    put(artifact, &run, artifact->round_ms);
}

static const char *severity_of(const char *label)
{
    static const char *const severities[][2] = {
        { "must_fix", "high" },
        { "should_fix", "medium" },
        { "warning", "low" },
        { "consider", "low" },
    };

    for (size_t i = 0; i < COUNT_OF(severities); i++) {
        if (text_same_word(label, severities[i][0]))
            return severities[i][1];
    }
    return "unknown";
}

static const char *lower_member(struct arena *arena, const json_t *object, const char *key)
{
    const char *word = member_text(object, key);

    return word ? text_word(arena, word, '_') : NULL;
}

static json_t *coach_issues(struct import *import, const json_t *verdict)
{
    json_t *issues = json_is_array(member(verdict, "issues")) ? json_array() : NULL;
    const json_t *found = NULL;

    MEMBER_FOREACH(found, verdict, "issues") {
        const char *label = lower_member(import->arena, found, "severity");
        const char *summary =
            text_or(member_text(found, "description"), member_text(found, "category"));
        json_t *issue = array_add_object(issues);

        member_set_text(issue, "severity", severity_of(label));
        member_set_text(issue, "label", label);
        member_set_text(issue, "summary", import_title(import, summary));
    }
    return issues;
}

/*
 * A review cannot replace a draft, so its id does not build on the attempt's. The Player's report
 * tells apart two attempts that got the same feedback.
 */
static const char *review_id(const struct artifact *artifact)
{
    struct arena *arena = artifact->import->arena;
    json_t *report = guardkit_round_file(artifact->folder, "player", artifact->round);
    uint64_t hash = hash_text(0, value_canonical(arena, artifact->root));

    if (report)
        hash = hash_text(hash, value_canonical(arena, report));
    json_decref(report);
    return arena_printf(arena, "%s@%s/coach/%" PRId64, artifact->folder->task,
                        hash_label(arena, hash), artifact->round);
}

static void read_coach(const struct artifact *artifact)
{
    struct import *import = artifact->import;
    const char *verdict = lower_member(import->arena, artifact->root, "decision");
    struct fact attempt = attempt_fact(artifact, artifact->attempt);
    struct fact review = fact_new("review", review_id(artifact));

    if (text_equal(verdict, "approve")) {
        fact_set_text(&attempt, "status", "approved");
        if (artifact->round_ms > artifact->attempt->time_ms)
            fact_set_integer(&attempt, "end_time", artifact->round_ms);
    }
    put_attempt(artifact, &attempt);
    fact_set_text(&review, "reviewer", "coach");
    fact_set_text(&review, "task", artifact->folder->task);
    fact_set_text(&review, "attempt", guardkit_current_id(&artifact->attempt->ids));
    fact_set_integer(&review, "iteration", artifact->round);
    fact_set_text(&review, "verdict", verdict);
    fact_set_list(&review, "issues", import->arena, coach_issues(import, artifact->root));
    put(artifact, &review, artifact->round_ms);
}

static void read_turn_state(const struct artifact *artifact)
{
    const char *feature = guardkit_feature_of(artifact->import->arena, artifact->root);
    struct fact attempt = attempt_fact(artifact, artifact->attempt);
    struct fact run = run_fact(artifact);

    if (feature) {
        struct fact epic = fact_new("epic", feature);

        put(artifact, &epic, attempt_time(artifact));
    }
    fact_set_text(&attempt, "epic", feature);
    put_attempt(artifact, &attempt);
    fact_set_text(&run, "outcome", "unknown");
    put(artifact, &run, artifact->round_ms);
}

static void read_turn_context(const struct artifact *artifact)
{
    struct fact attempt = attempt_fact(artifact, artifact->attempt);

    fact_set_integer(&attempt, "round_limit",
                     import_integer(artifact->import, artifact->root, "max_turns"));
    put_attempt(artifact, &attempt);
}

/* They are all that is left of the attempts before the latest. */
static void read_checkpoints(const struct artifact *artifact)
{
    for (size_t i = 0; i + 1 < artifact->folder->attempts.count; i++) {
        const struct folder_attempt *earlier = &artifact->folder->attempts.items[i];
        struct fact attempt = attempt_fact(artifact, earlier);

        fact_set_integer(&attempt, "rounds", earlier->last_checkpoint_round);
        import_observed_at(artifact->import, earlier->latest_ms);
        put(artifact, &attempt, earlier->time_ms);
    }
}

/* A file is of the first kind whose keys it has. Kinds without a reader add nothing. */
static const struct kind {
    const char *keys[MOST_KEYS];
    void (*read)(const struct artifact *artifact);
    const char *round_key;
} kinds[] = {
    { { "task_id", "turn", "decision" }, read_coach, "turn" },
    { { "task_id", "turn", "files_modified" }, read_player, "turn" },
    { { "task_id", "turn", "sdk_turns_used" }, read_player, "turn" },
    { { "task_id", "turn_number", "coach_decision" }, read_turn_state, "turn_number" },
    { { "task_id", "turn", "max_turns", "turns_remaining" }, read_turn_context, "turn" },
    { { "task_id", "checkpoints", "last_updated" }, read_checkpoints },
    { { "task_id", "completed", "quality_gates" } },              /* task_work_results */
    { { "turn_number", "detection_method" } },                    /* work_state */
    { { "turn", "feedback_from_turn" } },                         /* coach_feedback */
    { { "phase_4.status" } },                                     /* specialist_results */
    { { "tests_run", "coverage_pct", "quality_gates_passed" } },  /* a test phase's summary */
    { { "quality_score", "recommendations", "output_summary" } }, /* a review phase's summary */
};

static bool is_of_kind(const json_t *root, const struct kind *kind)
{
    for (size_t i = 0; i < MOST_KEYS && kind->keys[i]; i++) {
        if (!member_exists(root, kind->keys[i]) && !member(root, kind->keys[i]))
            return false;
    }
    return true;
}

static const struct kind *kind_of(struct source *source)
{
    if (json_array_size(source_records(source)) != 1)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (is_of_kind(source_first_record(source), &kinds[i]))
            return &kinds[i];
    }
    return NULL;
}

/* progress.log and review-summary.md, which repeat what other files say. */
static bool is_commentary(const char *head)
{
    const char *start = text_skip_space(head);
    const char *time_end = start + strcspn(start, "]\n");

    if (text_starts_with(start, "# Autobuild Review Summary:"))
        return true;
    return *start == '[' && is_digit(start[1]) && text_starts_with(time_end, "] START TASK-");
}

static bool recognises(struct source *source)
{
    return is_commentary(source_head(source)) || kind_of(source);
}

static int64_t round_time(const struct artifact *artifact)
{
    json_t *state = guardkit_round_file(artifact->folder, "turn_state", artifact->round);
    const int64_t own_ms = import_time(artifact->import, artifact->root, "started_at", ZONE_LOCAL);
    const int64_t state_ms = known_or(own_ms, member_time(state, "started_at", ZONE_LOCAL));

    json_decref(state);
    /* A state from before the attempt is an earlier attempt's, not yet overwritten. */
    if (is_known(state_ms) && state_ms >= artifact->attempt->time_ms)
        return state_ms;
    return artifact->round == 1 ? artifact->attempt->time_ms : artifact->attempt->latest_ms;
}

static int load(struct import *import, struct error *err)
{
    const struct kind *kind = kind_of(import->source);

    if (!kind || !kind->read)
        return 0;
    const json_t *root = source_first_record(import->source);
    const char *task = member_id(import->arena, root, "task_id");
    const int64_t round = kind->round_key ? member_integer(root, kind->round_key) : 1;

    if (!task)
        return error_at(err, 1, "'task_id' is not an id");
    if (round < 1)
        return error_at(err, 1, "'%s' is not the number of a round", kind->round_key);
    const struct guardkit_folder folder = guardkit_folder_read(import, "", task);
    struct artifact artifact = { import, root, &folder, guardkit_attempt_of(&folder, round),
                                 round };

    artifact.round_ms = round_time(&artifact);
    import_observed_at(import, known_or(artifact.round_ms, 0));
    kind->read(&artifact);
    return 0;
}

const struct importer guardkit_artifacts_importer = {
    .name = "guardkit-artifact",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
};
