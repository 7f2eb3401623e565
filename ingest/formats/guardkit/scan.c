/* Finding GuardKit's records in the lines of a terminal capture or a paste. */
#include "base/pasted.h"
#include "ingest/formats/guardkit/log.h"

#define LOGGER_ROOT "guardkit."
#define LOGGER_LETTERS "abcdefghijklmnopqrstuvwxyz_."
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define SEPARATOR " - "

enum {
    MOST_CONTINUATIONS = 3,
    LONGEST_TIME = 40
};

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
        return guardkit_parse(arena, logger, message);
    const char *rest = text_skip_space(message + length + 1);

    /* Jenkins puts its own time first. */
    if (text_has_shape(rest, "[0000-") && !text_has_shape(text_or(strchr(rest, ']'), ""), "] ["))
        return parse_message(arena, logger, rest);
    struct record record = guardkit_parse(arena, logger, rest);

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
