/* Finding GuardKit's records in a terminal capture or a paste, and what each means taken alone. */
#include <math.h>

#include "base/pasted.h"
#include "ingest/formats/guardkit/guardkit.h"

#define LOGGER_ROOT "guardkit."
#define LOGGER_LETTERS "abcdefghijklmnopqrstuvwxyz_."
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define SEPARATOR " - "

enum {
    MOST_CONTINUATIONS = 3,
    LONGEST_TIME = 40,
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

/*
 * The logger is NULL for a line of the display. The message ends with a newline unless the file
 * stops in the middle of it. The record's text lives in the arena.
 */
static struct record match_rules(struct arena *arena, const char *logger, const char *message)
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

/* What stands before a message: "LEVEL:logger:" or "time - logger - LEVEL - ". */
struct header {
    const char *start; /* NULL if there is none */
    const char *logger;
    const char *message;
    size_t time_length; /* the verbose form starts with a local time */
};

struct scanner {
    record_listener *listen;
    void *context;
    struct buf plain_line;
    struct buf clean_line;
    struct arena arena; /* for the record in hand */

    /* The last record is held back, since the next line may continue it. */
    const char *logger; /* NULL if none is held */
    char *local_time;   /* "" if it has none */
    struct buf message;
    int64_t line;
    int continuations;
    bool is_complete;
};

/* Where the first of the shapes starts that stands right before the place, or NULL. */
static const char *shape_before(const char *text, const char *at, const char *shapes)
{
    for (struct choice shape = { shapes }; choice_next(&shape);) {
        const size_t length = strlen(shape.word);

        if ((size_t)(at - text) >= length && text_has_shape(at - length, shape.word))
            return at - length;
    }
    return NULL;
}

static struct header header_around(const char *text, const char *logger, const char *end)
{
    if (*end == ':')
        return (struct header){
            shape_before(text, logger, "INFO:|WARNING:|ERROR:|DEBUG:|CRITICAL:"), logger, end + 1
        };
    const char *time_end = shape_before(text, logger, SEPARATOR);
    const char *level = after_any(end, SEPARATOR);
    const char *message = level ? after_any(level + strspn(level, CAPITALS), SEPARATOR) : NULL;

    if (!time_end || !message)
        return (struct header){ 0 };
    const char *time = shape_before(text, time_end, "0000-00-00 00:00:00,000|0000-00-00 00:00:00");

    return (struct header){ text_or(time, time_end), logger, message,
                            time ? (size_t)(time_end - time) : 0 };
}

/* A record may be glued to the end of a spinner's frame or of another record. */
static struct header find_header(const char *text)
{
    for (const char *logger = strstr(text, LOGGER_ROOT); logger;) {
        const char *end = logger + strspn(logger, LOGGER_LETTERS);
        const struct header header = header_around(text, logger, end);

        if (header.start)
            return header;
        logger = strstr(end, LOGGER_ROOT);
    }
    return (struct header){ 0 };
}

/* Parses a message that may start with "[time]". */
static struct record parse_message(struct arena *arena, const char *logger, const char *message)
{
    const size_t length = text_has_shape(message, "[0000-") ? strcspn(message, "]") : 0;

    if (length == 0 || length > LONGEST_TIME || !message[length])
        return match_rules(arena, logger, message);
    const char *rest = text_skip_space(message + length + 1);

    /* Jenkins puts its own time first. */
    if (text_has_shape(rest, "[0000-") && !text_has_shape(text_or(strchr(rest, ']'), ""), "] ["))
        return parse_message(arena, logger, rest);
    struct record record = match_rules(arena, logger, rest);

