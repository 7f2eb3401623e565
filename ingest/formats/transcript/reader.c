#include "ingest/formats/transcript/reader.h"

#include "base/pasted.h"
#include "base/text.h"

enum {
    MOST_RECORDS_TRIED = 6,
    LONGEST_TIMESTAMP = 80
};

/* What a checkpoint keeps of a thread. After a change, a migration must clear files.progress. */
#define AT(member) offsetof(struct thread, member)

static const size_t saved_texts[] = {
    AT(parent),
    AT(agent),
    AT(version),
    AT(agent_type),
    AT(origin),
    AT(branch),
    AT(prefix_change),
    AT(run.id),
    AT(run.path),
    AT(run.model),
    AT(run.outcome),
    AT(run.failure.cause),
    AT(run.failure.detail),
};
static const size_t saved_numbers[] = {
    AT(context_window),
    AT(start.time_ms),
    AT(start.line),
    AT(last_ms),
    AT(seq),
    AT(turn_unit),
    AT(is_prompted),
    AT(prefix[PREFIX_VERSION]),
    AT(prefix[PREFIX_MODE]),
    AT(prefix[PREFIX_EFFORT]),
    AT(prefix[PREFIX_THINKING]),
    AT(prefix[PREFIX_INSTRUCTIONS]),
    AT(prefix[PREFIX_PERMISSIONS]),
    AT(run.start.time_ms),
    AT(run.start.line),
    AT(run.end_line),
    AT(run.last_ms),
    AT(run.prompts),
    AT(run.requests),
    AT(run.tool_results),
    AT(run.context_total),
    AT(run.limit),
    AT(run.retry_ms),
    AT(run.lost_ms),
};

struct moment moment_of(struct import *import, struct span timestamp, int64_t line)
{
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

bool reader_recognises(const struct source *source, bool (*matches)(struct scan *scan))
{
    size_t length = 0;
    const char *at = input_head(source->input, &length);
    const char *end = at + length;

    for (int tried = 0; at && tried < MOST_RECORDS_TRIED; tried++) {
        struct scan scan = { pasted_after_stamp(at + (*at == '\n')), end };

        skip_filler(&scan);
        const char *start = scan.at;

        if (scan_peek(&scan) == '{' && matches(&scan))
            return true;
        at = scan.has_failed || scan.at == start ? memchr(start, '\n', (size_t)(end - start))
                                                 : scan.at;
    }
    return false;
}

void reader_locate(struct reader *reader, struct span cwd, struct span remote)
{
    struct transcript *transcript = &reader->transcript;

    if (transcript->cwd || !span_is_string(cwd))
        return;
    transcript->cwd = span_text(transcript->import->arena, cwd);
    transcript->remote =
        repo_identity(transcript->import->arena, span_text(&transcript->scratch, remote));
    reader->is_foreign = !import_worked_in(transcript->import, transcript->cwd, transcript->remote);
}

void reader_checkpoint(struct reader *reader, const struct thread *thread, int64_t extra)
{
    if (!reader->is_first_on_line)
        return;
    reader->checkpoint = reader->line_start;
    reader->saved = *thread;
    reader->saved_extra = extra;
}

static void save_checkpoint(const struct reader *reader)
{
    const struct transcript *transcript = &reader->transcript;

    if (!reader->saved.id || !import_is_worth_resuming(reader->checkpoint))
        return;
    json_t *state = json_object();

    member_set_text(state, "id", reader->saved.id);
    member_set_text(state, "cwd", transcript->cwd);
    member_set_text(state, "remote", transcript->remote);
    member_set_integer(state, "extra", reader->saved_extra);
    json_t *texts = member_add_array(state, "texts");
    json_t *numbers = member_add_array(state, "numbers");
    const char *saved = (const char *)&reader->saved;

    for (size_t i = 0; i < COUNT_OF(saved_texts); i++)
        json_array_append_new(texts,
                              value_from_text(*(const char *const *)(saved + saved_texts[i])));
    for (size_t i = 0; i < COUNT_OF(saved_numbers); i++)
        json_array_append_new(numbers, json_integer(*(const int64_t *)(saved + saved_numbers[i])));
    import_save_progress(transcript->import, reader->checkpoint, state);
}

struct thread *reader_resume(struct reader *reader, int64_t *extra)
{
    struct transcript *transcript = &reader->transcript;
    struct arena *arena = transcript->import->arena;
    json_t *state = import_resume(transcript->import);

