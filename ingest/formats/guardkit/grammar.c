/* What the messages of a GuardKit log mean, each taken alone. */
#include <math.h>

#include "ingest/formats/guardkit/log.h"

enum {
    MOST_DIGITS = 9
};

/*
 * A pattern matches the start of a message. A space stands for any white space, and
 *   %n  a task or feature id    %r  a round    %s  seconds, which add to the duration
 *   %w  a word                  %c  a count    %m  minutes, likewise
 *   %*  the rest, as text       %t  a total    %h  hours, likewise
 * What follows a bar may be missing, as when a wrapped line is cut off. It stays out of the
 * fingerprint, and so does text. Fingerprints end up in ids: changing a row changes those.
 */
struct rule {
    const char *logger; /* the end of its name */
    const char *pattern;
    enum record_kind kind;
};

#define CLI ".cli.autobuild"
#define FEATURE ".feature_orchestrator"
#define TASK ".orchestrator.autobuild"
#define INVOKER ".agent_invoker"
#define PROGRESS ".progress"
#define CHECKPOINTS ".worktree_checkpoints"

static const struct rule logged_rules[] = {
    { INVOKER, "[%n] task-work implementation in progress... (%ss", RECORD_HEARTBEAT },
    { INVOKER, "[%n] Player invocation in progress... (%ss", RECORD_HEARTBEAT },
    { INVOKER, "Invoking Player via task-work delegation for %n| (turn %r)",
      RECORD_DELEGATED_CALL_OPENS },
    { INVOKER, "Invoking Player via direct SDK for %n| (turn %r)", RECORD_DIRECT_CALL_OPENS },
    { INVOKER, "[%n] SDK invocation starting", RECORD_SDK_STARTS },
    { INVOKER, "[%n] Harness invocation starting", RECORD_SDK_STARTS },
    { INVOKER, "[%n] Max turns: %c", RECORD_TURN_LIMIT },
    { INVOKER, "[%n] SDK completed: turns=%c", RECORD_SDK_COMPLETES },
    { INVOKER, "[%n] SDK completed: turns=None", RECORD_SDK_COMPLETES },
    { INVOKER, "SDK completed: turns=%c", RECORD_SDK_COMPLETES },
    { INVOKER, "SDK completed: turns=None", RECORD_SDK_COMPLETES },
    { INVOKER, "[%n] Message summary: total=%t", RECORD_MESSAGE_SUMMARY },
    { INVOKER, "[%n] SDK invocation complete: %ss", RECORD_CALL_DURATION },
    { INVOKER, "[%n] SDK TIMEOUT:| task-work execution exceeded %ss", RECORD_CALL_TIMES_OUT },
    { INVOKER, "task-work completed successfully for %n", RECORD_CALL_SUCCEEDS },
    { INVOKER, "Recorded baseline commit: %w", RECORD_OTHER },

    { PROGRESS, "Started turn %r: Player", RECORD_PLAYER_STARTS },
    { PROGRESS, "Completed turn %r: success - %c file", RECORD_PLAYER_SUCCEEDS },
    { PROGRESS, "Completed turn %r: error - Player failed:%*", RECORD_PLAYER_FAILS },
    { PROGRESS, "Completed turn %r: feedback - Player %*", RECORD_PLAYER_FAILS },

    { TASK, "Starting orchestration for %n", RECORD_TASK_OPENS },
    { TASK, "Executing turn %r/%c", RECORD_ROUND_OPENS },
    { TASK, "Attempting state recovery for %n turn %r| after Player failure:%*",
      RECORD_RECOVERY_STARTS },
    { TASK, "Using CoachValidator for %n turn %r", RECORD_COACH_STARTS },
    { TASK, "Using LLM Coach (%w) for %n turn %r", RECORD_COACH_STARTS },
    { TASK, "Max turns (%c) exceeded for %n", RECORD_ROUNDS_EXHAUSTED },
    { TASK, "Timeout budget exhausted for %n", RECORD_TASK_TIMES_OUT },
    { TASK, "Orchestration failed for %n:%*", RECORD_TASK_CRASHES },
    { TASK, "Orchestration complete: %n, decision=%w,| turns=%c", RECORD_TASK_CLOSES },

    { CHECKPOINTS, "Creating checkpoint for %n turn %r", RECORD_CHECKPOINT_BEGINS },
    { CHECKPOINTS, "Created checkpoint: %w for turn %r", RECORD_CHECKPOINT_MADE },

    { FEATURE, "Starting feature orchestration for %n", RECORD_FEATURE_OPENS_AGAIN },
    { FEATURE, "Task %n timed out after| %ss", RECORD_TASK_TIMES_OUT },
    { FEATURE, "TIMEOUT (feature-level): task_timeout=%ss expired for %n", RECORD_TASK_TIMES_OUT },
    { FEATURE, "Feature orchestration complete: %n, status=%w,| completed=%c/%t",
      RECORD_FEATURE_CLOSES },

    { CLI, "Starting feature orchestration: %n (max_turns=%c", RECORD_FEATURE_OPENS },
    { CLI, "Loading task %n", RECORD_SINGLE_TASK_OPENS },
    { CLI, "Starting orchestration for %n", RECORD_TASK_ANNOUNCED },
    { CLI, "Feature validation failed:%*", RECORD_FEATURE_ABORTS },
    { CLI, "Feature orchestration error:%*", RECORD_FEATURE_ABORTS },

    { FEATURE, "Feature orchestration failed:%*", NOTE_FEATURE_ERROR },
    { CLI, "Unexpected error:%*", NOTE_FEATURE_ERROR },
    { CLI, "Feature not found:%*", NOTE_FEATURE_ERROR },
    { TASK, "Configuration error for %n:%*", NOTE_TASK_ERROR },
    { INVOKER, "[%n] SDK API error in stream:%*", NOTE_CALL_ERROR },
    { INVOKER, "[%n] Error message:%*", NOTE_CALL_ERROR },
    { INVOKER, "[%n] Coach invocation in progress", NOTE_COACH_WORKS },
    { ".coach_validator", "Saved Coach decision to %*", NOTE_VERDICT_SAVED },
    { PROGRESS, "Completed turn %r: feedback - Feedback:%*", NOTE_COMPLAINT },
    { PROGRESS, "Completed turn %r: error - Coach", NOTE_COACH_FAILS },
    { FEATURE, "Phase %c (Waves):", NOTE_WAVE_LIMITS },
    { FEATURE, "Starting parallel gather", NOTE_WAVE_LIMITS },
    { INVOKER, "[%n] SDK timeout: %ss", NOTE_CALL_LIMIT },
    { 0 },
};

