#include "ingest/formats/guardkit/notes.h"

#include "base/text.h"
#include "base/timestamp.h"
#include "ingest/formats/guardkit/calls.h"

/* The display and Python indent their own lines too. */
static bool continues_message(const char *line)
{
    return (is_alphanumeric(*line) || strchr("-'(/", *line)) &&
           !text_starts_with(line, "Traceback") && !text_starts_with(line, "Note:");
}

static const char *unwrapped(struct arena *arena, const char *text)
{
    struct strings lines = text_split(arena, text, '\n');

    for (size_t i = 1; i < lines.count; i++) {
        if (!continues_message(lines.items[i]))
            lines.count = i;
    }
    return strings_join(arena, &lines, " ");
}

const char *guardkit_add_error(struct arena *arena, struct strings *errors, const char *text)
{
    const char *line = unwrapped(arena, text_or(text, ""));

    if (*line)
        strings_add(arena, errors, line);
    return line;
}

/* Its first line and the criterion under it. Other lines that follow are the tests' output. */
static const char *complaint_of(struct arena *arena, const char *feedback)
{
    const struct strings lines = text_split(arena, feedback + strspn(feedback, "- "), '\n');

    if (lines.count > 1 && text_starts_with(lines.items[1], "•"))
        return arena_printf(arena, "%s%s", lines.items[0], lines.items[1] + strlen("•"));
    return lines.count > 0 ? lines.items[0] : NULL;
}

/* The end of a review names no task. It is that of the Coach who was last heard of. */
static struct guardkit_attempt *under_review(const struct guardkit_run *run, int64_t round)
{
    struct guardkit_attempt *found = NULL;

    for (size_t i = 0; i < run->attempts.count; i++) {
        struct guardkit_attempt *attempt = run->attempts.items[i];
        const struct guardkit_call *call = guardkit_last_call(attempt);

        if (call && call->round == round && !call->complaint && attempt->closing_line == 0 &&
            (!found || attempt->coach_line > found->coach_line))
            found = attempt;
    }
    return found;
}

static void note_review(struct guardkit_run *run, const struct guardkit_record *record)
{
    struct guardkit_attempt *attempt = under_review(run, record->round);

    if (attempt && record->kind == NOTE_COMPLAINT)
        guardkit_last_call(attempt)->complaint = complaint_of(&run->arena, record->text);
    else if (attempt)
        guardkit_add_error(&run->arena, &attempt->errors, run->shown_error);
    run->shown_error = NULL;
}

static void note_verdict(struct guardkit_run *run, const struct guardkit_record *record)
{
    const struct strings path = text_split(&run->arena, record->text, '/');
    struct guardkit_attempt *attempt =
        path.count > 1 ? map_get(&run->latest_attempts, path.items[path.count - 2]) : NULL;

    if (attempt)
        attempt->coach_line = record->line;
}

/* The seconds after "key=" in the text, or UNKNOWN. */
static int64_t limit_named(struct arena *arena, const char *text, const char *key)
{
    const char *found = strstr(text_or(text, ""), arena_printf(arena, "%s=", key));

    if (!found)
        return UNKNOWN;
    const char *value = found + strlen(key) + 1;
    const int64_t seconds = text_to_integer(arena_strndup(arena, value, strcspn(value, "s")));

    return seconds > 0 && seconds <= INT32_MAX ? seconds * SECOND_MS : UNKNOWN;
}

static void note_task(struct guardkit_run *run, struct guardkit_attempt *attempt,
                      const struct guardkit_record *record)
{
    struct arena *arena = &run->arena;
    struct guardkit_call *call = guardkit_last_call(attempt);
    const bool is_running = call && !call->has_phase_ended;

    switch (record->kind) {
    case RECORD_TASK_OPENS:
        attempt->time_limit_ms = known_or(limit_named(arena, run->wave_limits, attempt->task),
                                          limit_named(arena, run->wave_limits, "task_timeout"));
        break;
    case RECORD_TASK_TIMES_OUT:
        attempt->timeout_text = unwrapped(arena, record->message);
        attempt->time_limit_ms = known_or(record->duration_ms, attempt->time_limit_ms);
        break;
    case RECORD_TASK_CRASHES:
    case NOTE_TASK_ERROR:
        attempt->has_crashed |= record->kind == RECORD_TASK_CRASHES;
        guardkit_add_error(arena, &attempt->errors, text_or(record->text, record->message));
        break;
    case RECORD_COACH_STARTS:
    case NOTE_COACH_WORKS:
        attempt->coach_line = record->line;
        break;
    case NOTE_CALL_LIMIT:
        *(is_running ? &call->time_limit_ms : &attempt->next_call_limit_ms) = record->duration_ms;
        break;
    case NOTE_CALL_ERROR:
        if (is_running)
            guardkit_add_error(arena, &call->errors, record->text);
        break;
    default:
        break;
    }
}

void guardkit_note(struct guardkit_run *run, const struct guardkit_record *record)
{
    struct guardkit_attempt *attempt =
        record->name ? map_get(&run->latest_attempts, record->name) : NULL;

    switch (record->kind) {
    case RECORD_FEATURE_ABORTS:
    case NOTE_FEATURE_ERROR:
        guardkit_add_error(&run->arena, &run->errors, record->text);
        break;
    case NOTE_INTERRUPT:
        if (!run->status && !run->interrupt_text)
            run->interrupt_text = text_trim(&run->arena, record->message);
        break;
    case NOTE_WAVE_LIMITS:
        run->wave_limits = arena_strdup(&run->arena, record->message);
        break;
    case NOTE_SHOWN_ERROR:
        run->shown_error = arena_strdup(&run->arena, record->text);
        break;
    case NOTE_VERDICT_SAVED:
        note_verdict(run, record);
        break;
    case NOTE_COMPLAINT:
    case NOTE_COACH_FAILS:
        note_review(run, record);
        break;
    default:
        if (attempt)
            note_task(run, attempt, record);
    }
}
