/* GuardKit AutoBuild's terminal log: where runs and attempts begin and end, and notes on them. */
#include "base/path.h"
#include "ingest/formats/guardkit/guardkit.h"

/* Follows one log from run to run. Starts zeroed but for the import. */
struct tracker {
    struct import *import;
    struct run run;
    struct map label_uses; /* how often each label was given out in this log */
};

/* The display and Python indent their own lines too. */
static const char *unwrapped(struct arena *arena, const char *text)
{
    struct strings lines = text_split(arena, text, '\n');

    for (size_t i = 1; i < lines.count; i++) {
        const char *line = lines.items[i];

        if ((!is_alphanumeric(*line) && !strchr("-'(/", *line)) ||
            after_any(line, "Traceback|Note:"))
            lines.count = i;
    }
    return strings_join(arena, &lines, " ");
}

const char *guardkit_add_error(struct run *run, struct strings *errors, const char *text)
{
    const char *line = unwrapped(&run->arena, text_or(text, ""));

    if (*line)
        strings_add(&run->arena, errors, line);
    return line;
}

/* The seconds after "TASK=" in the wave's message, else those after "task_timeout=". */
static int64_t task_limit(struct run *run, const char *task)
{
    const char *keys[] = { arena_printf(&run->arena, "%s=", task), "task_timeout=" };

    for (size_t i = 0; run->wave_limits && i < COUNT_OF(keys); i++) {
        const char *found = strstr(run->wave_limits, keys[i]);
        const char *value = found ? found + strlen(keys[i]) : "";
        const int64_t seconds = text_to_integer(copy_until(&run->arena, value, "s"));

        if (seconds > 0 && seconds <= INT32_MAX)
            return seconds * SECOND_MS;
    }
    return UNKNOWN;
}

/* Labels the present point of the run. Runs that nothing else tells apart are counted. */
static const char *new_label(struct tracker *tracker, const char *name, bool is_draft)
{
    struct run *run = &tracker->run;
    uint64_t hash = run->hash;

    if (!run->is_unique) {
        const char *key =
            arena_printf(tracker->import->arena, "%s %d %" PRIx64, name, is_draft, hash);

        hash = hash_integer(hash, map_count(tracker->import->arena, &tracker->label_uses, key));
    }
    return is_draft ? guardkit_draft_label(&run->arena, hash) : hash_label(&run->arena, hash);
}

static void label_run(struct tracker *tracker)
{
    if (!tracker->run.label)
        tracker->run.label = new_label(tracker, "", false);
}

static void end_attempt(struct tracker *tracker, struct attempt *attempt)
{
    if (attempt->ids.count == 1)
        guardkit_add_id(&tracker->run.arena, &attempt->ids, attempt->task,
                        new_label(tracker, attempt->task, false));
}

/* Its tasks' threads may still write lines after this. */
static void end_run(struct tracker *tracker)
{
    label_run(tracker);
    for (size_t i = 0; i < tracker->run.attempts.count; i++)
        end_attempt(tracker, tracker->run.attempts.items[i]);
    tracker->run.is_in_summary = false;
}