    if (!state)
        return NULL;
    struct thread *thread =
        transcript_thread(transcript, text_or(member_text(state, "id"), ""), NULL);

    transcript->cwd = arena_strdup(arena, member_text(state, "cwd"));
    transcript->remote = arena_strdup(arena, member_text(state, "remote"));
    *extra = member_integer(state, "extra");
    for (size_t i = 0; i < COUNT_OF(saved_texts); i++) {
        const char *text = json_string_value(json_array_get(member(state, "texts"), i));

        *(const char **)((char *)thread + saved_texts[i]) = arena_strdup(arena, text);
    }
    for (size_t i = 0; i < COUNT_OF(saved_numbers); i++) {
        const json_t *number = json_array_get(member(state, "numbers"), i);

        *(int64_t *)((char *)thread + saved_numbers[i]) = json_integer_value(number);
    }
    json_decref(state);
    reader->is_foreign = !import_worked_in(transcript->import, transcript->cwd, transcript->remote);
    return thread;
}

/* After a crash, the next record can follow half of one. No string can hold these bare quotes. */
static const char *next_record_start(const char *at, const char *end)
{
    static const char *const openings[] = { "{\"parentUuid\"", "{\"timestamp\"" };

    for (; (at = memchr(at, '{', (size_t)(end - at))); at++) {
        for (size_t i = 0; i < COUNT_OF(openings); i++) {
            if (text_starts_with(at, openings[i]))
                return at;
        }
    }
    return end;
}

struct text_pass {
    record_scanner *scan_record;
    void *context;
    bool spans_lines;
};

/* A line, or a whole indented document. */
static void read_text(struct reader *reader, const struct line *line, const struct text_pass *pass)
{
    const char *text = pasted_after_stamp(line->text);
    struct scan scan = { text, line->text + line->length };
    const char *counted = line->text;
    int64_t number = line->number;

    if (*text != '{' && pasted_is_aside(text))
        return;
    reader->is_first_on_line = !pass->spans_lines;
    for (skip_filler(&scan); scan.at < scan.end && !reader->is_foreign; skip_filler(&scan)) {
        const char *start = scan.at;

        for (; pass->spans_lines && counted < start; counted++)
            number += *counted == '\n';
        arena_reset(&reader->transcript.scratch);
        if (*start == '{')
            pass->scan_record(pass->context, &scan, number);
        if (*start != '{' || scan.has_failed) {
            import_warn(reader->transcript.import, number, "%s",
                        *start == '{' && !line->is_complete ? "the last record is half-written"
                                                            : "not a whole JSON record");
            scan = (struct scan){ next_record_start(start + 1, scan.end), scan.end };
        }
        reader->is_first_on_line = false;
    }
}

static bool is_indented_document(const struct source *source)
{
    const char *start = text_skip_space(source_head(source));

    return (*start == '[' || *start == '{') && strchr("\r\n", start[1 + strspn(start + 1, " \t")]);
}

static int read_all(struct reader *reader, const struct text_pass *pass, struct error *err)
{
    struct import *import = reader->transcript.import;
    struct line line = { .number = 1 };
    int status = 0;

    if (pass->spans_lines) {
        if (input_rest(import->source->input, &line.text, &line.length, err) < 0)
            return -1;
        read_text(reader, &line, pass);
        return 0;
    }
    do {
        reader->line_start = import_bookmark(import);
        status = input_line(import->source->input, &line, err);
        if (status > 0)
            read_text(reader, &line, pass);
    } while (status > 0 && !reader->is_foreign);
    return status < 0 ? -1 : 0;
}

int reader_run(struct reader *reader, record_scanner *scan_record, void *context, struct error *err)
{
    const struct text_pass pass = { scan_record, context,
                                    is_indented_document(reader->transcript.import->source) };

    return read_all(reader, &pass, err);
}

void reader_close(struct reader *reader)
{
    save_checkpoint(reader);
    transcript_close(&reader->transcript);
}

void reader_count_unknown(struct reader *reader, struct span type, int64_t line)
{
    struct import *import = reader->transcript.import;

    import_count_unknown(import, line, span_text(&reader->transcript.scratch, type));
    /* Going on from an earlier checkpoint would count this record again. */
    reader->saved.id = NULL;
    import->record->progress = NULL;
}
