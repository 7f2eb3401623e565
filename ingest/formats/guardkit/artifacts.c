/* The files that GuardKit AutoBuild leaves in a task's folder. */
#include "ingest/formats/guardkit/guardkit.h"

/* One file, and what its neighbours add. */
struct artifact {
    struct import *import;
    const json_t *root;
    struct folder folder;
    int64_t round;
    int64_t round_ms;
    const struct folder_attempt *attempt;
    struct fact attempt_fact; /* put once the file's reader has added to it */
};

static void put(const struct artifact *artifact, struct fact *fact, int64_t time_ms)
{
    fact_set_integer(fact, "time", time_ms);
    put_from(artifact->import, fact, artifact->root);
}

static struct fact new_attempt(const struct folder *folder, const struct folder_attempt *attempt,
                               int64_t rounds)
{
    struct fact fact = guardkit_fact(folder->import->arena, "attempt", &attempt->ids, "");

    fact_set_text(&fact, "task", folder->task);
    fact_set_text(&fact, "epic", folder->epic);
    fact_set_integer(&fact, "rounds", rounds);
    return fact;
}

static const char *player_path(const struct artifact *artifact)
{
    const json_t *report = artifact->root;
    const bool is_latest = artifact->attempt == guardkit_attempt_of(&artifact->folder, UNKNOWN);

    if (member_is(report, "implementation_mode", "direct"))
        return "direct";
    if (any_member(report, "sdk_max_turns|sdk_turns_used") ||
        text_starts_with(member_text(report, "implementation_notes"),
                         "Implementation via task-work delegation"))
        return "delegated";
    return is_latest && artifact->folder.is_direct ? "direct" : NULL;
}

/* A report is also written for a call that failed, and does not say how it did. */
static void read_player(struct artifact *artifact)
{
    struct import *import = artifact->import;
    json_auto_t *recovery = guardkit_round_file(&artifact->folder, "work_state", artifact->round);
    const int64_t success = import_flag(import, artifact->root, "success");
    struct call call = { .round = artifact->round };

    if (success == 0) {
        call = *guardkit_round_call(&artifact->folder, artifact->round);
        call.outcome = "error";
    } else if (!recovery && (success == 1 || member(artifact->root, "sdk_turns_used"))) {
        call.outcome = "success";
    }
    call.turns = import_integer(import, artifact->root, "sdk_turns_used");
    call.turn_limit = import_integer(import, artifact->root, "sdk_max_turns");
    struct fact run =
        guardkit_call_fact(import, artifact->folder.task, &artifact->attempt->ids, &call);

    fact_set_text(&run, "path", player_path(artifact));
    put(artifact, &run, artifact->round_ms);
}

static const char *lower_member(struct arena *arena, const json_t *object, const char *key)
{
    const char *word = member_text(object, key);

    return word ? text_word(arena, word, '_') : NULL;
}

