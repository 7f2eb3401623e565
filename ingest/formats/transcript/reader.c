/* Going through a transcript's records, however damaged, and resuming where it has grown. */
#include "base/pasted.h"
#include "ingest/formats/transcript/thread.h"

enum {
    MOST_RECORDS_TRIED = 6,
    LONGEST_TIMESTAMP = 80
};

/* What a checkpoint keeps of a thread. After a change, a migration must clear files.progress. */
enum {
    SAVED_TEXTS = offsetof(struct thread, parent),
    SAVED_TEXTS_END = offsetof(struct thread, run.failure) + sizeof(struct failure),
    SAVED_NUMBERS = offsetof(struct thread, run.start),
    SAVED_NUMBERS_END = offsetof(struct thread, is_disturbed)
};

struct moment moment_of(struct transcript *transcript, struct span timestamp, int64_t line)
{
    struct import *import = transcript->import;
    const size_t quotes = span_is_string(timestamp) ? 1 : 0;
    char text[LONGEST_TIMESTAMP] = "";

    if (timestamp.length > 0 && timestamp.length < sizeof text)
        memcpy(text, timestamp.start + quotes, timestamp.length - 2 * quotes);
    const int64_t time_ms = timestamp_parse(text, ZONE_UTC);

    if (!is_known(time_ms) && *text && !text_equal(text, "null"))
        import_warn(import, line, "'timestamp' %s", timestamp_problem(import->arena, text));
    return (struct moment){ time_ms, line };
}

/* Between records: an array's punctuation, or the NUL bytes that a crash leaves. */
static void skip_filler(struct scan *scan)
{
    while (scan->at < scan->end && (is_space(*scan->at) || strchr("[],", *scan->at)))
        scan->at++;
}

bool transcript_recognises(const struct source *source, bool (*is_ours)(struct scan *scan))
{
    size_t length = 0;
    const char *at = input_head(source->input, &length);
    const char *end = at + length;

    for (int tried = 0; at && tried < MOST_RECORDS_TRIED; tried++) {
        struct scan scan = { pasted_after_stamp(at + (*at == '\n')), end };

        skip_filler(&scan);
        const char *start = scan.at;

        if (scan_peek(&scan) == '{' && is_ours(&scan))
            return true;
        at = scan.has_failed || scan.at == start ? memchr(start, '\n', (size_t)(end - start))
                                                 : scan.at;
    }
    return false;
}

void transcript_locate(struct transcript *transcript, const char *cwd, const char *remote)
{
    if (transcript->cwd || !cwd)
        return;
    transcript->cwd = arena_strdup(transcript->import->arena, cwd);
    transcript->remote = repo_identity(transcript->import->arena, remote);
    transcript->is_foreign =
        !import_worked_in(transcript->import, transcript->cwd, transcript->remote);
}

const char *read_small_file(struct arena *arena, const char *path)
{
    struct input *input = NULL;
    struct error ignored = { 0 };
    size_t length = 0;

    if (input_open_regular(&input, path, &ignored) < 0)
        return NULL;
    const char *text = arena_strdup(arena, input_head(input, &length));

    input_close(input);
    return text;
}

void thread_checkpoint(const struct thread *thread, int64_t extra)
{
    struct transcript *transcript = thread->transcript;

    if (!transcript->is_first_on_line)
        return;
    transcript->checkpoint = transcript->line_start;
    transcript->saved = *thread;
    transcript->saved_extra = extra;
}

static void save_checkpoint(const struct transcript *transcript)
{
    if (!transcript->saved.id || !import_is_worth_resuming(transcript->checkpoint))
        return;
    json_t *state = json_object();

    member_set_text(state, "id", transcript->saved.id);
    member_set_text(state, "cwd", transcript->cwd);
    member_set_text(state, "remote", transcript->remote);
    member_set_integer(state, "extra", transcript->saved_extra);
    json_t *texts = member_add_array(state, "texts");
    json_t *numbers = member_add_array(state, "numbers");
    const char *saved = (const char *)&transcript->saved;

    for (size_t at = SAVED_TEXTS; at < SAVED_TEXTS_END; at += sizeof(const char *))
        json_array_append_new(texts, value_from_text(*(const char *const *)(saved + at)));
    for (size_t at = SAVED_NUMBERS; at < SAVED_NUMBERS_END; at += sizeof(int64_t))
        json_array_append_new(numbers, json_integer(*(const int64_t *)(saved + at)));
    import_save_progress(transcript->import, transcript->checkpoint, state);
}