static const struct rule displayed_rules[] = {
    { "", "✓ Loaded feature: %*", RECORD_FEATURE_TITLE },
    { "", "Feature: %n - %*", RECORD_FEATURE_TITLE },
    { "", "▶ %n: Executing: %*", RECORD_TASK_TITLE },
    { "", "FEATURE RESULT:", RECORD_SUMMARY_OPENS },
    { "", "Tasks: %c/%t completed", RECORD_SUMMARY_TASKS },
    { "", "Duration: %ss", RECORD_SUMMARY_DURATION },
    { "", "Duration: %mm %ss", RECORD_SUMMARY_DURATION },
    { "", "Duration: %hh %mm| %ss", RECORD_SUMMARY_DURATION },
    { "", "Error: %*", NOTE_SHOWN_ERROR },
    { "", "Aborted!", NOTE_INTERRUPT },
    { "", "KeyboardInterrupt", NOTE_INTERRUPT },
    { 0 },
};

static const struct record empty_record = {
    .round = UNKNOWN,
    .count = UNKNOWN,
    .total = UNKNOWN,
    .duration_ms = UNKNOWN,
    .time_ms = UNKNOWN,
};

static size_t name_length(const char *text)
{
    size_t length = 0;

    while (is_alphanumeric(text[length]) || (text[length] && strchr("-_.", text[length])))
        length++;
    /* The file stops here, so there may be more to the name. */
    if (!text[length])
        return 0;
    while (length > 0 && text[length - 1] == '.')
        length--;
    return length;
}

static size_t number_length(const char *text, bool may_have_fraction)
{
    const size_t whole = strspn(text, DIGITS);

    if (whole == 0 || whole > MOST_DIGITS)
        return 0;
    if (may_have_fraction && text[whole] == '.')
        return whole + 1 + strspn(text + whole + 1, DIGITS);
    return whole;
}

static void store_value(struct arena *arena, struct record *record, char placeholder,
                        const char *value)
{
    static const double unit_ms[] = { ['h'] = HOUR_MS, ['m'] = MINUTE_MS, ['s'] = SECOND_MS };

    if (placeholder == 'n')
        record->name = value;
    else if (placeholder == 'w')
        record->word = text_lower(arena, value);
    else if (placeholder == 'r')
        record->round = text_to_integer(value);
    else if (placeholder == 'c')
        record->count = text_to_integer(value);
    else if (placeholder == 't')
        record->total = text_to_integer(value);
    else
        record->duration_ms = sum_known(record->duration_ms,
                                        llround(text_to_real(value) * unit_ms[(int)placeholder]));
}

/* These give the text that follows what they matched, or NULL. */
static const char *match_value(struct arena *arena, char placeholder, const char *text,
                               struct record *record)
{
    if (placeholder == '*') {
        record->text = text_trim(arena, text);
        return text + strlen(text);
    }
    const bool is_name = placeholder == 'n' || placeholder == 'w';
    const size_t length = is_name ? name_length(text) : number_length(text, placeholder == 's');

    if (length == 0)
        return NULL;
    const char *value = arena_strndup(arena, text, length);

    store_value(arena, record, placeholder, value);
    record->fingerprint = hash_text(record->fingerprint, value);
    return text + length;
}

static const char *match_until_bar(struct arena *arena, const char *pattern, const char *text,
                                   struct record *record)
{
    for (; text && *pattern && *pattern != '|'; pattern++) {
        if (*pattern == '%')
            text = match_value(arena, *++pattern, text, record);
        else if (*pattern == ' ')
            text = is_space(*text) ? text_skip_space(text) : NULL;
        else
            text = *text == *pattern ? text + 1 : NULL;
    }
    return text;
}

struct record guardkit_parse(struct arena *arena, const char *logger, const char *message)
{
    for (const struct rule *rule = logger ? logged_rules : displayed_rules; rule->pattern; rule++) {
        if (*rule->pattern != *message || (logger && !text_ends_with(logger, rule->logger)))
            continue;
        struct record record = empty_record;
        const char *rest = match_until_bar(arena, rule->pattern, message, &record);

        if (!rest)
            continue;
        const char *bar = strchr(rule->pattern, '|');
        const uint64_t fingerprint = record.fingerprint;
        struct record longer = record;

        if (bar && match_until_bar(arena, bar + 1, rest, &longer))
            record = longer;
        record.kind = rule->kind;
        record.is_displayed = !logger;
        record.message = message;
        record.fingerprint = rule->kind < FIRST_NOTE ? fingerprint : 0;
        return record;
    }
    return empty_record;
}