static json_t *coach_issues(struct import *import, const json_t *verdict)
{
    static const struct meaning severities[] = {
        { "must*fix", "high" }, { "should*fix", "medium" }, { "warning|consider", "low" }, { 0 }
    };
    json_t *issues = json_is_array(member(verdict, "issues")) ? json_array() : NULL;
    const json_t *found = NULL;

    MEMBER_FOREACH(found, verdict, "issues") {
        const char *label = lower_member(import->arena, found, "severity");
        const char *summary = any_text(found, "description|category");

        issue_add(import, &issues, (struct issue){ meaning_of(label, severities), label, summary });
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
    json_auto_t *report = guardkit_round_file(&artifact->folder, "player", artifact->round);
    uint64_t hash = hash_text(0, value_canonical(arena, artifact->root));

    if (report)
        hash = hash_text(hash, value_canonical(arena, report));
    return arena_printf(arena, "%s@%s/coach/%" PRId64, artifact->folder.task,
                        hash_label(arena, hash), artifact->round);
}

static void read_coach(struct artifact *artifact)
{
    struct import *import = artifact->import;
    const char *verdict = lower_member(import->arena, artifact->root, "decision");
    struct fact review = fact_new("review", review_id(artifact));

    if (text_equal(verdict, "approve")) {
        fact_set_text(&artifact->attempt_fact, "status", "approved");
        if (artifact->round_ms > artifact->attempt->time_ms)
            fact_set_integer(&artifact->attempt_fact, "end_time", artifact->round_ms);
    }
    fact_set_text(&review, "reviewer", "coach");
    fact_set_text(&review, "task", artifact->folder.task);
    fact_set_text(&review, "attempt", guardkit_current_id(&artifact->attempt->ids));
    fact_set_integer(&review, "iteration", artifact->round);
    fact_set_text(&review, "verdict", verdict);
    fact_set_list(&review, "issues", import->arena, coach_issues(import, artifact->root));
    put(artifact, &review, artifact->round_ms);
}

static void read_turn_state(struct artifact *artifact)
{
    const char *feature = guardkit_feature_of(artifact->import->arena, artifact->root);
    const struct call call = { .round = artifact->round, .turns = UNKNOWN, .turn_limit = UNKNOWN };
    struct fact run =
        guardkit_call_fact(artifact->import, artifact->folder.task, &artifact->attempt->ids, &call);

    if (feature) {
        struct fact epic = fact_new("epic", feature);

        put(artifact, &epic, known_or(artifact->attempt->time_ms, artifact->round_ms));
    }
    fact_set_text(&artifact->attempt_fact, "epic", feature);
    put(artifact, &run, artifact->round_ms);
}

static void read_turn_context(struct artifact *artifact)
{
    fact_set_integer(&artifact->attempt_fact, "round_limit",
                     import_integer(artifact->import, artifact->root, "max_turns"));
}

/* They are all that is left of the attempts before the latest. */
static void read_checkpoints(struct artifact *artifact)
{
    for (size_t i = 0; i + 1 < artifact->folder.attempts.count; i++) {
        const struct folder_attempt *earlier = &artifact->folder.attempts.items[i];
        struct fact fact = new_attempt(&artifact->folder, earlier, earlier->last_checkpoint_round);

        import_observed_at(artifact->import, earlier->latest_ms);
        put(artifact, &fact, earlier->time_ms);
    }
}

/* A file is of the first kind whose keys it has. Kinds without a reader add nothing. */
static const struct kind {
    const char *keys;
    void (*read)(struct artifact *artifact);
    const char *round_key;
} kinds[] = {
    { "task_id|turn|decision", read_coach, "turn" },
    { "task_id|turn|files_modified", read_player, "turn" },
    { "task_id|turn|sdk_turns_used", read_player, "turn" },
    { "task_id|turn_number|coach_decision", read_turn_state, "turn_number" },
    { "task_id|turn|max_turns|turns_remaining", read_turn_context, "turn" },
    { "task_id|checkpoints|last_updated", read_checkpoints },
    { "task_id|completed|quality_gates" },              /* task_work_results */
    { "turn_number|detection_method" },                 /* work_state */
    { "turn|feedback_from_turn" },                      /* coach_feedback */
    { "phase_4.status" },                               /* specialist_results */
    { "tests_run|coverage_pct|quality_gates_passed" },  /* a test phase's summary */
    { "quality_score|recommendations|output_summary" }, /* a review phase's summary */
};

static const struct kind *kind_of(struct source *source)
{
    if (json_array_size(source_records(source)) != 1)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (has_keys(source_first_record(source), kinds[i].keys))
            return &kinds[i];
    }
    return NULL;
}

/* progress.log and review-summary.md, which repeat what other files say. */
static bool is_commentary(const char *head)
{
    const char *start = text_skip_space(head);

    return text_starts_with(start, "# Autobuild Review Summary:") ||
           (text_has_shape(start, "[0") &&
            text_starts_with(start + strcspn(start, "]\n"), "] START TASK-"));
}

static bool recognises(struct source *source)
{
    return is_commentary(source_head(source)) || kind_of(source);
}

static int64_t round_time(const struct artifact *artifact)
{
    json_auto_t *state = guardkit_round_file(&artifact->folder, "turn_state", artifact->round);
    const int64_t own_ms = import_time(artifact->import, artifact->root, "started_at", ZONE_LOCAL);
    const int64_t state_ms = known_or(own_ms, member_time(state, "started_at", ZONE_LOCAL));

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
    struct artifact artifact = { import, root, guardkit_folder_read(import, "", task), round };
    struct fact tried = fact_new("task", task);

    artifact.attempt = guardkit_attempt_of(&artifact.folder, round);
    artifact.attempt_fact = new_attempt(&artifact.folder, artifact.attempt, round);
    artifact.round_ms = round_time(&artifact);
    import_observed_at(import, known_or(artifact.round_ms, 0));
    kind->read(&artifact);

    /* Every file of a round shows that its task was tried, and that the attempt got that far. */
    if (kind->round_key) {
        const int64_t time_ms = known_or(artifact.attempt->time_ms, artifact.round_ms);

        fact_set_text(&tried, "epic", fact_text(&artifact.attempt_fact, "epic"));
        put(&artifact, &tried, time_ms);
        put(&artifact, &artifact.attempt_fact, time_ms);
    }
    return 0;
}

const struct importer guardkit_artifacts_importer = {
    .name = "guardkit-artifact",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_NEIGHBOURS,
};
