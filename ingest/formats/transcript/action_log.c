/*
 * The job log of claude-code-action, raw or as `gh run view --log` prints it. It shows the records
 * of a Claude Code stream, indented, each line behind a timestamp. By default it shows only the
 * first and the last, cut down, and names their session afterwards.
 */
#include "base/pasted.h"
#include "ingest/formats/transcript/claude.h"

#define ACTION_DOWNLOAD "Z Download action repository 'anthropics/claude-code-"
#define RUN_START "Running Claude with prompt from file: "
#define OPTIONS "SDK options: "
#define OLD_COMMAND "Full command: claude "
#define LIMIT_FLAG " --max-turns"
#define SESSION "Set session_id: "
#define NEXT_STEP "##[group]Run "

enum {
    LONGEST_STAMP = 64,
    MOST_BYTES_SEARCHED = 32 * 1024 * 1024 /* other jobs may come first */
};

/* One use of the action. A log may hold many. */
struct action_run {
    struct claude claude;
    bool is_open; /* what is printed at other times, such as the prompt, only looks like records */
    struct moment start;
    int64_t limit;
    const char *session; /* NULL until it is named */

    struct buf object; /* the lines so far of the one that is being printed */
    struct moment object_at;
    bool is_options;

    /* Of the cut-down records. */
    const char *model;
    struct span summary;
    struct moment summary_at;
};

static void follow(struct action_run *run, struct record *record, struct moment at)
{
    const bool is_first = run->claude.transcript.threads.count == 0;

    if (!claude_place(&run->claude, record, at))
        return;
    if (is_first) {
        thread_touch(record->thread, run->start);
        record->thread->run.start = run->start;
    }
    record->thread->run.model = text_or(run->model, record->thread->run.model);
    claude_note_surroundings(record);
    claude_follow(&run->claude, record);
}

static void read_record(struct action_run *run, struct span text)
{
    struct transcript *transcript = &run->claude.transcript;
    struct arena *arena = transcript->import->arena;
    struct scan scan = scan_of(text);
    struct record record;

    arena_reset(&transcript->scratch);
    claude_record_scan(&scan, &transcript->scratch, &record);
    if (scan.has_failed) {
        import_warn(transcript->import, run->object_at.line, "not a whole JSON record");
    } else if (span_is_string(record.stream_session)) {
        transcript_locate(transcript, span_text(&transcript->scratch, record.cwd), NULL);
        follow(run, &record, run->object_at);
    } else if (span_is(record.subtype, "init")) {
        run->model = text_in(arena, text, "model");
    } else if (span_is(record.type, "result")) {
        run->summary = (struct span){ arena_strndup(arena, text.start, text.length), text.length };
        run->summary_at = run->object_at;
    }
}

static void end_object(struct action_run *run)
{
    const struct span text = { run->object.data, run->object.length };

    if (text.length > 0 && run->is_options)
        run->limit = count_in(text, "maxTurns");
    else if (text.length > 0)
        read_record(run, text);
    buf_truncate(&run->object, 0);
}

/* If the action failed before it named the session, the run's start stands for it. */
static void read_summary(struct action_run *run)
{
    struct arena *arena = run->claude.transcript.import->arena;
    const char *session = run->session
                              ? arena_printf(arena, "\"%s\"", run->session)
                              : arena_printf(arena, "\"job@%" PRId64 "\"", run->start.time_ms);
    struct scan scan = scan_of(run->summary);
    struct record record;

    claude_record_scan(&scan, arena, &record);
    record.stream_session = span_of(session);
    follow(run, &record, run->summary_at);
    if (!record.thread)
        return;
    run->claude.finished.run.id = summarised_run_id(record.thread, &run->claude.finished_report);
    /* A thread with a made-up name is not stored: it would stand beside the real one. */
    record.thread->is_echo = run->claude.finished.is_echo = run->session != NULL;
}

static void end_run(struct action_run *run)
{
    struct claude *claude = &run->claude;

    if (!run->is_open)
        return;
    end_object(run);
    if (run->summary.start)
        read_summary(run);
    claude->finished.run.limit = known_or(claude->finished.run.limit, run->limit);
    claude_put_finished_run(claude);
    transcript_close(&claude->transcript);
    buf_free(&run->object);
    run->is_open = false;
}

static void read_printed(struct action_run *run, const char *text, struct moment at)
{
    struct import *import = run->claude.transcript.import;
    const bool is_options = text_equal(text, OPTIONS "{");

    if (is_options || text_equal(text, "{")) {
        end_object(run);
        buf_putc(&run->object, '{');
        run->object_at = at;
        run->is_options = is_options;
    } else if (run->object.length > 0 && (*text == ' ' || text_equal(text, "}"))) {
        buf_puts(&run->object, text);
        if (*text == '}')
            end_object(run);
    } else if (text_starts_with(text, OLD_COMMAND)) {
        run->limit = count_after(text, LIMIT_FLAG);
    } else if (text_starts_with(text, SESSION) && !strpbrk(text, "\"\\*")) {
        run->session = arena_strdup(import->arena, text + strlen(SESSION));
    } else if (text_equal(text, "  \"type\": \"result\",")) {
        import_warn(import, at.line, "a result whose braces are masked as a secret");
    }
}

/* The stamp is the word that ends where the printed text begins. */
static int64_t time_before(const char *line, const char *text)
{
    const char *stamp = text;
    char word[LONGEST_STAMP];

    while (stamp > line && stamp[-1] != '\t')
        stamp--;
    snprintf(word, sizeof word, "%.*s", (int)strcspn(stamp, " "), stamp);
    return timestamp_parse(word, ZONE_UTC);
}

static int load(struct import *import, struct error *err)
{
    struct action_run run = { 0 };
    struct line line;
    int status = 0;

    while ((status = input_line(import->source->input, &line, err)) > 0) {
        const char *text = pasted_after_stamp(line.text);
        const bool is_start = text_starts_with(text, RUN_START);

        if (text == line.text || !(run.is_open || is_start))
            continue;
        const struct moment at = { time_before(line.text, text), line.number };

        if (is_start || text_starts_with(text, NEXT_STEP))
            end_run(&run);
        else
            read_printed(&run, text, at);
        if (is_start)
            run = (struct action_run){ .claude.transcript = { import, CLAUDE_AGENT },
                                       .is_open = true,
                                       .start = at,
                                       .limit = UNKNOWN };
    }
    end_run(&run);
    return status;
}

static bool recognises(struct source *source)
{
    const char *text = source_head(source);
    /* The first line may have a byte-order mark before its stamp. */
    const char *second = strchr(text, '\n');
    size_t length = 0;
    struct error ignored;

    if (!second || pasted_after_stamp(second + 1) == second + 1 ||
        input_ahead(source->input, MOST_BYTES_SEARCHED, &text, &length, &ignored) < 0)
        return false;
    return strstr(text, "Z " RUN_START) || strstr(text, ACTION_DOWNLOAD);
}

const struct importer action_log_importer = {
    .name = "claude-code-action-log",
    .recognises = recognises,
    .load = load,
};
