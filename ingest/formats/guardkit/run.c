/* Where runs and attempts begin and end, and the labels that their ids are made of. */
#include "ingest/formats/guardkit/run.h"

#include "base/hash.h"
#include "base/text.h"
#include "ingest/formats/guardkit/calls.h"
#include "ingest/formats/guardkit/facts.h"
#include "ingest/formats/guardkit/notes.h"

/* Labels the present point of the run. Runs that nothing else tells apart are counted. */
static const char *new_label(struct guardkit_tracker *tracker, const char *name, bool is_draft)
{
    struct guardkit_run *run = &tracker->run;
    uint64_t hash = run->hash;

    if (!run->is_unique) {
        const char *key = arena_printf(&tracker->arena, "%s %d %" PRIx64, name, is_draft, hash);

        hash = hash_integer(hash, map_count(&tracker->arena, &tracker->label_uses, key));
    }
    return is_draft ? guardkit_draft_label(&run->arena, hash) : hash_label(&run->arena, hash);
}

static void label_run(struct guardkit_tracker *tracker)
{
    if (!tracker->run.label)
        tracker->run.label = new_label(tracker, "", false);
}

static void end_attempt(struct guardkit_tracker *tracker, struct guardkit_attempt *attempt)
{
    if (!attempt->end_label && !attempt->checkpoint_label)
        attempt->end_label = new_label(tracker, attempt->task, false);
}

/* Its tasks' threads may still write lines after this. */
static void end_run(struct guardkit_tracker *tracker)
{
    label_run(tracker);
    for (size_t i = 0; i < tracker->run.attempts.count; i++)
        end_attempt(tracker, tracker->run.attempts.items[i]);
    tracker->run.is_in_summary = false;
}

static void hand_over_run(struct guardkit_tracker *tracker)
{
    guardkit_drop_strays(&tracker->run);
    if (tracker->run.opening_line > 0)
        tracker->read(tracker->context, &tracker->run);
    arena_free(&tracker->run.arena);
}

static void begin_run(struct guardkit_tracker *tracker, int64_t line)
{
    if (tracker->run.opening_line > 0)
        end_run(tracker);
    hand_over_run(tracker);
    tracker->run = (struct guardkit_run){
        .opening_line = line,
        .round_limit = UNKNOWN,
        .tasks_total = UNKNOWN,
        .tasks_completed = UNKNOWN,
        .duration_ms = UNKNOWN,
        .first_ms = UNKNOWN,
        .latest_ms = UNKNOWN,
    };
}

/* A paste may have lost the line that opened its run, so some other records imply one. */
static bool begins_run(const struct guardkit_run *run, const struct guardkit_record *record)
{
    switch (record->kind) {
    case RECORD_FEATURE_OPENS:
    case RECORD_SINGLE_TASK_OPENS:
        return true;
    case RECORD_FEATURE_OPENS_AGAIN:
        return !run->awaits_second_opening;
    case RECORD_TASK_ANNOUNCED:
        return !run->is_single_task;
    case RECORD_TASK_OPENS:
        return run->opening_line == 0 || run->status;
    case RECORD_FEATURE_CLOSES:
        return run->opening_line == 0 || run->is_single_task ||
               (run->feature && !text_equal(run->feature, record->name));
    default:
        return run->opening_line == 0;
    }
}

static void open_feature(struct guardkit_tracker *tracker, const struct guardkit_record *record)
{
    struct guardkit_run *run = &tracker->run;

    run->awaits_second_opening = record->kind == RECORD_FEATURE_OPENS;
    if (run->feature)
        return;
    run->feature = arena_strdup(&run->arena, record->name);
    run->round_limit = record->count;
    run->draft_label = new_label(tracker, "", true);
}