struct thread *transcript_resume(struct transcript *transcript)
{
    struct arena *arena = transcript->import->arena;
    json_auto_t *state = import_resume(transcript->import);

    if (!state)
        return NULL;
    struct thread *thread = transcript_thread(transcript, text_or(member_text(state, "id"), ""));

    transcript->cwd = arena_strdup(arena, member_text(state, "cwd"));
    transcript->remote = arena_strdup(arena, member_text(state, "remote"));
    transcript->saved_extra = member_integer(state, "extra");
    for (size_t i = 0, at = SAVED_TEXTS; at < SAVED_TEXTS_END; at += sizeof(const char *)) {
        const char *text = json_string_value(json_array_get(member(state, "texts"), i++));

        *(const char **)((char *)thread + at) = arena_strdup(arena, text);
    }
    for (size_t i = 0, at = SAVED_NUMBERS; at < SAVED_NUMBERS_END; at += sizeof(int64_t)) {
        const json_t *number = json_array_get(member(state, "numbers"), i++);

        *(int64_t *)((char *)thread + at) = json_integer_value(number);
    }
    transcript->is_foreign =
        !import_worked_in(transcript->import, transcript->cwd, transcript->remote);
    return thread;
}

/* After a crash, the next record can follow half of one. No string can hold these bare quotes. */
static const char *next_record_start(const char *at, const char *end)
{
    for (; (at = memchr(at, '{', (size_t)(end - at))); at++) {
        if (after_any(at, "{\"parentUuid\"|{\"timestamp\""))
            return at;
    }
    return end;
}

int64_t transcript_line_at(struct transcript *transcript, const char *place)
{
    for (; transcript->counted < place; transcript->counted++)
        transcript->line += *transcript->counted == '\n';
    return transcript->line;
}

/* A line, or a whole indented document. */
static void read_text(struct transcript *transcript, const struct line *line, record_scanner *read,
                      void *context)
{
    struct scan scan = { pasted_after_stamp(line->text), line->text + line->length };

    transcript->counted = line->text;
    transcript->line = line->number;
    for (skip_filler(&scan); scan.at < scan.end && !transcript->is_foreign; skip_filler(&scan)) {
        const char *start = scan.at;
        const int64_t number = transcript_line_at(transcript, start);

        arena_reset(&transcript->scratch);
        if (*start == '{')
            read(context, &scan, number);
        else if (pasted_is_aside(start))
            scan.at += strcspn(start, "\n");
        if (scan.at == start || scan.has_failed) {
            import_warn(transcript->import, number, "%s",
                        *start == '{' && !line->is_complete ? "the last record is half-written"
                                                            : "not a whole JSON record");
            scan = (struct scan){ next_record_start(start + 1, scan.end), scan.end };
        }
        transcript->is_first_on_line = false;
    }
}

/* Whether a bracket stands alone on the first line that is no comment or fence. */
static bool is_indented(const char *head)
{
    for (head = text_skip_space(head); pasted_is_aside(head);)
        head = text_skip_space(head + strcspn(head, "\n"));
    return (*head == '[' || *head == '{') && strchr("\r\n", head[1 + strspn(head + 1, " \t")]);
}

int transcript_load(struct transcript *transcript, record_scanner *read, void *context,
                    struct error *err)
{
    struct import *import = transcript->import;
    const bool is_document = is_indented(source_head(import->source));
    struct line line = { .number = 1 };
    int status = is_document ? input_rest(import->source->input, &line.text, &line.length, err) : 1;

    if (status == 0)
        read_text(transcript, &line, read, context);
    while (status > 0 && !transcript->is_foreign) {
        transcript->line_start = import_bookmark(import);
        transcript->is_first_on_line = true;
        status = input_line(import->source->input, &line, err);
        if (status > 0)
            read_text(transcript, &line, read, context);
    }
    if (transcript->finish)
        transcript->finish(context);
    transcript_close(transcript);
    return status < 0 ? -1 : 0;
}

void transcript_close(struct transcript *transcript)
{
    save_checkpoint(transcript);
    for (size_t i = 0; i < transcript->threads.count; i++)
        put_thread(transcript->threads.items[i]);
    arena_free(&transcript->scratch);
    arena_free(&transcript->seen_arena);
}

void transcript_count_unknown(struct transcript *transcript, struct span type, int64_t line)
{
    import_count_unknown(transcript->import, line, span_text(&transcript->scratch, type));
    /* Going on from an earlier checkpoint would count this record again. */
    transcript->saved.id = NULL;
    transcript->import->record->progress = NULL;
}