    record.time_text = arena_strndup(arena, message + 1, length - 1);
    record.time_ms = timestamp_parse(record.time_text, ZONE_UTC);
    return record;
}

static void release_record(struct scanner *scanner)
{
    if (!scanner->logger)
        return;
    if (scanner->is_complete)
        buf_putc(&scanner->message, '\n');
    struct record record = parse_message(&scanner->arena, scanner->logger,
                                         text_skip_space(buf_text(&scanner->message)));

    if (!is_known(record.time_ms) && *scanner->local_time) {
        record.time_text = scanner->local_time;
        record.time_ms = timestamp_parse(scanner->local_time, ZONE_LOCAL);
    }
    record.line = scanner->line;
    if (record.kind != RECORD_OTHER || record.fingerprint != 0 || is_known(record.time_ms))
        scanner->listen(scanner->context, &record);
    scanner->logger = NULL;
}

static void hold_record(struct scanner *scanner, const struct header *header, size_t length,
                        const struct line *line)
{
    release_record(scanner);
    arena_reset(&scanner->arena);
    scanner->logger =
        arena_strndup(&scanner->arena, header->logger, strspn(header->logger, LOGGER_LETTERS));
    scanner->local_time = arena_strndup(&scanner->arena, header->start, header->time_length);
    if (strchr(scanner->local_time, ','))
        *strchr(scanner->local_time, ',') = '.';
    buf_truncate(&scanner->message, 0);
    buf_add(&scanner->message, header->message, length);
    scanner->line = line->number;
    scanner->continuations = 0;
    scanner->is_complete = line->is_complete || header->message[length];
}

/* Text that no logger wrote: a line of the display, the rest of a wrapped record, or noise. */
static void scan_unlogged(struct scanner *scanner, const char *text, const struct line *line)
{
    const char *start = text;

    /* A chat puts these before the lines of a command's output. */
    for (const char *next = text; next; next = after_any(start, "⎿|[stderr]"))
        start = next + strspn(next, " \t");
    if (!scanner->logger)
        arena_reset(&scanner->arena);
    struct record record = parse_message(&scanner->arena, NULL, start);
    const bool is_indented = start > text && *start;

    if (record.kind != RECORD_OTHER) {
        release_record(scanner);
        record.line = line->number;
        scanner->listen(scanner->context, &record);
    } else if (scanner->logger && is_indented && scanner->continuations < MOST_CONTINUATIONS) {
        buf_putc(&scanner->message, '\n');
        buf_puts(&scanner->message, start);
        scanner->continuations++;
        scanner->is_complete = line->is_complete;
    } else {
        release_record(scanner);
    }
}

/* A frame is what a terminal shows between two carriage returns. It is cut up in place. */
static void scan_frame(struct scanner *scanner, char *frame, const struct line *line)
{
    struct header header = find_header(frame);
    char *unlogged_end = frame + (header.start ? (size_t)(header.start - frame) : strlen(frame));
    const char first_of_header = *unlogged_end;

    *unlogged_end = '\0';
    scan_unlogged(scanner, frame, line);
    *unlogged_end = first_of_header;
    while (header.start) {
        const struct header next = find_header(header.message);
        const size_t length =
            next.start ? (size_t)(next.start - header.message) : strlen(header.message);

        hold_record(scanner, &header, length, line);
        header = next;
    }
}

static void scan_line(struct scanner *scanner, const struct line *line)
{
    const char *text = pasted_after_stamp(line->text);

    buf_truncate(&scanner->plain_line, 0);
    pasted_add_plain(&scanner->plain_line, text, line->length - (size_t)(text - line->text));
    buf_truncate(&scanner->clean_line, 0);
    pasted_add_colourless(&scanner->clean_line, buf_text(&scanner->plain_line),
                          scanner->plain_line.length);
    if (scanner->clean_line.length == 0) {
        release_record(scanner);
        return;
    }
    for (char *frame = scanner->clean_line.data; frame;) {
        char *next = strchr(frame, '\r');

        if (next)
            *next++ = '\0';
        scan_frame(scanner, frame, line);
        frame = next;
    }
}

int guardkit_scan(struct input *input, record_listener *listen, void *context, struct error *err)
{
    struct scanner scanner = { .listen = listen, .context = context };
    struct line line;
    int status = 0;

    while ((status = input_line(input, &line, err)) > 0)
        scan_line(&scanner, &line);
    release_record(&scanner);
    buf_free(&scanner.plain_line);
    buf_free(&scanner.clean_line);
    buf_free(&scanner.message);
    arena_free(&scanner.arena);
    return status;
}