static void close_feature(struct guardkit_tracker *tracker, const struct guardkit_record *record)
{
    struct guardkit_run *run = &tracker->run;

    if (!run->feature)
        run->feature = arena_strdup(&run->arena, record->name);
    if (!run->status)
        run->status = text_or(arena_strdup(&run->arena, record->word), "aborted");
    run->tasks_completed = known_or(run->tasks_completed, record->count);
    run->tasks_total = known_or(run->tasks_total, record->total);
    run->awaits_second_opening = false;
    end_run(tracker);
}

static struct guardkit_attempt *open_attempt(struct guardkit_tracker *tracker,
                                             const struct guardkit_record *record)
{
    struct guardkit_run *run = &tracker->run;
    struct guardkit_attempt *previous = map_get(&run->latest_attempts, record->name);

    if (previous && previous->is_only_announced && record->kind == RECORD_TASK_OPENS) {
        previous->is_only_announced = false;
        return previous;
    }
    if (previous)
        end_attempt(tracker, previous);
    struct guardkit_attempt *attempt = arena_alloc(&run->arena, sizeof *attempt);

    *attempt = (struct guardkit_attempt){
        .task = arena_strdup(&run->arena, record->name),
        .draft_label = new_label(tracker, record->name, true),
        .rounds = UNKNOWN,
        .round_limit = UNKNOWN,
        .time_ms = run->latest_ms,
        .end_ms = UNKNOWN,
        .opening_line = record->line,
        .checkpoint_round = UNKNOWN,
        .time_limit_ms = UNKNOWN,
        .next_call_limit_ms = UNKNOWN,
        .is_only_announced = record->kind == RECORD_TASK_ANNOUNCED,
    };
    *ARRAY_PUSH(&run->arena, &run->attempts) = attempt;
    map_put(&run->arena, &run->latest_attempts, attempt->task, attempt);
    run->awaits_second_opening = false;
    return attempt;
}

static void close_attempt(struct guardkit_tracker *tracker, struct guardkit_attempt *attempt,
                          const struct guardkit_record *record)
{
    if (attempt->decision)
        return;
    attempt->decision = arena_strdup(&tracker->run.arena, record->word);
    attempt->rounds = record->count;
    attempt->closing_line = record->line;
    attempt->end_ms = tracker->run.latest_ms;
    end_attempt(tracker, attempt);
}

/* The record names no task. Checkpoints are made one at a time, in the order they were begun. */
static void assign_checkpoint(struct guardkit_tracker *tracker,
                              const struct guardkit_record *record)
{
    struct guardkit_run *run = &tracker->run;
    struct guardkit_attempt *owner = NULL;

    for (size_t i = 0; i < run->attempts.count; i++) {
        struct guardkit_attempt *attempt = run->attempts.items[i];

        if (attempt->checkpoint_round == record->round &&
            (!owner || attempt->checkpoint_line < owner->checkpoint_line))
            owner = attempt;
    }
    run->is_unique = true;
    label_run(tracker);
    if (!owner)
        return;
    owner->checkpoint_round = UNKNOWN;
    if (!owner->checkpoint_label)
        owner->checkpoint_label = guardkit_checkpoint_label(&run->arena, record->word);
}

static void track_attempt(struct guardkit_tracker *tracker, struct guardkit_attempt *attempt,
                          const struct guardkit_record *record)
{
    switch (record->kind) {
    case RECORD_TASK_TIMES_OUT:
        attempt->has_timed_out = true;
        return;
    case RECORD_CHECKPOINT_BEGINS:
        attempt->checkpoint_round = record->round;
        attempt->checkpoint_line = record->line;
        return;
    case RECORD_ROUNDS_EXHAUSTED:
        attempt->round_limit = record->count;
        break;
    case RECORD_TASK_CLOSES:
    case RECORD_TASK_CRASHES:
        close_attempt(tracker, attempt, record);
        break;
    default:
        break;
    }
    /* The task has moved on, so a checkpoint that it still waits for has failed. */
    attempt->checkpoint_round = UNKNOWN;
    guardkit_track_call(&tracker->run, attempt, record);
}

