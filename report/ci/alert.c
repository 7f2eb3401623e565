#include "report/ci/alert.h"

#include "base/phrase.h"
#include "base/text.h"

/* Where any finding can be accepted. */
#define FALLBACK_FILE "debrief.yml"
#define ELLIPSIS "…"

enum {
    LONGEST_PATH = 1024
};

struct alerts alerts_pending(struct arena *arena, const struct results *results)
{
    struct alerts alerts = { 0 };

    for (size_t i = 0; i < results->findings.count && alerts.findings.count < MOST_ALERTS; i++) {
        if (finding_is_pending(results->findings.items[i]))
            *ARRAY_PUSH(arena, &alerts.findings) = results->findings.items[i];
    }
    return alerts;
}

static bool is_printable(const char *text)
{
    struct buf line = { 0 };

    text_add_printable(&line, text);
    const bool is_same = text_equal(buf_text(&line), text);

    buf_free(&line);
    return is_same;
}

const char *alert_path(const char *file)
{
    while (text_starts_with(file, "./"))
        file += strlen("./");
    if (!file || !*file || strlen(file) > LONGEST_PATH || !is_printable(file))
        return NULL;
    const bool has_drive = is_letter(file[0]) && file[1] == ':';
    const bool is_outside = file[0] == '/' || has_drive || text_starts_with(file, "~/") ||
                            text_starts_with(file, "../") || strstr(file, "/../");
    const bool is_no_file = text_equal(file, "standard input") || strstr(file, "://") ||
                            text_starts_with(file, ".git/") || text_ends_with(file, "/");

    return is_outside || is_no_file ? NULL : file;
}

/* A record of what happened, which nobody edits. */
static bool is_log(const char *path)
{
    static const char *const endings[] = { ".jsonl", ".ndjson", ".log", ".xml", ".gz", NULL };

    return text_is_one_of(strrchr(path, '.'), endings);
}

struct evidence alert_place(const struct finding *finding)
{
    struct evidence best = { alert_path(finding->culprit.file), finding->culprit.line };

    if (best.file)
        return best;
    for (size_t i = 0; i < finding->evidence.count; i++) {
        const struct evidence *evidence = &finding->evidence.items[i];
        const char *path = alert_path(evidence->file);

        if (path && (!best.file || (is_log(best.file) && !is_log(path))))
            best = (struct evidence){ path, evidence->line };
    }
    return best;
}

struct evidence alert_anchor(const struct finding *finding)
{
    const struct evidence place = alert_place(finding);

    return place.file ? (struct evidence){ place.file, larger(place.line, 1) }
                      : (struct evidence){ FALLBACK_FILE, 1 };
}

const char *alert_title(struct arena *arena, const struct finding *finding)
{
    const char *title = arena_printf(arena, "%s%s", finding->is_suspected ? "Suspected: " : "",
                                     text_or(finding->title, finding->rule->id));

    return text_shorten(arena, title, ALERT_TITLE_CHARACTERS);
}

static void add_line(struct buf *out, const char *before, const char *text)
{
    if (!text || !*text)
        return;
    buf_puts(out, before);
    text_add_printable(out, text);
}

static void add_evidence(struct buf *out, struct arena *arena, const struct finding *finding)
{
    const size_t shown = at_most(finding->evidence.count, OPEN_EVIDENCE);
    const int64_t others = (int64_t)(finding->evidence.count - shown);

    for (size_t i = 0; i < shown; i++) {
        const struct evidence *evidence = &finding->evidence.items[i];

        add_line(out, i == 0 ? "\n\nEvidence:\n- " : "\n- ", outline_place(arena, evidence));
        add_line(out, ": ", evidence->note);
    }
    if (others > 0)
        add_line(out, "\n- and ", phrase_count(arena, others, "more place"));
}

static void cut_to_size(struct buf *message)
{
    size_t length = ALERT_MESSAGE_BYTES - strlen(ELLIPSIS);

    if (message->length <= ALERT_MESSAGE_BYTES)
        return;
    while (utf8_length(message->data + length) == 0)
        length--;
    buf_truncate(message, length);
    buf_puts(message, ELLIPSIS);
}

const char *alert_message(struct arena *arena, const struct finding *finding)
{
    const struct strings snippet = outline_snippet_lines(arena, finding->snippet);
    struct buf out = { 0 };

    buf_printf(&out, "%s.", alert_title(arena, finding));
    add_line(&out, "\n\n", finding->summary);
    add_line(&out, "\n\nCost: ", finding->cost);
    add_line(&out, "\n\nLikely cause: ", finding->cause);
    add_line(&out, "\n\nFix: ", finding->fix);
    for (size_t i = 0; i < snippet.count; i++)
        buf_printf(&out, "%s    %s", i == 0 ? "\n\n" : "\n", snippet.items[i]);
    add_evidence(&out, arena, finding);
    add_line(&out, "\n\n", finding->caveat);
    cut_to_size(&out);
    return buf_finish(&out, arena);
}

const char *alert_without(struct arena *arena, const char *text, const char *sequence)
{
    struct buf out = { 0 };

    for (const char *at = text; *at; at++) {
        buf_putc(&out, *at);
        if (text_starts_with(at, sequence))
            buf_putc(&out, ' ');
    }
    return buf_finish(&out, arena);
}