static void begin_run(struct tracker *tracker, int64_t line)
{
    if (tracker->run.opening_line > 0)
        end_run(tracker);
    guardkit_put_run(tracker->import, &tracker->run);
    tracker->run = (struct run){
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
static bool begins_run(const struct run *run, const struct record *record)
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

static void open_feature(struct tracker *tracker, const struct record *record)
{
    struct run *run = &tracker->run;

    run->awaits_second_opening = record->kind == RECORD_FEATURE_OPENS;
    if (run->feature)
        return;
    run->feature = arena_strdup(&run->arena, record->name);
    run->round_limit = record->count;
    run->draft_label = new_label(tracker, "", true);
}

static void close_feature(struct tracker *tracker, const struct record *record)
{
    struct run *run = &tracker->run;

    if (!run->feature)
        run->feature = arena_strdup(&run->arena, record->name);
    if (!run->status)
        run->status = text_or(arena_strdup(&run->arena, record->word), "aborted");
    run->tasks_completed = known_or(run->tasks_completed, record->count);
    run->tasks_total = known_or(run->tasks_total, record->total);
    run->awaits_second_opening = false;
    guardkit_add_error(run, &run->errors, record->text);
    end_run(tracker);
}

static struct attempt *open_attempt(struct tracker *tracker, const struct record *record)
{
    struct run *run = &tracker->run;
    struct attempt *previous = map_get(&run->latest_attempts, record->name);

    if (previous && previous->is_only_announced && record->kind == RECORD_TASK_OPENS) {
        previous->is_only_announced = false;
        return previous;
    }
    if (previous)
        end_attempt(tracker, previous);
    struct attempt *attempt = arena_alloc(&run->arena, sizeof *attempt);

    *attempt = (struct attempt){
        .task = arena_strdup(&run->arena, record->name),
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
    guardkit_add_id(&run->arena, &attempt->ids, record->name,
                    new_label(tracker, record->name, true));
    *ARRAY_PUSH(&run->arena, &run->attempts) = attempt;
    map_put(&run->arena, &run->latest_attempts, attempt->task, attempt);
    run->awaits_second_opening = false;
    return attempt;
}

static void close_attempt(struct tracker *tracker, struct attempt *attempt,
                          const struct record *record)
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
static void assign_checkpoint(struct tracker *tracker, const struct record *record)
{
    struct run *run = &tracker->run;
    const char *label = guardkit_checkpoint_label(&run->arena, record->word);
    struct attempt *owner = NULL;

    for (size_t i = 0; i < run->attempts.count; i++) {
        struct attempt *attempt = run->attempts.items[i];

        if (attempt->checkpoint_round == record->round &&
            (!owner || attempt->checkpoint_line < owner->checkpoint_line))
            owner = attempt;
    }
    run->is_unique = true;
    label_run(tracker);
    if (!owner)
        return;
    owner->checkpoint_round = UNKNOWN;
    if (!owner->has_checkpoint)
        guardkit_add_id(&run->arena, &owner->ids, owner->task, label);
    owner->has_checkpoint |= label != NULL;
}

static void track_task(struct tracker *tracker, const struct record *record)
{
    struct run *run = &tracker->run;
    struct attempt *attempt = map_get(&run->latest_attempts, record->name);
    const bool opens_call = record->kind <= LAST_OPENING;

    if (attempt ? opens_call && attempt->decision
                : opens_call || record->kind == RECORD_TASK_CLOSES)
        attempt = open_attempt(tracker, record);
    if (!attempt)
        return;
    switch (record->kind) {
    case RECORD_TASK_TIMES_OUT:
        attempt->has_timed_out = true;
        attempt->timeout_text = unwrapped(&run->arena, record->message);
        attempt->time_limit_ms = known_or(record->duration_ms, attempt->time_limit_ms);
        return;
    case RECORD_CHECKPOINT_BEGINS:
        attempt->checkpoint_round = record->round;
        attempt->checkpoint_line = record->line;
        return;
    case RECORD_ROUNDS_EXHAUSTED:
        attempt->round_limit = record->count;
        break;
    case RECORD_COACH_STARTS:
        attempt->coach_line = record->line;
        break;
    case RECORD_TASK_CRASHES:
        attempt->has_crashed = true;
        guardkit_add_error(run, &attempt->errors, record->text);
        /* fall through */
    case RECORD_TASK_CLOSES:
        close_attempt(tracker, attempt, record);
        break;
    default:
        break;
    }
    /* The task has moved on, so a checkpoint that it still waits for has failed. */
    attempt->checkpoint_round = UNKNOWN;
    guardkit_track_call(run, attempt, record);
}

static void track_logged(struct tracker *tracker, const struct record *record)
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
        open_attempt(tracker, record);
        break;
    case RECORD_TASK_OPENS:
        open_attempt(tracker, record)->time_limit_ms = task_limit(&tracker->run, record->name);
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
static void track_displayed(struct run *run, const struct record *record)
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

/* Its first line and the criterion under it. Other lines that follow are the tests' output. */
static const char *complaint_of(struct arena *arena, const char *feedback)
{
    const struct strings lines = text_split(arena, feedback + strspn(feedback, "- "), '\n');
    const char *criterion = lines.count > 1 ? after_any(lines.items[1], "•") : NULL;

    return lines.count > 0 ? arena_printf(arena, "%s%s", lines.items[0], text_or(criterion, ""))
                           : NULL;
}

/* The end of a review names no task. It is that of the Coach who was last heard of. */
static void note_review(struct run *run, const struct record *record)
{
    struct attempt *found = NULL;

    for (size_t i = 0; i < run->attempts.count; i++) {
        struct attempt *attempt = run->attempts.items[i];
        const struct call *call = attempt->call;

        if (call && call->round == record->round && !call->complaint && !attempt->closing_line &&
            (!found || attempt->coach_line > found->coach_line))
            found = attempt;
    }
    if (found && record->kind == NOTE_COMPLAINT)
        found->call->complaint = complaint_of(&run->arena, record->text);
    else if (found)
        guardkit_add_error(run, &found->errors, run->shown_error);
    run->shown_error = NULL;
}

static void note_task(struct run *run, const char *task, const struct record *record)
{
    struct attempt *attempt = task ? map_get(&run->latest_attempts, task) : NULL;

    if (!attempt)
        return;
    struct call *running = attempt->call && !attempt->call->has_phase_ended ? attempt->call : NULL;

    if (record->kind == NOTE_TASK_ERROR)
        guardkit_add_error(run, &attempt->errors, record->text);
    else if (record->kind == NOTE_CALL_LIMIT)
        *(running ? &running->time_limit_ms : &attempt->next_call_limit_ms) = record->duration_ms;
    else if (record->kind != NOTE_CALL_ERROR)
        attempt->coach_line = record->line;
    else if (running)
        guardkit_add_error(run, &running->errors, record->text);
}

static void track_note(struct run *run, const struct record *record)
{
    struct arena *arena = &run->arena;

    switch (record->kind) {
    case NOTE_FEATURE_ERROR:
        guardkit_add_error(run, &run->errors, record->text);
        break;
    case NOTE_INTERRUPT:
        if (!run->status && !run->interrupt_text)
            run->interrupt_text = text_trim(arena, record->message);
        break;
    case NOTE_WAVE_LIMITS:
        run->wave_limits = arena_strdup(arena, record->message);
        break;
    case NOTE_SHOWN_ERROR:
        run->shown_error = arena_strdup(arena, record->text);
        break;
    case NOTE_VERDICT_SAVED:
        note_task(run, path_base(path_folder(arena, record->text)), record);
        break;
    case NOTE_COMPLAINT:
    case NOTE_COACH_FAILS:
        note_review(run, record);
        break;
    default:
        note_task(run, record->name, record);
    }
}

/* Puts each run when another begins. */
static void track(void *context, const struct record *record)
{
    struct tracker *tracker = context;
    struct run *run = &tracker->run;
    const bool is_note = record->kind >= FIRST_NOTE;
    const bool is_dated = is_known(record->time_ms);
    const bool is_of_run = !record->is_displayed && (!is_note || is_dated);

    if (is_of_run && begins_run(run, record))
        begin_run(tracker, record->line);
    if (is_of_run && is_dated) {
        run->first_ms = known_or(run->first_ms, record->time_ms);
        run->latest_ms = larger(run->latest_ms, record->time_ms);
        run->hash = hash_text(run->hash, record->time_text);
        run->is_unique = true;
        label_run(tracker);
    }
    if (is_of_run)
        run->hash = hash_integer(run->hash, (int64_t)record->fingerprint);
    if (is_note)
        track_note(run, record);
    else if (!record->is_displayed)
        track_logged(tracker, record);
    else if (run->opening_line > 0)
        track_displayed(run, record);
    run->record_count++;
}

static void notice_opening(void *has_opening, const struct record *record)
{
    *(bool *)has_opening |= record->kind != RECORD_OTHER && record->kind <= LAST_OPENING;
}

static bool recognises(struct source *source)
{
    /* A transcript may quote a log. */
    if (json_array_size(source_records(source)) > 0)
        return false;
    size_t length = 0;
    const char *text = input_head(source->input, &length);
    struct input *head = NULL;
    struct error ignored;
    bool has_opening = false;

    if (length > INPUT_HEAD_BYTES)
        length = INPUT_HEAD_BYTES;
    if (input_open_memory(&head, text, length, &ignored) == 0)
        guardkit_scan(head, notice_opening, &has_opening, &ignored);
    input_close(head);
    return has_opening;
}

static int load(struct import *import, struct error *err)
{
    struct tracker tracker = { import };
    const int result = guardkit_scan(import->source->input, track, &tracker, err);

    guardkit_put_run(import, &tracker.run);
    return result;
}

const struct importer guardkit_log_importer = {
    .name = "guardkit-log",
    .recognises = recognises,
    .load = load,
    .upkeep = UPKEEP_APPENDED,
};