static void track_task(struct guardkit_tracker *tracker, const struct guardkit_record *record)
{
    struct guardkit_attempt *attempt = map_get(&tracker->run.latest_attempts, record->name);

    if ((guardkit_opens_call(record) && (!attempt || attempt->decision)) ||
        (record->kind == RECORD_TASK_CLOSES && !attempt))
        attempt = open_attempt(tracker, record);
    if (attempt)
        track_attempt(tracker, attempt, record);
}

static void track_logged(struct guardkit_tracker *tracker, const struct guardkit_record *record)
{
    switch (record->kind) {
    case RECORD_OTHER:
        break;
    case RECORD_FEATURE_OPENS:
    case RECORD_FEATURE_OPENS_AGAIN:
        open_feature(tracker, record);
        break;
    case RECORD_SINGLE_TASK_OPENS:
        tracker->run.is_single_task = true;
        break;
    case RECORD_FEATURE_CLOSES:
    case RECORD_FEATURE_ABORTS:
        close_feature(tracker, record);
        break;
    case RECORD_TASK_ANNOUNCED:
    case RECORD_TASK_OPENS:
        open_attempt(tracker, record);
        break;
    case RECORD_CHECKPOINT_MADE:
        assign_checkpoint(tracker, record);
        break;
    default:
        if (record->name)
            track_task(tracker, record);
        else
            guardkit_track_stray(&tracker->run, record);
    }
}

/* In a chat, prose repeats the summary's wording, so only the summary's own lines count. */
static void track_displayed(struct guardkit_run *run, const struct guardkit_record *record)
{
    struct arena *arena = &run->arena;
    const bool is_about_feature = !record->name || text_equal(record->name, run->feature);

    if (record->kind == RECORD_TASK_TITLE) {
        if (!map_get(&run->task_titles, record->name))
            map_put(arena, &run->task_titles, arena_strdup(arena, record->name),
                    arena_strdup(arena, record->text));
    } else if (record->kind == RECORD_FEATURE_TITLE) {
        if (!run->title && !run->status && is_about_feature)
            run->title = arena_strdup(arena, record->text);
    } else if (record->kind == RECORD_SUMMARY_OPENS) {
        run->is_in_summary = !is_known(run->duration_ms);
    } else if (run->is_in_summary && record->kind == RECORD_SUMMARY_TASKS) {
        run->tasks_completed = known_or(run->tasks_completed, record->count);
        run->tasks_total = known_or(run->tasks_total, record->total);
    } else if (run->is_in_summary) {
        run->duration_ms = record->duration_ms;
        run->hash = hash_integer(run->hash, record->duration_ms);
        run->is_in_summary = false;
    }
}

static void note_time(struct guardkit_tracker *tracker, const struct guardkit_record *record)
{
    struct guardkit_run *run = &tracker->run;

    run->first_ms = known_or(run->first_ms, record->time_ms);
    run->latest_ms = larger(run->latest_ms, record->time_ms);
    run->hash = hash_text(run->hash, record->time_text);
    run->is_unique = true;
    label_run(tracker);
}

static void follow(struct guardkit_tracker *tracker, const struct guardkit_record *record)
{
    struct guardkit_run *run = &tracker->run;
    const bool is_note = record->kind >= FIRST_NOTE;

    if (is_note && (record->is_displayed || !is_known(record->time_ms)))
        return;
    if (record->is_displayed) {
        if (run->opening_line > 0)
            track_displayed(run, record);
        return;
    }
    if (begins_run(run, record))
        begin_run(tracker, record->line);
    if (is_known(record->time_ms))
        note_time(tracker, record);
    run->hash = hash_integer(run->hash, (int64_t)record->fingerprint);
    if (!is_note)
        track_logged(tracker, record);
}

void guardkit_track(struct guardkit_tracker *tracker, const struct guardkit_record *record)
{
    follow(tracker, record);
    guardkit_note(&tracker->run, record);
    tracker->run.record_count++;
}

void guardkit_tracker_finish(struct guardkit_tracker *tracker)
{
    hand_over_run(tracker);
    arena_free(&tracker->arena);
}
